"""Keeping users' text as text, where a terminal or a spreadsheet would obey it."""

import re

# C1 controls, line separators and direction overrides: JSON allows them unescaped.
_OBEYED_IN_JSON = "\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069"
_OBEYED = f"[\x00-\x1f\ud800-\udfff{_OBEYED_IN_JSON}]"

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?[0-9]+(?:[.,][0-9]+)?(?:[eE][+-]?[0-9]+)?")


def terminal_safe(text: str) -> str:
    """The text on one line, with control and direction characters shown as escapes."""
    return re.sub(_OBEYED, lambda found: found[0].encode("unicode_escape").decode(), text)


def terminal_safe_json(lines: bytes | bytearray) -> bytes:
    """The same JSON values, with every character that a terminal obeys escaped."""
    return re.sub(f"[{_OBEYED_IN_JSON}]", lambda found: f"\\u{ord(found[0]):04x}", lines.decode()).encode()


def spreadsheet_safe(text: str) -> str:
    """The text, behind an apostrophe if a spreadsheet would run it as a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def as_first_written(cell: str) -> str:
    """Undo `spreadsheet_safe`."""
    return cell[1:] if cell[:1] == "'" and spreadsheet_safe(cell[1:]) == cell else cell
