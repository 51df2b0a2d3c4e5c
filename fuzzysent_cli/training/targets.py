"""What the network should answer: soft, five-class and three-class rows under one loss."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.evaluation.metrics import headline_scores
from fuzzysent_cli.records.labels import FIVE, THREE, TWO, polarity_of
from fuzzysent_cli.training.examples import Example

_MOST_CLASSES = 1000


def label_set(examples: Sequence[Example]) -> tuple[list[str], int | None]:
    """The labels in order, and how many sentiment classes they are; None if they are not sentiment."""
    seen = {example.label for example in examples if example.label}
    seen.update(*{tuple(example.probs) for example in examples if example.probs})
    if not seen:
        raise FsentError("there is no training data; give records with a text and a label")
    if len(seen) == 1:
        raise FsentError(f"the training data has only one class, '{seen.pop()}'; it needs two or more")
    if len(seen) > _MOST_CLASSES:
        raise FsentError(f"the training data has more than {_MOST_CLASSES} classes; check --label-field")
    for scale in (TWO, THREE, FIVE):
        if seen <= set(scale):
            return list(scale), len(scale)
    return sorted(seen), None


def _balancing(totals: np.ndarray, power: float) -> np.ndarray:
    """Weights that lift the rarer classes and leave the total weight as it was."""
    weights = np.where(totals > 0, totals, np.inf) ** -power if power else np.ones(len(totals))
    return weights * totals.sum() / (weights @ totals) if totals.any() else np.ones(len(totals))


@dataclass
class Targets:
    """Weighted targets for a label's group (its polarity, or itself), and for the label within it."""

    groups: np.ndarray
    coarse: np.ndarray
    fine: np.ndarray

    @classmethod
    def of(
        cls, examples: Sequence[Example], labels: list[str], data: dict[str, Any] | None = None
    ) -> Targets:
        """Without a recipe's `data` section, the classes are left as they come."""
        data = data or {"class_weighting": 0, "strength_weighting": 0, "label_share": 1.0}
        groups = np.array([0, 0, 1, 2, 2] if labels == list(FIVE) else range(len(labels)))
        members = np.eye(groups.max() + 1, dtype=np.float32)[groups]
        hard, soft = np.zeros((2, len(examples), len(labels)), np.float32)
        column = {label: number for number, label in enumerate(labels)}
        for row, example in enumerate(examples):
            if example.label:
                hard[
                    row, column[example.label if example.label in column else polarity_of(example.label)]
                ] = 1
            for label, probability in (example.probs or {}).items():
                soft[row, column[label if label in column else polarity_of(label)]] += probability
        has_label, has_probs = hard.any(axis=1, keepdims=True), soft.any(axis=1, keepdims=True)
        soft /= np.where(has_probs, soft.sum(axis=1, keepdims=True), 1)
        weights = np.array([[example.weight] for example in examples], np.float32).reshape(-1, 1)
        label_share = np.where(has_probs, data["label_share"], 1) * has_label
        hard, soft = hard * weights * label_share, soft * weights * (1 - label_share)

        # A teacher's probabilities already carry its own class weighting.
        hard *= _balancing(hard.sum(axis=0) @ members, data["class_weighting"])[groups]
        coarse = (hard + soft) @ members
        hard[[not example.has_strength for example in examples]] = 0
        soft[[len(example.probs or ()) < len(labels) for example in examples]] = 0
        for group in members.T.astype(bool) if labels == list(FIVE) else ():
            hard[:, group] *= _balancing(hard[:, group].sum(axis=0), data["strength_weighting"])
        return cls(groups, coarse.astype(np.float32), (hard + soft).astype(np.float32))

    def group_probabilities(self, probabilities: np.ndarray) -> np.ndarray:
        return probabilities @ np.eye(self.groups.max() + 1)[self.groups]

    def scores(self, probabilities: np.ndarray) -> dict[str, float]:
        """Of the groups, so that rows with and without strength can be scored together."""
        grouped = self.group_probabilities(probabilities)
        loss = -(self.coarse * np.log(grouped + 1e-9)).sum() / max(self.coarse.sum(), 1e-9)
        gold, predicted = (list(map(str, rows.argmax(axis=1))) for rows in (self.coarse, grouped))
        return headline_scores(gold, predicted) | {"loss": float(loss)}
