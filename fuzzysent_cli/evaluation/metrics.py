"""Scores of a confusion matrix, whose rows are gold labels and whose columns are predictions.

Each takes matrices of any leading shape, so that a thousand resamples cost one call. That is why they are
not scikit-learn's, which the tests hold them to.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
CALIBRATION_BINS = 10


class Metric(NamedTuple):
    heading: str
    percent: bool = True
    lower_is_better: bool = False


METRICS = {
    "accuracy": Metric("Accuracy"),
    "macro_f1": Metric("Macro F1"),
    "macro_recall": Metric("Macro recall"),
    "macro_precision": Metric("Macro precision"),
    "weighted_f1": Metric("Weighted F1"),
    "f1_pn": Metric("F1 pos/neg"),
    "macro_mae": Metric("Macro MAE", percent=False, lower_is_better=True),
    "quadratic_kappa": Metric("Quadratic kappa", percent=False),
    "calibration_error": Metric("Calibration error", percent=False, lower_is_better=True),
    "pearson": Metric("Pearson r", percent=False),
    "spearman": Metric("Spearman rho", percent=False),
}


def confusion_matrix(gold: NDArray, predicted: NDArray, classes: int) -> NDArray:
    return np.bincount(gold * classes + predicted, minlength=classes**2).reshape(classes, classes)


def _ratio(top: ArrayLike, bottom: ArrayLike, otherwise: float = 0.0) -> Floats:
    top, bottom = np.broadcast_arrays(top, bottom)
    return np.divide(top, bottom, out=np.full(top.shape, otherwise), where=bottom != 0)


def _mean_where(values: Floats, counted: NDArray) -> Floats:
    return _ratio((values * counted).sum(-1), counted.sum(-1))


def per_class(matrix: NDArray) -> dict[str, Floats]:
    right, gold, predicted = matrix.diagonal(0, -2, -1), matrix.sum(-1), matrix.sum(-2)
    return {
        "precision": _ratio(right, predicted),
        "recall": _ratio(right, gold),
        "f1": _ratio(2 * right, gold + predicted),
    }


def class_scores(matrix: NDArray) -> dict[str, Floats]:
    """Averages run over the classes that the gold labels hold, so all systems average the same ones."""
    support, by_class = matrix.sum(-1), per_class(matrix)
    return {
        "accuracy": _ratio(matrix.trace(0, -2, -1), support.sum(-1)),
        **{f"macro_{name}": _mean_where(values, support > 0) for name, values in by_class.items()},
        "weighted_f1": _mean_where(by_class["f1"], support),
    }


def f1_pn(matrix: NDArray, signs: NDArray) -> Floats:
    """SemEval's mean F1 of positive and negative (Nakov et al. 2016). `signs` is each class's polarity."""
    polarity = (signs[:, None] == np.array([-1, 0, 1])).astype(float)
    merged = polarity.T @ matrix @ polarity
    has_both = (merged.sum(-1)[..., [0, 2]] > 0).all(-1)
    return np.where(has_both, per_class(merged)["f1"][..., [0, 2]].mean(-1), np.nan)


def ordinal_scores(matrix: NDArray) -> dict[str, Floats]:
    """For classes in order. Macro MAE is in steps between classes (Baccianella et al. 2009)."""
    ranks = np.arange(matrix.shape[-1])
    steps = np.abs(ranks[:, None] - ranks)
    gold, predicted = matrix.sum(-1), matrix.sum(-2)
    disagreement = (matrix * steps**2).sum((-2, -1))
    by_chance = _ratio(((gold @ steps**2) * predicted).sum(-1), gold.sum(-1))
    return {
        "macro_mae": _mean_where(_ratio((matrix * steps).sum(-1), gold), gold > 0),
        "quadratic_kappa": 1 - _ratio(disagreement, by_chance, otherwise=np.nan),
    }


def reliability(confidences: ArrayLike, correct: ArrayLike) -> tuple[NDArray, Floats, Floats]:
    """Each bin of confidence: its count, its mean confidence and its accuracy."""
    confidences, correct = np.asarray(confidences, float), np.asarray(correct, float)
    bins = np.searchsorted(np.linspace(0, 1, CALIBRATION_BINS + 1)[1:-1], confidences)
    count, confidence, right = (np.bincount(bins, w, CALIBRATION_BINS) for w in (None, confidences, correct))
    return count, _ratio(confidence, count), _ratio(right, count)


def calibration_error(confidences: ArrayLike, correct: ArrayLike) -> float:
    """Expected calibration error over bins of equal width (Guo et al. 2017)."""
    count, confidence, accuracy = reliability(confidences, correct)
    return float(_mean_where(np.abs(confidence - accuracy), count))


def headline_scores(gold: Sequence[str], predicted: Sequence[str]) -> dict[str, float]:
    """`n`, `accuracy`, `macro_f1` and `macro_recall` of labels that are already on one scale."""
    code = {label: number for number, label in enumerate(sorted({*gold, *predicted}))}
    rows, columns = (np.array([code[label] for label in labels], int) for labels in (gold, predicted))
    scores = class_scores(confusion_matrix(rows, columns, len(code)))
    names = ("accuracy", "macro_f1", "macro_recall")
    return {"n": len(gold), **{name: round(float(scores[name]), 4) for name in names}}
