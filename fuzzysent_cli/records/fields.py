"""Finding a field in a record: by dotted path, or by the names that people usually give it."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from fuzzysent_cli.errors import FsentError

Record = dict[str, Any]

# Names in groups, compared without case, spaces or underscores. A later group counts only when
# no earlier one is there: beside `text`, a `comment` is a remark on it.
TEXT_NAMES = (
    {"text", "fulltext", "tweet", "tweettext", "content", "body", "message"},
    {"comment", "commenttext", "commentbody", "review", "reviewtext", "reviewbody", "sentence", "post"}
    | {"posttext", "tweetcontent", "originaltweet", "sentimenttext", "messagetext", "selftext", "feedback"},
    {"tweets", "texts", "comments", "reviews", "phrase", "caption"},
)
LABEL_NAMES = (
    {"label"},
    {"sentiment", "polarity", "sentimentlabel", "airlinesentiment", "gold", "goldlabel", "labels"},
    {"class", "target"},
)
# The working fields that outlive `predict`: later commands still need the full text and the gold label.
POINTERS = frozenset({"text", "text_field", "label_field"})
# A prediction has these only where they apply.
PREDICTION_FLAGS = ("unreadable", "truncated", "in_training")


class AmbiguousFieldError(FsentError):
    """Two fields could be meant. Skipping the record would not help, so this always stops the run."""

    def __init__(self, names: Iterable[str], role: str) -> None:
        listed = " and ".join(map(repr, names))
        super().__init__(f"{listed} could each be the {role}; choose one with --{role}-field")


def field_value(record: Record, dotted_path: str) -> Any:
    """The value at `user.name` or `media.0.alt`, or None. A key that itself holds the dots wins."""
    value: Any = record
    while True:
        key, dot, rest = dotted_path.partition(".")
        if isinstance(value, dict):
            if dotted_path in value:
                return value[dotted_path]
            value = value.get(key)
        elif isinstance(value, list) and key.isdecimal() and len(key) < 10 and int(key) < len(value):
            value = value[int(key)]
        else:
            return None
        if not dot:
            return value
        dotted_path = rest


def plain_name(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name).casefold()


def usual_keys(keys: Iterable[str], groups: Iterable[set[str]]) -> list[list[str]]:
    """The keys that have a usual name, by group, leaving out the groups that have none."""
    plain = {key: plain_name(key) for key in keys}
    found = ([key for key, name in plain.items() if name in group] for group in groups)
    return [group for group in found if group]


def named_value(record: Record, path: str) -> Any:
    """The field that the user named, in whatever letter case the file has it."""
    value = field_value(record, path)
    if value is None and path not in record:
        return next((record[key] for key in _keys_named(tuple(record), path)), None)
    return value


@lru_cache(maxsize=256)
def _keys_named(keys: tuple[str, ...], name: str) -> list[str]:
    return [key for key in keys if plain_name(key) == plain_name(name)]


@lru_cache(maxsize=256)
def _label_keys(keys: tuple[str, ...]) -> list[str]:
    return ["label"] if "label" in keys else next(iter(usual_keys(keys, LABEL_NAMES)), [])


def gold_label(record: Record) -> Any:
    """The label in the field that the record names, else in a usual one. An empty cell is None."""
    path = record.get("fsent", {}).get("label_field")
    if path and isinstance(path, str):
        label = named_value(record, path)
    else:
        keys = _label_keys(tuple(record))
        if len(keys) > 1:
            raise AmbiguousFieldError(keys, "label")
        label = record[keys[0]] if keys else None
    return None if isinstance(label, str) and not label.strip() else label
