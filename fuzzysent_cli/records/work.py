"""The working fields that a later stage takes up, and the JSON text that stands before each one's value."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import orjson

from fuzzysent_cli.records.fields import Record
from fuzzysent_cli.records.gathering import Bytes
from fuzzysent_cli.records.strings import Pieces, Rows, Strings

STAMP_SIZE = 8
CLEAN = (b'"clean":"', b'","stamp":"')
TAGGED = (b',"tokens":[', b'],"pos":[', b'],"phrases":[')
PHRASE = (b'{"span":[', b'],"text":"', b'","type":"', b'","score":')
FEATURES = (b'],"features":{"word_type":"', b'","polarity":[', b'],"scope":"')

_NOTHING: dict[str, Any] = {}
_UNFIT = b"?"


def led(leads: tuple[bytes, ...], values: tuple[Strings, ...]) -> Pieces:
    return [piece for pair in zip(leads, values, strict=True) for piece in pair]


def escaped(lines: Bytes) -> Bytes:
    """As within a JSON string, given that tokens hold no control characters."""
    return lines.replace(b"\\", b"\\\\").replace(b'"', b'\\"')


def _texts(values: Iterable[Any]) -> Strings:
    return Strings.encoded([value if type(value) is str else "" for value in values])


def _stamp(work: dict[str, Any]) -> bytes:
    stamp = work.get("stamp")
    if type(stamp) is str and len(stamp) == STAMP_SIZE and type(work.get("clean")) is str:
        return stamp.encode()
    return _UNFIT if stamp else b""


def _polarity(features: dict[str, Any]) -> bytes:
    if type(numbers := features.get("polarity")) is list:
        return orjson.dumps(numbers, float)[1:-1]
    return _UNFIT if features else b""


class Features(NamedTuple):
    """A letter a token, the JSON of three numbers a mark, and a digit a token."""

    word_type: Strings
    polarity: Strings
    scope: Strings


class Work(NamedTuple):
    """A column for each field, with an empty item for a record that lacks it."""

    stamps: np.ndarray
    clean: Strings
    features: Features | None

    @classmethod
    def of(cls, records: Iterable[Record]) -> Work | None:
        works = [record.get("fsent", _NOTHING) for record in records]
        if not any("stamp" in work for work in works):
            return None
        found = [own if type(own := work.get("features")) is dict else _NOTHING for work in works]
        word_type, scope = (_texts(own.get(name) for own in found) for name in ("word_type", "scope"))
        features = Features(word_type, Strings.of(list(map(_polarity, found))), scope)
        stamps = np.array(list(map(_stamp, works)), f"S{STAMP_SIZE}")
        return cls(stamps, _texts(work.get("clean") for work in works), features if any(found) else None)

    def picked(self, rows: Rows) -> Work:
        if len(rows) == len(self.stamps):
            return self
        features = self.features and Features(*(column[rows] for column in self.features))
        return Work(self.stamps[rows], self.clean[rows], features)
