"""Split texts at spaces and number the distinct strings, all in NumPy.

A Python dict waits on memory for each string in turn. Array lookups overlap those waits, and make no
object for a string that has been seen before, which is several times as fast.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fuzzysent_cli.records.gathering import PADDING, ranges, windows
from fuzzysent_cli.records.strings import Strings

Texts = Sequence[str] | Strings
_SPACE = 32
KEY_BYTES = 16
_LOW_MASKS = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)
_HIGH_MASKS = np.append(np.zeros(8, np.uint64), _LOW_MASKS)
_MIX_LOW, _MIX_HIGH = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)


class Interned(NamedTuple):
    numbers: np.ndarray
    # How many strings each text has, and those never seen before, in the order of their numbers.
    counts: np.ndarray
    new: list[str]


def grown(array: np.ndarray, rows: int | np.integer) -> np.ndarray:
    """The array, or a larger copy, with room for this many rows."""
    if rows <= len(array):
        return array
    larger = np.zeros((2 * rows, *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger


class Spans(NamedTuple):
    """The strings between the spaces of some texts, as places in their bytes."""

    data: bytes
    starts: np.ndarray
    sizes: np.ndarray
    counts: np.ndarray

    @classmethod
    def of(cls, texts: Texts) -> Spans:
        encoded = texts if isinstance(texts, Strings) else Strings.encoded(texts)
        data = b"".join([b" ", encoded.data, PADDING])
        # Control characters count as spaces.
        solid = np.frombuffer(data, np.uint8) > _SPACE
        edges = np.flatnonzero(solid[1:] != solid[:-1]) + 1
        starts = edges[::2].copy()
        text_ends = np.cumsum(encoded.sizes + 1)
        return cls(data, starts, edges[1::2] - starts, np.diff(np.searchsorted(starts, text_ends), prepend=0))

    def heads(self, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The first and second eight bytes at each start."""
        both = windows(self.data, KEY_BYTES)[starts].view("<u8")
        return both[::2], both[1::2]


def _keys(low: np.ndarray, high: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return low & _LOW_MASKS.take(sizes, mode="clip"), high & _HIGH_MASKS.take(sizes, mode="clip")


class Interner:
    """A hash table with linear probing. A key is the string's own bytes, so no two strings share one."""

    def __init__(self) -> None:
        # Number 0 is no string.
        self.count = 1
        self.bytes_seen = 0
        self._keys = np.zeros((1, 2), np.uint64)
        self._slots = np.zeros(1, np.int32)
        self._long: dict[bytes, int] = {}

    def intern(self, texts: Texts) -> Interned:
        data, starts, sizes, counts = spans = Spans.of(texts)
        low, high = _keys(*spans.heads(starts), sizes)
        # A longer string's key is its number among those; no short string's key begins with a zero.
        long, known = np.flatnonzero(sizes > KEY_BYTES), self._long
        places = zip(starts[long].tolist(), (starts[long] + sizes[long]).tolist(), strict=True)
        low[long], high[long] = (
            0,
            [known.setdefault(data[start:end], len(known) + 1) for start, end in places],
        )

        numbers, firsts = self._number(low, high)
        new = Strings.cut(data, starts[firsts], sizes[firsts]).data
        self.bytes_seen += len(new)
        return Interned(numbers, counts, new.decode().split("\n")[:-1])

    def prefixes(self, spans: Spans, starts: np.ndarray, room: np.ndarray) -> np.ndarray:
        """A row for each start: the number of the string of 1 byte there, of 2, and so on; 0 if unknown."""
        room = room.clip(max=KEY_BYTES)
        sizes = ranges(np.ones_like(room), room)
        low, high = spans.heads(starts)
        low, high = _keys(low.repeat(room), high.repeat(room), sizes)
        found = np.zeros((len(starts), KEY_BYTES), np.int32)
        cells, slots = np.arange(-1, found.size - 1, KEY_BYTES).repeat(room) + sizes, self._home(low, high)
        while len(cells):
            numbers = self._slots.take(slots)
            taken = np.flatnonzero(numbers != 0)
            cells, slots, low, high, numbers = (
                array.take(taken) for array in (cells, slots, low, high, numbers)
            )
            differ = self._differ(numbers, low, high)
            found.ravel()[cells] = numbers * ~differ
            other = np.flatnonzero(differ)
            cells, low, high, slots = (array.take(other) for array in (cells, low, high, self._next(slots)))
        return found

    def _differ(self, numbers: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        keys = self._keys.take(numbers, axis=0)
        return (keys[:, 0] != low) | (keys[:, 1] != high)

    def _next(self, slots: np.ndarray) -> np.ndarray:
        return (slots + 1) & (len(self._slots) - 1)

    def _number(self, low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each key's number, and an index of each key that is new."""
        if 3 * (self.count + len(low)) > 2 * len(self._slots):
            self._rebuild(self.count + len(low))
        slots = self._home(low, high)
        numbers = self._slots.take(slots).astype(np.intp)
        waiting = np.flatnonzero(self._differ(numbers, low, high))
        slots, firsts = slots[waiting], [waiting[:0]]
        while len(waiting):
            free = np.flatnonzero(self._slots.take(slots) == 0)
            won = free[self._claim(slots[free])]
            firsts.append(waiting[won])
            fresh = slice(self.count, self.count + len(won))
            self.count, self._keys = fresh.stop, grown(self._keys, fresh.stop)
            self._slots[slots[won]] = np.arange(fresh.start, fresh.stop)
            self._keys[fresh, 0], self._keys[fresh, 1] = low[firsts[-1]], high[firsts[-1]]

            numbers[waiting] = found = self._slots.take(slots)
            other = self._differ(found, low[waiting], high[waiting])
            waiting, slots = waiting[other], self._next(slots[other])
        return numbers, np.concatenate(firsts)

    def _home(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        mixed = low * _MIX_LOW
        mixed += high * _MIX_HIGH
        mixed >>= np.uint64(65 - len(self._slots).bit_length())
        return mixed.view(np.int64)

    def _claim(self, slots: np.ndarray) -> np.ndarray:
        """Of the claims on each free slot, one wins."""
        self._slots[slots] = claims = np.arange(len(slots), dtype=np.int32)
        return self._slots.take(slots) == claims

    def _rebuild(self, capacity: int) -> None:
        self._slots = np.zeros(1 << (3 * capacity).bit_length(), np.int32)
        numbers = np.arange(1, self.count)
        slots = self._home(*self._keys[1 : self.count].T)
        while len(numbers):
            placed = self._slots.take(slots) == 0
            placed[placed] = self._claim(slots[placed])
            self._slots[slots[placed]] = numbers[placed]
            numbers, slots = numbers[~placed], self._next(slots[~placed])


class PrefixTable:
    """A value for each of some strings, to be looked up for every beginning of many others at once."""

    def __init__(self, strings: Sequence[str], values: np.ndarray, missing: float) -> None:
        self._interner = Interner()
        numbers, counts, _ = self._interner.intern(strings)
        self._values = np.full(self._interner.count, missing, values.dtype)
        self._values[numbers[np.repeat(counts == 1, counts)]] = values[counts == 1]

    def look_up(self, spans: Spans, starts: np.ndarray, room: np.ndarray) -> np.ndarray:
        return self._values.take(self._interner.prefixes(spans, starts, room))
