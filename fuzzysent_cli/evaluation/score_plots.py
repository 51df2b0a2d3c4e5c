"""A confusion matrix for each system, and one reliability diagram for all."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from fuzzysent_cli.evaluation.comparison import Comparison
from fuzzysent_cli.evaluation.figures import caption, figure_file
from fuzzysent_cli.evaluation.metrics import reliability
from fuzzysent_cli.evaluation.results import Result, judged_confidences

_MOST_COLUMNS = 3
_MOST_ANNOTATED_CLASSES = 10
# Fewer rows than this say little about a bin's accuracy.
_THIN_BIN = 20


def plot_scores(comparison: Comparison, results: list[Result], path: str, *, force: bool) -> None:
    calibrated = any(result["calibration_error"] is not None for result in results)
    panels = len(results) + calibrated
    columns = 2 if panels == 4 else min(panels, _MOST_COLUMNS)
    rows = math.ceil(panels / columns)
    side = min(2.6 + 0.4 * len(comparison.scale.classes), 9)
    with figure_file(path, (side * columns, 0.95 * side * rows), force=force) as figure:
        for number, result in enumerate(results, 1):
            _draw_confusion(figure.add_subplot(rows, columns, number), result)
        if calibrated:
            _draw_reliability(figure.add_subplot(rows, columns, panels), comparison, results)


def _draw_confusion(axes: Axes, result: Result) -> None:
    counts = np.array(result["confusion"]) / result["runs"]
    shares = counts / np.maximum(counts.sum(1, keepdims=True), 1e-9)
    names = [caption(label, 16).replace("strong_", "strong\n") for label in result["classes"]]
    few = len(names) <= 5 and max(len(line) for name in names for line in name.split("\n")) <= 9
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    axes.set_xticks(range(len(names)), names, rotation=0 if few else 90)
    axes.set_yticks(range(len(names)), names)
    runs = f", mean of {result['runs']} runs" if result["runs"] > 1 else ""
    axes.set(xlabel="Predicted", ylabel="Gold", title=f"{caption(result['system'])}{runs}")
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    if len(names) <= _MOST_ANNOTATED_CLASSES:
        for (row, column), share in np.ndenumerate(shares):
            text = f"{share:.0%}\n{counts[row, column]:,.0f}"
            axes.text(column, row, text, ha="center", va="center", color="white" if share > 0.6 else "black")


def _draw_reliability(axes: Axes, comparison: Comparison, results: list[Result]) -> None:
    handles = axes.plot([0, 1], [0, 1], "--", color="0.6", linewidth=1)
    names = ["perfect calibration"]
    for system, result in zip(comparison.systems, results, strict=True):
        if result["calibration_error"] is None:
            continue
        confidences, correct = map(np.concatenate, zip(*map(judged_confidences, system.runs), strict=True))
        count, confidence, accuracy = reliability(confidences, correct)
        solid = count >= min(_THIN_BIN * len(system.runs), count.max())
        thin = (count > 0) & ~solid
        [line] = axes.plot(confidence[solid], accuracy[solid], "o-", markersize=4, clip_on=False)
        axes.plot(
            confidence[thin], accuracy[thin], "o", ms=4, mfc="none", color=line.get_color(), clip_on=False
        )
        handles.append(line)
        names.append(f"{caption(system.name, 20)} (error {result['calibration_error']:.3f})")
    axes.set(xlim=(0, 1), ylim=(0, 1), aspect="equal", title="Reliability", ylabel="Accuracy")
    axes.set_xlabel(f"Confidence (hollow: under {_THIN_BIN} rows)")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    axes.legend(handles, names, loc="best", fontsize=8)
