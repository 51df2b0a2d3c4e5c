"""The semantic vector: a word is the sum of a few rows of a table."""

import re
import zlib
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from fuzzysent_cli.features.state import pack_strings, unpack_strings
from fuzzysent_cli.text.analysis import Analysis
from fuzzysent_cli.text.interning import KEY_BYTES, PrefixTable, Spans, grown
from fuzzysent_cli.text.tokens import WORDS_AT_ONCE, looked_up

MOST_PIECES = 4
# Tokens hold no spaces, so one marks a piece that continues a word.
CONTINUES = " "
# Room for a batch's sums of pieces, which costs nothing until it is written.
_SPARE_ROWS = 1 << 17
_PART = re.compile(r"[^:_]+")


class WordVectors:
    """Whole words, in lower case. Row 0 is zero, and an unknown word gets a random vector of its own."""

    kind: ClassVar[str] = "words"

    def __init__(self, names: list[str], table: np.ndarray) -> None:
        self.names = names
        self.table = table.astype(np.float32, copy=False)
        self.rows = dict(zip(names, range(1, len(names) + 1), strict=True))

    @classmethod
    def of(cls, names: list[str], vectors: np.ndarray) -> Self:
        return cls(names, np.concatenate([np.zeros((1, vectors.shape[1])), vectors], dtype=np.float32))

    @property
    def width(self) -> int:
        return self.table.shape[1]

    def pieces(self, words: list[str]) -> np.ndarray:
        """For each word, MOST_PIECES rows of the table."""
        pieces = np.zeros((len(words), MOST_PIECES), np.intp)
        pieces[:, 0] = looked_up(self.rows, map(str.lower, words))
        return pieces

    def vectors(self, words: list[str]) -> np.ndarray:
        rows = self.pieces(words)[:, 0]
        vectors = self.table[rows]
        for unknown in np.flatnonzero(rows == 0).tolist():
            vectors[unknown] = self.unknown(words[unknown].lower())
        return vectors

    def for_tokens(self, analysis: Analysis) -> tuple[np.ndarray, np.ndarray]:
        """Some vectors, good until the next call, and each token's row among them."""
        return analysis.stood_in_column(self.vectors), analysis.tokens.numbers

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
        return cls(unpack_strings(state["names"]), state["table"])


class SubwordVectors(WordVectors):
    """A word with no row of its own is the sum of its longest known pieces, so no word is unknown."""

    kind = "subwords"

    def __init__(self, names: list[str], table: np.ndarray) -> None:
        self._room = np.empty((len(table) + _SPARE_ROWS, table.shape[1]), np.float32)
        self._room[: len(table)] = table
        super().__init__(names, self._room[: len(table)])

    def pieces(self, words: list[str]) -> np.ndarray:
        lowered = list(map(str.lower, words))
        spans, pieces = Spans.of(lowered), np.zeros((len(words), MOST_PIECES), np.intp)
        owners = np.repeat(np.arange(len(words)), spans.counts)
        # Pieces are no longer than a key, but a whole word may be. An emoji's name is between colons.
        is_odd = (spans.sizes > KEY_BYTES) | (np.frombuffer(spans.data, np.uint8)[spans.starts] == ord(":"))
        odd = owners[is_odd].tolist()
        at, ends = spans.starts, spans.starts + spans.sizes
        for number in range(MOST_PIECES):
            rows = self._piece_tables[number > 0].look_up(spans, at, ends - at)
            sizes = KEY_BYTES - (rows[:, ::-1] > 0).argmax(axis=1)
            pieces[owners, number] = found = rows[np.arange(len(rows)), sizes - 1]
            more = (found > 0) & (at + sizes < ends)
            owners, at, ends = owners[more], (at + sizes)[more], ends[more]
            if not len(owners):
                break
        for index in odd:
            if (word := lowered[index]) in self.rows:
                pieces[index] = [self.rows[word]] + [0] * (MOST_PIECES - 1)
            elif word[0] == ":" == word[-1]:  # with no row of its own, an emoji is the words of its name
                named = [self.rows[part] for part in _PART.findall(word) if part in self.rows]
                pieces[index] = (named + [0] * MOST_PIECES)[:MOST_PIECES]
        return pieces

    @cached_property
    def _piece_tables(self) -> list[PrefixTable]:
        """The rows of the pieces that begin a word, and of those that continue one."""
        continues = np.array([name[0] == CONTINUES for name in self.names], bool)
        chosen = np.flatnonzero(~continues), np.flatnonzero(continues)
        return [PrefixTable([self.names[row] for row in rows.tolist()], rows + 1, 0) for rows in chosen]

    def vectors(self, words: list[str]) -> np.ndarray:
        return self._summed(self.pieces(words))

    def _summed(self, pieces: np.ndarray) -> np.ndarray:
        # Another order would round differently, and shift the scores of saved models.
        sums = self.table.take(pieces[:, 1], axis=0)
        for number in (*range(2, MOST_PIECES), 0):
            sums += self.table.take(pieces[:, number], axis=0)
        return sums

    def for_tokens(self, analysis: Analysis) -> tuple[np.ndarray, np.ndarray]:
        """Most words are a row of the table. The sums of the others go after it, for this batch only."""
        tokens, pieces = analysis.tokens, analysis.stood_in_column(self._narrow_pieces)
        # `take` would copy all of a strided `rows` for each run.
        rows, more = pieces.take(tokens.numbers, axis=0).T[:2].astype(np.intp, order="C")
        split = np.flatnonzero(more)
        words, which = np.unique(tokens.numbers.take(split), return_inverse=True)
        size = len(self.table)
        self._room = grown(self._room, size + len(words))
        for start in range(0, len(words), WORDS_AT_ONCE):
            some = words[start : start + WORDS_AT_ONCE]
            self._room[size + start :][: len(some)] = self._summed(pieces[some])
        rows[split] = size + which
        return self._room, rows

    def _narrow_pieces(self, words: list[str]) -> np.ndarray:
        return self.pieces(words).astype(np.int32)
