"""Applying the table of platform layouts to a record."""

import re
from typing import Any

from fuzzysent_cli.records.fields import Record, field_value
from fuzzysent_cli.records.json_lines import MalformedError, json_type, parse_exactly
from fuzzysent_cli.records.notes import note_once
from fuzzysent_cli.records.platforms import LAYOUTS, X_V2_INCLUDES, X_V2_REFERENCES, X_V2_TEXTS, Layout

_HTML_BREAK = re.compile(r"</?(?:p|br|li|blockquote|pre|h[1-6])\b[^<>]*>")
_HTML_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")


def layouts_for(keys: tuple[str, ...]) -> list[Layout]:
    """The layouts that a record with these keys may have. A table has nested fields as dotted keys."""
    roots = {key.partition(".")[0] for key in keys} - {"fsent"}

    def is_marked(layout: Layout, mark: set[str]) -> bool:
        return mark <= roots and (layout.only is None or roots <= mark.union(layout.only.split()))

    return [
        layout for layout in LAYOUTS if any(is_marked(layout, set(mark.split())) for mark in layout.marks)
    ]


def fits(record: Record, layout: Layout) -> bool:
    for path, wanted in layout.when.items():
        value = field_value(record, path)
        if not (isinstance(value, wanted) if isinstance(wanted, type) else value in wanted):
            return False
    return True


def page_posts(page: Record, layout: Layout) -> list[Record]:
    """The page's posts. A retweet takes its original's text along, since the page is not written out."""
    posts = field_value(page, layout.posts or "") or []
    included = _included(page)
    for post in posts:
        if not isinstance(post, dict):
            raise MalformedError(f"{layout.posts!r} holds {json_type(post)}, not a post; mend the line")
        if included and (text := _retweeted_text(post, "", included)):
            post.setdefault("fsent", {"text": text})
    return posts


def layout_text(record: Record, layout: Layout) -> str | None:
    """The fullest text that the record holds, or None if it has none of the layout's paths."""
    if layout.encoded:
        inner = record.get(layout.encoded)
        record = (parse_exactly(inner.encode()) if isinstance(inner, str) else inner) or {}
    text = _first_text(record, layout.texts, layout.inside, layout.removed)
    if text and layout.x_post:
        if text.startswith("RT @"):
            text = _retweeted_text(record, layout.inside, _included(record)) or text
        if text.startswith("RT @") and text.endswith("…"):
            note_once("some retweets are cut short and the input lacks their originals; the cut text is used")
    if text and layout.html:  # entities are left to the cleaner, so that they are decoded just once
        text = " ".join(_HTML_TAG.sub("", _HTML_BREAK.sub(" ", text)).split())
    return text


def _first_text(
    record: Record, texts: tuple[str, ...], inside: str = "", removed: tuple[str, ...] = ()
) -> str | None:
    placeholder = None
    for paths in texts:
        values = [field_value(record, inside + path) for path in paths.split(" + ")]
        if parts := [value for value in values if isinstance(value, str)]:
            if kept := [part for part in parts if part and part not in removed]:
                return "\n".join(kept)
            placeholder = max(parts)  # empty, or the mark of a removed text
    return placeholder


def _objects(record: Record, paths: tuple[str, ...], inside: str = "") -> list[Record]:
    lists = (field_value(record, inside + path) for path in paths)
    return [item for items in lists if isinstance(items, list) for item in items if isinstance(item, dict)]


def _included(page: Record) -> dict[Any, Record]:
    return {str(post.get("id")): post for post in _objects(page, X_V2_INCLUDES)}


def _retweeted_text(record: Record, inside: str, included: dict[Any, Record]) -> str | None:
    for reference in _objects(record, X_V2_REFERENCES, inside):
        if reference.get("type") in ("retweeted", "reposted"):
            return _first_text(included.get(str(reference.get("id")), reference), X_V2_TEXTS)
    return None
