"""Read a user's lexicon: rows of a term and its score, or of a term and the words that it means."""

import csv
import re
from pathlib import Path

from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.text.settings import Entry

_RANGES = {"sentiment": (-1, 1), "negator": (0, 1), "intensifier": (0, 100), "diminisher": (-100, 0)}
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_HEADERS = {"term", "terms", "word", "words", "phrase"}


def read_user_lexicon(path: str) -> list[Entry]:
    try:
        lines = Path(path).read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise FsentError(f"{path}: the lexicon is not UTF-8 text; save it as UTF-8") from None
    rows = [
        (number, line) for number, line in enumerate(lines, 1) if line.strip(" \t,;") and line[:2] != "# "
    ]
    delimiter = next((mark for mark in "\t;," if all(mark in line for _, line in rows)), "\t")
    entries = []
    for number, line in rows:
        term, value, kind, *_ = [
            *(cell.strip() for cell in next(csv.reader([line], delimiter=delimiter))),
            "",
            "",
        ]
        if number != rows[0][0] or term.lower() not in _HEADERS:
            entries.append(checked_entry(term, value.replace("−", "-"), kind.lower(), f"{path}:{number}"))
    return entries


def checked_entry(term: str, value: str, kind: str, place: str) -> Entry:
    if not term or not value:
        raise FsentError(
            f"{place}: expected a term, a tab, then a score from -1 to 1 or the word that it means"
        )
    if kind in ("intensifier", "diminisher"):
        value = value.rstrip(" %")
    is_number = _NUMBER.fullmatch(value)
    kind = kind or ("sentiment" if _NUMBER.fullmatch(value.rstrip(" %")) else "means")
    if kind == "means":
        return term, value, kind
    if kind not in _RANGES:
        raise FsentError(
            f"{place}: unknown kind '{kind}' in the third column; use means, {', '.join(_RANGES)}"
        )
    low, high = _RANGES[kind]
    value = value.replace(",", ".")
    if not is_number or not low <= float(value) <= high:
        raise FsentError(f"{place}: the {kind} value of '{term}' must be from {low} to {high}, not '{value}'")
    return term, value, kind
