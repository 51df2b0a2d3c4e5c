"""A record's working fields: `clean`, `tag` and `featurize` write them, and later stages take them up."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from fuzzysent_cli.features.members import feature_members, tag_members, write_members
from fuzzysent_cli.features.posts import COMPACT, MOST_CHARACTERS, Posts
from fuzzysent_cli.features.requests import Request, Requests
from fuzzysent_cli.records.notes import note_once
from fuzzysent_cli.records.source import Batch, Record
from fuzzysent_cli.text.lexicon import Lexicon
from fuzzysent_cli.text.settings import TextSettings
from fuzzysent_cli.text.stages import TextStages

_NOTHING: dict[str, Any] = {}
_RAW, _CLEANED, _FEATURIZED = range(3)


@lru_cache(maxsize=4)
def stages_for(settings: TextSettings, lexicon: Lexicon | None = None) -> TextStages:
    return TextStages(settings, lexicon)


def _picked(column: list[Any], indexes: Sequence[int]) -> list[Any]:
    return column if len(indexes) == len(column) else [column[index] for index in indexes]


def _earlier_work(batch: Batch, indexes: Sequence[int]) -> dict[str, list[Any]]:
    """A column for each field that earlier stages wrote in these records."""
    if batch.lifted:
        return {name: _picked(column, indexes) for name, column in batch.lifted.items()}
    works = [record.get("fsent", _NOTHING) for record in _picked(batch.records, indexes)]
    if not any(works) or not any("stamp" in work for work in works):
        return {}
    features = [found if type(found := work.get("features")) is dict else _NOTHING for work in works]
    return {name: [work.get(name) for work in works] for name in ("clean", "stamp")} | {
        name: [found.get(name) for found in features] for name in COMPACT
    }


def take_up(stages: TextStages, batch: Batch, indexes: Sequence[int]) -> Iterator[tuple[list[Record], Posts]]:
    """These records, which all have text, as posts: in groups by how much of the earlier work still holds."""
    if indexes[1:] and sum(map(len, _picked(batch.texts, indexes))) > MOST_CHARACTERS:
        yield from take_up(stages, batch, indexes[: len(indexes) // 2])
        yield from take_up(stages, batch, indexes[len(indexes) // 2 :])
        return
    records, texts = _picked(batch.records, indexes), _picked(batch.texts, indexes)
    work = _earlier_work(batch, indexes)
    if not work:
        yield records, Posts(stages, texts)
        return
    stamps = stages.stamps(texts)
    columns = stamps, work["stamp"], work["clean"], work.get("scope", [None] * len(texts))
    levels = [
        _RAW if found != stamp or type(clean) is not str else _CLEANED if scope is None else _FEATURIZED
        for stamp, found, clean, scope in zip(*columns, strict=True)
    ]
    kinds = sorted(set(levels))
    for level in kinds:
        rows = [row for row, own in enumerate(levels) if own == level] if kinds[1:] else range(len(levels))
        if level == _RAW and any(_picked(work["stamp"], rows)):
            note_once(
                "some working fields came from other settings or another text; recomputing them from the text"
            )
        posts = Posts(stages, _picked(texts, rows), None if level == _RAW else _picked(work["clean"], rows))
        posts.stamps = _picked(stamps, rows)
        if level == _FEATURIZED:
            posts.adopt(*(_picked(work[name], rows) for name in COMPACT))
        yield _picked(records, rows), posts


def add_clean(batch: Batch, requests: Requests) -> list[Record]:
    for request, indexes in requests.groups(batch):
        posts = Posts(stages_for(TextSettings().updated(request.changes)), _picked(batch.texts, indexes))
        write_members(_picked(batch.records, indexes), posts, request.carried, [])
    return batch.records


def grouped_posts(
    batch: Batch, requests: Requests, base: TextStages | None = None
) -> Iterator[tuple[list[Record], Posts, Request]]:
    """The batch's posts in groups that are treated alike, under a model's settings if given."""
    for request, indexes in requests.groups(batch):
        settings = (base.settings if base else TextSettings()).updated(request.changes)
        if base and base.settings.lang != settings.lang:
            batch.fail(
                indexes[0], f"the model is not for language '{settings.lang}'; name one that is with -m"
            )
        stages = stages_for(settings, base.lexicon if base else None)
        for records, posts in take_up(stages, batch, indexes):
            yield records, posts, request


def add_tags(batch: Batch, requests: Requests, only_fuzzy: bool = False) -> list[Record]:
    fuzzy = set()
    for records, posts, request in grouped_posts(batch, requests):
        write_members(records, posts, request.carried, tag_members(posts))
        if only_fuzzy:
            rows = posts.analysis.tokens.text_of[posts.analysis.phrases.fuzzy()]
            fuzzy |= {id(records[row]) for row in rows.tolist()}
    return [record for record in batch.records if id(record) in fuzzy] if only_fuzzy else batch.records


def add_features(batch: Batch, requests: Requests) -> list[Record]:
    for records, posts, request in grouped_posts(batch, requests):
        write_members(records, posts, request.carried, feature_members(posts))
    return batch.records
