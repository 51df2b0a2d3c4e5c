"""CSV and TSV: finding the separator, and cutting lines into cells."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from statistics import median_high

from fuzzysent_cli.records.blocks import Overlong, whole_lines
from fuzzysent_cli.records.limits import MAX_LINE_BYTES
from fuzzysent_cli.records.source import Source
from fuzzysent_cli.records.tables import HEADER_SEARCH_ROWS, Cells, header_signs

_SEPARATORS = ",;\t|"
_BAD_QUOTES = 'a quote is not closed, or text follows it; write a quote inside a quoted cell as ""'


class _Lines:
    """The lines of a stream, which can be put back to be read again."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._pieces = whole_lines(chunks)
        self.waiting: deque[bytes] = deque()

    def take(self) -> bytes | None:
        if not self.waiting:
            piece = next(self._pieces, None)
            if piece is None or isinstance(piece, Overlong):
                return piece
            self.waiting.extend(piece.splitlines(keepends=True))
        return self.waiting.popleft()

    def put_back(self, lines: list[bytes]) -> None:
        self.waiting.extendleft(reversed(lines))


def _decoded(line: bytes) -> str:
    return line.decode(errors="surrogateescape")


def _find_separator(lines: _Lines, source: Source, default: str) -> str:
    """The one that makes a header of an early line, else the one that cuts them into most cells."""
    seen: list[bytes] = []
    widths: dict[str, list[int]] = {separator: [] for separator in (default, *_SEPARATORS)}
    found = None
    lone_name = False
    while not found and len(widths[default]) < HEADER_SEARCH_ROWS and (line := lines.take()) is not None:
        if not seen and (declared := re.fullmatch(rb'"?sep=([,;\t|])"?[,;\s]*', line)):  # Excel's hint
            lines.put_back([b"\n"])
            return declared[1].decode()
        seen.append(line)
        if isinstance(line, Overlong):
            break
        if not line.strip():
            continue
        readings = {each: next(csv.reader([_decoded(line)], delimiter=each)) for each in widths}
        for separator, cells in sorted(readings.items(), key=lambda reading: -len(reading[1])):
            widths[separator].append(len(cells))
            fitting = len(cells) == len(source.columns) if source.columns else header_signs(cells, source)
            if fitting and (len(cells) > 1 or source.columns):
                found = found or separator
        found = found or (default if lone_name else None)
        lone_name = bool(header_signs(readings[default], source))
    lines.put_back(seen)
    return found or max(widths, key=lambda separator: median_high(widths[separator] or [0]))


def _quoted_row(first: bytes, lines: _Lines | None, separator: str) -> tuple[list[str] | None, list[bytes]]:
    """The cells of the row that starts with this line, None if its quotes are wrong, and the lines used."""
    used = [first]

    def feed() -> Iterator[str]:
        yield _decoded(first)
        size = len(first)
        while lines and size <= MAX_LINE_BYTES and (line := lines.take()) is not None:
            used.append(line)
            size += len(line)
            if isinstance(line, Overlong):
                return
            yield _decoded(line)

    try:
        return next(csv.reader(feed(), delimiter=separator, strict=True)), used
    except csv.Error:
        return None, used


def delimited_cells(chunks: Iterable[bytes], source: Source, default: str) -> Iterator[Cells | None]:
    """The rows, with None wherever the next has not arrived yet."""
    csv.field_size_limit(2 * MAX_LINE_BYTES + 2)
    lines = _Lines(chunks)
    separator = _find_separator(lines, source, default)
    number = 0
    scanned = 0  # a search for a closing quote failed up to this line, and is not made again
    while (line := lines.take()) is not None:
        if isinstance(line, Overlong):
            number += bool(line.fault)
            yield Cells(number, [], bytes(line), line.fault)
        elif b'"' not in line:
            number += 1
            yield Cells(number, _decoded(line).rstrip("\r\n").split(separator), line)
        else:
            number += 1
            cells, used = _quoted_row(line, lines if number >= scanned else None, separator)
            # Research sets are often TSV with no quoting at all, where a post may begin with a quote.
            tabs = len(cells) - 1 if cells and separator == "\t" else 0
            unquoted = tabs and len(used) > 1 and all(each.count(b"\t") == tabs for each in used)
            if cells is None or unquoted:
                lines.put_back(used[1:])
                scanned = max(scanned, number + len(used) - 1)
                cells = _decoded(line).rstrip("\r\n").split(separator)
                yield Cells(number, cells, line, None if separator == "\t" else _BAD_QUOTES)
            else:
                yield Cells(number, cells, b"".join(used))
                number += len(used) - 1
        if not lines.waiting:
            yield None
