"""The semantic vector: a word is the sum of a few rows of a table."""

import re
import zlib
from collections.abc import Iterable, Mapping
from typing import ClassVar, Self

import numpy as np

from fuzzysent_cli.features.state import pack_strings, unpack_strings

MOST_PIECES = 4
_LONGEST_PIECE = 16
# Tokens hold no spaces, so one marks a piece that continues a word.
CONTINUES = " "
_PART = re.compile(r"[^:_]+")


class WordVectors:
    """Whole words, in lower case. Row 0 is zero, and an unknown word gets a random vector of its own."""

    kind: ClassVar[str] = "words"

    def __init__(self, names: list[str], table: np.ndarray) -> None:
        self.names = names
        self.table = table
        self.rows = dict(zip(names, range(1, len(names) + 1), strict=True))

    @classmethod
    def of(cls, names: list[str], vectors: np.ndarray) -> Self:
        return cls(names, np.concatenate([np.zeros((1, vectors.shape[1])), vectors], dtype=np.float32))

    @property
    def width(self) -> int:
        return self.table.shape[1]

    def pieces(self, words: list[str]) -> np.ndarray:
        """For each word, MOST_PIECES rows of the table."""
        lowered = list(map(str.lower, words))
        row = self.rows.get
        pieces = np.zeros((len(words), MOST_PIECES), np.intp)
        pieces[:, 0] = [row(word, 0) for word in lowered]
        return pieces

    def vectors(self, words: list[str]) -> np.ndarray:
        rows = self.pieces(words)[:, 0]
        vectors = self.table[rows]
        for unknown in np.flatnonzero(rows == 0).tolist():
            vectors[unknown] = self.unknown(words[unknown].lower())
        return vectors

    def unknown(self, word: str) -> np.ndarray:
        # The bit generator's raw stream is the part of NumPy's randomness that never changes.
        bits = np.random.PCG64(zlib.crc32(word.encode())).random_raw(self.width)
        return (bits / 2.0**64 - 0.5) / 2

    def with_rows(self, names: list[str], table: np.ndarray) -> Self:
        """The same kind of vectors over another table."""
        return type(self)(names, table)

    def covering(self, words: Iterable[str]) -> Self:
        """A copy in which each of these lower-case words has a row of its own, for training to move."""
        new = [word for word in words if word not in self.rows]
        return self.with_rows(self.names + new, np.concatenate([self.table, self.vectors(new)]))

    def state(self) -> dict[str, np.ndarray]:
        return {"names": pack_strings(self.names), "table": self.table.astype(np.float16)}

    @classmethod
    def from_state(cls, state: Mapping[str, np.ndarray]) -> Self:
        return cls(unpack_strings(state["names"]), state["table"].astype(np.float32))


class SubwordVectors(WordVectors):
    """A word with no row of its own is the sum of its longest known pieces, so no word is unknown."""

    kind = "subwords"

    def pieces(self, words: list[str]) -> np.ndarray:
        pieces = super().pieces(words)
        unknown = np.flatnonzero(pieces[:, 0] == 0).tolist()
        if unknown:
            pieces[unknown] = [self._split(words[index].lower()) for index in unknown]
        return pieces

    def _split(self, word: str) -> list[int]:
        rows, found = self.rows, []
        if word[0] == ":":
            found = [rows[part] for part in _PART.findall(word) if part in rows]
        else:
            word = word[: MOST_PIECES * _LONGEST_PIECE]
            while word not in ("", CONTINUES) and len(found) < MOST_PIECES:
                piece = word[:_LONGEST_PIECE]
                while piece and piece not in rows:
                    piece = piece[:-1]
                if not piece:
                    break
                found.append(rows[piece])
                word = CONTINUES + word[len(piece) :]
        return (found + [0] * MOST_PIECES)[:MOST_PIECES]

    def vectors(self, words: list[str]) -> np.ndarray:
        pieces = self.pieces(words)
        vectors = self.table.take(pieces[:, 0], axis=0)
        split = np.flatnonzero(pieces[:, 1])
        vectors[split] += self.table.take(pieces[split, 1:].T, axis=0).sum(axis=0)
        return vectors


VECTOR_KINDS: dict[str, type[WordVectors]] = {kind.kind: kind for kind in (WordVectors, SubwordVectors)}
