"""Add predictions to records."""

from dataclasses import dataclass, field
from typing import Any

from fuzzysent_cli.features.members import feature_members, write_members
from fuzzysent_cli.features.posts import Posts
from fuzzysent_cli.features.requests import Request, Requests
from fuzzysent_cli.features.working import stages_for, take_up
from fuzzysent_cli.model.explaining import explain
from fuzzysent_cli.model.loading import load_model
from fuzzysent_cli.model.predictions import BATCH_SIZE, Prediction, Scorer
from fuzzysent_cli.records.fields import LABEL_NAMES, POINTERS, PREDICTION_FLAGS, usual_keys
from fuzzysent_cli.records.source import Batch, Record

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


def _labelled(records: list[Record]) -> list[int]:
    """Which records have a gold label, and so may go on to `evaluate`."""
    keys = set().union(*records)
    names = {name for group in usual_keys(keys, LABEL_NAMES) for name in group}
    if not names and "fsent" not in keys:
        return []
    return [
        row
        for row, record in enumerate(records)
        if "label_field" in record.get("fsent", ()) or (names and not names.isdisjoint(record))
    ]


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
            else BATCH_SIZE
        )

    def _scorer(self, request: Request) -> Scorer:
        lang = request.changes.get("lang")
        if lang not in self._scorers:
            scorer = Scorer(load_model(self.model, lang, self.device), self.classes)
            self._scorers[lang] = self._scorers[scorer.model.stages.settings.lang] = scorer
        return self._scorers[lang]

    def _predict(
        self, scorer: Scorer, records: list[Record], posts: Posts, request: Request
    ) -> list[Prediction]:
        predictions = scorer.predict(posts)
        if labelled := _labelled(records):
            seen = scorer.model.trained_on([posts.texts[row] for row in labelled])
            for row in seen.nonzero()[0].tolist():
                predictions[labelled[row]]["in_training"] = True
        if self.keep_work:  # after `_labelled`, which reads the fields as a dict
            write_members(records, posts, request.carried, feature_members(posts))
        if self.explain:
            for prediction, explanation in zip(predictions, explain(scorer, posts, predictions), strict=True):
                prediction["explanation"] = explanation
        return predictions

    def __call__(self, batch: Batch) -> list[Record]:
        into, flat = self.into, f"{self.into}.confidence"
        for index, record in enumerate(batch.records):
            if flat in record:
                _drop_our_columns(record, into)
            if into in record and not _is_ours(record[into]):
                batch.fail(
                    index, f"the record has a '{into}' of its own; put ours under another key with --into"
                )
        # No record loses its working fields until every group has been read.
        results: list[tuple[list[Record], list[Any]]] = []
        for request, indexes in self.requests.groups(batch):
            scorer = self._scorer(request)
            stages = scorer.model.stages
            if changes := {name: request.changes[name] for name in _HONOURED if name in request.changes}:
                stages = stages_for(stages.settings.updated(changes), stages.lexicon)
            for records, posts in take_up(stages, batch, indexes):
                results.append((records, self._predict(scorer, records, posts, request)))
        if None in batch.texts:
            results.append(
                ([r for r, text in zip(batch.records, batch.texts, strict=True) if text is None], [])
            )
        for records, predictions in results:
            for record, prediction in zip(records, predictions or [None] * len(records), strict=True):
                record[into] = prediction
                work = None if self.keep_work else record.pop("fsent", None)
                if work and not POINTERS.isdisjoint(work):
                    record["fsent"] = {name: value for name, value in work.items() if name in POINTERS}
        return batch.records
