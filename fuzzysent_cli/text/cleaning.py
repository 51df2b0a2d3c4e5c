"""Cleaning. Posts repeat their words, so each distinct chunk between spaces is cleaned only once."""

import re
from collections.abc import Sequence

import numpy as np

from fuzzysent_cli.text.chunks import ChunkCleaner
from fuzzysent_cli.text.interning import Interner, grown, ranges
from fuzzysent_cli.text.lexicon import Lexicon
from fuzzysent_cli.text.repair import repair
from fuzzysent_cli.text.settings import TextSettings
from fuzzysent_cli.text.tokens import MOST_BYTES, Tokens, Words


class _Cache:
    """The word numbers that each chunk seen so far cleans to."""

    def __init__(self) -> None:
        self.words = Words()
        self.chunks = Interner()
        # Chunk n's words are numbers[bounds[n]:bounds[n + 1]].
        self._bounds = np.zeros(2, np.intp)
        self._numbers = np.zeros(0, np.intp)

    def tokens(self, texts: Sequence[str], cleaner: ChunkCleaner) -> Tokens:
        known = self.chunks.count
        chunks, counts, new = self.chunks.intern(texts)
        fresh = self.words.tokenize(cleaner.clean(new))
        used = self._bounds[known]
        self._bounds, self._numbers = (
            grown(self._bounds, self.chunks.count + 1),
            grown(self._numbers, used + len(fresh)),
        )
        self._bounds[known + 1 : self.chunks.count + 1] = used + fresh.ends
        self._numbers[used : used + len(fresh)] = fresh.numbers

        starts = self._bounds.take(chunks)
        sizes = self._bounds.take(chunks + 1) - starts
        lengths = np.diff(np.append(0, np.cumsum(sizes))[np.cumsum(counts)], prepend=0)
        return Tokens(self.words, self._numbers.take(ranges(starts, sizes)), lengths)


def _query_pattern(terms: Sequence[str]) -> re.Pattern[str] | None:
    longest_first = sorted(filter(None, (repair(term).split() for term in terms)), key=len, reverse=True)
    query = "|".join(r"\s+".join(map(re.escape, words)) for words in longest_first)
    return re.compile(rf"(?<![\w/])[#@]?(?:{query})(?:'s)?(?!'?\w)", re.IGNORECASE) if query else None


class Cleaner:
    def __init__(self, settings: TextSettings, lexicon: Lexicon) -> None:
        self._chunk_cleaner = ChunkCleaner(settings, lexicon)
        self._cache = _Cache()
        self._query = _query_pattern(settings.drop)
        meanings = [(term, value) for term, value, kind in settings.lexicon if kind == "means"]
        self._meanings = {tuple(self.term(term).split()): self.term(value) for term, value in meanings}
        self._longest_meaning = max(map(len, self._meanings), default=0)

    def term(self, term: str) -> str:
        """A lexicon's term as it stands in cleaned text."""
        return "".join(self._chunk_cleaner.clean(term.split())).strip().lower()

    def _bounded_cache(self) -> _Cache:
        if self._cache.words.is_full or self._cache.chunks.bytes_seen > MOST_BYTES:
            self._cache = _Cache()
        return self._cache

    def tokenize(self, cleaned: Sequence[str]) -> Tokens:
        """The tokens of texts that are clean already."""
        return self._bounded_cache().words.tokenize(cleaned)

    def tokens(self, texts: Sequence[str]) -> Tokens:
        if self._query:
            texts = [self._query.sub(" ", repair(text)) for text in texts]
        tokens = self._bounded_cache().tokens(texts, self._chunk_cleaner)
        return self.tokenize(list(map(self._apply_meanings, tokens.texts()))) if self._meanings else tokens

    def _apply_meanings(self, cleaned: str) -> str:
        tokens, lowered = cleaned.split(), cleaned.lower().split()
        for size in range(self._longest_meaning, 0, -1):
            for start, term in enumerate(zip(*(lowered[offset:] for offset in range(size)), strict=False)):
                if term in self._meanings and all(lowered[start : start + size]):
                    tokens[start : start + size] = [self._meanings[term]] + [""] * (size - 1)
                    lowered[start : start + size] = [""] * size
        return " ".join(filter(None, tokens))
