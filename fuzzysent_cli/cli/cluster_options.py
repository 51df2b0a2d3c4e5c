"""`predict --cluster`: its options, and the command that a worker runs on each file."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from fuzzysent_cli.errors import UsageError, require_extra
from fuzzysent_cli.records.source import Source

Cluster = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Score the files on the Dask cluster whose scheduler is here."),
]
OutputFolder = Annotated[
    str | None,
    typer.Option("--output", "-o", metavar="FOLDER", help="With --cluster: where each file's output goes."),
]
_NOT_PASSED_ON = ("files", "cluster", "output", "model", "lexicons", "jobs")


def _passed_on(context: typer.Context) -> Iterator[str]:
    """The options that were given, in one spelling and order."""
    for option in context.command.params:
        value = context.params.get(option.name or "")
        if option.name in _NOT_PASSED_ON or value in (None, option.default):
            continue
        for item in value if isinstance(value, list | tuple) else [value]:
            yield option.opts[0] if item is True else f"{option.opts[0]}={item}"


def predict_on_cluster(context: typer.Context, source: Source) -> None:
    options = context.params
    if not options["cluster"]:
        raise UsageError("-o needs --cluster ADDRESS; on one machine, send stdout to a file with >")
    if not options["output"]:
        raise UsageError("--cluster writes one output for each file; name their folder with -o")
    if not source.paths or "-" in source.paths:
        raise UsageError("--cluster scores files, not stdin or --text; name the files")
    if source.rejects:
        raise UsageError("--rejects does not work with --cluster; use --on-error skip")
    if options["output_format"] == "table":
        raise UsageError("--format table is for a terminal; with --cluster use jsonl, csv or tsv")
    require_extra("cluster", "--cluster")
    from fuzzysent_cli.model.cluster.run import Order, score_on_cluster
    from fuzzysent_cli.model.loading import named_model

    order = Order(
        command=["-m", "fuzzysent_cli", "predict", *_passed_on(context)],
        model=named_model(options["model"]),
        lexicons=options["lexicons"] or (),
        jobs=options["jobs"] or 1,
        suffix=f".{options['output_format']}",
    )
    score_on_cluster(options["cluster"], source.paths, Path(options["output"]), order)
