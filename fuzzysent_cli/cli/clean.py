from typing import Annotated, Literal

import typer

from fuzzysent_cli.cli.options import reads_records
from fuzzysent_cli.cli.text_options import Drop, Lang, Lexicons
from fuzzysent_cli.records.source import Source
from fuzzysent_cli.text.settings import STEPS

EXAMPLES = ["fsent clean tweets.jsonl", "fsent clean --preset paper --drop united export.csv"]


@reads_records
def clean(
    source: Source,
    preset: Annotated[
        Literal["default", "paper", "dilated", "light"] | None,
        typer.Option(help="The set of cleaning steps."),
    ] = None,
    with_steps: Annotated[
        list[str] | None, typer.Option("--with", metavar="STEP", help=f"Add a step: {', '.join(STEPS)}.")
    ] = None,
    without_steps: Annotated[
        list[str] | None, typer.Option("--without", metavar="STEP", help="Leave a step out.")
    ] = None,
    drop: Drop = None,
    lexicons: Lexicons = None,
    lang: Lang = None,
) -> None:
    """Normalise each post's text into fsent.clean."""
    from fuzzysent_cli.features.requests import Requests
    from fuzzysent_cli.features.working import add_clean
    from fuzzysent_cli.records.streaming import transform_stream

    requests = Requests(
        lexicons or (),
        lang=lang,
        preset=preset,
        with_steps=with_steps,
        without_steps=without_steps,
        drop=drop,
    )
    transform_stream(source, lambda batch: add_clean(batch, requests))
