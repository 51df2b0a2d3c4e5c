"""Lift the working fields off lines that end in them, as columns. As objects they cost several times more."""

import re
from typing import Any

import orjson

from fuzzysent_cli.records.json_lines import parse_lines

LIFTED = ("clean", "stamp", "word_type", "polarity", "scope")
# As `features/members.py` writes them. No part runs past the opening of another record, so two lines
# that have run together do not match, and the search takes linear time.
_WORK = re.compile(
    rb"""
    ,"fsent":\{ ( [^{}]*? (?:\{[^{}]*+\},)? )                      # what the user asked, which stays
    "clean":( "[^"]*+ (?:(?<=\\)"[^"]*+)* " ) ,"stamp":( "[^"]*+" )
    (?: ,"tokens":\[ [^{]*+ (?: \{(?:"span"|(?!"[^,\]])) [^{]*+ )*+ (?<=\],"features":)
        \{"word_type":( "[^"]*+" ) ,"polarity":( \[[^]]*+\] ) ,"scope":( "[^"]*+" ) \} )?
    \}\}\n
    """,
    re.VERBOSE,
)


def lift_work(data: bytes, count: int) -> tuple[list[Any], dict[str, list[Any]]] | None:
    """What `parse_lines` makes of the rest of these lines, and the columns. None unless all lines fit."""
    if not _WORK.search(data, 0, data.find(b"\n") + 1):
        return None
    parts, step = _WORK.split(data), _WORK.groups + 1
    if len(parts) != count * step + 1 or b"\r" in data:
        return None
    heads, stays, *cut = (parts[first:-1:step] for first in range(step))
    try:
        columns = {
            name: orjson.loads(b"[%s]" % b",".join(column))
            for name, column in zip(LIFTED, cut, strict=True)
            if None not in column
        }
    except orjson.JSONDecodeError:
        return None
    if any(len(column) != count for column in columns.values()):
        return None
    lines = [
        b'%s,"fsent":{%s}}' % (head, stay.removesuffix(b",")) if stay else head + b"}"
        for head, stay in zip(heads, stays, strict=True)
    ]
    return parse_lines(lines), columns
