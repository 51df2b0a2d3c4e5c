"""A summary as a figure: how feeling stands or moves, and below that the words behind it."""

from collections import Counter
from datetime import datetime

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from matplotlib.figure import SubFigure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from fuzzysent_cli.evaluation.figures import caption, figure_file
from fuzzysent_cli.evaluation.periods import Periods
from fuzzysent_cli.evaluation.summary import Row, Summary
from fuzzysent_cli.records.labels import FIVE, TWO
from fuzzysent_cli.records.notes import counted

# Red against blue, which colour-blind readers can tell apart.
_COLOURS = dict(zip(FIVE, ("#9e1b24", "#e0715a", "#c4c4c4", "#5ba3cf", "#1c5a99"), strict=True))
_MOST_BARS, _MOST_LINES, _MOST_WORDS = 20, 6, 15
_FEW_PERIODS = 40
_SCORE_AXIS = "Mean score, 95% interval"


def plot_summary(summary: Summary, path: str, *, force: bool) -> None:
    typical = {side: terms[:_MOST_WORDS] for side, terms in summary.overall.get("typical", {}).items()}
    words = max(map(len, typical.values()), default=0)
    bars = min(len(summary.groups), _MOST_BARS) if summary.by else len(summary.overall["counts"])
    heights = [5 if summary.periods else 1.4 + 0.3 * bars] + [0.9 + 0.22 * words] * bool(words)
    with figure_file(path, (8, sum(heights)), force=force) as figure:
        panels = figure.subfigures(len(heights), height_ratios=heights, squeeze=False)[:, 0]
        if summary.periods:
            _draw_periods(panels[0], summary, summary.periods)
        elif summary.by:
            _draw_groups(panels[0], summary)
        else:
            _draw_labels(panels[0].subplots(), summary.overall)
        if words:
            for axes, side in zip(panels[1].subplots(1, 2), TWO, strict=True):
                _draw_words(axes, side, typical[side], words)


def _colour(label: str, number: int) -> str:
    return _COLOURS.get(label, f"C{number}")


def _scores(rows: list[Row]) -> np.ndarray:
    """Means, lower ends and upper ends, with NaN where there is none."""
    return np.array([[row["mean_score"], *(row["score_interval"] or (None, None))] for row in rows], float).T


def _largest(rows: list[Row], most: int) -> list[str]:
    sizes: Counter[str] = Counter()
    for row in rows:
        sizes[row["group"]] += row["n"]
    return [name for name, _ in sizes.most_common(most)]


def _draw_labels(axes: Axes, overall: Row) -> None:
    labels, shares = list(overall["shares"]), np.array(list(overall["shares"].values()))
    reach = np.abs(np.array(list(overall["intervals"].values())).T - shares)
    bars = axes.barh(
        range(len(labels)),
        shares,
        xerr=reach,
        color=list(map(_colour, labels, range(len(labels)), strict=True)),
    )
    axes.bar_label(bars, [f"{share:.1%}" for share in shares], padding=4)
    axes.set_yticks(range(len(labels)), list(map(caption, labels)))
    axes.invert_yaxis()
    axes.margins(x=0.1)
    axes.xaxis.set_major_formatter(PercentFormatter(1, 0))
    axes.set(title=counted(overall["n"], "post"), xlabel="Share of posts, 95% interval")


def _stack(axes: Axes, at: np.ndarray, parts: list[dict[str, float]], width: float | None = None) -> None:
    """Stacked bars: across, or upright if they have a width."""
    below = np.zeros(len(parts))
    handles: list = []
    for number, label in enumerate(parts[0]):
        sizes, colour = np.array([part[label] or 0 for part in parts]), _colour(label, number)
        if width:
            handles.append(axes.bar(at, sizes, width, below, color=colour))
        else:
            handles.append(axes.barh(at, sizes, left=below, color=colour))
        below = below + sizes
    assert axes.figure is not None
    axes.figure.legend(handles, list(map(caption, parts[0])), loc="outside lower center", ncols=5)


def _draw_groups(panel: SubFigure, summary: Summary) -> None:
    shown = set(_largest(summary.groups, _MOST_BARS))
    rows = sorted(
        (row for row in summary.groups if row["group"] in shown), key=lambda r: -(r["mean_score"] or 0)
    )
    scored, at = summary.overall["mean_score"] is not None, np.arange(len(rows))
    shares, *scores = panel.subplots(
        1, 1 + scored, sharey=True, squeeze=False, width_ratios=[3, 2][: 1 + scored]
    )[0]
    _stack(shares, at, [row["shares"] for row in rows])
    shares.set_yticks(at, [f"{caption(row['group'])} ({row['n']:,})" for row in rows])
    shares.set(xlim=(0, 1), ylim=(len(rows) - 0.5, -0.5), xlabel="Share of posts")
    shares.xaxis.set_major_formatter(PercentFormatter(1))
    for axes in scores:
        mean, low, high = _scores(rows)
        axes.axvline(0, color="0.7", linewidth=1)
        axes.hlines(at, low, high, color="black", linewidth=1)
        axes.plot(mean, at, "o", color="black", markersize=4)
        axes.set_xlabel(_SCORE_AXIS)
    cut = f", the {len(rows)} largest of {len(summary.groups):,}" * (len(rows) < len(summary.groups))
    panel.suptitle(f"By {caption(summary.by or '')}{cut}")


def _draw_periods(panel: SubFigure, summary: Summary, periods: Periods) -> None:
    dated = [row for row in summary.groups if row["period"]]
    step = periods.longest.total_seconds() / 86400
    scored = summary.overall["mean_score"] is not None
    *scores, volume = panel.subplots(1 + scored, sharex=True, squeeze=False)[:, 0]

    def days(names: list[str]) -> np.ndarray:
        return date2num([datetime.fromisoformat(name) for name in names])

    counts: dict[str, Counter[str]] = {}
    for row in dated:
        counts.setdefault(row["period"], Counter()).update(row["counts"])
    _stack(volume, days(list(counts)), [dict(count) for count in counts.values()], 0.85 * step)
    volume.set_ylabel(f"Posts per {periods.every}")
    volume.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    zone = periods.zone if periods.every == "hour" else None
    locator = AutoDateLocator(zone, minticks=min(len(counts), 5), maxticks=10)
    volume.xaxis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator, zone))

    names: list = _largest(dated, _MOST_LINES) if summary.by else [None]
    for axes in scores:
        axes.axhline(0, color="0.7", linewidth=1)
        handles = []
        for number, name in enumerate(names):
            rows = [row for row in dated if row.get("group") == name]
            at, colour = days([row["period"] for row in rows]), f"C{number}" if summary.by else "black"
            # The line breaks where a period has no posts.
            gaps = np.flatnonzero(np.diff(at) > 1.5 * step) + 1
            at, mean, low, high = np.insert(np.vstack([at, _scores(rows)]), gaps, np.nan, axis=1)
            at += 0.05 * step * (number - (len(names) - 1) / 2)  # so that intervals do not hide each other
            handles += axes.plot(at, mean, "o-", color=colour, ms=2 if len(counts) > _FEW_PERIODS else 4)
            if len(counts) > _FEW_PERIODS:
                axes.fill_between(at, low, high, color=colour, alpha=0.15, linewidth=0)
            else:
                axes.vlines(at, low, high, color=colour, alpha=0.5, linewidth=1)
        axes.set_ylabel(_SCORE_AXIS)
        if summary.by:
            title = f"{len(names)} largest" if len(names) < len({row["group"] for row in dated}) else None
            axes.legend(
                handles, list(map(caption, names)), title=title, loc="upper left", bbox_to_anchor=(1, 1)
            )
    panel.suptitle(f"By {periods.every} ({periods.zone})")


def _draw_words(axes: Axes, side: str, terms: list[Row], room: int) -> None:
    axes.barh(range(len(terms)), [term["posts"] for term in terms], color=_COLOURS[side])
    axes.set_yticks(range(len(terms)), [caption(term["term"]) for term in terms])
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.set(ylim=(room - 0.5, -0.5), title=f"Most typical of {side} posts", xlabel="Posts")
