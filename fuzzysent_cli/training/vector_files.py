"""Read GloVe text and word2vec text or binary. Only the rows that a model will keep are parsed."""

import lzma
import re
import zlib
from collections.abc import Callable, Container, Iterator
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import numpy as np
from smart_open import open as open_compressed

from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.features.semantic import WordVectors
from fuzzysent_cli.records.notes import note

_HEADER = re.compile(rb"\s*\d+ (\d+)\s*")
_TEXT_ROW = re.compile(rb"[^\n]*? [-+.\deE ]{3,}\r?(\n|$)")
_BLOCK = 1 << 22

# A key, and a function that parses its vector.
Row = tuple[bytes, Callable[[], np.ndarray]]


def _text_rows(lines: Iterator[bytes], width: int) -> Iterator[Row]:
    def parse(numbers: bytes) -> np.ndarray:
        return np.array(numbers.split(), np.float32)

    for line in lines:
        if not line.isspace():
            key, _, numbers = line.partition(b" ")
            yield key, lambda numbers=numbers: parse(numbers)  # type: ignore[misc]


def _binary_rows(file: BinaryIO, buffer: bytes, width: int) -> Iterator[Row]:
    at, size = 0, 4 * width
    while True:
        space = buffer.find(b" ", at)
        if space < 0 or space + size >= len(buffer):
            if not (more := file.read(_BLOCK)):
                if buffer[at:].strip():
                    raise EOFError("it ends in the middle of a row")
                return
            buffer, at = buffer[at:] + more, 0
            continue
        numbers = buffer[space + 1 : space + 1 + size]
        yield buffer[at:space].lstrip(b"\n"), lambda numbers=numbers: np.frombuffer(numbers, "<f4")  # type: ignore[misc]
        at = space + 1 + size


def _rows(file: BinaryIO) -> tuple[Iterator[Row], int]:
    first = file.readline(_BLOCK).removeprefix(b"\xef\xbb\xbf")
    if not (header := _HEADER.fullmatch(first)):
        width = len(first.split()) - 1
        return _text_rows(chain([first], file), width), width
    width, second = int(header[1]), file.readline(_BLOCK)
    if _TEXT_ROW.fullmatch(second) and len(second.split()) > width:
        return _text_rows(chain([second], file), width), width
    return _binary_rows(file, second, width), width


def read_vector_file(path: Path, wanted: Container[str], keep: int) -> WordVectors:
    """The wanted words and the file's first `keep` rows, in lower case. A lower-case key wins over others."""
    vectors: dict[str, np.ndarray] = {}
    bad = 0
    try:
        with open_compressed(path, "rb") as file:
            rows, width = _rows(file)
            for number, (key, parse) in enumerate(rows):
                try:
                    word = key.decode()
                    lowered = word.lower()
                    if (number < keep or lowered in wanted) and (word == lowered or lowered not in vectors):
                        vector = parse()
                        if len(vector) != width or not np.isfinite(vector).all() or word.split() != [word]:
                            raise ValueError
                        vectors[lowered] = vector
                except ValueError:
                    bad += 1
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise FsentError(f"{path}: cannot read the vectors: {error}; fetch the file again") from None
    if width < 1 or len(vectors) <= bad:
        raise FsentError(
            f"{path}: not a vector file; give GloVe text, or word2vec or fastText text or binary"
        )
    if bad:
        note(f"{path}: left out {bad} rows that are damaged or whose key is no single token")
    return WordVectors.of(list(vectors), np.array(list(vectors.values())))
