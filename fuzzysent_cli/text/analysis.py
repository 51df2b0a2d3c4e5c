"""Tags and phrases of a batch of tokens, each worked out when first needed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fuzzysent_cli.text.lexicon import Lexicon
from fuzzysent_cli.text.phrases import Phrases, find_phrases
from fuzzysent_cli.text.settings import Entry
from fuzzysent_cli.text.tagger import TAGS, Tagger
from fuzzysent_cli.text.terms import Terms
from fuzzysent_cli.text.tokens import Tokens


class Analyser:
    def __init__(self, lexicon: Lexicon, own_entries: Sequence[Entry]) -> None:
        self.lexicon = lexicon
        self.own_entries = own_entries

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

    def stood_in(self, words: list[str]) -> list[str]:
        stand_ins = self.stand_ins
        return [stand_ins.get(word.lower(), word) for word in words] if stand_ins else words


@dataclass(frozen=True)
class _StoodIn:
    """Equal whenever its parts are, so that `Words.column` knows it again."""

    analyser: Analyser
    compute: Callable[[list[str]], np.ndarray]

    def __call__(self, words: list[str]) -> np.ndarray:
        return self.compute(self.analyser.stood_in(words))


class Analysis:
    def __init__(self, analyser: Analyser, tokens: Tokens) -> None:
        self.analyser = analyser
        self.tokens = tokens

    def stood_in_column(self, compute: Callable[[list[str]], np.ndarray]) -> np.ndarray:
        """As `Words.column`, but a word that has a stand-in gets that one's row."""
        return self.tokens.words.column(_StoodIn(self.analyser, compute))

    @cached_property
    def tags(self) -> np.ndarray:
        """Indexes into TAGS. In a language with no tagger every token is a foreign word."""
        tagger = self.analyser.tagger
        return tagger.tag(self.tokens) if tagger else np.full(len(self.tokens), TAGS.index("FW"))

    @cached_property
    def phrases(self) -> Phrases:
        return find_phrases(self.tokens, self.tags, self.analyser.terms)
