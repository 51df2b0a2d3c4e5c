"""A file or stdin as chunks of UTF-8: whatever has arrived, unpacked and decoded."""

import codecs
import io
import json
import os
import re
import select
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib import import_module
from itertools import chain
from time import monotonic
from typing import Any

from fuzzysent_cli.errors import FsentError

# Room for a block that `featurize` wrote, so that `predict` takes it whole.
BLOCK_BYTES = 3 << 20
# The most that Linux lets a pipe hold. The writer of one that was half full has more to come.
_PIPE_BYTES, _REFILL_SECONDS = 1 << 20, 0.01
UNDECODABLE = "has bytes that cannot be decoded; name the file's encoding, such as --encoding cp1252"

_ZSTD = "compression.zstd"
_MAGIC = {
    "gzip": rb"\x1f\x8b",
    "bz2": rb"BZh[1-9](1AY&SY|\x17rE8P\x90)",
    "lzma": rb"\xfd7zXZ\x00",
    _ZSTD: rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",
}
_HEAD_BYTES = 10

# Bad bytes become 0xFF, which no UTF-8 holds, so that they fail with their own line.
codecs.register_error("fsent.mark", lambda error: ("\udcff", error.end))


def display_name(path: str) -> str:
    return "<stdin>" if path == "-" else path


def file_status(path: str) -> os.stat_result:
    return os.stat(0 if path == "-" else path)  # noqa: PTH116


def all_regular_files(paths: Sequence[str]) -> bool:
    """Whether the input is sure to end: no pipe, socket or terminal is part of it."""
    try:
        return all(stat.S_ISREG(file_status(path).st_mode) for path in paths or ["-"])
    except OSError:
        return False


def widen_pipe(descriptor: int) -> None:
    """Let a pipe hold much of a block, where the system allows it."""
    with suppress(ImportError, AttributeError, OSError):
        import fcntl

        fcntl.fcntl(descriptor, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)


class _Input(io.RawIOBase):
    """An open file whose first bytes can be seen before they are read, even in a pipe."""

    def __init__(self, path: str) -> None:
        self.file = io.FileIO(0 if path == "-" else path, closefd=path != "-")
        self.regular = stat.S_ISREG(os.fstat(self.file.fileno()).st_mode)
        widen_pipe(self.file.fileno())
        self.head = b""
        self.head = _head(iter(lambda: self.read(_HEAD_BYTES), b""))

    def read(self, size: int = -1) -> bytes:
        if self.head:
            data, self.head = self.head[:size], self.head[size:]
            return data
        while (fresh := self.file.read(size)) is None:  # a pipe that was left non-blocking
            select.select([self.file], [], [])
        return fresh

    def has_more(self, seconds: float) -> bool:
        return self.regular or (os.name == "posix" and bool(select.select([self.file], [], [], seconds)[0]))


def _head(chunks: Iterator[bytes]) -> bytes:
    """Enough of the start to tell what a stream is, without waiting past its first line."""
    head = b""
    for chunk in chunks:
        head += chunk
        if len(head) >= _HEAD_BYTES or b"\n" in head:
            break
    return head


def read_chunks(path: str) -> Iterator[bytes]:
    """Up to a block of unpacked bytes at a time, waiting for more only in a backlog, and briefly."""
    raw = _Input(path)
    with raw.file:
        packing = next((module for module, magic in _MAGIC.items() if re.match(magic, raw.head)), None)
        read = _unpacker(packing, raw).read1 if packing else raw.read
        parts: list[bytes] = []
        room = BLOCK_BYTES
        problem = None
        while True:
            try:
                part = read(room)
            except Exception as error:  # each unpacker has error types of its own
                part, problem = b"", error
            if not parts:
                deadline = monotonic() + _REFILL_SECONDS * (len(part) >= _PIPE_BYTES // 2)
            parts.append(part)
            room -= len(part)
            if not (part and room and raw.has_more(max(deadline - monotonic(), 0))):
                if room < BLOCK_BYTES:
                    yield b"".join(parts)
                parts, room = [], BLOCK_BYTES
            if not part:
                break
    if problem and packing and not isinstance(problem, MemoryError):
        cause = "cut short" if isinstance(problem, EOFError) else f"damaged ({problem})"
        raise FsentError(f"{display_name(path)}: the compressed data is {cause}; fetch or pack it again")
    if problem:
        raise problem


def _unpacker(packing: str, raw: _Input) -> Any:
    module = import_module(packing)
    if packing == _ZSTD:  # Reddit's dumps are packed with a 2 GB window
        return module.open(raw, options={module.DecompressionParameter.window_log_max: 31})
    return module.open(raw)


def as_utf8(file: str, chunks: Iterator[bytes], encoding: str | None) -> Iterator[bytes]:
    """The chunks in UTF-8 with no byte order mark. Bad bytes are left for their line to report."""
    head = _head(chunks)
    encoding = codecs.lookup(encoding or json.detect_encoding(head)).name
    if encoding not in ("utf-8", "utf-8-sig"):
        chunks = _transcoded(file, chain([head], chunks), encoding)
        head = _head(chunks)
    yield head.removeprefix(codecs.BOM_UTF8)
    yield from chunks


def _transcoded(file: str, chunks: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    try:
        for text in codecs.iterdecode(chunks, encoding, "fsent.mark"):
            yield text.encode(errors="surrogateescape")
    except UnicodeError as error:
        raise FsentError(f"{file}:1: not {encoding} ({error}); give another --encoding") from None
