"""fastText vectors (Bojanowski et al. 2017): a word with no row is the mean of its character n-grams."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from fuzzysent_cli.features.semantic import CONTINUES, WordVectors
from fuzzysent_cli.features.state import unpack_strings

_FNV_BASIS, _FNV_PRIME = np.uint32(2166136261), np.uint32(16777619)
# These two bound the rows that are gathered at once.
_LONGEST_WORD, _WORDS_A_PASS = 100, 256


class Hashing(NamedTuple):
    """How fastText finds a word's n-grams: their least and greatest length, and the number of buckets."""

    shortest: int
    longest: int
    buckets: int

    def ngrams(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The buckets of all the words' n-grams, end to end, and how many each word has."""
        marked = [f"<{word[:_LONGEST_WORD]}>" for word in words]
        lengths = np.fromiter(map(len, marked), np.intp, len(marked))
        # fastText's FNV-1a takes each byte as signed.
        data = np.frombuffer("".join(marked).encode(), np.int8).astype(np.uint32)
        starts = np.flatnonzero(data & 0xC0 != 0x80)
        sizes = np.diff(starts, append=len(data))
        owners = np.repeat(np.arange(len(marked)), lengths)
        left = np.cumsum(lengths)[owners] - np.arange(len(starts))

        firsts, hashes = np.arange(len(starts)), np.full(len(starts), _FNV_BASIS)
        found = [(owners[:0], hashes[:0])]
        for n in range(1, min(self.longest, int(lengths.max(initial=0))) + 1):
            fits = left[firsts] >= n
            firsts, hashes = firsts[fits], hashes[fits]
            lasts = firsts + n - 1
            for byte in range(sizes[lasts].max()):
                more = sizes[lasts] > byte
                hashes[more] = (hashes[more] ^ data[starts[lasts[more]] + byte]) * _FNV_PRIME
            if n >= self.shortest:
                # "<" or ">" alone is no n-gram.
                counted = (n > 1) | ((left[firsts] > 1) & (left[firsts] < lengths[owners[firsts]]))
                found.append((owners[firsts[counted]], hashes[counted]))
        whose, hashes = map(np.concatenate, zip(*found, strict=True))
        buckets = hashes[np.argsort(whose, kind="stable")] % np.uint32(self.buckets)
        return buckets, np.bincount(whose, minlength=len(marked))

    def sums(
        self, words: Sequence[str], table: np.ndarray, rows_of: Callable[[np.ndarray], np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each word, the sum of the table's rows for its buckets, and their number as a column."""
        sums, counts = np.zeros((len(words), table.shape[1]), np.float32), np.zeros(len(words), np.intp)
        for start in range(0, len(words), _WORDS_A_PASS):
            part = slice(start, start + _WORDS_A_PASS)
            buckets, counts[part] = self.ngrams(words[part])
            rows, ends = table.take(rows_of(buckets), axis=0), np.cumsum(counts[part]).tolist()
            sums[part] = [rows[first:end].sum(axis=0) for first, end in zip([0, *ends], ends, strict=False)]
        return sums, counts[:, None]


def bucket_names(buckets: np.ndarray) -> list[str]:
    """Buckets are rows of the words' own table, so that a projection covers them too."""
    return [f"{CONTINUES}{bucket}" for bucket in buckets.tolist()]


class FastTextVectors(WordVectors):
    """A bucket that the model did not keep counts as zero."""

    kind = "fasttext"

    def __init__(self, names: list[str], table: np.ndarray, hashing: Hashing) -> None:
        super().__init__(names, table)
        self.hashing = hashing

    def _rows_of(self, buckets: np.ndarray) -> np.ndarray:
        row = self.rows.get
        return np.array([row(name, 0) for name in bucket_names(buckets)], np.intp)

    def vectors(self, words: list[str]) -> np.ndarray:
        rows = self.pieces(words)[:, 0]
        vectors, unknown = self.table[rows], np.flatnonzero(rows == 0)
        sums, counts = self.hashing.sums([words[at].lower() for at in unknown], self.table, self._rows_of)
        vectors[unknown] = sums / counts.clip(1)
        return vectors

    def with_rows(self, names: list[str], table: np.ndarray) -> Self:
        return type(self)(names, table, self.hashing)

    def state(self) -> dict[str, np.ndarray]:
        return super().state() | {"hashing": np.array(self.hashing, np.int64)}

    @classmethod
    def from_state(cls, state: Mapping[str, np.ndarray]) -> Self:
        hashing = Hashing(*state["hashing"].tolist())
        return cls(unpack_strings(state["names"]), state["table"], hashing)
