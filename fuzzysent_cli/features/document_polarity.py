"""Our fourth block: sums of the phrase scores. They speak for the words that a small training set lacks."""

from typing import Self

import numpy as np

from fuzzysent_cli.features.document_block import Block, Entries
from fuzzysent_cli.features.posts import Posts
from fuzzysent_cli.features.state import State
from fuzzysent_cli.text.phrases import OUTWEIGHED


class PolaritySums(Block):
    kind = "polarity"
    width = 5

    def __init__(self, scale: float) -> None:
        self.scale = scale

    def entries(self, posts: Posts) -> Entries:
        marks = posts.marks
        owners, scores = posts.analysis.tokens.text_of[marks.at], marks.phrase
        stands = marks.scope[marks.at] >> 1 != OUTWEIGHED
        positive, negative, standing = (
            np.bincount(owners, values, len(posts))
            for values in (scores.clip(0), (-scores).clip(0), scores * stands)
        )
        total = positive - negative
        columns = [
            *np.tanh([positive / 2, negative / 2, total, standing]),
            total / (positive + negative + 0.5),
        ]
        return Entries.of(np.transpose(columns) * self.scale)

    def state(self) -> dict[str, np.ndarray]:
        return {"scale": np.array(self.scale)}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(float(state["scale"]))
