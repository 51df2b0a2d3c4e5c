"""Columns of byte strings. An object for each string would cost several times more than its bytes do."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np
import orjson

from fuzzysent_cli.records.gathering import PADDING, Bytes, gathered, places_of

Rows = Sequence[int] | np.ndarray


def picked[Item](items: Sequence[Item], rows: Rows) -> Sequence[Item]:
    """The items in these rows, which are distinct and in order."""
    return items if len(rows) == len(items) else [items[row] for row in rows]


@dataclass(frozen=True)
class Strings:
    """Strings end to end, with one byte after each: a newline, unless another separator was asked for."""

    data: Bytes
    sizes: np.ndarray

    @classmethod
    def of(cls, strings: Sequence[bytes]) -> Strings:
        return cls(b"\n".join([*strings, b""]), np.fromiter(map(len, strings), np.intp, len(strings)))

    @classmethod
    def encoded(cls, texts: Sequence[str]) -> Strings:
        return cls.of(list(map(str.encode, texts)))

    @classmethod
    def split(cls, data: Bytes, separator: bytes = b"\n") -> Strings:
        """What stands before each separator."""
        sizes = places_of(separator, data)
        sizes[1:] -= sizes[:-1] + 1
        return cls(data, sizes)

    @classmethod
    def cut(cls, padded: Bytes, starts: np.ndarray, sizes: np.ndarray) -> Strings:
        """These ranges of some bytes that end in PADDING."""
        data, ends = gathered(padded, starts, sizes + 1)
        np.frombuffer(data, np.uint8)[ends - 1] = ord("\n")
        return cls(data, sizes)

    @classmethod
    def sized(cls, data: bytes, sizes: np.ndarray) -> Strings:
        """The bytes in parts of these sizes."""
        return cls.cut(data + PADDING, sizes.cumsum() - sizes, sizes)

    @classmethod
    def numbers(cls, values: np.ndarray | list[float]) -> Strings:
        """Each as JSON writes it."""
        items = orjson.dumps(values, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1]
        return cls.split(items and items + b",", b",")

    def __len__(self) -> int:
        return len(self.sizes)

    @property
    def starts(self) -> np.ndarray:
        return (self.sizes + 1).cumsum() - self.sizes - 1

    def __getitem__(self, rows: Rows) -> Strings:
        return self.cut(self.data + PADDING, self.starts[rows], self.sizes[rows])

    def grouped(self, counts: np.ndarray) -> Strings:
        """For each count, that many strings as one, with the bytes that stand between them."""
        bounds = np.append(self.starts, len(self.data))[np.append(0, counts.cumsum())]
        return self.cut(self.data + PADDING, bounds[:-1], (np.diff(bounds) - 1).clip(0))

    def parsed(self) -> list[Any]:
        """The value of each, given that they are JSON."""
        return orjson.loads(b"[%s]" % self.data[:-1].replace(b"\n", b","))


# The pieces of a string for each row. A piece is the same for all rows, or a column.
Pieces = list[bytes | Strings]


def interleaved(pieces: Pieces) -> tuple[bytearray, np.ndarray]:
    """Every row's pieces, end to end, and where each row ends."""
    merged: Pieces = []
    for piece in pieces:
        if merged and isinstance(piece, bytes) and isinstance(merged[-1], bytes):
            merged[-1] += piece
        else:
            merged.append(piece)
    count = next(len(piece) for piece in merged if isinstance(piece, Strings))
    starts, sizes = np.empty((2, count, len(merged)), np.intp)
    parts = [piece if isinstance(piece, bytes) else piece.data for piece in merged]
    for number, (piece, offset) in enumerate(
        zip(merged, accumulate(map(len, parts), initial=0), strict=False)
    ):
        if isinstance(piece, bytes):
            starts[:, number], sizes[:, number] = offset, len(piece)
        else:
            starts[:, number], sizes[:, number] = piece.starts + offset, piece.sizes
    data, ends = gathered(b"".join([*parts, PADDING]), starts.ravel(), sizes.ravel())
    return data, ends.reshape(sizes.shape)[:, -1]


def zipped(pieces: Pieces, separator: bytes = b"\n") -> Strings:
    """A string for each row, of its pieces."""
    data, ends = interleaved([*pieces, separator])
    return Strings(data, np.diff(ends, prepend=0) - 1)


def where(rows: np.ndarray, piece: bytes) -> Pieces:
    """A piece that only the rows marked True have."""
    return [Strings.of([b"", piece])[rows.astype(np.intp)]] if rows.any() else []
