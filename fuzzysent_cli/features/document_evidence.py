"""Our fifth block: what naive Bayes makes of a whole post, of its strongest passages, and of its two ends."""

from typing import Self

import numpy as np

from fuzzysent_cli.features.document_bag import Ngrams, Reading, columns_of
from fuzzysent_cli.features.document_block import Block, Entries
from fuzzysent_cli.features.posts import Posts
from fuzzysent_cli.features.state import State
from fuzzysent_cli.text.tokens import Tokens

READING = Reading(longest=2, dictionaries=True, syllables=False)
SUMMARIES = 5
_PASSAGE_TOKENS = 4


def summaries(tokens: Tokens, ngrams: Ngrams, ratios: np.ndarray) -> np.ndarray:
    """A row for each post, from the log-count ratio of each n-gram that occurs."""
    own = np.bincount(ngrams.last_tokens, ratios, len(tokens))
    passages = own.copy()
    for back in range(1, _PASSAGE_TOKENS):
        passages[back:] += own[:-back] * (tokens.position[back:] >= back)
    to_end = tokens.lengths[tokens.text_of] - 1 - tokens.position
    starts = tokens.starts[has_tokens := tokens.lengths > 0]
    columns = [
        np.add.reduceat(own, starts) / np.sqrt(tokens.lengths[has_tokens]),
        np.minimum.reduceat(passages, starts),
        np.maximum.reduceat(passages, starts),
        *(np.add.reduceat(own * np.exp(-far / _PASSAGE_TOKENS), starts) for far in (tokens.position, to_end)),
    ]
    rows = np.zeros((len(has_tokens), SUMMARIES))
    rows[has_tokens] = np.transpose(columns)
    return rows


class Evidence(Block):
    """`keys` are sorted, and `ratios` has a row of them for each label that is weighed against the rest."""

    kind = "evidence"

    def __init__(self, keys: np.ndarray, ratios: np.ndarray, centre: np.ndarray, scale: np.ndarray) -> None:
        self.keys, self.ratios, self.centre, self.scale = keys, ratios, centre, scale
        self.width = len(centre)

    def scaled(self, rows: np.ndarray) -> Entries:
        return Entries.of((rows - self.centre) * self.scale)

    def entries(self, posts: Posts) -> Entries:
        ngrams = READING.ngrams(posts)
        columns, known = columns_of(self.keys, ngrams)
        tokens = posts.analysis.tokens
        return self.scaled(
            np.hstack([summaries(tokens, ngrams, row[columns] * known) for row in self.ratios])
        )

    def state(self) -> dict[str, np.ndarray]:
        return {"keys": self.keys, "ratios": self.ratios, "centre": self.centre, "scale": self.scale}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(state["keys"], state["ratios"], state["centre"], state["scale"])
