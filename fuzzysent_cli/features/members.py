"""The working fields as JSON, written a batch at a time. As objects they cost several times more."""

from collections.abc import Sequence
from itertools import repeat
from typing import Any

import numpy as np
import orjson

from fuzzysent_cli.features.posts import Posts
from fuzzysent_cli.records.source import Record
from fuzzysent_cli.records.writing import dump_value
from fuzzysent_cli.text.joining import Joiner
from fuzzysent_cli.text.tagger import TAGS
from fuzzysent_cli.text.tokens import Tokens

# The pieces of some members of a JSON object, in order. A piece is the same for all posts, or one for each.
Members = list[bytes | Sequence[bytes]]

_WRITTEN = {"clean", "stamp", "asked", "tokens", "pos", "phrases", "features"}
_TAG_NAMES = Joiner([f'"{tag}"' for tag in TAGS], ",")


def _escaped(lines: bytes) -> bytes:
    """As within a JSON string, given that tokens hold no control characters."""
    return lines.replace(b"\\", b"\\\\").replace(b'"', b'\\"')


def _token_items(tokens: Tokens) -> list[bytes]:
    items = (b'"' + _escaped(tokens.lines)).replace(b" ", b'","').replace(b"\n", b'"\n"').split(b"\n")[:-1]
    for row in np.flatnonzero(tokens.lengths == 0).tolist():
        items[row] = b""
    return items


def tag_members(posts: Posts) -> Members:
    analysis, tokens = posts.analysis, posts.analysis.tokens
    phrases = [dump_value(found).encode() if found else b"[]" for found in analysis.phrases.listed(tokens)]
    return [
        *(b',"tokens":[', _token_items(tokens)),
        *(b'],"pos":[', _TAG_NAMES.lines(analysis.tags + 1, tokens.lengths).split(b"\n")[:-1]),
        *(b'],"phrases":', phrases),
    ]


def feature_members(posts: Posts) -> Members:
    letters, triples, digits = posts.compact()
    return [
        *tag_members(posts),
        *(b',"features":{"word_type":"', letters),
        *(b'","polarity":[', orjson.dumps(triples)[2:-2].split(b"],[")),
        *(b'],"scope":"', digits, b'"}'),
    ]


def _opening(work: dict[str, Any]) -> bytes:
    kept = {name: value for name, value in work.items() if name not in _WRITTEN}
    return dump_value(kept).encode()[:-1] + b',"clean":"' if kept else b'{"clean":"'


def write_members(records: list[Record], posts: Posts, asked: dict[str, Any], later: Members) -> None:
    """Write the fields of `clean`, then the `later` ones. `fsent` is finished JSON after this, not a dict."""
    plain = _opening({})
    members: Members = [
        [_opening(record["fsent"]) if "fsent" in record else plain for record in records],
        _escaped(posts.analysis.tokens.lines).split(b"\n")[:-1],
        ('","stamp":"' + '" ","stamp":"'.join(posts.stamps) + '"').encode().split(),
        *([b',"asked":' + dump_value(asked).encode()] if asked else []),
        *later,
        b"}",
    ]
    pieces = [repeat(piece, len(records)) if isinstance(piece, bytes) else piece for piece in members]
    for record, work in zip(records, map(b"".join, zip(*pieces, strict=True)), strict=True):
        record["fsent"] = orjson.Fragment(work)
