"""A record's working fields: `clean`, `tag` and `featurize` write them, and later stages take them up."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from fuzzysent_cli.features.members import feature_members, tag_members, write_members
from fuzzysent_cli.features.posts import MOST_CHARACTERS, Posts
from fuzzysent_cli.features.requests import Request, Requests
from fuzzysent_cli.records.notes import note_once
from fuzzysent_cli.records.source import Batch
from fuzzysent_cli.records.strings import picked
from fuzzysent_cli.records.work import Work
from fuzzysent_cli.text.lexicon import Lexicon
from fuzzysent_cli.text.settings import TextSettings
from fuzzysent_cli.text.stages import TextStages

_RAW, _CLEANED, _FEATURIZED = range(3)


@lru_cache(maxsize=4)
def stages_for(settings: TextSettings, lexicon: Lexicon | None = None) -> TextStages:
    return TextStages(settings, lexicon)


def _levels(work: Work, stamps: np.ndarray) -> np.ndarray:
    """How far each post has been taken."""
    has_features = work.features is not None and (work.features.scope.sizes > 0) | (work.clean.sizes == 0)
    return np.where(work.stamps == stamps, np.where(has_features, _FEATURIZED, _CLEANED), _RAW)


def _load(texts: Sequence[str]) -> int:
    """Memory, in characters. A network holds all of a post's vectors at once, so the longest counts more."""
    sizes = list(map(len, texts))
    return sum(sizes) + 4 * max(sizes)


def take_up(
    stages: TextStages, batch: Batch, indexes: Sequence[int]
) -> Iterator[tuple[Sequence[int], Posts]]:
    """These rows, which all have text, as posts: in groups by how much of the earlier work still holds."""
    texts: Sequence[Any] = picked(batch.texts, indexes)
    if indexes[1:] and _load(texts) > MOST_CHARACTERS:
        yield from take_up(stages, batch, indexes[: len(indexes) // 2])
        yield from take_up(stages, batch, indexes[len(indexes) // 2 :])
        return
    work = batch.lifted and batch.lifted.picked(indexes)
    if not work and "fsent" in batch.keys:
        work = Work.of(picked(batch.records, indexes))
    if not work:
        yield indexes, Posts(stages, texts)
        return
    stamps = stages.stamps(texts)
    levels = _levels(work, stamps)
    for level in np.flatnonzero(np.bincount(levels)).tolist():
        rows = np.flatnonzero(levels == level)
        own = work.picked(rows)
        if level == _RAW and (own.stamps != b"").any():
            note_once(
                "some working fields came from other settings or another text; recomputing them from the text"
            )
        posts = Posts(stages, picked(texts, rows), None if level == _RAW else own.clean)
        posts.stamps = stamps[rows]
        if level == _FEATURIZED and own.features:
            posts.adopt(own.features)
        yield picked(indexes, rows), posts


def add_clean(batch: Batch, requests: Requests) -> None:
    for request, rows in requests.groups(batch):
        texts: Sequence[Any] = picked(batch.texts, rows)
        posts = Posts(stages_for(TextSettings().updated(request.changes)), texts)
        write_members(batch, rows, posts, request.carried, [])


def grouped_posts(
    batch: Batch, requests: Requests, base: TextStages | None = None
) -> Iterator[tuple[Sequence[int], Posts, Request]]:
    """The batch's posts in groups that are treated alike, under a model's settings if given."""
    for request, indexes in requests.groups(batch):
        settings = (base.settings if base else TextSettings()).updated(request.changes)
        if base and base.settings.lang != settings.lang:
            batch.fail(
                indexes[0], f"the model is not for language '{settings.lang}'; name one that is with -m"
            )
        stages = stages_for(settings, base.lexicon if base else None)
        for rows, posts in take_up(stages, batch, indexes):
            yield rows, posts, request


def add_tags(batch: Batch, requests: Requests, only_fuzzy: bool = False) -> None:
    fuzzy = []
    for rows, posts, request in grouped_posts(batch, requests):
        write_members(batch, rows, posts, request.carried, tag_members(posts))
        if only_fuzzy:
            fuzzy += [rows[row] for row in posts.analysis.tokens.text_of[posts.analysis.phrases.fuzzy()]]
    if only_fuzzy:
        batch.keep(sorted(set(fuzzy)))


def add_features(batch: Batch, requests: Requests) -> None:
    for rows, posts, request in grouped_posts(batch, requests):
        write_members(batch, rows, posts, request.carried, feature_members(posts))
