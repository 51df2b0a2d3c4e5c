"""Lays a summary out as tables, with bars where it goes to a terminal."""

from itertools import accumulate, zip_longest
from typing import Any

from fuzzysent_cli.evaluation.formats import Format, print_csv, print_json
from fuzzysent_cli.evaluation.summary import Row, Summary
from fuzzysent_cli.evaluation.tables import LABEL_STYLES, Cell, Page, Table, label_cell, print_page
from fuzzysent_cli.records.labels import THREE, TWO
from fuzzysent_cli.records.notes import counted, note

# A shade each, so that a bar reads without colour too.
_SHADES = dict(zip(THREE, "█░▒", strict=True))
_BAR, _STACKED_BAR = 30, 14
_WORDS_PER_GROUP = 4


def print_summary(summary: Summary, output_format: Format) -> None:
    rows = summary.groups or [summary.overall]
    if output_format == Format.json:
        print_json(rows)
    elif output_format == Format.csv:
        print_csv([_flat(row) for row in rows])
    else:
        print_page(_page(summary, bars=output_format == Format.table), output_format)
        return
    for line in summary.notes:
        note(line)


def _flat(row: Row) -> dict[str, Any]:
    flat: Row = {key: row[key] for key in ("period", "group", "n", "unpredicted", "mean_score") if key in row}
    flat["mean_score_low"], flat["mean_score_high"] = row["score_interval"] or (None, None)
    polarity = row["polarity"]
    for label, count in polarity["counts"].items():
        low, high = polarity["intervals"][label] or (None, None)
        flat |= {f"{label}_count": count, f"{label}_share": polarity["shares"][label]}
        flat |= {f"{label}_share_low": low, f"{label}_share_high": high}
    flat |= {f"of_which_{label}": n for label, n in row["counts"].items() if label not in polarity["counts"]}
    return flat | {f"{label}_words": _terms(terms) for label, terms in row.get("typical", {}).items()}


def _terms(terms: list[Row]) -> str:
    return ", ".join(term["term"] for term in terms)


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def _score(row: Row) -> tuple[str, str]:
    ends = row["score_interval"]
    mean = "-" if row["mean_score"] is None else f"{row['mean_score']:+.2f}"
    return mean, f"[{ends[0]:+.2f}, {ends[1]:+.2f}]" if ends else ""


def _page(summary: Summary, *, bars: bool) -> Page:
    tables, notes = [_label_table(summary.overall, bars)], ["Brackets hold 95% intervals.", *summary.notes]
    if summary.groups:
        tables.append(_group_table(summary, bars))
    if any(summary.overall.get("typical", {}).values()):
        tables.append(_word_table(summary.overall))
    if any(terms for row in summary.groups for terms in row.get("typical", {}).values()):
        tables.append(_group_word_table(summary))
    if summary.periods:
        weeks = " A week is named by its Monday." * (summary.periods.every == "week")
        notes.append(f"Times are in {summary.periods.zone}.{weeks}")
    return Page(tables, notes)


def _label_table(overall: Row, bars: bool) -> Table:
    rows, largest = [], max(overall["counts"].values())
    for label, count in overall["counts"].items():
        low, high = overall["intervals"][label]
        figures = f"{count:,}", _percent(overall["shares"][label]), f"[{100 * low:.1f}, {100 * high:.1f}]"
        bar = Cell("█" * round(_BAR * count / largest), spans=((_BAR, LABEL_STYLES.get(label, "")),))
        rows.append([label_cell(label), *map(Cell, figures), *[bar] * bars])
    title = counted(overall["n"], "post")
    if overall["mean_score"] is not None:
        title += ", mean score {} {}".format(*_score(overall)).rstrip()
    return Table(title, ["Label", "Posts", "Share", "Interval", *[""] * bars], "lrrr" + "l" * bars, rows)


def _stacked_bar(shares: dict[str, float | None]) -> Cell:
    ends = [round(_STACKED_BAR * end) for end in accumulate(shares[label] or 0 for label in THREE)]
    lengths = dict(
        zip(THREE, (end - start for start, end in zip([0, *ends], ends, strict=False)), strict=True)
    )
    text = "".join(_SHADES[label] * length for label, length in lengths.items())
    return Cell(text, spans=tuple((length, LABEL_STYLES[label]) for label, length in lengths.items()))


def _keys(summary: Summary) -> dict[str, str]:
    """The rows' keys that say which group they are, with each one's heading."""
    period = {"period": summary.periods.every.capitalize()} if summary.periods else {}
    return period | ({"group": summary.by} if summary.by else {})


def _key_cells(row: Row, keys: dict[str, str]) -> list[Cell]:
    period = (row.get("period") or "(no time)").replace("T", " ")[: len("2024-01-31 14:00")]
    return [Cell(period if key == "period" else row[key]) for key in keys]


def _by(summary: Summary) -> str:
    return " and ".join(filter(None, (summary.periods.every if summary.periods else None, summary.by)))


def _group_table(summary: Summary, bars: bool) -> Table:
    keys, classes = _keys(summary), list(summary.overall["polarity"]["counts"])
    bars, scored = bars and classes == list(THREE), summary.overall["mean_score"] is not None
    headings = [label[:3].capitalize() for label in classes] if bars else classes
    rows = []
    for row in summary.groups:
        shares = row["polarity"]["shares"]
        figures = [f"{row['n']:,}", *("-" if s is None else f"{s:.0%}" for s in shares.values())]
        figures += _score(row) * scored
        rows.append([*_key_cells(row, keys), *map(Cell, figures), *([_stacked_bar(shares)] if bars else [])])
    header = [*keys.values(), "Posts", *headings, *["Score", "Interval"] * scored]
    align = ("l" * len(keys)).ljust(len(header), "r") + "l" * bars
    title = (
        f"By {_by(summary)}"
        + f" ({', '.join(f'{shade} {label}' for label, shade in _SHADES.items())})" * bars
    )
    return Table(title, header + [""] * bars, align, rows)


def _word_table(overall: Row) -> Table:
    rows = [
        [Cell(text) for term in pair for text in ((term["term"], f"{term['posts']:,}") if term else ("", ""))]
        for pair in zip_longest(*(overall["typical"][polarity] for polarity in TWO))
    ]
    return Table("Typical words and phrases", ["Negative", "Posts", "Positive", "Posts"], "lrlr", rows)


def _group_word_table(summary: Summary) -> Table:
    keys = _keys(summary)
    rows = [
        [*_key_cells(row, keys), *(Cell(_terms(row["typical"][side][:_WORDS_PER_GROUP])) for side in TWO)]
        for row in summary.groups
        if any(row["typical"].values())
    ]
    header = [*keys.values(), "Negative", "Positive"]
    return Table(f"Typical words by {_by(summary)}", header, "l" * len(header), rows)
