"""Reads a file of predictions into columns."""

import sys
from dataclasses import dataclass, fields, replace
from functools import cached_property
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.evaluation.fields import (
    NO_VALUE,
    PredictionReader,
    group_names,
    is_set,
    missing_field,
    numbers_of,
    take_from_batches,
    values_of,
)
from fuzzysent_cli.records.labels import SCORES, LabelReader
from fuzzysent_cli.records.opening import display_name
from fuzzysent_cli.records.source import Batch, Source


@dataclass(frozen=True)
class Wanted:
    """What to take from each record."""

    gold: LabelReader
    predictions: list[PredictionReader]
    confidence_field: str | None = None
    score_field: str | None = None
    rating_field: str | None = None
    slice_field: str | None = None
    keep_texts: bool = False


@dataclass(frozen=True)
class Run:
    """One model's answers, a row a record. A missing label is "", a missing number NaN, a missing key 0."""

    path: str
    prediction_field: str
    probs: dict[str, NDArray]
    lines: NDArray
    ids: NDArray
    text_keys: NDArray
    texts: NDArray
    groups: NDArray
    gold: NDArray
    rating: NDArray
    predicted: NDArray
    confidence: NDArray
    score: NDArray
    models: NDArray
    in_training: NDArray
    unreadable: NDArray
    notes: tuple[str, ...] = ()

    @cached_property
    def classes(self) -> set[str]:
        return {*self.probs, *self.predicted} - {""}

    @cached_property
    def model_ids(self) -> list[str]:
        return sorted(set(self.models) - {""})

    def where(self, marked: NDArray) -> str:
        """The file and line of the first marked row."""
        return f"{self.path}:{self.lines[marked.argmax()]}"

    def take(self, rows: NDArray | slice) -> Run:
        values = {column.name: getattr(self, column.name) for column in fields(self)}
        columns: dict[str, Any] = {name: v[rows] for name, v in values.items() if isinstance(v, np.ndarray)}
        return replace(self, probs={label: column[rows] for label, column in self.probs.items()}, **columns)


class _Part(NamedTuple):
    """One batch's share of a run."""

    columns: dict[str, NDArray]
    probs: dict[str, NDArray]
    fields_seen: list[str]


def _objects(values: list[Any]) -> NDArray:
    return np.fromiter(values, object, len(values))


def _row_columns(batch: Batch, wanted: Wanted) -> dict[str, NDArray]:
    size, read = len(batch.records), wanted.gold.read
    digests = [blake2b(text.encode(), digest_size=8).digest() if text else bytes(8) for text in batch.texts]
    groups, rating = np.full(size, None), np.full(size, np.nan)
    if wanted.slice_field:
        groups = _objects([group_names(value) for value in values_of(batch, wanted.slice_field)])
    if wanted.rating_field:
        rating = numbers_of(batch, values_of(batch, wanted.rating_field), wanted.rating_field)
    return {
        "lines": np.asarray(batch.lines),
        "ids": _objects(values_of(batch, "id")),
        "text_keys": np.frombuffer(b"".join(digests), "<u8"),
        "texts": _objects(batch.texts) if wanted.keep_texts else np.full(size, None),
        "groups": groups,
        "gold": _objects([read(label) or "" for label in batch.labels()]),
        "rating": rating,
    }


def _part(batch: Batch, rows: dict[str, NDArray], reader: PredictionReader, wanted: Wanted) -> _Part:
    answers = reader.objects(batch)

    def values(key: str) -> list[Any]:
        return [answer.get(key) for answer in answers]

    def numbers(key: str, named: str | None, *, probability: bool = False) -> NDArray:
        found = values_of(batch, named) if named else values(key)
        return numbers_of(batch, found, named or f"{reader.field}.{key}", probability=probability)

    probs: dict[str, NDArray] = {}
    tables = [table if type(table) is dict else {} for table in values("probs")]
    for key in sorted(set().union(*tables)):
        found = [table.get(key) for table in tables]
        column = np.nan_to_num(numbers_of(batch, found, f"{reader.field}.probs.{key}", probability=True))
        probs[reader.label(key)] = probs.get(reader.label(key), 0) + column

    predicted = _objects([reader.label(label) for label in values("label")])
    confidence = numbers("confidence", wanted.confidence_field, probability=True)
    if np.isnan(confidence).any():
        for label, column in probs.items():
            confidence = np.where(
                np.isnan(confidence) & (predicted == label) & (column > 0), column, confidence
            )
    score = numbers("score", wanted.score_field) if wanted.rating_field else rows["rating"]
    if wanted.rating_field and not wanted.score_field:  # a bare label stands in for a score
        score = np.where(np.isnan(score), [SCORES.get(label, np.nan) for label in predicted], score)
    columns = {
        "predicted": predicted,
        "confidence": confidence,
        "score": score,
        "models": _objects([sys.intern(str(model or "")) for model in values("model")]),
        **{
            key: np.array([bool(v) and is_set(v) for v in values(key)])
            for key in ("in_training", "unreadable")
        },
    }
    return _Part(rows | columns, probs, list(batch.records[0]))


def _joined(path: str, prediction_field: str, parts: tuple[_Part, ...]) -> Run:
    columns: dict[str, Any] = {
        k: np.concatenate([part.columns[k] for part in parts]) for k in parts[0].columns
    }
    probs = {
        label: np.concatenate([part.probs.get(label, np.zeros(len(part.columns["gold"]))) for part in parts])
        for label in sorted(set().union(*(part.probs for part in parts)))
    }
    return Run(path, prediction_field, probs, **columns)


def read_runs(source: Source, path: str, wanted: Wanted) -> list[Run]:
    """A run for each prediction field of one file."""

    def take(batch: Batch) -> list[_Part]:
        rows = _row_columns(batch, wanted)
        return [_part(batch, rows, reader, wanted) for reader in wanted.predictions]

    batches, name = list(take_from_batches(replace(source, paths=(path,)), take)), display_name(path)
    if not batches:
        raise FsentError(f"{name}: there are no records to evaluate; give it the output of 'fsent predict'")
    by_reader = zip(wanted.predictions, zip(*batches, strict=True), strict=True)
    runs = [_joined(name, reader.field, parts) for reader, parts in by_reader]
    for run in runs:
        _check_fields(run, wanted, source.label_field or "label", batches[0][0].fields_seen)
    return runs


def _check_fields(run: Run, wanted: Wanted, label_field: str, seen: list[str]) -> None:
    def require(found: object, name: str | None, remedy: str) -> None:
        if name and not found:
            raise missing_field(run.path, name, seen, remedy)

    remedy = "run 'fsent predict' first, or name the field with --prediction-field"
    require(any(run.predicted), run.prediction_field, remedy)
    require(any(run.gold), label_field, "name the gold label's field with --label-field")
    require(any(groups != (NO_VALUE,) for groups in run.groups), wanted.slice_field, "check --by")
    require(np.isfinite(run.confidence).any(), wanted.confidence_field, "check --confidence-field")
    require(np.isfinite(run.rating).any(), wanted.rating_field, "check --rating-field")
    require(np.isfinite(run.score).any(), wanted.score_field, "check --score-field")
