"""Training rows: texts with a label, a teacher's probabilities, or both."""

import hashlib
import math
from dataclasses import dataclass, field, replace
from typing import Any

import orjson

from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.features.requests import Requests
from fuzzysent_cli.records.labels import LabelReader, polarity_of
from fuzzysent_cli.records.notes import note
from fuzzysent_cli.records.opening import display_name
from fuzzysent_cli.records.reading import read_batches
from fuzzysent_cli.records.source import Batch, Source, field_value


@dataclass(slots=True)
class Example:
    text: str
    label: str | None
    probs: dict[str, float] | None
    weight: float
    # In a file with no strong label, "positive" means either strength.
    has_strength: bool = False


@dataclass
class ExampleReader:
    labels: LabelReader
    soft: bool = False
    weight_field: str | None = None
    requests: Requests = field(default_factory=Requests)
    # What earlier stages were asked for, each distinct request once.
    asked: list[dict[str, Any]] = field(default_factory=list)
    files: list[dict[str, Any]] = field(default_factory=list)
    _has_weights: bool = False

    def read(self, source: Source) -> list[Example]:
        examples: list[Example] = []
        for path in source.paths or ("-",):
            examples += self._read_file(replace(source, paths=(path,)))
        if examples and self.weight_field and not self._has_weights:
            raise FsentError(f"no record has a weight in '{self.weight_field}'; check --weight-field")
        return examples

    def agreed_request(self) -> dict[str, Any]:
        """The text settings that this command and the earlier stages were given."""
        if len(self.asked) > 1:
            raise FsentError(
                "the records were cleaned with differing options; clean them all in the same way"
            )
        return self.asked[0] if self.asked else self.requests.own.changes

    def _read_file(self, source: Source) -> list[Example]:
        examples, unlabelled, digest = [], 0, hashlib.sha256()
        for batch in read_batches(source):
            for request, _ in self.requests.groups(batch):
                if request.changes not in (self.requests.own.changes, *self.asked):
                    self.asked.append(request.changes)
            for index, (text, raw) in enumerate(zip(batch.texts, batch.labels(), strict=True)):
                label, probs = self.labels.read(raw), self._probs(batch, index) if self.soft else None
                if text is not None and (label or probs):
                    examples.append(Example(text, label, probs, self._weight(batch, index)))
                    digest.update(orjson.dumps([text, label, probs, examples[-1].weight]))
                unlabelled += text is not None and not (label or probs)
        name = display_name(source.paths[0])
        if unlabelled and not examples:
            wanted = "a label or prediction.probs" if self.soft else "a label"
            raise FsentError(f"{name}: no record has {wanted}; name the labels' field with --label-field")
        if unlabelled:
            note(f"{name}: left out {unlabelled} records with no label")
        if any(label != polarity_of(label) for label in {example.label or "" for example in examples}):
            for example in examples:
                example.has_strength = True
        self.files.append({"rows": len(examples), "sha256": digest.hexdigest()})
        return examples

    def _probs(self, batch: Batch, index: int) -> dict[str, float] | None:
        prediction = batch.records[index].get("prediction")
        if not isinstance(prediction, dict) or prediction.get("unreadable") or "probs" not in prediction:
            return None
        probs = prediction["probs"]
        if not (isinstance(probs, dict) and all(map(_is_weight, probs.values())) and sum(probs.values()) > 0):
            raise FsentError(f"{batch.where(index)}: prediction.probs must map each label to its probability")
        return {self.labels.read(label) or label: probability for label, probability in probs.items()}

    def _weight(self, batch: Batch, index: int) -> float:
        weight: Any = field_value(batch.records[index], self.weight_field) if self.weight_field else None
        if weight in (None, ""):
            return 1.0
        self._has_weights = True
        try:
            weight = float(weight)
        except TypeError, ValueError:
            weight = math.nan
        if not _is_weight(weight):
            raise FsentError(
                f"{batch.where(index)}: the weight in '{self.weight_field}' must be a number, 0 or more"
            )
        return weight


def _is_weight(value: Any) -> bool:
    return isinstance(value, int | float) and 0 <= value < math.inf
