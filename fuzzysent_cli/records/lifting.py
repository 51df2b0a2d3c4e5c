"""Lift the working fields off lines that end in them, as columns. As objects they cost several times more.

Every key from `clean` on is checked, so nothing of the user's is lost. What remains of a line is parsed.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fuzzysent_cli.records.gathering import PADDING, places_of, ranges, windows
from fuzzysent_cli.records.json_lines import parse_lines
from fuzzysent_cli.records.strings import Pieces, Strings, zipped
from fuzzysent_cli.records.work import CLEAN, FEATURES, PHRASE, STAMP_SIZE, TAGGED, Features, Work, escaped

_OPENING, _ASKED = b',"fsent":{', b',"asked":{'
# A quote after one of these opens a string, or is within one.
_ENDS_A_KEY = ~np.isin(np.arange(256), list(b",[:\\"))


def _require(holds: Any) -> None:
    if not np.all(holds):
        raise ValueError("not as fsent writes it")


class _Keys:
    """Where the keys of some lines are, found by their colons."""

    def __init__(self, data: bytes) -> None:
        self.data = b"".join([PADDING, data, PADDING])
        self.line_ends = places_of(b"\n", self.data)
        self.line_starts = np.append(len(PADDING), self.line_ends[:-1] + 1)
        colons = places_of(b":", self.data)
        endings = windows(self.data, 8)[colons - 8].view(np.uint8).reshape(-1, 8)
        are_keys = np.flatnonzero((endings[:, 7] == ord('"')) & _ENDS_A_KEY.take(endings[:, 6]))
        self._colons, self._endings = colons.take(are_keys), endings.view("<u8").take(are_keys)
        # The number of each line's last key.
        self.last = np.searchsorted(self._colons, self.line_ends) - 1

    def last_named(self, lead: bytes) -> np.ndarray:
        """The number of each line's last key that is written so."""
        named = np.flatnonzero(self._endings == np.frombuffer(lead[: lead.index(b":")][-8:], "<u8"))
        numbers = np.append(0, named)[np.searchsorted(named, self.last, side="right")]
        _require(self._colons[numbers] > self.line_starts)
        return numbers

    def expect(self, text: bytes, places: np.ndarray) -> None:
        _require(windows(self.data, len(text))[places].tobytes() == text * len(places))

    def places(self, first: np.ndarray, leads: Sequence[bytes]) -> list[np.ndarray]:
        """Where each lead starts, given that their keys follow one another from key number `first`."""
        places = []
        for lead in leads:
            places.append(self._colons[first] - lead.index(b":"))
            self.expect(lead, places[-1])
            first = first + lead.count(b":")
        return places

    def between(self, starts: np.ndarray, ends: np.ndarray) -> Strings:
        _require(starts <= ends)
        return Strings.cut(self.data, starts, ends - starts)


def _unescaped(strings: Strings) -> Strings:
    plain = b"\\".join(part.replace(b"\\", b"") for part in strings.data.split(b"\\\\"))
    _require(escaped(plain) == strings.data)
    plain.decode()  # refuses what is not UTF-8
    return Strings.split(plain)


def _lift_tags(keys: _Keys, last: np.ndarray) -> np.ndarray:
    """Where the fields of `tag` start, given the number of their last key."""
    first = keys.last_named(TAGGED[0])
    phrases, excess = np.divmod(last + 1 - first - len(TAGGED), len(PHRASE))
    _require((phrases >= 0) & (excess == 0))
    within = len(PHRASE) * ranges(np.zeros_like(phrases), phrases)
    keys.places((first + len(TAGGED)).repeat(phrases) + within, PHRASE)
    return keys.places(first, TAGGED)[0]


def _lift_later(keys: _Keys, first_line: bytes) -> tuple[np.ndarray, Features | None]:
    """Where the fields of the stages after `clean` start, and the features if they are among them."""
    ends = keys.line_ends - len(b"}}")
    keys.expect(b"}}", ends)
    if first_line.endswith(b"]}}"):
        keys.expect(b"]", ends - 1)
        return _lift_tags(keys, keys.last), None
    if not first_line.endswith(b'"}}}') or FEATURES[0] not in first_line:
        return ends, None
    keys.expect(b'"}', ends - 2)
    first = keys.last + 1 - b"".join(FEATURES).count(b":")
    places = [*keys.places(first, FEATURES), ends - 2]
    values = (keys.between(places[n] + len(lead), places[n + 1]) for n, lead in enumerate(FEATURES))
    return _lift_tags(keys, first - 1), Features(*values)


def _lift(keys: _Keys, first_line: bytes) -> tuple[Strings, Work]:
    later, features = _lift_later(keys, first_line)
    [opening] = keys.places(keys.last_named(_OPENING), [_OPENING])
    clean, stamp = keys.places(keys.last_named(CLEAN[1]) - 1, CLEAN)
    cleaned = _unescaped(keys.between(clean + len(CLEAN[0]), stamp))
    stamp += len(CLEAN[1])
    stamps, stamp_ends = windows(keys.data, STAMP_SIZE)[stamp], stamp + STAMP_SIZE + 1
    keys.expect(b'"', stamp_ends - 1)
    _require(stamps.tobytes().isalnum())

    # The members before `clean` stay, and so does `asked`. With no other braces, all are within `fsent`.
    before, asked = keys.between(opening + len(_OPENING), clean), keys.between(stamp_ends, later)
    has_asked = asked.sizes > 0
    keys.expect(_ASKED, stamp_ends[has_asked])
    keys.expect(b"}", later[has_asked] - 1)
    _require([(before.data + asked.data).count(brace) == has_asked.sum() for brace in (b"{", b"}")])
    rest: Pieces = [keys.between(keys.line_starts, opening)]
    if has_asked.any() or before.sizes.any():
        # One comma is too many: that before `asked`, or with no `asked` that before `clean`.
        before = keys.between(opening, clean - ((before.sizes > 0) & ~has_asked))
        rest += [before, keys.between(stamp_ends + has_asked, later), b"}"]
    return zipped([*rest, b"}"]), Work(stamps, cleaned, features)


def lift_work(data: bytes, count: int) -> tuple[list[Any], Work] | None:
    """What `parse_lines` makes of the rest of these lines, and the columns. None unless all lines fit."""
    first_line = data[: data.find(b"\n")]
    if CLEAN[1] not in first_line or b"\r" in data or not data.endswith(b"\n"):
        return None
    try:
        rest, work = _lift(_Keys(data), first_line)
    except ValueError, IndexError:
        return None
    return (parse_lines(bytes(rest.data).splitlines()), work) if len(rest) == count else None
