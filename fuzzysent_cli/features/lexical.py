"""The lexical vector: TF-IDF of the unigram, two bigrams and three trigrams that hold each word."""

import zlib
from collections.abc import Iterable

import numpy as np

from fuzzysent_cli.text.tokens import Tokens

WIDTH = 6
_MULTIPLIER = np.uint32(0x9E3779B1)
_PAST_ALL_KEYS = np.uint32(0xFFFFFFFF)


def _word_hashes(words: list[str]) -> np.ndarray:
    return np.fromiter(map(zlib.crc32, map(str.encode, map(str.lower, words))), np.uint32)


def _ngrams(tokens: Tokens) -> list[tuple[np.ndarray, np.ndarray]]:
    """For n from 1 to 3: the hash of the n-gram that starts at each token, and whether its text has room."""
    words = tokens.lookup(_word_hashes)
    grams = [(words, np.ones(len(words), bool))]
    for last in (1, 2):
        hashes, fits = grams[-1]
        grams.append(
            (hashes * _MULTIPLIER + np.roll(words, -last), fits & np.roll(tokens.has_next, 1 - last))
        )
    return grams


def _repeats(at: np.ndarray, hashes: np.ndarray, text_of: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Those of these tokens whose n-gram occurs again in their text, and how often it does."""
    # Sorting packed pairs is several times as fast as `argsort`.
    pairs = np.sort(hashes.take(at).astype(np.int64) << 32 | at)
    at = pairs & 0xFFFFFFFF
    keys = pairs - at + text_of.take(at)
    same = np.concatenate(([False], keys[1:] == keys[:-1], [False]))
    repeated = np.flatnonzero(same[1:] | same[:-1])
    counts = np.diff(np.flatnonzero(~same[repeated]), append=len(repeated))
    return at[repeated], np.repeat(counts, counts)


class NgramWeights:
    """IDF is ln(texts / texts that hold the n-gram). One that was never seen counts as seen once."""

    def __init__(self, keys: np.ndarray, frequencies: np.ndarray, texts: int) -> None:
        self.keys, self.frequencies, self.texts = keys, frequencies, texts
        # The keys are sorted hashes. Each lies in the first free slot from the one that its top bits name.
        bits = max(len(keys), 1).bit_length() + 1
        self._shift, ranks = np.uint32(32 - bits), np.arange(len(keys))
        slots = np.maximum.accumulate((keys >> self._shift) - ranks) + ranks
        # A key lies beside its IDF, so that one wait on memory brings both.
        unseen = np.array((_PAST_ALL_KEYS, np.log(texts)), [("key", np.uint32), ("idf", np.float32)])
        self._entries = np.full(max(1 << bits, slots.max(initial=0) + 1) + 1, unseen)
        self._entries["key"][slots], self._entries["idf"][slots] = keys, np.log(texts / frequencies)

    @classmethod
    def fit(cls, batches: Iterable[Tokens], most: int) -> NgramWeights:
        seen, texts = [], 0
        for tokens in batches:
            texts += len(tokens.lengths)
            for hashes, fits in _ngrams(tokens):
                pairs = np.sort(tokens.text_of[fits] << 32 | hashes[fits])
                seen.append(pairs[np.diff(pairs, prepend=-1) != 0].astype(np.uint32))
        keys, frequencies = np.unique(np.concatenate(seen), return_counts=True)
        keys, frequencies = keys[frequencies > 1], frequencies[frequencies > 1]
        kept = np.sort(np.argsort(-frequencies, kind="stable")[:most])
        return cls(keys[kept], frequencies[kept].astype(np.uint32), texts)

    def _look_up(self, hashes: np.ndarray) -> np.ndarray:
        at = (hashes >> self._shift).astype(np.intp)
        found = self._entries.take(at)
        short = np.flatnonzero(found["key"] < hashes)
        at = at.take(short)
        while len(short):
            at += 1
            found[short] = following = self._entries.take(at)
            still = np.flatnonzero(following["key"] < hashes.take(short))
            short, at = short.take(still), at.take(still)
        is_known = found["key"] == hashes
        return found["idf"] * is_known + self._entries["idf"][-1] * ~is_known

    def _word_idfs(self, words: list[str]) -> np.ndarray:
        return self._look_up(_word_hashes(words))

    def vectors(self, tokens: Tokens) -> np.ndarray:
        """TF is the count over the text's length. Of one size, the leftmost n-gram comes first."""
        size = len(tokens)
        columns = np.zeros((WIDTH, size), np.float32)
        once = np.repeat((1 / tokens.lengths.clip(1)).astype(np.float32), tokens.lengths)
        column, candidates = 0, np.arange(size)
        for last, (hashes, fits) in enumerate(_ngrams(tokens)):
            weights = (self._look_up(hashes) * fits if last else tokens.lookup(self._word_idfs)) * once
            # Only an n-gram whose beginning repeats can repeat.
            candidates, counts = _repeats(candidates[fits[candidates]], hashes, tokens.text_of)
            weights[candidates] *= counts
            for offset in range(last, -1, -1):
                columns[column, offset:] = weights[: max(size - offset, 0)]
                column += 1
        return columns.T
