"""The hybrid's input: one sparse row a post, its blocks side by side."""

from collections.abc import Iterator
from typing import Self

import numpy as np

from fuzzysent_cli.features.document_bag import BagOfWords
from fuzzysent_cli.features.document_block import Block, Entries
from fuzzysent_cli.features.document_evidence import Evidence
from fuzzysent_cli.features.document_polarity import PolaritySums
from fuzzysent_cli.features.document_vectors import MeanVector
from fuzzysent_cli.features.posts import Posts
from fuzzysent_cli.features.sequence import Run, equal_length_groups
from fuzzysent_cli.features.state import State, nest, pack_strings, part, unpack_strings

_KINDS: dict[str, type[Block]] = {
    kind.kind: kind for kind in (BagOfWords, MeanVector, PolaritySums, Evidence)
}
# A row is filled up with zeros to a multiple of this, so that posts of about one size share a run.
_STEP = 32
_ENTRIES_A_RUN = 8192


def padded_runs(entries: Entries, is_scored: np.ndarray) -> Iterator[Run]:
    """The entries are in order of row. A row's padding depends on that row alone."""
    columns, values = np.append(entries.columns.astype(np.int64), 0), np.append(entries.values, 0.0)
    counts = np.bincount(entries.rows, minlength=len(is_scored))
    starts = np.cumsum(counts) - counts
    for group, size in equal_length_groups((counts // _STEP + 1) * _STEP * is_scored, _ENTRIES_A_RUN):
        places = np.arange(size)
        at = np.where(places < counts[group, None], starts[group, None] + places, -1)
        yield group, {"columns": columns[at], "values": values[at]}


class DocumentInputs:
    def __init__(self, blocks: list[Block]) -> None:
        self.blocks = blocks

    def entries(self, posts: Posts) -> Entries:
        """In order of row."""
        parts, offset = [], 0
        for block in self.blocks:
            rows, columns, values = block.entries(posts)
            parts.append((rows, columns + offset, values))
            offset += block.width
        rows, columns, values = map(np.concatenate, zip(*parts, strict=True))
        order = np.argsort(rows, kind="stable")
        return Entries(rows[order], columns[order], values[order])

    def runs(self, posts: Posts) -> Iterator[Run]:
        """Posts with no tokens are in none."""
        return padded_runs(self.entries(posts), posts.analysis.tokens.lengths > 0)

    def state(self) -> dict[str, np.ndarray]:
        state = {"kinds": pack_strings(block.kind for block in self.blocks)}
        for number, block in enumerate(self.blocks):
            state |= nest(f"block{number}", block.state())
        return state

    @classmethod
    def from_state(cls, state: State) -> Self:
        kinds = enumerate(unpack_strings(state["kinds"]))
        return cls([_KINDS[kind].from_state(part(f"block{number}", state)) for number, kind in kinds])
