"""The model file: a zip of JSON, ONNX graphs, plain arrays and lexicons. Reading it runs no code."""

import io
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, BinaryIO

import numpy as np
import orjson

from fuzzysent_cli.errors import FsentError, brief

FORMAT_VERSION = 2
MAX_UNPACKED_BYTES = 4 << 30
# Real members pack to no less than a tenth or so; a bomb packs to a thousandth.
_MOST_GROWTH, _FREE_GROWTH_BYTES = 20, 64 << 20
CARD, GRAPH, FAST_GRAPH = "model.json", "network.onnx", "network.int8.onnx"


def array_members(prefix: str, arrays: Mapping[str, np.ndarray]) -> dict[str, bytes]:
    members = {}
    for name, array in arrays.items():
        buffer = io.BytesIO()
        np.save(buffer, array, allow_pickle=False)
        members[f"{prefix}/{name}.npy"] = buffer.getvalue()
    return members


def write_model(output: BinaryIO, card: dict[str, Any], members: Mapping[str, bytes]) -> None:
    everything = {
        CARD: orjson.dumps({"format": FORMAT_VERSION, **card}, option=orjson.OPT_INDENT_2),
        **members,
    }
    with zipfile.ZipFile(output, "w") as archive:
        for name, content in everything.items():
            # Weights hardly shrink, and unpacking would slow each start. The fixed date keeps builds equal.
            packing = zipfile.ZIP_DEFLATED if name.endswith((".json", ".tsv")) else zipfile.ZIP_STORED
            archive.writestr(zipfile.ZipInfo(name), content, packing)


class ModelFile:
    def __init__(self, name: str, content: BinaryIO) -> None:
        self.name = name
        with self.checked():
            self._archive = zipfile.ZipFile(content)
            members = self._archive.infolist()
            limit = min(MAX_UNPACKED_BYTES, _FREE_GROWTH_BYTES + _MOST_GROWTH * content.seek(0, io.SEEK_END))
            if sum(member.file_size for member in members) > limit:
                raise FsentError(f"{name}: the model unpacks to more than its limit of {limit >> 20} MiB")
            self.card: dict[str, Any] = orjson.loads(self.read(CARD))
            if self.card["format"] > FORMAT_VERSION:
                raise FsentError(
                    f"{name}: the model has format {self.card['format']}, and this fsent reads up to "
                    f"{FORMAT_VERSION}; upgrade fsent"
                )

    @contextmanager
    def checked(self) -> Iterator[None]:
        """Whatever goes wrong in making sense of the contents is the file's fault."""
        try:
            yield
        except FsentError, MemoryError:
            raise
        except Exception as error:
            is_zip_error = isinstance(error, zipfile.BadZipFile | zlib.error | EOFError)
            cause = str(error) if is_zip_error else f"{type(error).__name__}: {error}"
            raise FsentError(
                f"{self.name}: not an fsent model, or damaged ({brief(cause)}); copy it again or retrain it"
            ) from None

    def __contains__(self, member: str) -> bool:
        return member in self._archive.namelist()

    def read(self, member: str) -> bytes:
        with self.checked():
            return self._archive.read(member)

    def folder(self, prefix: str) -> dict[str, bytes]:
        names = [name for name in self._archive.namelist() if name.startswith(f"{prefix}/")]
        return {name.removeprefix(f"{prefix}/"): self.read(name) for name in names}

    def arrays(self, prefix: str) -> dict[str, np.ndarray]:
        with self.checked():
            return {
                name.removesuffix(".npy"): np.load(io.BytesIO(content), allow_pickle=False)
                for name, content in self.folder(prefix).items()
            }
