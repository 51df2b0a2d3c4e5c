import os
import sys
from functools import partial
from typing import Annotated, Literal

import typer

from fuzzysent_cli.cli.cluster_options import Cluster, OutputFolder, predict_on_cluster
from fuzzysent_cli.cli.options import reads_records
from fuzzysent_cli.cli.text_options import Device, Drop, Lang, Lexicons
from fuzzysent_cli.errors import UsageError
from fuzzysent_cli.records.source import Source

EXAMPLES = [
    "fsent predict tweets.jsonl",
    'fsent predict --text "not too bad" --explain --format table',
    "fsent predict -m mine.fsent --classes 3 --format csv export.csv > scored.csv",
    "fsent predict --cluster tcp://scheduler:8786 archive/*.jsonl.gz -o scored",
]
# Past this, the process that reads and writes is the bottleneck.
_MOST_DEFAULT_JOBS = 8


@reads_records
def predict(
    context: typer.Context,
    source: Source,
    as_texts: Annotated[
        bool, typer.Option("--text", help="The arguments are texts to score, not files.")
    ] = False,
    model: Annotated[
        str | None,
        typer.Option(
            "--model",
            "-m",
            metavar="FILE",
            help="A model file, or 'rule'. Default: $FSENT_MODEL, else the bundled model.",
        ),
    ] = None,
    classes: Annotated[
        Literal["2", "3", "5"] | None,
        typer.Option(help="How many sentiment classes. Default: the model's own."),
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Add the fuzzy phrases and each word's contribution.")
    ] = False,
    into: Annotated[
        str, typer.Option(metavar="KEY", help="The key to write the prediction under.")
    ] = "prediction",
    keep: Annotated[bool, typer.Option("--keep", help="Keep the working fields, under fsent.")] = False,
    output_format: Annotated[
        Literal["jsonl", "csv", "tsv", "table"], typer.Option("--format", help="The output's format.")
    ] = "jsonl",
    jobs: Annotated[
        int | None,
        typer.Option(
            min=1, metavar="N", help="Worker processes for a long input. Default: one a core, up to 8."
        ),
    ] = None,
    cluster: Cluster = None,
    output: OutputFolder = None,
    device: Device = "auto",
    drop: Drop = None,
    lexicons: Lexicons = None,
    lang: Lang = None,
) -> None:
    """Label each post, with a score and probabilities."""
    from fuzzysent_cli.features.requests import Requests
    from fuzzysent_cli.model.predicting import Predictor
    from fuzzysent_cli.records.streaming import transform_stream

    if into in ("", "fsent"):
        raise UsageError(f"--into cannot be '{into}'; choose another key")
    requests = Requests(lexicons or (), lang=lang, drop=drop)
    is_remote = cluster is not None or output is not None
    device = "cpu" if is_remote else device  # the model is then only checked here
    predictor = Predictor(model, int(classes) if classes else None, explain, into, keep, device, requests)
    if is_remote:
        return predict_on_cluster(context, source)
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    # A CUDA context does not survive a fork.
    jobs = 1 if device == "cuda" else jobs or min(cores, _MOST_DEFAULT_JOBS)
    stream = partial(
        transform_stream, source, jobs=jobs, format=output_format, into=into, batch_size=predictor.batch_size
    )
    if output_format != "table":
        return stream(predictor)

    from fuzzysent_cli.evaluation.posts_table import PostsTable

    stream(predictor, writer=PostsTable(sys.stdout.buffer, into))
