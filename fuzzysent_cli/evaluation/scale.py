"""Puts gold labels and every run's predictions on one scale, or says why they cannot be."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.evaluation import metrics
from fuzzysent_cli.evaluation.fields import natural_order
from fuzzysent_cli.evaluation.runs import Run
from fuzzysent_cli.records.labels import FIVE, SCORES, THREE, TWO, polarity_of

_STRONG = set(FIVE) - set(THREE)
_LEVELS = {5: FIVE, 3: THREE, 2: TWO}
# Probabilities are rounded to four decimals; within that, the system's own label breaks a tie.
_TIE = 3e-4


@dataclass(frozen=True)
class Scale:
    classes: tuple[str, ...]

    @property
    def ordered(self) -> bool:
        return all(label in SCORES for label in self.classes)

    def numbers(self, labels: NDArray) -> NDArray:
        number = {label: place for place, label in enumerate(self.classes)}
        return np.fromiter(map(number.__getitem__, labels), np.int64, len(labels))

    def scores(self, matrix: NDArray) -> dict[str, NDArray]:
        """Every score that a confusion matrix on this scale has."""
        scores = metrics.class_scores(matrix)
        if self.ordered:
            signs = np.sign([SCORES[label] for label in self.classes])
            scores |= {"f1_pn": metrics.f1_pn(matrix, signs)} | metrics.ordinal_scores(matrix)
        return scores


def _listed(labels: set[str]) -> str:
    names = [f"{label!r:.40}" for label in sorted(labels, key=natural_order)]
    return ", ".join(names[:6]) + (f" and {len(names) - 6} more" if len(names) > 6 else "")


def check_labels_match(run: Run, declared: set[str]) -> None:
    """Refuse labels that would score zero only because the two sides name their classes differently.

    `declared` holds the classes that the user mapped to themselves, which are taken as meant.
    """
    gold, known = set(run.gold), run.classes
    lone_gold, lone_predicted = gold - known - declared, known - gold - declared
    strange_gold, strange_predicted = lone_gold - set(FIVE), lone_predicted - set(FIVE)
    # Without probabilities, a class that is never predicted may still be one that the system knows.
    if strange_gold and (run.probs or lone_predicted or known <= set(FIVE)):
        example = min(strange_gold, key=natural_order)
        raise FsentError(
            f"{run.where(run.gold == example)}: gold labels {_listed(strange_gold)} match none of the "
            f"predicted classes ({_listed(known)}); say what they mean with --labels, "
            "as in --labels 0=negative,2=neutral,4=positive"
        )
    if strange_predicted and gold & set(FIVE) and (lone_gold - _STRONG or not run.probs):
        example = min(strange_predicted, key=natural_order)
        raise FsentError(
            f"{run.where(run.predicted == example)}: predicted labels "
            f"{_listed(strange_predicted)} match none of the gold labels ({_listed(gold)}); "
            "say what they mean with --prediction-labels, as in --prediction-labels 0=negative,1=positive"
        )


def shared_level(runs: list[Run]) -> int:
    """How many sentiment classes the gold labels and all the systems can tell apart."""
    gold = set(runs[0].gold) & set(FIVE)
    graded = [bool(run.classes & _STRONG) for run in runs]
    known_ungraded = any(run.probs and not is_graded for run, is_graded in zip(runs, graded, strict=True))
    if gold & _STRONG and any(graded) and not known_ungraded:
        return 5
    return 2 if {polarity_of(label) for label in gold} == set(TWO) else 3


def _polarities(labels: NDArray) -> NDArray:
    labels = labels.copy()
    for strong in _STRONG:
        labels[labels == strong] = polarity_of(strong)
    return labels


def collapse(run: Run, level: int) -> Run:
    """The run with at most `level` sentiment classes, and its notes on what that changed."""
    notes = []
    sentiment = run.classes & set(FIVE)
    if level < 5 and set(run.gold) & _STRONG:
        run = replace(run, gold=_polarities(run.gold))
        notes.append("Gold labels were collapsed to their polarity: strong and plain count as one class.")
    if sentiment - set(_LEVELS[level]):
        run = replace(run, predicted=_polarities(run.predicted))
        if run.probs:
            run = _by_summed_probabilities(run, level)
            notes.append(
                f"{len(sentiment)}-class predictions were collapsed to {level} by their probabilities."
            )
        elif sentiment & _STRONG:
            notes.append(
                "Predictions were collapsed to their polarity by label, as they have no probabilities."
            )
    if level == 2 and (neutral := int((run.predicted == "neutral").sum())):
        notes.append(f"Neutral predictions count as wrong, as no gold label is neutral: {neutral:,} rows.")
    if run.probs and sentiment and "neutral" not in sentiment and "neutral" in run.gold:
        notes.append("A two-class model gets every neutral row wrong; --classes 2 leaves those rows out.")
    return replace(run, notes=tuple(notes))


def _by_summed_probabilities(run: Run, level: int) -> Run:
    summed: dict[str, NDArray] = {}
    for label, column in run.probs.items():
        if level > 2 or label != "neutral":
            summed[polarity_of(label)] = summed.get(polarity_of(label), 0) + column
    if not summed:
        return run
    names, table = np.array(list(summed), object), np.column_stack(list(summed.values()))
    best = (table + _TIE * (run.predicted[:, None] == names)).argmax(1)
    total = table.sum(1)
    confidence = np.divide(
        table[np.arange(len(best)), best], total, out=run.confidence.copy(), where=total > 0
    )
    predicted = np.where(total > 0, names[best], run.predicted)
    return replace(run, predicted=predicted, confidence=confidence, probs=summed)


def scale_of(runs: list[Run], level: int) -> Scale:
    seen = set(runs[0].gold).union(*(run.predicted for run in runs))
    wanted = seen | set(_LEVELS[level] if seen <= set(FIVE) else ())
    return Scale(
        (*(label for label in FIVE if label in wanted), *sorted(seen - set(FIVE), key=natural_order))
    )
