"""The one reader behind every command."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import orjson

from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.records.blocks import (
    BLOCK_LINES,
    Block,
    Overlong,
    Row,
    json_lines_blocks,
    row_blocks,
    whole_lines,
)
from fuzzysent_cli.records.json_documents import ARCHIVE_START, DOCUMENT_START, document_head, document_rows
from fuzzysent_cli.records.opening import UNDECODABLE, as_utf8, display_name, file_status, read_chunks
from fuzzysent_cli.records.parsing import process_block
from fuzzysent_cli.records.source import Batch, Source
from fuzzysent_cli.records.tally import tallied

_PACKED = (".gz", ".bz2", ".xz", ".zst", ".zstd")
_FORMATS = {".csv": "csv", ".tsv": "tsv", ".tab": "tsv", ".xlsx": "xlsx", ".xlsm": "xlsx", ".txt": "txt"}
_NOT_READ = (".xls", ".ods", ".numbers", ".parquet", ".zip", ".tar", ".tgz", ".7z")


def read_batches(source: Source, *, need_text: bool = True) -> Iterator[Batch]:
    """The posts, as they arrive. What was left out is counted on stderr at the end."""
    blocks = read_blocks(source, need_text)
    outcomes = (process_block(block, source, lambda batch: batch, need_text) for block in blocks)
    return tallied(outcomes, source, need_text)


def read_blocks(source: Source, need_text: bool = True, size: int = BLOCK_LINES) -> Iterator[Block]:
    if source.texts:
        lines = b"".join(orjson.dumps({"text": text}) + b"\n" for text in source.texts)
        yield from json_lines_blocks("--text", [lines], size)
        return
    paths = source.paths or ("-",)
    for path in paths:  # a mistyped name should not wait its turn
        try:
            file_status(path)
        except OSError as error:
            remedy = "check the name"
            if " " in path:
                remedy += ", or score a sentence with 'predict --text'"
            raise FsentError(f"cannot read {display_name(path)}: {error.strerror}; {remedy}") from None
    for path in paths:
        yield from blocks_of(path, read_chunks(path), source, need_text, size)


def blocks_of(
    path: str, chunks: Iterator[bytes], source: Source, need_text: bool = True, size: int = BLOCK_LINES
) -> Iterator[Block]:
    """One file's unpacked bytes as blocks. The readers of tables load only when they are needed."""
    file = display_name(path)
    format = source.format or _format_by_name(path) or ("csv" if source.columns else None)
    rows: Iterable[Row | None]
    if format == "xlsx":
        from fuzzysent_cli.records.sheets import sheet_cells
        from fuzzysent_cli.records.tables import table_rows

        rows = table_rows(file, sheet_cells(file, chunks, source), source, need_text, is_sheet=True)
        return row_blocks(file, rows, size)

    chunks = as_utf8(file, chunks, source.encoding)
    if format in ("csv", "tsv"):
        from fuzzysent_cli.records.delimited import delimited_cells
        from fuzzysent_cli.records.tables import table_rows

        rows = table_rows(
            file, delimited_cells(chunks, source, "," if format == "csv" else "\t"), source, need_text
        )
        return row_blocks(file, rows, size)

    head = document_head(chunks)
    # Dumps of JSON Lines are often saved as tweets.txt.
    if format == "txt" and (source.format or not re.match(rb'\s*\{"[^"\r\n]{1,50}":', head)):
        rows = _text_rows(chain([head], chunks))
    else:
        is_json_array = path.lower().endswith(".json") and head.lstrip().startswith(b"[")
        if format == "jsonl" or not (format == "json" or is_json_array or re.match(DOCUMENT_START, head)):
            return json_lines_blocks(file, chain([head], chunks), size)
        rows = document_rows(file, head, chunks)
        if re.match(ARCHIVE_START, head):
            from fuzzysent_cli.records.x_archive import with_long_posts

            rows = with_long_posts(rows, path)
    return row_blocks(file, rows, size)


def _format_by_name(path: str) -> str | None:
    name = Path(path.lower())
    suffix = Path(name.stem).suffix if name.suffix in _PACKED else name.suffix
    if suffix in _NOT_READ:
        raise FsentError(
            f"{path}: {suffix} files are not read; unpack it, or save it as CSV, xlsx or JSON Lines"
        )
    return _FORMATS.get(suffix)


def _text_rows(chunks: Iterable[bytes]) -> Iterator[Row | None]:
    """A record for each line that is not blank."""
    number = 0
    for piece in whole_lines(chunks):
        if isinstance(piece, Overlong):
            number += bool(piece.fault)
            yield Row(number, b"", bytes(piece), piece.fault)
        else:
            for line in piece.splitlines():
                number += 1
                if not line.strip():
                    continue
                try:
                    yield Row(number, b'{"text":%s}' % orjson.dumps(line.decode()), line + b"\n")
                except UnicodeDecodeError:
                    yield Row(number, b"", line + b"\n", UNDECODABLE)
        yield None
