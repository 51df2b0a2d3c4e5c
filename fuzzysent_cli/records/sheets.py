"""Excel workbooks: the cells of the sheet that holds the posts, as text."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from datetime import datetime, time
from itertools import islice
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.records.limits import MAX_WORKBOOK_BYTES
from fuzzysent_cli.records.notes import note
from fuzzysent_cli.records.source import Source
from fuzzysent_cli.records.tables import HEADER_SEARCH_ROWS, Cells, has_text_column

_MAX_SHEET_ROWS = 1 << 20


def sheet_cells(file: str, chunks: Iterable[bytes], source: Source) -> Iterator[Cells]:
    """The rows of the first visible sheet that has a text column."""
    packed = io.BytesIO()
    for chunk in chunks:
        _check_size(file, packed.tell() + len(chunk))
        packed.write(chunk)
    if not packed.tell():
        return
    warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions, which are not read
    try:
        _check_size(file, sum(member.file_size for member in zipfile.ZipFile(packed).infolist()))
        book = openpyxl.load_workbook(packed, read_only=True)
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        tops = {sheet: list(islice(_rows(packed, sheet), HEADER_SEARCH_ROWS)) for sheet in sheets}
        filled = [sheet for sheet in sheets if tops[sheet]]
        with_text = [
            sheet for sheet in filled if any(has_text_column(row.cells, source) for row in tops[sheet])
        ]
        for sheet in (with_text or filled)[:1]:
            if others := [repr(other.title) for other in filled if other is not sheet]:
                note(f"{file}: reading the sheet {sheet.title!r}, not {', '.join(others)}")
            yield from _rows(packed, sheet)
    except FsentError, MemoryError:
        raise
    except Exception as error:  # openpyxl lets through whatever the zip and XML parsers raise
        raise FsentError(f"{file}: not a sound xlsx workbook ({error}); save it again, or as CSV") from None


def _check_size(file: str, size: int) -> None:
    if size > MAX_WORKBOOK_BYTES:
        raise FsentError(
            f"{file}: unpacks to more than the limit of {MAX_WORKBOOK_BYTES >> 30} GiB; save it as CSV"
        )


def _all_rows(sheet: Any) -> Iterator[tuple[int, Any]]:
    sheet.reset_dimensions()  # some writers declare too few rows
    return enumerate(islice(sheet.iter_rows(), _MAX_SHEET_ROWS), 1)


def _rows(packed: io.BytesIO, sheet: Any) -> Iterator[Cells]:
    results = None  # a second reading of the sheet, for what its formulas gave
    for number, row in _all_rows(sheet):
        if any(cell.data_type == "f" for cell in row):
            if results is None:
                results = _all_rows(
                    openpyxl.load_workbook(packed, read_only=True, data_only=True)[sheet.title]
                )
            computed = next(cells for at, cells in results if at == number)
            row = [
                typed if result.value is None else result for typed, result in zip(row, computed, strict=True)
            ]
        cells = [_as_typed(cell) for cell in row]
        if any(cells):
            yield Cells(number, cells, "\t".join(cells).encode() + b"\n")


def _as_typed(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):  # an emoji may be stored as two escaped halves
        return unescape(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime):
        return (value.date() if value.time() == time() else value).isoformat()
    if isinstance(value, int) or (isinstance(value, float) and value.is_integer()):
        zeros = re.fullmatch("0+", cell.number_format or "")
        return str(int(value)).zfill(len(zeros[0]) if zeros else 0)
    return str(value)
