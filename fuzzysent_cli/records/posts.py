"""From a parsed line to its posts and their full texts."""

from functools import lru_cache
from operator import itemgetter
from typing import Any, NamedTuple

from fuzzysent_cli.records.fields import (
    POINTERS,
    TEXT_NAMES,
    AmbiguousFieldError,
    Record,
    named_value,
    usual_keys,
)
from fuzzysent_cli.records.json_lines import MalformedError, json_type
from fuzzysent_cli.records.layouts import fits, layout_text, layouts_for, page_posts
from fuzzysent_cli.records.limits import MAX_TEXT_CHARACTERS
from fuzzysent_cli.records.platforms import Layout
from fuzzysent_cli.records.source import Batch, Source

Post = tuple[Record, str | None]
# As `predict --format csv` writes them.
_FLAT_POINTERS = {f"fsent.{name}": name for name in sorted(POINTERS)}


class Shape(NamedTuple):
    """What a record's keys alone say about where its text is."""

    layouts: list[Layout]
    usual: list[list[str]]
    only_key: str | None  # set when nothing but this key could hold the text


@lru_cache(maxsize=256)
def shape_of(keys: tuple[str, ...]) -> Shape:
    layouts = layouts_for(keys)
    usual = usual_keys(keys, TEXT_NAMES)
    return Shape(layouts, usual, usual[0][0] if usual and len(usual[0]) == 1 and not layouts else None)


def _shapes(values: list[Any], keys: set[str]) -> set[tuple[str, ...]]:
    return {tuple(values[0])} if sum(map(len, values)) == len(keys) * len(values) else set(map(tuple, values))


def plain_batch(values: list[Any], source: Source) -> Batch | None:
    """The batch, if every value is an ordinary post with its text in one key. This is the fast path."""
    try:
        keys = set().union(*values)
        shapes = _shapes(values, keys)
        [key] = {source.text_field or shape_of(shape).only_key for shape in shapes}
        texts = list(map(itemgetter(key), values))
    except TypeError, ValueError, LookupError:
        return None
    if set(map(type, texts)) != {str} or max(map(len, texts)) > MAX_TEXT_CHARACTERS:
        return None
    working = [record["fsent"] for record in values if "fsent" in record] if "fsent" in keys else []
    if set(map(type, working)) - {dict} or not keys.isdisjoint(_FLAT_POINTERS):
        return None
    if not source.text_field and not {"text", "text_field"}.isdisjoint(set().union(*working)):
        return None
    if source.text_field or source.label_field:
        keys.add("fsent")
        for record in values:
            _carry_options(record, source)
    batch = Batch(values, texts)
    batch.keys, batch.textless = keys, []
    return batch


def posts_in(record: Record, source: Source, need_text: bool) -> list[Post | None]:
    """The posts of one line: itself, or those of a page. None stands for an event that is no post."""
    working = record.get("fsent", {})
    if type(working) is not dict:
        raise MalformedError(f"'fsent' is {json_type(working)}, but fsent keeps its work there; rename it")
    for column, name in _FLAT_POINTERS.items():
        if value := record.pop(column, None):
            working = record["fsent"] = working | {name: value}
    path = source.text_field or working.get("text_field")
    text = named_value(record, path) if isinstance(path, str) else working.get("text")
    if text is None:
        shape = shape_of(tuple(record))
        for layout in (layout for layout in shape.layouts if fits(record, layout)):
            if layout.posts:
                items = page_posts(record, layout)
                return [post for item in items for post in posts_in(item, source, need_text)]
            if not layout.texts:
                return [None]
            if (found := layout_text(record, layout)) is not None:
                text = None if path or found in layout.removed else found
                break
        else:
            text = None if path else _usual_text(record, shape, need_text)
    _carry_options(record, source)
    if need_text:
        _check_text(text)
    return [(record, text if isinstance(text, str) else None)]


def _carry_options(record: Record, source: Source) -> None:
    if source.text_field:
        record.setdefault("fsent", {})["text_field"] = source.text_field
    if source.label_field:
        record.setdefault("fsent", {})["label_field"] = source.label_field


def _check_text(text: Any) -> None:
    if text is not None and not isinstance(text, str):
        raise MalformedError(f"the text is {json_type(text)}, not a string; quote it, or give --text-field")
    if text and len(text) > MAX_TEXT_CHARACTERS:
        raise MalformedError(
            f"the text has {len(text):,} characters, past the limit of {MAX_TEXT_CHARACTERS:,}; split it"
        )


def _usual_text(record: Record, shape: Shape, need_text: bool) -> Any:
    for keys in shape.usual:
        texts = {record[key]: key for key in keys if isinstance(record[key], str)}
        if len(texts) > 1:
            if need_text:
                raise AmbiguousFieldError(texts.values(), "text")
            return None
        if texts:
            return next(iter(texts))
        if "text" in keys:  # null or of the wrong type, but surely the field that was meant
            return record["text"]
    return None
