"""The typer app. Each command is the function of its own name in the module of its own name."""

from collections.abc import Iterable
from importlib import import_module
from typing import Annotated

import typer

from fuzzysent_cli import __version__

COMMANDS = (
    "clean",
    "tag",
    "featurize",
    "predict",
    "train",
    "evaluate",
    "summarize",
    "split",
    "embed",
    "info",
)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"fsent {__version__}")
        raise typer.Exit


def _fsent(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Sentiment of tweets and other short posts, as a Unix pipe."""


def build_app(commands: Iterable[str] = COMMANDS) -> typer.Typer:
    """The app with just these commands, since importing the others would slow each start."""
    app = typer.Typer(
        name="fsent",
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    example = "cat tweets.jsonl | fsent clean | fsent featurize | fsent predict"
    app.callback(epilog=f"\b\nExample:\n  {example}")(_fsent)
    for name in commands:
        module = import_module(f"fuzzysent_cli.cli.{name}")
        examples = "".join(f"\n  {line}" for line in module.EXAMPLES)
        app.command(name, epilog=f"\b\nExamples:{examples}")(getattr(module, name))
    return app
