"""The X account archive cuts long posts in tweets.js, and keeps them whole in note-tweet.js."""

import html
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import orjson

from fuzzysent_cli.records.blocks import Row
from fuzzysent_cli.records.json_documents import document_head, document_rows
from fuzzysent_cli.records.opening import as_utf8, read_chunks

LONG_POSTS_FILE = "note-tweet.js"
_COMPARED_CHARACTERS = 30


def _long_posts(path: str) -> dict[int, list[str]]:
    """The texts in the file, by the second in which they were posted."""
    texts: dict[int, list[str]] = {}
    chunks = as_utf8(path, read_chunks(path), None)
    for row in filter(None, document_rows(path, document_head(chunks), chunks)):
        with suppress(LookupError, TypeError, ValueError):
            post = orjson.loads(row.json)["noteTweet"]
            second = int(datetime.fromisoformat(post["createdAt"]).timestamp())
            texts.setdefault(second, []).append(post["core"]["text"])
    return texts


def with_long_posts(rows: Iterable[Row | None], path: str) -> Iterator[Row | None]:
    """Give each cut post its whole text. The two files share no id, so time and opening words match them."""
    beside = Path(path).with_name(LONG_POSTS_FILE)
    texts = _long_posts(str(beside)) if path != "-" and beside.is_file() else {}
    for row in rows:
        if row and texts and (text := _whole_text(row, texts)):
            row = row._replace(json=b'%s,"fsent":%s}' % (row.json[:-1], orjson.dumps({"text": text})))
        yield row


def _whole_text(row: Row, texts: dict[int, list[str]]) -> str | None:
    with suppress(LookupError, TypeError, ValueError):
        post = orjson.loads(row.json)["tweet"]
        second = int(datetime.strptime(post["created_at"], "%a %b %d %H:%M:%S %z %Y").timestamp())
        for text in (text for near in (0, -1, 1) for text in texts.get(second + near, ())):
            if html.unescape(text)[:_COMPARED_CHARACTERS] in html.unescape(post["full_text"]):
                return text
    return None
