"""The output formats of `evaluate` and `summarize`, and the two that are for programs."""

import csv
import io
import sys
from enum import StrEnum
from typing import Any

from fuzzysent_cli.records.escaping import spreadsheet_safe, terminal_safe, terminal_safe_json
from fuzzysent_cli.records.writing import dump_records


class Format(StrEnum):
    table = "table"
    json = "json"
    markdown = "markdown"
    latex = "latex"
    csv = "csv"


def one_line(text: str) -> str:
    return terminal_safe(" ".join(text.split()))


def _rounded(value: Any) -> Any:
    """Figures to four decimals. It is done last, so that a table never rounds one twice."""
    if isinstance(value, dict):
        return {key: item if key == "id" else _rounded(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_rounded, value))
    return round(value, 4) + 0.0 if isinstance(value, float) else value


def print_json(objects: list[dict[str, Any]]) -> None:
    sys.stdout.buffer.write(terminal_safe_json(dump_records(_rounded(objects))))


def print_csv(rows: list[dict[str, Any]]) -> None:
    sheet = io.StringIO()
    header = list(dict.fromkeys(key for row in rows for key in row))
    lines: list[list[Any]] = [header, *([row.get(key) for key in header] for row in rows)] if rows else []
    csv.writer(sheet, lineterminator="\n").writerows(
        [spreadsheet_safe(one_line(value)) if isinstance(value, str) else _rounded(value) for value in line]
        for line in lines
    )
    sys.stdout.buffer.write(sheet.getvalue().encode())
