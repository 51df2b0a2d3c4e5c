"""The five vectors in full. What they need from a corpus (IDF, word vectors, longest length) is a model's."""

import tempfile
import zipfile
from collections import defaultdict
from shutil import copyfileobj
from typing import IO, BinaryIO

import numpy as np

from fuzzysent_cli.errors import UsageError
from fuzzysent_cli.features.members import feature_members, tag_members, write_members
from fuzzysent_cli.features.posts import Posts
from fuzzysent_cli.features.requests import Requests
from fuzzysent_cli.features.sequence import SequenceInputs
from fuzzysent_cli.features.working import grouped_posts
from fuzzysent_cli.model.base import Model
from fuzzysent_cli.records.source import Batch
from fuzzysent_cli.records.strings import Pieces, Strings
from fuzzysent_cli.records.writing import dump_value
from fuzzysent_cli.text.phrases import rounded


def _dense_members(posts: Posts, vectors: list[dict[str, np.ndarray]]) -> Pieces:
    dense = ({name: rounded(array).tolist() for name, array in own.items()} for own in vectors)
    return [*tag_members(posts), b',"features":', Strings.of([dump_value(own).encode() for own in dense])]


class DenseFeatures:
    def __init__(self, model: Model, requests: Requests) -> None:
        inputs = getattr(model, "inputs", None)
        if not isinstance(inputs, SequenceInputs):
            raise UsageError(
                f"the model {model.card['id']} does not read the five vectors; name a CNN with -m"
            )
        self._inputs, self._stages, self._requests = inputs, model.stages, requests
        self._empty = inputs.dense(Posts(model.stages, [])) | {"lengths": np.zeros(0, np.int64)}
        # Arrays wait on disk, so memory stays flat until their sizes are known.
        self._spools: dict[str, IO[bytes]] = defaultdict(tempfile.TemporaryFile)

    def add(self, batch: Batch, in_records: bool, in_arrays: bool) -> None:
        vectors_of: dict[int, dict[str, np.ndarray]] = {}
        for rows, posts, request in grouped_posts(batch, self._requests, self._stages):
            blocks = self._inputs.dense(posts)
            by_text = zip(*map(posts.analysis.tokens.per_text, blocks.values()), strict=True)
            own = [dict(zip(blocks, arrays, strict=True)) for arrays in by_text]
            vectors_of |= dict(zip(rows, own, strict=True))
            members = _dense_members(posts, own) if in_records else feature_members(posts)
            write_members(batch, rows, posts, request.carried, members)
        for row in range(len(batch.records)) if in_arrays else ():
            vectors = vectors_of.get(row, self._empty)
            for name, array in (
                vectors | {"lengths": np.array([len(vectors["semantic"])], np.int64)}
            ).items():
                self._spools[name].write(array.tobytes())

    def save(self, output: BinaryIO) -> None:
        """An .npz with each vector's rows for all tokens end to end, and each record's length in tokens."""
        with zipfile.ZipFile(output, "w") as archive:
            for name, empty in self._empty.items():
                with (
                    self._spools[name] as spool,
                    archive.open(f"{name}.npy", "w", force_zip64=True) as member,
                ):
                    rows = spool.tell() // (empty.itemsize * int(np.prod(empty.shape[1:])))
                    header = np.lib.format.header_data_from_array_1_0(empty) | {
                        "shape": (rows, *empty.shape[1:])
                    }
                    np.lib.format.write_array_header_1_0(member, header)
                    spool.seek(0)
                    copyfileobj(spool, member)
