"""Parsing JSON Lines: orjson for nearly every line, and an exact parser for those it would change."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal, InvalidOperation
from typing import Any

import orjson

from fuzzysent_cli.records.limits import MAX_NESTING, NESTED_TOO_DEEP
from fuzzysent_cli.records.opening import UNDECODABLE

_NUMBER_SHAPE = bytes.maketrans(b"123456789E", b"000000000e")
# With every digit as 0: integers that may pass 64 bits, and floats that may not fit a double.
_RISKY_NUMBERS = (b"0" * 20, b"-" + b"0" * 19, b"00000000.", b".00000000", b"0e-000")
_ESCAPE = rb"(?i)\\(?:ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(ud[89a-f][0-9a-f]{2})|.)"
_JSON_TYPES = {
    list: "an array",
    str: "a string",
    dict: "an object",
    bool: "true or false",
    type(None): "null",
}


class MalformedError(ValueError):
    """A line cannot be read. The message gives the cause and the remedy."""


def json_type(value: Any) -> str:
    return _JSON_TYPES.get(type(value), "a number")


def parse_lines(lines: list[bytes], data: bytes) -> list[Any]:
    """For each line of `data`: its object, None if it is blank, or a `MalformedError`."""
    values: list[Any] = []
    remaining = iter(lines)
    while len(values) < len(lines):
        try:
            values.extend(map(orjson.loads, remaining))
        except orjson.JSONDecodeError:
            values.append(None)
    odd = set(_risky_lines(data))
    if set(map(type, values)) != {dict}:
        odd.update(index for index, value in enumerate(values) if type(value) is not dict)
    if max(map(len, lines), default=0) > 2 * MAX_NESTING:
        odd.update(index for index, line in enumerate(lines) if _too_deep(line, values[index]))
    for index in odd:
        try:
            values[index] = parse_exactly(lines[index])
        except MalformedError as error:
            values[index] = error.with_traceback(None)
    return values


def _risky_lines(data: bytes) -> Iterator[int]:
    shapes = data.translate(_NUMBER_SHAPE)
    found = [risk for risk in _RISKY_NUMBERS if risk in shapes]
    lines = shapes.splitlines() if found else []
    return (index for risk in found for index, line in enumerate(lines) if risk in line)


def _too_deep(line: bytes, value: Any) -> bool:
    if len(line) <= 2 * MAX_NESTING or line.count(b"{") + line.count(b"[") <= MAX_NESTING:
        return False
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_NESTING):
        children = (child for item in level for child in (item.values() if type(item) is dict else item))
        level = [child for child in children if type(child) in (dict, list)]
        if not level:
            return False
    return True


def _exact_integer(digits: str) -> int | Decimal:
    return int(digits) if len(digits) <= 20 and -(2**63) <= int(digits) < 2**64 else Decimal(digits)


def _exact_float(digits: str) -> float | Decimal:
    shortest = repr(number := float(digits))
    return number if shortest == digits or Decimal(shortest) == Decimal(digits) else Decimal(digits)


_EXACT = json.JSONDecoder(
    parse_int=_exact_integer, parse_float=_exact_float, parse_constant=lambda _: None, strict=False
)


def parse_exactly(line: bytes) -> dict[str, Any] | None:
    """NaN becomes null, half an emoji U+FFFD, and a number that no machine type holds a Decimal."""
    mended = line
    if b"\\ud" in line or b"\\uD" in line:
        mended = re.sub(_ESCAPE, lambda escape: rb"\ufffd" if escape[1] else escape[0], line)
    try:
        text = mended.decode("utf-8-sig")  # `cat` of several files leaves marks in the middle
        if not text.strip():
            return None
        value = _EXACT.decode(text)
    except UnicodeDecodeError:
        raise MalformedError(UNDECODABLE) from None
    except RecursionError:
        raise MalformedError(NESTED_TOO_DEEP) from None
    except InvalidOperation:
        raise MalformedError("has a number whose exponent is out of range; quote it") from None
    except json.JSONDecodeError as error:
        cause = f"not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno})"
        remedy = (
            "mend the line" if text.lstrip()[0] == "{" else "for another format give --from csv, tsv or txt"
        )
        raise MalformedError(f"{cause}; {remedy}") from None
    if not isinstance(value, dict):
        raise MalformedError(f'{json_type(value)}, not a record; write each as {{"text": "..."}}')
    if _too_deep(line, value):
        raise MalformedError(NESTED_TOO_DEEP)
    return value
