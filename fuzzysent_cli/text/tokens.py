"""A batch of cleaned texts as flat arrays of word numbers, and values computed once per distinct word."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np

from fuzzysent_cli.records.gathering import Bytes
from fuzzysent_cli.records.strings import Strings
from fuzzysent_cli.text.interning import Interner, Texts, grown
from fuzzysent_cli.text.joining import Joiner

# Past these, the caches start again.
MOST_WORDS, MOST_BYTES = 110_000, 6_000_000
# So that a batch of nothing but new words takes little more memory than another.
WORDS_AT_ONCE = 8192


def _is_evenly_spaced(texts: Strings, lengths: np.ndarray) -> bool:
    """Whether one space stands between any two tokens, and nothing else does anywhere."""
    characters = np.frombuffer(texts.data, np.uint8)
    gaps, controls = np.count_nonzero(characters <= ord(" ")), np.count_nonzero(characters < ord(" "))
    return gaps == lengths.clip(1).sum() and controls == len(texts)


def looked_up(table: Mapping[str, int], keys: Iterable[str], missing: int = 0) -> np.ndarray:
    return np.fromiter(map(table.get, keys, repeat(missing)), np.intp)


class Words:
    """Numbers each distinct token as it first appears. Number 0 is no word."""

    def __init__(self) -> None:
        self.spellings = ["\0"]
        self._interner, self._joiner = Interner(), Joiner()
        self._columns: dict[Callable[[list[str]], np.ndarray], tuple[np.ndarray, int]] = {}

    @property
    def is_full(self) -> bool:
        return len(self.spellings) > MOST_WORDS or self._interner.bytes_seen > MOST_BYTES

    def column(self, compute: Callable[[list[str]], np.ndarray]) -> np.ndarray:
        """An array with a row for each word; `compute` is asked only about words that are new to it."""
        values, done = self._columns.get(compute, (None, 0))
        count = len(self.spellings)
        while values is None or done < count:
            fresh = compute(self.spellings[done : done + WORDS_AT_ONCE])
            if values is None:
                # Memory that is reserved costs nothing until it is written, and growing would copy.
                values = np.empty((2 * MOST_WORDS, *fresh.shape[1:]), fresh.dtype)
            values = grown(values, count)
            values[done : done + len(fresh)] = fresh
            done += len(fresh)
            self._columns[compute] = values, done
        return values[:count]

    def lines(self, numbers: np.ndarray, lengths: np.ndarray) -> bytearray:
        self._joiner.add(self.spellings[self._joiner.count :])
        return self._joiner.lines(numbers, lengths)

    def tokenize(self, cleaned: Texts) -> Tokens:
        numbers, lengths, new = self._interner.intern(cleaned)
        self.spellings += new
        tokens = Tokens(self, numbers, lengths)
        if isinstance(cleaned, Strings) and _is_evenly_spaced(cleaned, lengths):
            tokens.lines = cleaned.data
        return tokens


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

    @cached_property
    def lines(self) -> Bytes:
        """Each text as a line of UTF-8, with spaces between its tokens."""
        return self.words.lines(self.numbers, self.lengths)

    def texts(self) -> list[str]:
        return self.lines.decode().split("\n")[:-1]

    def lists(self) -> list[list[str]]:
        return [text.split(" ") if text else [] for text in self.texts()]

    def per_text(self, values: Any) -> list[Any]:
        """Slice a list or string that has an item per token into texts."""
        ends = self.ends.tolist()
        return [values[start:end] for start, end in zip([0, *ends], ends, strict=False)]
