"""Rows of cells as records: finding the header of a CSV file or a sheet, and naming the cells."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import orjson

from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.records.blocks import Row
from fuzzysent_cli.records.escaping import as_first_written
from fuzzysent_cli.records.fields import LABEL_NAMES, TEXT_NAMES, plain_name
from fuzzysent_cli.records.layouts import layouts_for
from fuzzysent_cli.records.limits import MAX_COLUMNS
from fuzzysent_cli.records.notes import counted, note
from fuzzysent_cli.records.opening import UNDECODABLE
from fuzzysent_cli.records.source import Source
from fuzzysent_cli.records.tally import no_text_error
from fuzzysent_cli.records.writing import dump_value

HEADER_SEARCH_ROWS = 20

_SENTIMENT140_COLUMNS = ["label", "id", "date", "query", "user", "text"]
_SENTIMENT140_ROW = r"[024]\t\d+\t\w{3} \w{3} \d\d [\d:]{8} \w+ \d{4}\t"


class Cells(NamedTuple):
    line: int
    cells: list[str]
    original: bytes
    fault: str | None = None


def has_text_column(names: Sequence[str], source: Source) -> bool:
    plain = set(map(plain_name, names))
    if source.text_field:
        return plain_name(source.text_field) in plain
    if "fsent.text_field" in names:
        return True
    layouts = layouts_for(tuple(name.strip() for name in names))
    return any(plain & group for group in TEXT_NAMES) or any(layout.texts for layout in layouts)


def header_signs(names: Sequence[str], source: Source) -> int:
    """How many of a text, a label and an id column this row names."""
    names = names[:MAX_COLUMNS]
    plain = set(map(plain_name, names))
    labels = {"prediction.label", plain_name(source.label_field or "label")}.union(*LABEL_NAMES)
    return has_text_column(names, source) + bool(plain & labels) + ("id" in plain)


def _width(row: Cells) -> int:
    return sum(bool(cell.strip()) for cell in row.cells)


def _find_header(rows: Iterator[Cells | None], source: Source) -> tuple[list[Cells], int | None]:
    """The first rows, and which is the header. What stands above one must be narrower, as a title is."""
    seen: list[Cells] = []
    lone = None  # a row of one name, such as "Tweets", may be a title itself
    for row in filter(None, rows):
        signs = header_signs(row.cells, source)
        above = max(map(_width, seen), default=0)
        seen.append(row)
        if _width(row) > 1 and (signs > 1 or (signs and _width(row) > above)):
            return seen, len(seen) - 1
        if lone is not None or len(seen) == HEADER_SEARCH_ROWS:
            break
        if signs and above <= 1:
            lone = len(seen) - 1
    return seen, lone


def _column_names(cells: Sequence[str], file: str) -> list[str]:
    names: dict[str, None] = {}
    for number, cell in enumerate(cells, 1):
        name = cell.strip().lstrip("\ufeff") or f"column {number}"
        if name in names and any(plain_name(name) in group for group in (TEXT_NAMES[0], LABEL_NAMES[0])):
            raise FsentError(f"{file}: two columns are named {name!r}; rename one")
        while name in names:
            name = f"{name} {number}"
        names[name] = None
    return list(names)


def _trimmed(cells: list[str], width: int) -> list[str]:
    """Without the empty cells past `width` that a spreadsheet pads its rows with."""
    while len(cells) > width and not cells[-1].strip():
        cells.pop()
    return cells


def _repeats_header(cells: list[str], header: list[str]) -> bool:
    """As where files were joined. A row of one cell may be a post that says just that word."""
    return len(cells) > 1 and cells[1:] == header[1 : len(cells)] and cells[0].lstrip("\ufeff") == header[0]


def _take_header(file: str, rows: Iterator[Cells | None], source: Source) -> tuple[list[str], list[Cells]]:
    """The header's cells, and the rows of data that were read in search of it."""
    if source.columns:
        return list(source.columns), []
    first, index = _find_header(rows, source)
    if not first:
        return [], []
    if len(first[0].cells) == 6 and re.match(_SENTIMENT140_ROW, "\t".join(first[0].cells)):
        return _SENTIMENT140_COLUMNS, first
    if index is None:
        index = first.index(max(first, key=_width))
    header = first[index]
    if header.fault or re.search("[\ud800-\udfff]", "".join(header.cells)):
        raise FsentError(f"{file}:{header.line}: {header.fault or UNDECODABLE}")
    if len(header.cells) > MAX_COLUMNS:
        raise FsentError(f"{file}:{header.line}: past the limit of {MAX_COLUMNS:,} columns; drop some")
    if index:
        note(f"{file}: left out {counted(index, 'row')} above the header on line {header.line}")
    return header.cells, first[index + 1 :]


def table_rows(
    file: str, table: Iterable[Cells | None], source: Source, need_text: bool, is_sheet: bool = False
) -> Iterator[Row | None]:
    rows = (row for row in table if row is None or row.fault is not None or "".join(row.cells).strip())
    header, first = _take_header(file, rows, source)
    if not header:
        return
    names = _column_names(_trimmed(list(header), 1), file)
    if need_text and not has_text_column(names, source):
        error = no_text_error(names, source, f"{file}: found no text column")
        raise FsentError(f"{error}, or give --columns if there is no header")

    width = len(names)
    is_ours = any(
        name.endswith(".confidence") and f"{name.removesuffix('.confidence')}.model" in names
        for name in names
    )
    for row in chain(first, [None], rows):
        if row is None:
            yield None
            continue
        line, cells, original, fault = row
        keys = names
        if len(cells) != width and len(_trimmed(cells, width)) != width and fault is None:
            if is_sheet or width < len(cells) <= len(header):
                cells += [""] * (width - len(cells))
                keys = _column_names(names + [""] * (len(cells) - width), file)
            else:
                remedy = "quote cells that hold the separator or a line break"
                fault = f"{counted(len(cells), 'cell')} for {counted(width, 'column')}; {remedy}"
        if fault is not None:
            yield Row(line, b"", original, fault)
        elif not _repeats_header(cells, header):
            cells = list(map(as_first_written, cells)) if is_ours else cells
            try:
                yield Row(line, dump_value(dict(zip(keys, cells, strict=True))).encode(), original)
            except orjson.JSONEncodeError:
                yield Row(line, b"", original, UNDECODABLE)
