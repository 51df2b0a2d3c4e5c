"""`fsent split`: train, dev and test files, or folds."""

from pathlib import Path
from typing import Annotated

import typer

from fuzzysent_cli.cli.options import reads_records
from fuzzysent_cli.errors import UsageError
from fuzzysent_cli.evaluation.formats import print_json
from fuzzysent_cli.records.labels import LABELS_HELP, LabelReader
from fuzzysent_cli.records.source import Source

EXAMPLES = [
    "fsent split labelled.csv -o data",
    "fsent split labelled.jsonl -o data --ratios 70,30 --group-by user.id",
    "fsent split labelled.jsonl -o folds --folds 5 --seed 1",
]


@reads_records
def split(
    source: Source,
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="FOLDER", help="Where to write the files.")
    ],
    ratios: Annotated[
        str | None,
        typer.Option(
            metavar="TRAIN,DEV,TEST", help="The parts' sizes; two give train and test. Default: 80,10,10."
        ),
    ] = None,
    folds: Annotated[
        int | None,
        typer.Option(min=2, max=100, metavar="K", help="Write fold-1 to fold-K, each with train and test."),
    ] = None,
    group_by: Annotated[
        str | None,
        typer.Option(metavar="FIELD", help="Keep posts that share this field's value on one side."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="The same seed gives the same split.")] = 0,
    labels: Annotated[str | None, typer.Option(metavar="MAP", help=LABELS_HELP)] = None,
    lang: Annotated[
        str, typer.Option(metavar="en|vi", help="The texts' language, for finding copies.")
    ] = "en",
    force: Annotated[bool, typer.Option("--force", help="Replace files that exist.")] = False,
) -> None:
    """Make stratified train, dev and test files, or folds. Copies and retweets stay on one side."""
    from fuzzysent_cli.evaluation.splitting import Plan, Splitter

    if folds and ratios:
        raise UsageError("--folds makes parts of equal size; drop --ratios or --folds")
    plan = Plan.of_folds(folds) if folds else Plan.of_ratios(ratios or "80,10,10")
    print_json(Splitter(plan, LabelReader(labels), group_by, seed, lang).split(source, output, force=force))
