"""Parsing JSON Lines: orjson for nearly every line, and an exact parser for those it would change."""

import json
import re
from decimal import Decimal, InvalidOperation
from typing import Any

import numpy as np
import orjson

from fuzzysent_cli.records.limits import MAX_NESTING, NESTED_TOO_DEEP
from fuzzysent_cli.records.opening import UNDECODABLE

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


def parse_lines(lines: list[bytes]) -> list[Any]:
    """For each line: its object, None if it is blank, or a `MalformedError`."""
    data = b"\n".join([b"", *lines, b""])
    values: list[Any] = []
    remaining = iter(lines)
    while len(values) < len(lines):
        try:
            values.extend(map(orjson.loads, remaining))
        except orjson.JSONDecodeError:
            values.append(None)

    characters = np.frombuffer(data, np.uint8)
    ends = np.cumsum(np.fromiter(map(len, lines), np.intp, len(lines)) + 1)
    odd = set(np.searchsorted(ends, _risky_numbers(characters)).tolist())
    if set(map(type, values)) != {dict}:
        odd.update(index for index, value in enumerate(values) if type(value) is not dict)
    # "[" and "{" differ in one bit.
    brackets = np.diff(np.searchsorted(np.flatnonzero(characters | 32 == ord("{")), ends), prepend=0)
    odd.update(index for index in np.flatnonzero(brackets > MAX_NESTING).tolist() if _too_deep(values[index]))
    for index in odd:
        try:
            values[index] = parse_exactly(lines[index])
        except MalformedError as error:
            values[index] = error.with_traceback(None)
    return values


def _risky_numbers(characters: np.ndarray) -> np.ndarray:
    """Where an integer may pass 64 bits, or a float may not fit a double."""
    digits = characters - np.uint8(ord("0")) < 10
    in_threes = digits[:-2] & digits[1:-1] & digits[2:]
    edges = np.flatnonzero(np.diff(in_threes, append=False)) + 1
    starts, ends = edges[::2], edges[1::2] + 2
    sizes, before, after = ends - starts, characters[starts - 1], characters[ends]
    negative = before == ord("-")
    risky = (
        (sizes + negative >= 20)
        | (sizes >= 8) & ((before == ord(".")) | (after == ord(".")))
        | negative & (characters[starts - 2] | 32 == ord("e"))
    )
    return starts[risky & (before != ord('"'))]


def _too_deep(value: Any) -> bool:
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
    if _too_deep(value):
        raise MalformedError(NESTED_TOO_DEEP)
    return value
