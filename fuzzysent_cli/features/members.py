"""The working fields as JSON, written a batch at a time. As objects they cost several times more."""

from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import Any

import orjson

from fuzzysent_cli.features.posts import Posts
from fuzzysent_cli.records.source import Record
from fuzzysent_cli.records.writing import dump_value
from fuzzysent_cli.text.joining import Joiner
from fuzzysent_cli.text.tagger import TAGS

# The pieces of some members of a JSON object, in order. A piece is the same for all posts, or one for each.
Members = list[bytes | Sequence[bytes]]

_WRITTEN = {"clean", "stamp", "tokens", "pos", "phrases", "features"}
_TAG_NAMES = Joiner(TAGS)


def _escaped(lines: bytes) -> bytes:
    """Tokens hold no control characters."""
    return lines.replace(b"\\", b"\\\\").replace(b'"', b'\\"')


def _quoted_items(lines: bytes) -> list[bytes]:
    """Each line's items, with commas between them, and quotes but for the outer two."""
    return lines.replace(b" ", b'","').split(b"\n")[:-1]


def clean_members(posts: Posts) -> Members:
    cleaned = _escaped(posts.analysis.tokens.lines).split(b"\n")[:-1]
    return [b'"clean":"', cleaned, b'","stamp":"', " ".join(posts.stamps).encode().split(), b'"']


def tag_members(posts: Posts) -> Members:
    analysis, tokens = posts.analysis, posts.analysis.tokens
    words = _quoted_items(_escaped(tokens.lines))
    tags = _quoted_items(_TAG_NAMES.lines(analysis.tags + 1, tokens.lengths))
    quote = [b'"' if line else b"" for line in words]
    phrases = [dump_value(found).encode() if found else b"[]" for found in analysis.phrases.listed(tokens)]
    return [
        *clean_members(posts),
        *(b',"tokens":[', quote, words, quote),
        *(b'],"pos":[', quote, tags, quote),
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


def _opening(work: dict[str, Any], asked: dict[str, Any]) -> bytes:
    kept = {name: value for name, value in work.items() if name not in _WRITTEN}
    if asked:
        kept["asked"] = asked
    return dump_value(kept).encode()[:-1] + b"," if kept else b"{"


def write_members(records: list[Record], members: Members, asked: dict[str, Any]) -> None:
    """Replace the stages' fields under `fsent`, which is then finished JSON and no longer a dict."""
    plain = _opening({}, asked)
    openings = [_opening(record["fsent"], asked) if "fsent" in record else plain for record in records]
    pieces: list[Iterable[bytes]] = [
        repeat(piece, len(records)) if isinstance(piece, bytes) else piece
        for piece in (openings, *members, b"}")
    ]
    for record, work in zip(records, map(b"".join, zip(*pieces, strict=True)), strict=True):
        record["fsent"] = orjson.Fragment(work)
