"""Cleaning. Posts repeat their words, so each distinct chunk and token is cleaned only once."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from fuzzysent_cli.records.gathering import ranges
from fuzzysent_cli.text.chunks import ChunkSplitter
from fuzzysent_cli.text.interning import Interner, Texts, grown
from fuzzysent_cli.text.lexicon import Lexicon
from fuzzysent_cli.text.phrasebook import Phrasebook
from fuzzysent_cli.text.repair import repair
from fuzzysent_cli.text.rewriting import TokenRewriter
from fuzzysent_cli.text.settings import TextSettings
from fuzzysent_cli.text.tokens import MOST_BYTES, Tokens, Words

# A line break ends a sentence, unless the next line carries on in lower case, as wrapped text does.
_LINE_END = re.compile(r"\n(?:(?<=\w\n)|(?<=\w[ \r]\n))(?=\s{0,9}[A-Z]|\r?\n\s{0,9}(?!http)[a-z])")


class _Expansion:
    """A step that turns each string between spaces into others. It remembers the words that each came to."""

    def __init__(self, expand: Callable[[list[str]], list[str]], then: _Expansion | Words) -> None:
        self._expand, self._then = expand, then
        self._strings = Interner()
        # String n's words are numbers[bounds[n]:bounds[n + 1]].
        self._bounds = np.zeros(2, np.int32)
        self._numbers = np.zeros(0, np.int32)

    @property
    def is_full(self) -> bool:
        return self._strings.bytes_seen > MOST_BYTES or self._then.is_full

    def tokenize(self, texts: Sequence[str]) -> Tokens:
        known = self._strings.count
        strings, counts, new = self._strings.intern(texts)
        fresh = self._then.tokenize(self._expand(new))
        used, bounds = self._bounds[known], self._strings.count + 1
        self._bounds, self._numbers = grown(self._bounds, bounds), grown(self._numbers, used + len(fresh))
        self._bounds[known + 1 : bounds] = used + fresh.ends
        self._numbers[used : used + len(fresh)] = fresh.numbers

        starts = self._bounds.take(strings)
        sizes = self._bounds.take(strings + 1) - starts
        lengths = np.diff(np.append(0, np.cumsum(sizes))[np.cumsum(counts)], prepend=0)
        return Tokens(fresh.words, self._numbers.take(ranges(starts, sizes)).astype(np.intp), lengths)


def _query_pattern(terms: Sequence[str]) -> re.Pattern[str] | None:
    longest_first = sorted(filter(None, (repair(term).split() for term in terms)), key=len, reverse=True)
    query = "|".join(r"[\s_-]*".join(map(re.escape, words)) for words in longest_first)
    return re.compile(rf"(?<![\w/])[#@]?(?:{query})(?:'s)?(?!'?\w)", re.IGNORECASE) if query else None


class Cleaner:
    def __init__(self, settings: TextSettings, lexicon: Lexicon) -> None:
        self._split = ChunkSplitter(settings.steps, lexicon).split
        self._rewrite = TokenRewriter(settings, lexicon).rewrite
        self._start_caches()
        self._marks_lines = "tokens" in settings.steps
        self._query = _query_pattern(settings.drop)
        meanings = [(term, value) for term, value, kind in settings.lexicon if kind == "means"]
        meant = {self.term(term): self.term(value) for term, value in meanings if self.term(term)}
        self._meanings = Phrasebook(meant) if meant else None

    def term(self, term: str) -> str:
        """A lexicon's term as it stands in cleaned text."""
        tokens = " ".join(self._split(term.split())).split()
        return " ".join(" ".join(self._rewrite(tokens)).lower().split())

    def _start_caches(self) -> None:
        self._words = Words()
        self._chunks = _Expansion(self._split, _Expansion(self._rewrite, self._words))

    def tokenize(self, cleaned: Texts) -> Tokens:
        """The tokens of texts that are clean already."""
        if self._chunks.is_full:
            self._start_caches()
        return self._words.tokenize(cleaned)

    def tokens(self, texts: Sequence[str]) -> Tokens:
        if self._marks_lines:
            texts = [_LINE_END.sub(" . ", text) if "\n" in text else text for text in texts]
        if self._query:
            texts = [self._query.sub(" ", repair(text)) for text in texts]
        if self._chunks.is_full:
            self._start_caches()
        tokens = self._chunks.tokenize(texts)
        if self._meanings is None:
            return tokens
        return self.tokenize([" ".join(self._meanings.replace(words)) for words in tokens.lists()])
