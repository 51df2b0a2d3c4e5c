"""Options that several of the text commands share."""

from typing import Annotated, Literal

import typer

Lang = Annotated[
    Literal["en", "vi"] | None,
    typer.Option(help="The language. Default: en, or what an earlier stage was told."),
]
Drop = Annotated[
    list[str] | None,
    typer.Option(
        metavar="TERM", help="Remove this query term, also as a hashtag or mention. May be repeated."
    ),
]
Lexicons = Annotated[
    list[str] | None,
    typer.Option(
        "--lexicon", metavar="FILE", help="Your own terms, each with a score or the word that it means."
    ),
]
Device = Annotated[Literal["auto", "cpu", "cuda"], typer.Option(help="Where to run.")]
Force = Annotated[bool, typer.Option("--force", help="Replace the output file if it exists.")]
