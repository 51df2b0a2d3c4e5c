"""The unit of work. Every format becomes blocks of JSON Lines, which any process can parse."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.records.limits import LINE_TOO_LONG, MAX_LINE_BYTES
from fuzzysent_cli.records.opening import BLOCK_BYTES

# Enough posts to spread the cost of each array call, and few enough to keep memory low.
BLOCK_LINES = 5000
# A block of longer lines than this has fewer of them.
_BYTES_A_LINE = 640


@dataclass
class Block:
    file: str
    data: bytes
    lines: Sequence[int]  # where in the file each line of `data` came from
    originals: list[bytes] | None = None  # what stood there, if it was not JSON Lines
    faults: dict[int, str] = field(default_factory=dict)  # lines known to be malformed, by position

    @cached_property
    def json_lines(self) -> list[bytes]:
        return self.data.splitlines()


class Row(NamedTuple):
    """One record of another format, as JSON, or the reason why it is malformed."""

    line: int
    json: bytes
    original: bytes
    fault: str | None = None


class Overlong(bytes):
    """A piece of a line that is past the limit, which is never held whole."""

    fault = LINE_TOO_LONG


class OverlongRest(Overlong):
    fault = ""  # already reported; kept only for --rejects


def whole_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The chunks cut again at line ends (LF, CRLF or CR)."""
    held = bytearray()
    overlong = False
    for chunk in chunks:
        if not (held or overlong) and chunk.endswith(b"\n") and len(chunk) <= MAX_LINE_BYTES:
            yield chunk
            continue
        # A final CR waits for the next byte, which may be its LF.
        searched = max(len(held) - 1, 0)
        held += chunk
        end = max(held.rfind(b"\n", searched), held.rfind(b"\r", searched, -1)) + 1
        if overlong or len(held) > MAX_LINE_BYTES:
            first = bytes(held[:end].splitlines(keepends=True)[0] if end else held.removesuffix(b"\r"))
            if overlong or len(first.rstrip(b"\r\n")) > MAX_LINE_BYTES:
                yield (OverlongRest if overlong else Overlong)(first)
                del held[: len(first)]
                overlong = not end
                end = max(end - len(first), 0)
        if end:
            chunk, held = bytes(memoryview(held)[:end]), held[end:]
            yield chunk
    if held:
        yield (OverlongRest if overlong else bytes)(held)


def _line_bounds(data: bytes) -> np.ndarray:
    """Where each line starts, and where the last ends."""
    if b"\r" in data:
        return np.cumsum([0, *map(len, data.splitlines(keepends=True))])
    return np.concatenate(
        [[0], np.flatnonzero(np.frombuffer(data, np.uint8)[:-1] == ord("\n")) + 1, [len(data)]]
    )


def json_lines_blocks(file: str, chunks: Iterable[bytes], size: int) -> Iterator[Block]:
    line = 1
    for data in whole_lines(chunks):
        if isinstance(data, Overlong):
            line += bool(data.fault)
            yield Block(file, b"\n", [line - 1], [bytes(data)], {0: data.fault})
            continue
        bounds = _line_bounds(data)
        count = len(bounds) - 1
        most = max(min(size, size * _BYTES_A_LINE * count // len(data)), 1)
        # Even parts, since a small remainder would cost as many calls as a full block.
        parts = math.ceil(count / most)
        for start, end in pairwise(count * part // parts for part in range(parts + 1)):
            yield Block(file, data[bounds[start] : bounds[end]], range(line + start, line + end))
        line += count


def row_blocks(file: str, rows: Iterable[Row | None], size: int) -> Iterator[Block]:
    """Gather rows into blocks. A None among them means that nothing more has arrived yet."""
    held: list[Row] = []
    held_bytes = 0
    try:
        for row in rows:
            if row:
                held.append(row)
                held_bytes += len(row.json) or len(row.original)
            if held and (
                row is None or len(held) >= size or held_bytes >= min(BLOCK_BYTES, size * _BYTES_A_LINE)
            ):
                yield _block_of(file, held)
                held, held_bytes = [], 0
    except FsentError:
        if held:
            yield _block_of(file, held)
        raise
    if held:
        yield _block_of(file, held)


def _block_of(file: str, rows: list[Row]) -> Block:
    lines, json, originals, faults = zip(*rows, strict=True)
    known = {position: fault for position, fault in enumerate(faults) if fault is not None}
    return Block(file, b"\n".join(json) + b"\n", lines, list(originals), known)
