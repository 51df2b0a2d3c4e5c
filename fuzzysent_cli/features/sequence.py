"""The feature ensemble: a row of vectors for each token. Training and scoring both expand posts here."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Self

import numpy as np

from fuzzysent_cli.features import context, lexical, polarity
from fuzzysent_cli.features.fasttext import FastTextVectors
from fuzzysent_cli.features.lexical import NgramWeights
from fuzzysent_cli.features.position import position_vectors
from fuzzysent_cli.features.posts import Posts
from fuzzysent_cli.features.semantic import SubwordVectors, WordVectors
from fuzzysent_cli.features.state import State, nest, pack_strings, part, unpack_strings
from fuzzysent_cli.features.word_type import word_type_vectors

PAPER_BLOCKS = ("lexical", "word_type", "position", "polarity", "semantic")
BLOCKS = (*PAPER_BLOCKS, "context")
VECTOR_KINDS = {kind.kind: kind for kind in (WordVectors, SubwordVectors, FastTextVectors)}
# The narrow blocks reach a network side by side, as its `scalars`.
_SCALAR_WIDTHS = {"lexical": lexical.WIDTH, "polarity": polarity.WIDTH, "context": context.WIDTH}
# Few enough for a layer's input and output to stay in the processor's cache.
_TOKENS_A_RUN = 1536

Run = tuple[np.ndarray, dict[str, np.ndarray]]


def equal_length_groups(lengths: np.ndarray, most_tokens: int) -> Iterator[tuple[np.ndarray, int]]:
    """Texts of one length run together: with no padding, a text's result owes nothing to the others."""
    order = np.argsort(lengths, kind="stable")
    start = 0
    for end in (np.flatnonzero(np.diff(lengths[order], append=-1)) + 1).tolist():
        length = int(lengths[order[start]])
        if length:
            step = max(most_tokens // length, 1)
            for first in range(start, end, step):
                yield order[first : min(first + step, end)], length
        start = end


def _stretches(rows: np.ndarray, length: int) -> np.ndarray:
    """A view of the `length` rows from each row on, so that a text's are copied in one piece."""
    shape = (len(rows) - length + 1, length, *rows.shape[1:])
    return np.ndarray(shape, rows.dtype, rows, strides=(rows.strides[0], *rows.strides))


class SequenceInputs:
    def __init__(
        self, blocks: Sequence[str], ngrams: NgramWeights, tables: list[WordVectors], longest: int
    ) -> None:
        self.blocks = list(blocks)
        self.ngrams = ngrams
        self.tables = tables
        self.longest = longest
        self._positions = lru_cache(maxsize=128)(position_vectors)

    @property
    def scalar_width(self) -> int:
        return sum(width for name, width in _SCALAR_WIDTHS.items() if name in self.blocks)

    @property
    def scalar_columns(self) -> dict[str, slice]:
        widths = {name: width for name, width in _SCALAR_WIDTHS.items() if name in self.blocks}
        return {
            name: slice(end - widths[name], end)
            for name, end in zip(widths, accumulate(widths.values()), strict=True)
        }

    def scalars(self, posts: Posts) -> np.ndarray:
        tokens, columns = posts.analysis.tokens, []
        if "lexical" in self.blocks:
            columns += list(self.ngrams.vectors(tokens).T)
        if "polarity" in self.blocks:
            columns.append(posts.marks.spread(posts.marks.polarity))
        if "context" in self.blocks:
            columns += context.context_columns(
                tokens, posts.marks.spread(posts.marks.phrase), posts.marks.scope
            )
        scalars = np.empty((len(tokens), len(columns)), np.float32)
        for number, column in enumerate(columns):
            scalars[:, number] = column
        return scalars

    def tags(self, posts: Posts) -> np.ndarray:
        return (
            posts.analysis.tags
            if "word_type" in self.blocks
            else np.zeros(len(posts.analysis.tokens), np.intp)
        )

    def positions(self, length: int) -> np.ndarray:
        compute = self._positions if length <= 2 * self.longest else position_vectors
        return compute(length, self.longest)

    def _semantic(self, posts: Posts) -> Callable[[np.ndarray], np.ndarray]:
        """From indexes of these posts' tokens to their vectors."""
        found = [table.for_tokens(posts.analysis) for table in self.tables]

        def vectors(at: np.ndarray) -> np.ndarray:
            parts = [table.take(rows.take(at), axis=0) for table, rows in found]
            return np.concatenate(parts, axis=-1) if parts[1:] else parts[0]

        return vectors

    def runs(self, posts: Posts) -> Iterator[Run]:
        """The network's inputs, for a group of posts at a time. Posts with no tokens are in none."""
        tokens = posts.analysis.tokens
        semantic, tags, scalars = self._semantic(posts), self.tags(posts), self.scalars(posts)
        for rows, length in equal_length_groups(tokens.lengths, _TOKENS_A_RUN):
            # A product with one row would round in another way. A long post is always alone.
            rows = rows.repeat(2) if len(rows) == 1 and 2 * length <= _TOKENS_A_RUN else rows
            starts = tokens.starts[rows]
            at = starts[:, None] + np.arange(length)
            # Unnamed, so that the caller can free them before the next are made.
            yield (
                rows,
                {
                    "semantic": semantic(at),
                    "word_type": tags.take(at),
                    "scalars": _stretches(scalars, length)[starts],
                    "position": self.positions(length),
                },
            )

    def dense(self, posts: Posts) -> dict[str, np.ndarray]:
        """The paper's five vectors in full, a row a token."""
        tokens = posts.analysis.tokens
        return {
            "lexical": self.ngrams.vectors(tokens),
            "word_type": word_type_vectors(posts.analysis.tags),
            "position": np.concatenate([self.positions(length) for length in [0, *tokens.lengths.tolist()]]),
            "polarity": posts.marks.spread(posts.marks.polarity)[:, None],
            "semantic": self._semantic(posts)(np.arange(len(tokens))),
        }

    def state(self) -> dict[str, np.ndarray]:
        state = {
            "blocks": pack_strings(self.blocks),
            "longest": np.array(self.longest),
            "ngram_keys": self.ngrams.keys,
            "ngram_frequencies": self.ngrams.frequencies,
            "ngram_texts": np.array(self.ngrams.texts),
            "table_kinds": pack_strings(table.kind for table in self.tables),
        }
        for number, table in enumerate(self.tables):
            state |= nest(f"table{number}", table.state())
        return state

    @classmethod
    def from_state(cls, state: State) -> Self:
        kinds = unpack_strings(state["table_kinds"])
        tables = [
            VECTOR_KINDS[kind].from_state(part(f"table{number}", state)) for number, kind in enumerate(kinds)
        ]
        ngrams = NgramWeights(state["ngram_keys"], state["ngram_frequencies"], int(state["ngram_texts"]))
        return cls(unpack_strings(state["blocks"]), ngrams, tables, int(state["longest"]))
