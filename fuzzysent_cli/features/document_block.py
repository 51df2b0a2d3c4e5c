"""What each block of a post's row offers."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple, Self

import numpy as np

from fuzzysent_cli.features.posts import Posts
from fuzzysent_cli.features.state import State


class Entries(NamedTuple):
    """The cells of a matrix that has a row a post. The rest are zero."""

    rows: np.ndarray
    columns: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, matrix: np.ndarray) -> Entries:
        rows, columns = matrix.nonzero()
        return cls(rows, columns, matrix[rows, columns])


class Block(ABC):
    kind: ClassVar[str]
    width: int

    @abstractmethod
    def entries(self, posts: Posts) -> Entries: ...

    @abstractmethod
    def state(self) -> dict[str, np.ndarray]: ...

    @classmethod
    @abstractmethod
    def from_state(cls, state: State) -> Self: ...
