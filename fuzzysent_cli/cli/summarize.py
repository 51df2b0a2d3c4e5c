"""`fsent summarize`: how feeling stands, how it moved, and in which words."""

from typing import Annotated, Literal

import typer

from fuzzysent_cli.cli.options import reads_records
from fuzzysent_cli.errors import UsageError
from fuzzysent_cli.evaluation.formats import Format
from fuzzysent_cli.records.labels import LABELS_HELP, LabelReader
from fuzzysent_cli.records.source import Source

EXAMPLES = [
    "fsent predict export.csv | fsent summarize",
    "fsent summarize scored.jsonl --every day --plot days.png",
    "fsent summarize scored.jsonl --by user.name --format csv > users.csv",
]


@reads_records
def summarize(
    source: Source,
    by: Annotated[
        str | None, typer.Option(metavar="FIELD", help="A row for each value of this field.")
    ] = None,
    every: Annotated[
        Literal["hour", "day", "week", "month"] | None, typer.Option(help="A row for each such period.")
    ] = None,
    time_field: Annotated[
        str | None,
        typer.Option(metavar="PATH", help="The time's field. Default: created_at, or another usual name."),
    ] = None,
    time_format: Annotated[
        str | None,
        typer.Option(metavar="FORMAT", help="How the times are written, for strptime: '%d/%m/%Y %H:%M'."),
    ] = None,
    timezone: Annotated[
        str, typer.Option(metavar="ZONE", help="Where days begin, such as Europe/Paris.")
    ] = "UTC",
    words: Annotated[
        int, typer.Option(min=0, max=200, metavar="N", help="How many typical words to list. 0 is faster.")
    ] = 10,
    output_format: Annotated[
        Format, typer.Option("--format", help="How to print the summary.")
    ] = Format.table,
    plot: Annotated[
        str | None, typer.Option(metavar="FILE", help="Draw the summary (.png, .pdf, .svg).")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the plot's file if it exists.")] = False,
    prediction_field: Annotated[
        str, typer.Option(metavar="PATH", help="The prediction, or any field that holds a label.")
    ] = "prediction",
    labels: Annotated[str | None, typer.Option(metavar="MAP", help=LABELS_HELP)] = None,
    lang: Annotated[
        str, typer.Option(metavar="en|vi", help="The texts' language, for typical words.")
    ] = "en",
) -> None:
    """Turn predictions into counts, shares, mean scores and typical words."""
    from fuzzysent_cli.evaluation.fields import PredictionReader
    from fuzzysent_cli.evaluation.figures import check_plot
    from fuzzysent_cli.evaluation.periods import Periods, zone_named
    from fuzzysent_cli.evaluation.summary import Summarizer
    from fuzzysent_cli.evaluation.summary_tables import print_summary

    if time_field and not every:
        raise UsageError("--time-field has no effect alone; add --every hour, day, week or month")
    if plot:
        check_plot(plot, force=force, inputs=source.paths)
    periods = Periods(every, zone_named(timezone), time_field, time_format) if every else None
    prediction = PredictionReader(prediction_field, LabelReader(labels))
    summary = Summarizer(prediction, by, periods, words, lang).summarize(source)
    if summary:
        print_summary(summary, output_format)
    if summary and plot:
        from fuzzysent_cli.evaluation.summary_plots import plot_summary

        plot_summary(summary, plot, force=force)
