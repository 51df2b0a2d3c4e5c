"""Word vectors while they are trained."""

import numpy as np
import torch
from torch import Tensor, nn

from fuzzysent_cli.features.semantic import WordVectors

# The spread that a projected table starts with, near that of the features it is added to.
_PROJECTED_DEVIATION = 0.3


class WordTable(nn.Module):
    """A row is its starting value, perhaps projected, plus a learned offset. Only rows in use are held."""

    pieces: Tensor
    start: Tensor

    def __init__(self, vectors: WordVectors, words: list[str], tune: bool, project: int) -> None:
        super().__init__()
        self.vectors = vectors
        # A word that has no row keeps its fixed vector, in a row that lasts for this run only.
        pieces = vectors.pieces(words)
        rowless = np.flatnonzero(pieces[:, 0] == 0)
        pieces[rowless, 0] = len(vectors.table) + np.arange(len(rowless))
        table = np.concatenate([vectors.table, vectors.vectors([words[index] for index in rowless])])
        self.used, pieces = np.unique(np.append(pieces, 0), return_inverse=True)
        self.register_buffer("pieces", torch.from_numpy(pieces[:-1].reshape(len(words), -1)))
        self.register_buffer("start", torch.from_numpy(table[self.used]))
        self.movable: Tensor
        self.register_buffer(
            "movable", torch.from_numpy((self.used > 0) & (self.used < len(vectors.table)))[:, None]
        )

        self.projection: nn.Module = nn.Identity()
        self.width = vectors.width
        if 0 < project < vectors.width:
            self.width = project
            self.projection = nn.Linear(vectors.width, project, bias=False)
            rows = torch.from_numpy(vectors.table)
            axes = torch.linalg.eigh(rows.T @ rows).eigenvectors[:, -project:]
            self.projection.weight.data = (axes * _PROJECTED_DEVIATION / (rows @ axes).std()).T.contiguous()
        self.offsets = nn.Parameter(torch.zeros(len(self.used), self.width), requires_grad=tune)

    def forward(self, words: Tensor) -> Tensor:
        rows, pieces = self.pieces[words].unique(return_inverse=True)
        offsets = nn.functional.embedding(rows, self.offsets, sparse=True) * self.movable[rows]
        table = self.projection(self.start.index_select(0, rows)) + offsets
        return nn.functional.embedding_bag(pieces, table.float(), mode="sum")

    @torch.no_grad()
    def folded(self) -> WordVectors:
        """The vectors as training left them, at the precision that a model file keeps."""
        table = self.projection(torch.tensor(self.vectors.table)).numpy()
        movable = self.movable[:, 0].numpy()
        table[self.used[movable]] += self.offsets.numpy()[movable]
        return self.vectors.with_rows(self.vectors.names, table.astype(np.float16))
