"""The mean of a post's word vectors."""

from typing import Self

import numpy as np

from fuzzysent_cli.features.document_block import Block, Entries
from fuzzysent_cli.features.posts import Posts
from fuzzysent_cli.features.semantic import WordVectors
from fuzzysent_cli.features.sequence import VECTOR_KINDS
from fuzzysent_cli.features.state import State, nest, pack_strings, part, unpack_strings

_TOKENS_A_PASS = 8192


class MeanVector(Block):
    """Over the words that have a vector, less `centre` and times `scale`. With no such word it is zero."""

    kind = "mean"

    def __init__(self, table: WordVectors, centre: np.ndarray, scale: float) -> None:
        self.table, self.centre, self.scale = table, centre, scale
        self.width = table.width

    def _vectors(self, words: list[str]) -> np.ndarray:
        words = list(map(str.lower, words))
        if type(self.table) is not WordVectors:
            return self.table.vectors(words)
        # The table would make up a random vector. Here a compound is its syllables, and the rest zero.
        table, row = self.table.table, self.table.rows.get
        vectors = table[[row(word, 0) for word in words]]
        for index, word in enumerate(words):
            if "_" in word and not row(word):
                vectors[index] = table[[row(syllable, 0) for syllable in word.split("_")]].mean(axis=0)
        return vectors

    def means(self, posts: Posts) -> np.ndarray:
        tokens = posts.analysis.tokens
        vectors = posts.analysis.stood_in_column(self._vectors)
        means = np.zeros((len(posts), self.width))
        for row, numbers in enumerate(tokens.per_text(tokens.numbers)):
            known = 0
            for start in range(0, len(numbers), _TOKENS_A_PASS):
                own = vectors.take(numbers[start : start + _TOKENS_A_PASS], axis=0)
                means[row] += own.sum(axis=0, dtype=np.float64)
                known += int(own.any(axis=1).sum())
            if known:
                means[row] = (means[row] / known - self.centre) * self.scale
        return means

    def entries(self, posts: Posts) -> Entries:
        return Entries.of(self.means(posts))

    def state(self) -> dict[str, np.ndarray]:
        own = {"kind": pack_strings([self.table.kind]), "centre": self.centre, "scale": np.array(self.scale)}
        return own | nest("table", self.table.state())

    @classmethod
    def from_state(cls, state: State) -> Self:
        [kind] = unpack_strings(state["kind"])
        return cls(
            VECTOR_KINDS[kind].from_state(part("table", state)), state["centre"], float(state["scale"])
        )
