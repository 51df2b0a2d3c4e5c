"""Tokens, tags and phrases of a batch of cleaned texts, each worked out when first needed."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from fuzzysent_cli.text.lexicon import Lexicon
from fuzzysent_cli.text.phrases import Phrases, find_phrases
from fuzzysent_cli.text.settings import Entry
from fuzzysent_cli.text.tagger import TAGS, Tagger
from fuzzysent_cli.text.terms import Terms
from fuzzysent_cli.text.tokens import Tokens, Words


class Analyser:
    def __init__(self, lexicon: Lexicon, own_entries: Sequence[Entry]) -> None:
        self.lexicon = lexicon
        self.own_entries = own_entries
        self.words = Words()

    @cached_property
    def tagger(self) -> Tagger | None:
        return Tagger(self.lexicon) if "tagger.npz" in self.lexicon.files else None

    @cached_property
    def terms(self) -> Terms:
        return Terms(self.lexicon, self.own_entries)

    @cached_property
    def stand_ins(self) -> dict[str, str]:
        """For each word that a user scored, a common word of about that score to lend its vector."""
        anchors = {word: float(score) for word, score in self.lexicon.mapping("anchors").items()}
        return {
            term: min(anchors, key=lambda word: abs(anchors[word] - float(value)))
            for term, value, kind in self.own_entries
            if kind == "sentiment" and anchors
        }

    def analyse(self, cleaned: Sequence[str], words: Words | None = None) -> "Analysis":
        """The result holds until the next call, unless the caller brings `words` to number them in."""
        if words is None:
            words = self.words
            words.trim()
        return Analysis(self, cleaned, words)


class Analysis:
    def __init__(self, analyser: Analyser, cleaned: Sequence[str], words: Words) -> None:
        self.analyser = analyser
        self.cleaned = cleaned
        self._words = words

    @cached_property
    def tokens(self) -> Tokens:
        return self._words.tokenize(self.cleaned)

    @cached_property
    def tags(self) -> np.ndarray:
        """Indexes into TAGS. In a language with no tagger every token is a foreign word."""
        tagger = self.analyser.tagger
        return tagger.tag(self.tokens) if tagger else np.full(len(self.tokens), TAGS.index("FW"))

    @cached_property
    def phrases(self) -> Phrases:
        return find_phrases(self.tokens, self.tags, self.analyser.terms)
