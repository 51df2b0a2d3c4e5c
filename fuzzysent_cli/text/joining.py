"""Numbered strings back into texts, all in NumPy, with no object made for any one string."""

from collections.abc import Iterable

import numpy as np

from fuzzysent_cli.records.gathering import PADDING, gathered
from fuzzysent_cli.text.interning import grown


class Joiner:
    """Strings are numbered from 1 as they are added. None holds a space."""

    def __init__(self, strings: Iterable[str] = (), separator: str = " ") -> None:
        self.count, self._separator = 1, ord(separator)
        # String n and a separator are data[bounds[n]:bounds[n + 1]]. String 0 is empty.
        self._data, self._bounds = np.zeros(1, np.uint8), np.array([0, 1])
        self.add(strings)

    def add(self, strings: Iterable[str]) -> None:
        fresh = np.frombuffer(" ".join([*strings, ""]).encode(), np.uint8)
        used, ends = self._bounds[self.count], np.flatnonzero(fresh == ord(" ")) + 1
        self._data = grown(self._data, used + len(fresh) + len(PADDING))
        self._data[used : used + len(fresh)] = fresh
        self._data[used + ends - 1] = self._separator
        first, self.count = self.count + 1, self.count + len(ends)
        self._bounds = grown(self._bounds, self.count + 1)
        self._bounds[first : self.count + 1] = used + ends

    def lines(self, numbers: np.ndarray, lengths: np.ndarray) -> bytearray:
        """A line of UTF-8 for each length: that many strings, with separators between them."""
        if not lengths.all():
            numbers = np.insert(numbers, np.cumsum(lengths)[lengths == 0], 0)
        starts = self._bounds.take(numbers)
        data, ends = gathered(self._data, starts, self._bounds[1:].take(numbers) - starts)
        np.frombuffer(data, np.uint8)[ends.take(np.cumsum(lengths.clip(1)) - 1) - 1] = ord("\n")
        return data
