"""A record's working fields: `clean`, `tag` and `featurize` write them, and later stages take them up."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from fuzzysent_cli.features.posts import Posts
from fuzzysent_cli.features.requests import Request, Requests
from fuzzysent_cli.records.notes import note_once
from fuzzysent_cli.records.source import Batch, Record
from fuzzysent_cli.text.lexicon import Lexicon
from fuzzysent_cli.text.phrases import FUZZY_TYPES
from fuzzysent_cli.text.settings import TextSettings
from fuzzysent_cli.text.stages import TextStages

_DERIVED = ("tokens", "pos", "phrases", "features")
_NOTHING: dict[str, Any] = {}
_RAW, _CLEANED, _FEATURIZED = range(3)


@lru_cache(maxsize=4)
def stages_for(settings: TextSettings, lexicon: Lexicon | None = None) -> TextStages:
    return TextStages(settings, lexicon)


def picked(batch: Batch, indexes: Sequence[int]) -> tuple[list[Record], list[str]]:
    """The records at these indexes, all of which have text, and their texts."""
    texts: list[Any] = batch.texts
    if len(indexes) == len(texts):
        return batch.records, texts
    return [batch.records[index] for index in indexes], [texts[index] for index in indexes]


def take_up(
    stages: TextStages, records: list[Record], texts: list[str]
) -> Iterator[tuple[list[Record], Posts]]:
    """The records as posts, in groups by how much of the earlier stages' work still holds for them."""
    works = [record.get("fsent", _NOTHING) for record in records]
    if not any(works) or not any("stamp" in work for work in works):
        yield records, Posts(stages, texts)
        return
    cleaned = [work.get("clean") for work in works]
    stamps = stages.stamps(texts)
    levels = [
        _CLEANED + ("features" in work) if work.get("stamp") == stamp and type(clean) is str else _RAW
        for work, stamp, clean in zip(works, stamps, cleaned, strict=True)
    ]
    for level in sorted(set(levels)):
        columns: Any = records, texts, cleaned, works, stamps
        if levels.count(level) < len(levels):
            columns = [
                [item for item, own in zip(column, levels, strict=True) if own == level] for column in columns
            ]
        some_records, some_texts, some_cleaned, some_works, some_stamps = columns
        if level == _RAW and any("stamp" in work for work in some_works):
            note_once(
                "some working fields came from other settings or another text; recomputing them from the text"
            )
        posts = Posts(stages, some_texts, None if level == _RAW else some_cleaned)
        posts.stamps = some_stamps
        if level == _FEATURIZED:
            posts.adopt([work["features"] for work in some_works])
        yield some_records, posts


def _write_clean(records: list[Record], cleaned: Sequence[str], stamps: list[str], request: Request) -> None:
    for record, clean, stamp in zip(records, cleaned, stamps, strict=True):
        work = record.get("fsent")
        if work is None:
            record["fsent"] = {"clean": clean, "stamp": stamp}
            continue
        work["clean"], work["stamp"] = clean, stamp
        if "tokens" in work:
            for name in _DERIVED:
                work.pop(name, None)
    if request.carried:
        for record in records:
            record["fsent"]["asked"] = request.carried


def add_clean(batch: Batch, requests: Requests) -> list[Record]:
    for request, indexes in requests.groups(batch):
        stages = stages_for(TextSettings().updated(request.changes))
        records, texts = picked(batch, indexes)
        _write_clean(records, stages.clean(texts), stages.stamps(texts), request)
    return batch.records


def write_tags(records: list[Record], posts: Posts, request: Request) -> list[dict[str, Any]]:
    """Write the fields of `clean` and `tag`. Returns each record's working fields."""
    _write_clean(records, posts.cleaned, posts.stamps, request)
    works = [record["fsent"] for record in records]
    phrases = posts.analysis.phrases.listed(posts.analysis.tokens)
    for work, tokens, tags, found in zip(works, posts.token_lists(), posts.tag_names(), phrases, strict=True):
        work["tokens"], work["pos"], work["phrases"] = tokens, tags, found
    return works


def tagged(
    batch: Batch, requests: Requests, base: TextStages | None = None
) -> Iterator[tuple[list[dict[str, Any]], Posts]]:
    """Tag the batch, under a model's settings if given. Yields each group's working fields and posts."""
    for request, indexes in requests.groups(batch):
        settings = (base.settings if base else TextSettings()).updated(request.changes)
        if base and base.settings.lang != settings.lang:
            batch.fail(
                indexes[0], f"the model is not for language '{settings.lang}'; name one that is with -m"
            )
        stages = stages_for(settings, base.lexicon if base else None)
        for records, posts in take_up(stages, *picked(batch, indexes)):
            yield write_tags(records, posts, request), posts


def add_tags(batch: Batch, requests: Requests, only_fuzzy: bool = False) -> list[Record]:
    works = [work for group, _ in tagged(batch, requests) for work in group]
    if not only_fuzzy:
        return batch.records
    fuzzy = {id(work) for work in works if any(phrase["type"] in FUZZY_TYPES for phrase in work["phrases"])}
    return [record for record in batch.records if id(record.get("fsent")) in fuzzy]


def add_features(batch: Batch, requests: Requests) -> list[Record]:
    for works, posts in tagged(batch, requests):
        for work, features in zip(works, posts.compact(), strict=True):
            work["features"] = features
    return batch.records
