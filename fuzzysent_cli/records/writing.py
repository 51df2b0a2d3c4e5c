"""Records as JSON Lines, and files that are replaced whole or not at all."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any, BinaryIO

import orjson

from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.records.escaping import terminal_safe_json
from fuzzysent_cli.records.fields import Record
from fuzzysent_cli.records.opening import file_status
from fuzzysent_cli.records.source import Batch

FilePath = str | os.PathLike[str]

_OPTIONS = orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY


def _exact_number(value: Any) -> orjson.Fragment:
    if isinstance(value, Decimal):
        return orjson.Fragment(str(value))
    raise TypeError


def dump_value(value: Any) -> str:
    """Any value of a record as JSON, including the Decimals that hold very long numbers."""
    return orjson.dumps(value, _exact_number, orjson.OPT_SERIALIZE_NUMPY).decode()


def dump_records(records: Iterable[Record]) -> bytearray:
    # Each result of orjson has a large allocation, so it is copied and freed before the next.
    lines = bytearray()
    dumps = orjson.dumps
    for record in records:
        lines += dumps(record, _exact_number, _OPTIONS)
    return lines


def write_all(output: BinaryIO, data: bytes | bytearray) -> None:
    """Write and flush. An unbuffered stdout (`python -u`) may take only part at a time."""
    rest = memoryview(data)
    while rest:
        rest = rest[output.write(rest) or 0 :]
    output.flush()


class JsonLinesWriter:
    """`prepare` may run in a worker; `write` and `finish` run where the output is."""

    def __init__(self, output: BinaryIO) -> None:
        self._output = output

    def prepare(self, batch: Batch) -> bytearray:
        return batch.blanks.fill_lines(dump_records(batch.records))

    def write(self, lines: bytearray) -> None:
        write_all(self._output, terminal_safe_json(lines) if self._output.isatty() else lines)

    def finish(self) -> None:
        """Nothing is held back."""


def is_among(status: os.stat_result, inputs: Iterable[FilePath]) -> bool:
    """Whether this regular file is one of the inputs, under any name. `-` is stdin."""
    for path in inputs:
        try:
            if stat.S_ISREG(status.st_mode) and os.path.samestat(status, file_status(os.fspath(path))):
                return True
        except OSError:
            continue
    return False


def check_output(path: FilePath, *, force: bool = False, inputs: Iterable[FilePath] = ()) -> None:
    """Stop unless the path can be written without harm. A file on stdin counts as an input."""
    target = Path(os.path.realpath(path))
    if Path(path).exists():
        status = Path(path).stat()
        if stat.S_ISDIR(status.st_mode):
            raise FsentError(f"{path} is a directory; give a file name")
        if is_among(status, [*inputs, "-"]):
            raise FsentError(f"{path} is also an input, and would be lost; write to another file")
        if not os.access(path, os.W_OK):
            raise FsentError(f"cannot write {path}: it is read-only; write to another file")
        if not stat.S_ISREG(status.st_mode):
            return
        if not force:
            raise FsentError(f"{path} exists; give --force to replace it")
    if not target.parent.is_dir():
        raise FsentError(f"cannot write {path}: there is no directory {target.parent}; create it first")
    if not os.access(target.parent, os.W_OK | os.X_OK):
        raise FsentError(f"cannot write {path}: no permission for {target.parent}; write elsewhere")


@contextmanager
def atomic_output(
    path: FilePath, *, force: bool = False, inputs: Iterable[FilePath] = ()
) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole and on the disk."""
    inputs = tuple(inputs)
    check_output(path, force=force, inputs=inputs)
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".{target.name[:50]}.{os.urandom(4).hex()}.tmp")
    try:
        if Path(path).exists() and not Path(path).is_file():  # a device or a pipe cannot be replaced
            with Path(path).open("wb") as file:
                yield file
            return
        with temporary.open("xb") as file:
            if target.exists():
                temporary.chmod(stat.S_IMODE(target.stat().st_mode))
            yield file
            file.flush()
            os.fsync(file.fileno())
        check_output(path, force=force, inputs=inputs)  # one may have appeared during a long run
        temporary.replace(target)
    except OSError as error:
        if error.errno and error.filename in (None, str(temporary)):
            error.filename = os.fspath(path)
        raise
    finally:
        if temporary.exists():
            temporary.unlink()
