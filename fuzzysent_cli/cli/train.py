from pathlib import Path
from typing import Annotated

import typer

from fuzzysent_cli.cli.options import reads_records
from fuzzysent_cli.cli.text_options import Device, Drop, Force, Lang, Lexicons
from fuzzysent_cli.errors import require_extra
from fuzzysent_cli.records.labels import LABELS_HELP
from fuzzysent_cli.records.source import Source

EXAMPLES = [
    "fsent train -o mine.fsent labelled.csv",
    "fsent train --recipe ensemble --vectors glove.txt --set vectors=semantic -o glove.fsent train.jsonl",
    "fsent predict -m teacher.fsent raw.jsonl | fsent train --soft -o small.fsent",
]


@reads_records
def train(
    source: Source,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The model file to write.")],
    recipe: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="ensemble, dilated, hybrid, transformer, default, or a .toml file. Default: finetune, which "
            "carries on from the bundled model.",
        ),
    ] = None,
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change a setting of the recipe. May be repeated."),
    ] = None,
    dev: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Records to tune and calibrate on. Default: a tenth, held out."),
    ] = None,
    vectors: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE", help="Word vectors: a file, or a gensim name to download. May be repeated."
        ),
    ] = None,
    labels: Annotated[str | None, typer.Option(metavar="MAP", help=LABELS_HELP)] = None,
    soft: Annotated[
        bool, typer.Option("--soft", help="Learn from prediction.probs as well as from labels.")
    ] = False,
    weight_field: Annotated[
        str | None, typer.Option(metavar="PATH", help="The field that holds each row's weight.")
    ] = None,
    seed: Annotated[
        int,
        typer.Option(min=0, max=2**32 - 1, metavar="N", help="The same seed gives the same model on a CPU."),
    ] = 0,
    device: Device = "auto",
    force: Force = False,
    drop: Drop = None,
    lexicons: Lexicons = None,
    lang: Lang = None,
) -> None:
    """Train a model on labelled posts, and print a JSON summary."""
    from fuzzysent_cli.features.requests import Requests
    from fuzzysent_cli.records.writing import check_output, dump_value

    read = [*(source.paths or ["-"]), *filter(None, [dev, recipe]), *(vectors or ()), *(lexicons or ())]
    check_output(output, force=force, inputs=read)
    require_extra("train", "train")
    from fuzzysent_cli.training.run import Order, train_model

    requests = Requests(lexicons or (), lang=lang, drop=drop)
    order = Order(
        output,
        recipe,
        changes or [],
        dev,
        vectors or [],
        requests,
        labels,
        soft,
        weight_field,
        seed,
        device,
        force,
    )
    print(dump_value(train_model(source, order)))
