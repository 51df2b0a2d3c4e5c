"""Lift the working fields off lines that end in them, as columns. As objects they cost several times more."""

import re
from typing import Any

import orjson

from fuzzysent_cli.records.json_lines import parse_lines

_COLUMNS = ("clean", "stamp", "word_type", "polarity", "scope")
# No group is possessive: before 3.11.5, `re` matches those wrongly.
_STRING = rb'"[^"]*+ (?:(?<=\\)"[^"]*+)* "'
# The items of a list of strings. They end at the first colon that closes a key.
_ITEMS = rb"""[^:]*+ (?: (?:(?<!")|(?<=[,\[]")) : [^:]*+ )*"""
# As `features/members.py` writes them. No part runs past a key that is not named here, so nothing of the
# user's is lost, two lines that have run together do not match, and the search takes linear time.
_WORK = re.compile(
    rb"""
    ,"fsent":\{ ( [^{}]*? )                                       # other members, which stay
    "clean":( STRING ) ,"stamp":( "[^"]*+" )
    ( ,"asked":\{[^{}]*+\} | )                                    # as does this
    (?: ,"tokens":\[ ITEMS (?<=\],"pos"):\[ ITEMS (?<=\],"phrases"):\[
        (?: \{"span":[^"]*+ "text":STRING ,"type":[^{}]*+ \},? )* \]
        (?: ,"features":\{"word_type":( "[^"]*+" ) ,"polarity":( \[[^]]*+\] ) ,"scope":( "[^"]*+" ) \} )? )?
    \}\}\n
    """.replace(b"ITEMS", _ITEMS).replace(b"STRING", _STRING),
    re.VERBOSE,
)


def lift_work(data: bytes, count: int) -> tuple[list[Any], dict[str, list[Any]]] | None:
    """What `parse_lines` makes of the rest of these lines, and the columns. None unless all lines fit."""
    if not _WORK.search(data, 0, data.find(b"\n") + 1):
        return None
    parts, step = _WORK.split(data), _WORK.groups + 1
    if len(parts) != count * step + 1 or b"\r" in data:
        return None
    heads, others, clean, stamp, asked, *features = (parts[first:-1:step] for first in range(step))
    cut = [clean, stamp, *(features if any(features[0]) else ())]
    if None in cut[-1]:
        return None
    try:
        columns = dict(
            zip(_COLUMNS, (orjson.loads(b"[%s]" % b",".join(column)) for column in cut), strict=False)
        )
    except orjson.JSONDecodeError:
        return None
    if any(len(column) != count for column in columns.values()):
        return None
    lines = [
        b'%s,"fsent":{%s}}' % (head, (before + after[1:]).removesuffix(b","))
        if before or after
        else head + b"}"
        for head, before, after in zip(heads, others, asked, strict=True)
    ]
    return parse_lines(lines), columns
