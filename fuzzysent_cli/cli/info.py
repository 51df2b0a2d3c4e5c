from typing import Annotated

import typer

from fuzzysent_cli.cli.text_options import Lang

EXAMPLES = ["fsent info", "fsent info mine.fsent | jq .dev"]


def info(
    file: Annotated[
        str | None,
        typer.Argument(
            metavar="[FILE]", help="A model file, or 'rule'. Default: $FSENT_MODEL, else the bundled model."
        ),
    ] = None,
    model: Annotated[
        str | None, typer.Option("--model", "-m", metavar="FILE", help="The same as FILE.")
    ] = None,
    lang: Lang = None,
) -> None:
    """Describe a model, as JSON: its labels, recipe, data and dev scores."""
    import orjson

    from fuzzysent_cli.model.loading import load_model
    from fuzzysent_cli.records.escaping import terminal_safe_json

    card = load_model(file or model, lang).card
    print(terminal_safe_json(orjson.dumps(card, option=orjson.OPT_INDENT_2)).decode())
