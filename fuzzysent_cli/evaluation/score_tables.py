"""Lays results out as tables."""

from dataclasses import dataclass
from typing import Any

from fuzzysent_cli.evaluation.metrics import METRICS
from fuzzysent_cli.evaluation.results import Result
from fuzzysent_cli.evaluation.tables import Cell, Page, Table, label_cell

SIGNIFICANCE = 0.05


def default_metrics(results: list[Result], *, every: bool) -> list[str]:
    names = ["accuracy", "macro_f1", "macro_recall"] + ["macro_mae"] * (len(results[0]["classes"]) == 5)
    names = list(METRICS) if every else [*names, "pearson"]
    return [name for name in names if any(result[name] is not None for result in results)]


def _figure(name: str, value: float | None, sign: str = "") -> str:
    if value is None:
        return "-"
    return f"{100 * value:{sign}.2f}" if METRICS[name].percent else f"{value:{sign}.3f}"


def _interval(name: str, scores: Result) -> str:
    ends = scores.get("intervals", {}).get(name)
    return f"[{_figure(name, ends[0])}, {_figure(name, ends[1])}]" if ends else ""


@dataclass
class Layout:
    results: list[Result]
    metrics: list[str]
    every_metric: list[str]  # one system's table has room for all
    details: bool
    slice_title: str | None = None

    def page(self) -> Page:
        results = self.results
        tables = [self._metric_rows() if self.details and len(results) == 1 else self._system_rows()]
        if "baseline" in results[0] and len(results) > 1:
            tables.append(self._differences())
        if self.slice_title:
            tables.append(self._slice_rows())
        for result in results:
            prefix = f"{result['system']}: " if len(results) > 1 else ""
            if self.details:
                tables += [_class_table(result, prefix), _confusion_table(result, prefix)]
            if "errors" in result:
                tables.append(_mistakes_table(result, prefix))
        return Page(tables, self._legend(tables) + notes_of(results), [r["signature"] for r in results])

    def _cell(self, name: str, scores: Result, rivals: list[Result], *, interval: bool) -> Cell:
        figures = [rival[name] for rival in rivals if rival[name] is not None]
        best = (min if METRICS[name].lower_is_better else max)(figures, default=None)
        deviation = scores.get("deviations", {}).get(name)
        return Cell(
            _figure(name, scores[name]),
            # Compared as printed, so that two figures which look equal are both marked.
            best=len(figures) > 1 and _figure(name, scores[name]) == _figure(name, best),
            deviation="" if deviation is None else _figure(name, deviation),
            significant=scores.get("p_values", {}).get(name, 1) < SIGNIFICANCE,
            interval=_interval(name, scores) if interval else "",
        )

    def _cells(self, scores: Result, rivals: list[Result], *, interval: bool = True) -> list[Cell]:
        return [self._cell(name, scores, rivals, interval=interval) for name in self.metrics]

    @property
    def _headings(self) -> list[str]:
        return [METRICS[name].heading for name in self.metrics]

    def _metric_rows(self) -> Table:
        result, columns = self.results[0], 3 if "intervals" in self.results[0] else 2
        rows = [
            [
                Cell(METRICS[name].heading),
                self._cell(name, result, [], interval=False),
                Cell(_interval(name, result)),
            ][:columns]
            for name in self.every_metric
        ]
        title = f"{result['system']} on {result['n']:,} rows"
        return Table(title, ["Metric", "Score", "95% interval"][:columns], "lrr"[:columns], rows)

    def _system_rows(self) -> Table:
        folded = any(result["runs"] > 1 for result in self.results)
        rows = [
            [
                Cell(result["system"]),
                *[Cell(str(result["runs"]))] * folded,
                *self._cells(result, self.results),
            ]
            for result in self.results
        ]
        header = ["System", *["Runs"] * folded, *self._headings]
        return Table(f"Scores on {self.results[0]['n']:,} rows", header, "l".ljust(len(header), "r"), rows)

    def _differences(self) -> Table:
        tested = [result for result in self.results if "p_values" in result]
        names = [name for name in self.metrics if any(name in result["p_values"] for result in tested)]

        def cell(name: str, result: Result) -> Cell:
            if (p := result["p_values"].get(name)) is None:
                return Cell("-")
            shown = "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
            return Cell(_figure(name, result["differences"][name], "+"), interval=shown)

        rows = [[Cell(result["system"]), *(cell(name, result) for name in names)] for result in tested]
        header = ["System", *(METRICS[name].heading for name in names)]
        return Table(f"Difference from {tested[0]['baseline']}", header, "l".ljust(len(header), "r"), rows)

    def _slice_rows(self) -> Table:
        several, rows = len(self.results) > 1, []
        for rivals in zip(*(result["slices"] for result in self.results), strict=True):
            lead = [Cell(rivals[0]["slice"]), Cell(f"{rivals[0]['n']:,}")]
            for result, scores in zip(self.results, rivals, strict=True):
                # Beside a column of systems, intervals would not fit a terminal or a page.
                figures = self._cells(scores, list(rivals), interval=not several)
                rows.append([*lead, *[Cell(result["system"])] * several, *figures])
                lead = [Cell(""), Cell("")]
        header = ["Slice", "Rows", *["System"] * several, *self._headings]
        breaks = set(range(len(self.results), len(rows), len(self.results))) if several else set()
        align = ("lr" + "l" * several).ljust(len(header), "r")
        return Table(f"Scores by {self.slice_title}", header, align, rows, breaks)

    def _legend(self, tables: list[Table]) -> list[str]:
        cells = [cell for table in tables for row in table.rows for cell in row]
        dagger = f"† differs from {self.results[0].get('baseline')}"
        legend = {
            "Mean ± standard deviation over seeds.": any(cell.deviation for cell in cells),
            "Brackets hold 95% bootstrap intervals.": any(cell.interval.startswith("[") for cell in cells),
            f"{dagger} (p < {SIGNIFICANCE}, paired randomisation test).": any(c.significant for c in cells),
        }
        return [line for line, needed in legend.items() if needed]


def notes_of(results: list[Result]) -> list[str]:
    """Each note once, with the names of the systems it is about unless it is about all."""
    about: dict[str, list[str]] = {}
    for result in results:
        for note in result["notes"]:
            about.setdefault(note, []).append(result["system"])
    return [
        note if len(names) == len(results) else f"{', '.join(names)}: {note}" for note, names in about.items()
    ]


def _class_table(result: Result, prefix: str) -> Table:
    def row(name: Cell, scores: dict[str, Any], start: str, count: int) -> list[Cell]:
        figures = (f"{100 * scores[start + score]:.2f}" for score in ("precision", "recall", "f1"))
        return [name, *map(Cell, figures), Cell(f"{count:,}")]

    rows = [
        row(label_cell(label), scores, "", scores["support"]) for label, scores in result["per_class"].items()
    ]
    rows.append(row(Cell("macro average"), result, "macro_", result["n"]))
    header = ["Class", "Precision", "Recall", "F1", "Rows"]
    return Table(f"{prefix}Scores by class", header, "lrrrr", rows, {len(rows) - 1})


def _confusion_table(result: Result, prefix: str) -> Table:
    classes = result["classes"]
    rows = [
        [
            label_cell(gold),
            *(Cell(f"{count:,}", best=gold == to) for to, count in zip(classes, counts, strict=True)),
        ]
        for gold, counts in zip(classes, result["confusion"], strict=True)
    ]
    title = f"{prefix}Confusion matrix: gold labels down, predictions across"
    title += f", summed over {result['runs']} runs" * (result["runs"] > 1)
    # A space lets a narrow terminal wrap the heading.
    header = ["", *(label.replace("strong_", "strong ") for label in classes)]
    return Table(title, header, "l" + "r" * len(classes), rows)


def _mistakes_table(result: Result, prefix: str) -> Table:
    rows = [
        [
            Cell(str(mistake["line"])),
            label_cell(mistake["label"]),
            label_cell(mistake["predicted"]),
            Cell("-" if mistake["confidence"] is None else f"{mistake['confidence']:.2f}"),
            Cell(mistake["text"] or ""),
        ]
        for mistake in result["errors"]
    ]
    ranked = any(mistake["confidence"] is not None for mistake in result["errors"])
    title = "Most confident mistakes" if ranked else "First mistakes" if rows else "No mistakes"
    return Table(prefix + title, ["Line", "Gold", "Predicted", "Conf.", "Text"], "rllrl", rows)


def csv_rows(results: list[Result], metrics: list[str]) -> list[dict[str, Any]]:
    """A row a system and slice; or, where mistakes were asked for, a row a mistake."""
    if "errors" in results[0]:
        return [
            {"system": result["system"]}
            | mistake
            | {"id": None if mistake["id"] is None else str(mistake["id"])}
            for result in results
            for mistake in result["errors"]
        ]
    rows = []
    for result in results:
        for scores in (result, *result.get("slices", ())):
            row = {"system": result["system"]} | (
                {"slice": scores.get("slice")} if "slices" in result else {}
            )
            row |= {"runs": result["runs"], "n": scores["n"]}
            for name in metrics:
                low, high = scores.get("intervals", {}).get(name, (None, None))
                row |= {name: scores[name], f"{name}_low": low, f"{name}_high": high}
                for suffix, key in (("sd", "deviations"), ("difference", "differences"), ("p", "p_values")):
                    row[f"{name}_{suffix}"] = scores.get(key, {}).get(name)
            rows.append(row | {"signature": result["signature"]})
    filled = [key for key in rows[0] if key in metrics or any(row[key] is not None for row in rows)]
    return [{key: row[key] for key in filled} for row in rows]
