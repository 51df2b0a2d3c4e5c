"""Read a user's lexicon: rows of a term and its score, or of a term and the words that it means."""

import csv
import re
from pathlib import Path

from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.text.settings import Entry

_RANGES = {"sentiment": (-1, 1), "negator": (0, 1), "intensifier": (0, 100), "diminisher": (-100, 0)}
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_MINUS = re.compile(r"^[-−–—] ?(?=[\d.,])")
_HEADERS = {"term", "terms", "word", "words", "phrase", "keyword", "score", "value", "meaning", "sentiment"}


def read_user_lexicon(path: str) -> list[Entry]:
    try:
        lines = Path(path).read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise FsentError(f"{path}: the lexicon is not UTF-8 text; save it as CSV in UTF-8") from None
    rows = [
        (number, line) for number, line in enumerate(lines, 1) if line.strip(" \t,;") and line[:2] != "# "
    ]
    delimiter = max("\t;,", key=lambda mark: sum(mark in line for _, line in rows))
    entries = []
    for number, line in rows:
        cells = [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter))]
        term, value, kind, *_ = [*cells, "", ""]
        value = _MINUS.sub("-", value)
        is_header = number == rows[0][0] and {term.lower(), value.lower()} & _HEADERS
        if not is_header or _NUMBER.match(value):
            entries.append(checked_entry(term, value, kind.lower(), f"{path}:{number}"))
    return entries


def checked_entry(term: str, value: str, kind: str, place: str) -> Entry:
    if not term or not value:
        raise FsentError(
            f"{place}: expected a term, then in the next cell a score from -1 to 1 or the word that it means"
        )
    if re.match(r"[#@]\w", term):
        raise FsentError(
            f"{place}: hashtags are read as their words and mentions as @user, so '{term}' cannot match"
        )
    if (
        not kind
        and _NUMBER.fullmatch(term)
        and not _NUMBER.fullmatch(value)
        and abs(float(term.replace(",", "."))) <= 1
    ):
        raise FsentError(f"{place}: the score comes before the term; swap the columns")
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
