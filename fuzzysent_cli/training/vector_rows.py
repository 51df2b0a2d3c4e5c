"""What every format of vector file needs: its bytes piece by piece, and the choice of rows to keep."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

import numpy as np

from fuzzysent_cli.features.semantic import WordVectors

MOST_WIDTH = 1 << 14
_LONGEST_ROW = 1 << 24
# A model file keeps its vectors in half precision.
_LARGEST_VALUE = float(np.finfo(np.float16).max)


class ByteStream:
    """Raises EOFError where the bytes run out, and ValueError where they cannot be rows."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._buffer, self._at = chunks, b"", 0

    def _read_more(self) -> bool:
        if len(self._buffer) - self._at > _LONGEST_ROW:
            raise ValueError
        more = next(self._chunks, b"")
        self._buffer, self._at = self._buffer[self._at :] + more, 0
        return bool(more)

    def peek(self, size: int) -> bytes:
        while len(self._buffer) - self._at < size and self._read_more():
            pass
        return self._buffer[self._at : self._at + size]

    def take(self, size: int) -> bytes:
        if len(data := self.peek(size)) < size:
            raise EOFError
        self._at += size
        return data

    def until(self, mark: bytes) -> bytes:
        """The bytes before this one, which is passed over."""
        while (end := self._buffer.find(mark, self._at)) < 0:
            if not self._read_more():
                raise EOFError
        data, self._at = self._buffer[self._at : end], end + 1
        return data

    def lines(self) -> Iterator[bytes]:
        try:
            while True:
                yield self.until(b"\n")
        except EOFError:
            yield self.peek(_LONGEST_ROW)


@dataclass
class RowChoice:
    """The wanted words and the file's first `keep` rows, by lower-case word, and what was left out."""

    wanted: Collection[str]
    keep: int
    seen: int = 0
    faults: Counter[str] = field(default_factory=Counter)
    vectors: dict[str, np.ndarray] = field(default_factory=dict)
    # How the file spells each word that was chosen.
    spellings: dict[str, str] = field(default_factory=dict)

    def refuse(self, cause: str) -> None:
        self.seen += 1
        self.faults[cause] += 1

    def consider(self, key: bytes) -> str | None:
        """The key as a word, if its row should be kept. A lower-case key wins, and otherwise the first."""
        try:
            word = key.decode()
        except UnicodeDecodeError:
            self.refuse("broken UTF-8")
            return None
        if word.split() != [word]:
            self.refuse("whitespace in the key")
            return None
        self.seen += 1
        lowered = word.lower()
        if lowered in self.spellings:
            return word if word == lowered != self.spellings[lowered] else None
        return word if self.seen <= self.keep or lowered in self.wanted else None

    def add(self, word: str, vector: np.ndarray | None) -> None:
        if vector is not None and is_sound(vector):
            self.vectors[word.lower()], self.spellings[word.lower()] = vector, word
        else:
            self.faults["bad numbers"] += 1

    def table(self, width: int) -> WordVectors:
        return WordVectors.of(list(self.vectors), np.array(list(self.vectors.values())).reshape(-1, width))


def is_sound(vectors: np.ndarray) -> np.ndarray:
    """Whether each vector can be kept: NaN fails the comparison too."""
    return (np.abs(vectors) <= _LARGEST_VALUE).all(axis=-1)
