"""`fsent evaluate`: predictions against gold labels."""

from typing import Annotated

import typer

from fuzzysent_cli.cli.options import reads_records
from fuzzysent_cli.evaluation.formats import Format
from fuzzysent_cli.records.labels import LABELS_HELP
from fuzzysent_cli.records.source import Source

EXAMPLES = [
    "fsent predict test.jsonl | fsent evaluate",
    "fsent evaluate runs/*.jsonl --baseline rule --format latex",
    "fsent evaluate predicted.jsonl --by fuzzy --errors 10 --plot confusion.png",
    "fsent evaluate other.csv --prediction-field guess --labels 0=negative,4=positive",
]


@reads_records
def evaluate(
    source: Source,
    output_format: Annotated[
        Format, typer.Option("--format", help="How to print the result.")
    ] = Format.table,
    labels: Annotated[str | None, typer.Option(metavar="MAP", help=LABELS_HELP)] = None,
    classes: Annotated[
        int | None,
        typer.Option(
            metavar="2|3|5", help="Score on this many classes. Default: what gold and predictions share."
        ),
    ] = None,
    metrics: Annotated[
        str | None,
        typer.Option(metavar="A,B,...", help="The table's columns, by their JSON names, or 'all'."),
    ] = None,
    by: Annotated[
        str | None,
        typer.Option(metavar="FIELD", help="Also score each value of a field; 'fuzzy' is by phrase type."),
    ] = None,
    baseline: Annotated[
        str | None, typer.Option(metavar="NAME|FILE", help="Test the other systems against this one.")
    ] = None,
    name: Annotated[
        list[str] | None,
        typer.Option("--name", metavar="NAME", help="Name the systems; give one for each, in order."),
    ] = None,
    errors: Annotated[int, typer.Option(min=0, metavar="N", help="List the N most confident mistakes.")] = 0,
    details: Annotated[
        bool | None,
        typer.Option(
            "--details/--no-details",
            help="Add per-class and confusion tables. Default: for one system, except in LaTeX.",
        ),
    ] = None,
    intervals: Annotated[
        bool | None,
        typer.Option(
            "--intervals/--no-intervals", help="Show 95% intervals. Default: except in Markdown and LaTeX."
        ),
    ] = None,
    resamples: Annotated[
        int, typer.Option(min=100, max=1_000_000, metavar="N", help="Draws for each interval and test.")
    ] = 2000,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="Seed of those draws.")] = 0,
    plot: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="Draw confusion matrices and a reliability diagram (.png, .pdf, .svg)."
        ),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the plot's file if it exists.")] = False,
    prediction_field: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PATH", help="The predicted label or object, if not 'prediction'. Repeat to compare."
        ),
    ] = None,
    prediction_labels: Annotated[
        str | None,
        typer.Option(metavar="MAP", help="As --labels, where the predicted labels need a map of their own."),
    ] = None,
    confidence_field: Annotated[
        str | None, typer.Option(metavar="PATH", help="Another tool's confidence, from 0 to 1.")
    ] = None,
    rating_field: Annotated[
        str | None, typer.Option(metavar="PATH", help="A numeric gold field to correlate with the score.")
    ] = None,
    score_field: Annotated[
        str | None, typer.Option(metavar="PATH", help="Another tool's score, for --rating-field.")
    ] = None,
    lang: Annotated[str, typer.Option(metavar="en|vi", help="The texts' language, for --by fuzzy.")] = "en",
) -> None:
    """Score predictions against gold labels. Several files make one table, a row a system."""
    from fuzzysent_cli.evaluation.evaluate import Request, run_evaluation

    request = Request(
        output_format=output_format,
        labels=labels,
        classes=classes,
        metrics=metrics,
        by=by,
        baseline=baseline,
        names=name or [],
        errors=errors,
        details=details,
        intervals=intervals,
        resamples=resamples,
        seed=seed,
        plot=plot,
        force=force,
        prediction_fields=prediction_field or ["prediction"],
        prediction_labels=prediction_labels,
        confidence_field=confidence_field,
        rating_field=rating_field,
        score_field=score_field,
        lang=lang,
    )
    run_evaluation(source, request)
