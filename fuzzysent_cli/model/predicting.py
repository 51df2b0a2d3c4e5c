"""Add predictions to records."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fuzzysent_cli.features.members import feature_members, write_members
from fuzzysent_cli.features.posts import Posts
from fuzzysent_cli.features.requests import Request, Requests
from fuzzysent_cli.features.working import stages_for, take_up
from fuzzysent_cli.model.base import Model
from fuzzysent_cli.model.explaining import explain
from fuzzysent_cli.model.loading import load_model
from fuzzysent_cli.model.predictions import Scorer, flag
from fuzzysent_cli.records.blocks import BLOCK_LINES
from fuzzysent_cli.records.fields import LABEL_NAMES, POINTERS, PREDICTION_FLAGS, usual_keys
from fuzzysent_cli.records.source import Batch, Record
from fuzzysent_cli.records.strings import Strings, picked
from fuzzysent_cli.records.writing import dump_value

# A model's own cleaning is not the user's to change, but these are.
_HONOURED = ("drop", "lexicon")
_SLOW_BATCH_SIZE = 500
_OUR_KEYS = {"label", "score", "confidence", "probs", "model"}
_OUR_POSSIBLE_KEYS = {*_OUR_KEYS, *PREDICTION_FLAGS, "explanation"}


def _is_ours(prediction: Any) -> bool:
    return prediction is None or (isinstance(prediction, dict) and prediction.keys() >= _OUR_KEYS)


def _drop_our_columns(record: Record, into: str) -> None:
    """An earlier prediction, as the columns of a table. Columns that only look like it are the user's."""
    keys = {
        column: column.removeprefix(f"{into}.").partition(".")[0]
        for column in record
        if column.startswith(f"{into}.")
    }
    if set(keys.values()) >= _OUR_KEYS:
        for column, key in keys.items():
            if key in _OUR_POSSIBLE_KEYS:
                del record[column]


def _in_training(model: Model, batch: Batch, rows: Sequence[int], posts: Posts) -> np.ndarray:
    """Asked only of records that have a gold label, and so may go on to `evaluate`."""
    seen = np.zeros(len(rows), bool)
    names = {name for group in usual_keys(batch.keys, LABEL_NAMES) for name in group}
    if names or "fsent" in batch.keys:
        labelled = [
            row
            for row, record in enumerate(picked(batch.records, rows))
            if "label_field" in record.get("fsent", ()) or (names and not names.isdisjoint(record))
        ]
        seen[labelled] = model.trained_on([posts.texts[row] for row in labelled])
    return seen


def _drop_work(record: Record) -> None:
    work = record.pop("fsent", None)
    if work and not POINTERS.isdisjoint(work):
        record["fsent"] = {name: value for name, value in work.items() if name in POINTERS}


@dataclass
class Predictor:
    model: str | None = None
    classes: int | None = None
    explain: bool = False
    into: str = "prediction"
    keep_work: bool = False
    device: str = "cpu"
    requests: Requests = field(default_factory=Requests)

    def __post_init__(self) -> None:
        self._scorers: dict[str | None, Scorer] = {}
        # A missing or damaged model is refused before any input is read.
        self.scorer = self._scorer(self.requests.own)

    @property
    def batch_size(self) -> int:
        """Slow work goes in small batches, so that it shows early and spreads over the workers."""
        return (
            _SLOW_BATCH_SIZE
            if self.explain or self.scorer.model.card.get("inputs") == "encoder"
            else BLOCK_LINES
        )

    def _scorer(self, request: Request) -> Scorer:
        lang = request.changes.get("lang")
        if lang not in self._scorers:
            scorer = Scorer(load_model(self.model, lang, self.device), self.classes)
            self._scorers[lang] = self._scorers[scorer.model.stages.settings.lang] = scorer
        return self._scorers[lang]

    def _predict(
        self, scorer: Scorer, batch: Batch, rows: Sequence[int], posts: Posts, request: Request
    ) -> None:
        members = scorer.members(posts) + flag("in_training", _in_training(scorer.model, batch, rows, posts))
        if self.keep_work:  # after `_in_training`, which reads the fields as a dict
            write_members(batch, rows, posts, request.carried, feature_members(posts))
        if self.explain:
            members += [b',"explanation":', Strings.encoded(list(map(dump_value, explain(scorer, posts))))]
        batch.blanks.leave(self.into, picked(batch.records, rows), rows, [b"{", *members, b"}"])

    def _make_room(self, batch: Batch) -> None:
        """An earlier prediction of ours may go, but nothing of the user's."""
        into, flat = self.into, f"{self.into}.confidence"
        for index, record in enumerate(batch.records if {into, flat} & batch.keys else ()):
            if flat in record:
                _drop_our_columns(record, into)
            if into in record and not _is_ours(record[into]):
                batch.fail(
                    index, f"the record has a '{into}' of its own; put ours under another key with --into"
                )

    def __call__(self, batch: Batch) -> None:
        self._make_room(batch)
        for request, indexes in self.requests.groups(batch):
            scorer = self._scorer(request)
            stages = scorer.model.stages
            if changes := {name: request.changes[name] for name in _HONOURED if name in request.changes}:
                stages = stages_for(stages.settings.updated(changes), stages.lexicon)
            for rows, posts in take_up(stages, batch, indexes):
                self._predict(scorer, batch, rows, posts, request)
        for row in batch.textless:
            batch.records[row][self.into] = None
        for record in batch.records if "fsent" in batch.keys and not self.keep_work else ():
            _drop_work(record)
