"""Each system's result, as the object that `--format json` prints and the tables and plots read."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzysent_cli import __version__
from fuzzysent_cli.evaluation import metrics
from fuzzysent_cli.evaluation.comparison import Comparison
from fuzzysent_cli.evaluation.fields import defined
from fuzzysent_cli.evaluation.resampling import Resampler
from fuzzysent_cli.evaluation.runs import Run
from fuzzysent_cli.evaluation.systems import System

Result = dict[str, Any]
Rows = NDArray | slice
_EVERY_ROW = slice(None)
# Resampling a handful of rows gives an interval that is far too narrow.
_SMALLEST_SLICE = 10

_LEFT_OUT = {
    "unlabelled": "Rows left out for having no gold label",
    "unpredicted": "Rows left out for having no prediction",
    "neutral_left_out": "Neutral rows left out by --classes 2",
}


def _correlations(run: Run, rows: Rows) -> dict[str, float]:
    from scipy.stats import pearsonr, spearmanr

    score, rating = run.score[rows], run.rating[rows]
    both = np.isfinite(score) & np.isfinite(rating)
    score, rating = score[both], rating[both]
    if len(score) < 2 or not np.ptp(score) or not np.ptp(rating):
        return {}
    return {"pearson": pearsonr(score, rating).statistic, "spearman": spearmanr(score, rating).statistic}


@dataclass
class Scoring:
    comparison: Comparison
    resamples: int
    seed: int
    intervals: bool = True
    baseline: System | None = None
    mistakes: int = 0
    slices: dict[str, NDArray] = field(default_factory=dict)

    @cached_property
    def _predicted(self) -> dict[str, NDArray]:
        numbers = self.comparison.scale.numbers
        return {s.name: np.array([numbers(run.predicted) for run in s.runs]) for s in self.comparison.systems}

    def results(self) -> list[Result]:
        return [self._result(system) for system in self.comparison.systems]

    def _result(self, system: System) -> Result:
        comparison, runs = self.comparison, system.runs
        counts = comparison.left_out | {
            "in_training": max(int(run.in_training.sum()) for run in runs),
            "unreadable": max(int(run.unreadable.sum()) for run in runs),
        }
        result: Result = {"system": system.name, "model": system.model, "runs": len(runs)}
        result |= self._scores(system, _EVERY_ROW) | self._classes(system) | counts
        if self.baseline:
            result["baseline"] = self.baseline.name
        if self.slices:
            result["slices"] = [{"slice": name} | self._scores(system, r) for name, r in self.slices.items()]
        if self.mistakes:
            result["errors"] = self._mistakes(system)
        files = list(dict.fromkeys(run.path for run in runs))
        return result | {
            "files": files,
            "notes": self._notes(system, counts),
            "signature": self._sign(system),
        }

    def _matrices(self, system: System, rows: Rows) -> NDArray:
        gold, classes = self.comparison.gold[rows], len(self.comparison.scale.classes)
        return np.array(
            [metrics.confusion_matrix(gold, r[rows], classes) for r in self._predicted[system.name]]
        )

    def _scores(self, system: System, rows: Rows) -> Result:
        scale, gold = self.comparison.scale, self.comparison.gold[rows]
        predicted = self._predicted[system.name][:, rows]
        by_run = scale.scores(self._matrices(system, rows))
        row_scores = [_row_scores(run, rows) for run in system.runs]
        for name in ("calibration_error", "pearson", "spearman"):
            by_run[name] = np.array([scores.get(name, np.nan) for scores in row_scores])
        means = {name: values.mean() for name, values in by_run.items() if np.isfinite(values).all()}
        result: Result = {"n": len(gold)} | {name: defined(means.get(name)) for name in metrics.METRICS}
        if len(system.runs) > 1:
            result["deviations"] = {name: defined(by_run[name].std(ddof=1)) for name in means}
        resampler = Resampler(scale.scores, len(scale.classes), self.resamples, self.seed)
        if self.intervals and (rows is _EVERY_ROW or len(gold) >= _SMALLEST_SLICE):
            intervals = resampler.intervals(gold, predicted)
            result["intervals"] = {name: list(map(defined, ends)) for name, ends in intervals.items()}
        if self.baseline and system is not self.baseline:
            theirs = scale.scores(self._matrices(self.baseline, rows))
            p_values = resampler.p_values(gold, predicted, self._predicted[self.baseline.name][:, rows])
            tested = [name for name in p_values if name in means]
            result["differences"] = {name: defined(means[name] - theirs[name].mean()) for name in tested}
            result["p_values"] = {name: max(p_values[name], 0.0001) for name in tested}
        return result

    def _classes(self, system: System) -> Result:
        matrices, classes = self._matrices(system, _EVERY_ROW), self.comparison.scale.classes
        scores = {name: values.mean(0) for name, values in metrics.per_class(matrices).items()}
        support = matrices[0].sum(1).tolist()
        per_class = {
            label: {name: defined(values[at]) for name, values in scores.items()} | {"support": support[at]}
            for at, label in enumerate(classes)
        }
        return {"classes": list(classes), "per_class": per_class, "confusion": matrices.sum(0).tolist()}

    def _mistakes(self, system: System) -> list[Result]:
        """Over all the system's runs, each row once. Without confidences they come in the file's order."""
        wrong = self._predicted[system.name] != self.comparison.gold
        sureness = np.where(wrong, np.nan_to_num([run.confidence for run in system.runs]), -1)
        rows = np.argsort(-sureness.max(0), kind="stable")[: min(self.mistakes, wrong.any(0).sum())]
        texts = self.comparison.texts
        return [
            {
                "line": int(run.lines[row]),
                "id": run.ids[row],
                "label": run.gold[row],
                "predicted": run.predicted[row],
                "confidence": defined(run.confidence[row]),
                "text": texts[row],
            }
            for row in rows
            for run in [system.runs[sureness[:, row].argmax()]]
        ]

    def _notes(self, system: System, counts: dict[str, int]) -> list[str]:
        n, classes = len(self.comparison.gold), self.comparison.scale.classes
        notes = list(dict.fromkeys(note for run in system.runs for note in run.notes))
        notes += [f"{words}: {counts[reason]:,}." for reason, words in _LEFT_OUT.items() if counts[reason]]
        if counts["in_training"]:
            notes.append(
                f"{counts['in_training']:,} of {n:,} rows were in the model's training data, "
                "so these scores are too hopeful."
            )
        if counts["unreadable"]:
            notes.append(
                f"The model could not read {counts['unreadable']:,} of {n:,} rows; they are scored too."
            )
        if (pooled := len(system.runs[0].model_ids)) > 1:
            notes.append(f"The predictions of {pooled} models are pooled as one system.")
        if all(label.lstrip("-").isdecimal() for label in classes):
            notes.append(
                "The labels are numbers, scored as unordered classes; --labels reads them as sentiment."
            )
        return notes

    def _sign(self, system: System) -> str:
        comparison = self.comparison
        parts = {"fsent": __version__, "model": system.model or "unknown", "data": comparison.digest}
        parts |= {"n": str(len(comparison.gold)), "classes": str(len(np.unique(comparison.gold)))}
        if self.intervals or self.baseline:  # NumPy's generator decides the draws
            parts |= {"resamples": str(self.resamples), "seed": str(self.seed), "numpy": np.__version__}
        return "|".join(f"{key}:{value}" for key, value in parts.items())


def judged_confidences(run: Run, rows: Rows = _EVERY_ROW) -> tuple[NDArray, NDArray]:
    """The confidences that the run states, and whether each of those answers is right."""
    stated = np.isfinite(run.confidence[rows])
    return run.confidence[rows][stated], (run.predicted[rows] == run.gold[rows])[stated]


def _row_scores(run: Run, rows: Rows) -> dict[str, float]:
    """The scores that a confusion matrix cannot give."""
    confidences, correct = judged_confidences(run, rows)
    scores = {"calibration_error": metrics.calibration_error(confidences, correct)} if len(correct) else {}
    return scores | (_correlations(run, rows) if np.isfinite(run.rating[rows]).any() else {})
