"""A batch of cleaned texts as flat arrays of word numbers, and values computed once per distinct word."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

_MOST_WORDS = 60_000
_MOST_CHARACTERS = 4_000_000
# Cleaning removes control characters, so this one is free to mark the end of a text.
_END = "\0"


class Words(dict[str, int]):
    """Numbers each distinct token as it first appears. Number 0 is no word."""

    def __init__(self) -> None:
        self[_END] = 0
        self.spellings = [_END]
        self._characters = 0
        self._columns: dict[Callable[[list[str]], np.ndarray], tuple[np.ndarray, int]] = {}

    def __missing__(self, word: str) -> int:
        number = self[word] = len(self.spellings)
        self.spellings.append(word)
        return number

    def column(self, compute: Callable[[list[str]], np.ndarray]) -> np.ndarray:
        """An array with a row for each word; `compute` is asked only about words that are new to it."""
        values, done = self._columns.get(compute, (None, 0))
        count = len(self.spellings)
        if done < count:
            fresh = compute(self.spellings[done:])
            if values is None or len(values) < count:
                grown = np.empty((max(2 * count, 2 * _MOST_WORDS), *fresh.shape[1:]), fresh.dtype)
                if values is not None:
                    grown[:done] = values[:done]
                values = grown
            values[done:count] = fresh
            self._columns[compute] = values, count
        assert values is not None
        return values[:count]

    def trim(self) -> None:
        """Bound the memory. Earlier batches' numbers lapse. The oldest words stay: common ones come early."""
        if len(self) > _MOST_WORDS:
            self._keep(_MOST_WORDS // 2)
        elif self._characters > _MOST_CHARACTERS:
            self._keep(1)

    def _keep(self, count: int) -> None:
        for word in self.spellings[count:]:
            del self[word]
        del self.spellings[count:]
        self._characters = sum(map(len, self.spellings))
        self._columns = {key: (values, min(done, count)) for key, (values, done) in self._columns.items()}

    def tokenize(self, cleaned: Sequence[str]) -> "Tokens":
        known = len(self.spellings)
        tokens = f" {_END} ".join([*cleaned, ""]).split()
        numbers = np.fromiter(map(self.__getitem__, tokens), np.intp, len(tokens))
        self._characters += sum(map(len, self.spellings[known:]))
        is_word = numbers != 0
        lengths = np.diff(np.flatnonzero(~is_word), prepend=-1) - 1
        return Tokens(self, numbers[is_word], lengths)


@dataclass
class Tokens:
    """The tokens of several texts, end to end."""

    words: Words
    numbers: np.ndarray
    lengths: np.ndarray

    def __len__(self) -> int:
        return len(self.numbers)

    def lookup(self, compute: Callable[[list[str]], np.ndarray]) -> np.ndarray:
        """A row for each token, from a function of its word alone."""
        return self.words.column(compute).take(self.numbers, axis=0)

    @cached_property
    def ends(self) -> np.ndarray:
        return np.cumsum(self.lengths)

    @cached_property
    def starts(self) -> np.ndarray:
        return self.ends - self.lengths

    @cached_property
    def text_of(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    @cached_property
    def position(self) -> np.ndarray:
        return np.arange(len(self)) - np.repeat(self.starts, self.lengths)

    @cached_property
    def has_next(self) -> np.ndarray:
        has_next = np.ones(len(self), bool)
        has_next[self.ends[self.lengths > 0] - 1] = False
        return has_next

    def per_text(self, values: Any, at: np.ndarray | None = None) -> list[Any]:
        """Slice a list or string that has an item per token, or per token listed in `at`, into texts."""
        ends = (self.ends if at is None else np.searchsorted(at, self.ends)).tolist()
        return [values[start:end] for start, end in zip([0, *ends], ends, strict=False)]
