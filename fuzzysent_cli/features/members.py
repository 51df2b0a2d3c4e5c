"""The working fields as JSON, written a batch at a time. As objects they cost several times more."""

from typing import Any

import numpy as np

from fuzzysent_cli.features.posts import Posts
from fuzzysent_cli.records.source import Batch
from fuzzysent_cli.records.strings import Pieces, Rows, Strings, picked
from fuzzysent_cli.records.work import CLEAN, FEATURES, STAMP_SIZE, TAGGED, escaped, led
from fuzzysent_cli.records.writing import dump_value
from fuzzysent_cli.text.joining import Joiner
from fuzzysent_cli.text.tagger import TAGS
from fuzzysent_cli.text.tokens import Tokens

_WRITTEN = {"clean", "stamp", "asked", "tokens", "pos", "phrases", "features"}
_TAG_NAMES = Joiner([f'"{tag}"' for tag in TAGS], ",")


def _token_items(tokens: Tokens) -> Strings:
    quoted = (b'"' + escaped(tokens.lines)).replace(b" ", b'","').replace(b"\n", b'"\n"')
    # No token is empty, so only a post with none has these quotes.
    return Strings.split(quoted if tokens.lengths.all() else (b"\n" + quoted).replace(b'\n""', b"\n")[1:])


def _tag_pieces(posts: Posts) -> Pieces:
    analysis, tokens = posts.analysis, posts.analysis.tokens
    tags = Strings.split(_TAG_NAMES.lines(analysis.tags + 1, tokens.lengths))
    return led(TAGGED, (_token_items(tokens), tags, analysis.phrases.items(tokens)))


def tag_members(posts: Posts) -> Pieces:
    return [*_tag_pieces(posts), b"]"]


def feature_members(posts: Posts) -> Pieces:
    return [*_tag_pieces(posts), *led(FEATURES, posts.compact()), b'"}']


def _kept_members(work: dict[str, Any]) -> str:
    kept = {name: value for name, value in work.items() if name not in _WRITTEN}
    return dump_value(kept)[1:-1] + "," if kept else ""


def write_members(batch: Batch, rows: Rows, posts: Posts, asked: dict[str, Any], later: Pieces) -> None:
    """Write the fields of `clean`, then the `later` ones. `fsent` is a blank after this, not a dict."""
    records, pieces = picked(batch.records, rows), Pieces([b"{"])
    if "fsent" in batch.keys:
        pieces.append(Strings.encoded([_kept_members(record.get("fsent", {})) for record in records]))
    clean = Strings.split(escaped(posts.analysis.tokens.lines))
    stamps = Strings.sized(posts.stamps.tobytes(), np.full(len(posts), STAMP_SIZE))
    pieces += [*led(CLEAN, (clean, stamps)), b'","asked":' + dump_value(asked).encode() if asked else b'"']
    batch.blanks.leave("fsent", records, rows, [*pieces, *later, b"}"])
