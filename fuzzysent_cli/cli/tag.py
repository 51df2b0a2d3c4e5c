from typing import Annotated

import typer

from fuzzysent_cli.cli.options import reads_records
from fuzzysent_cli.cli.text_options import Drop, Lang, Lexicons
from fuzzysent_cli.records.source import Source

EXAMPLES = ["fsent tag tweets.jsonl", "fsent tag --only-fuzzy tweets.jsonl | fsent predict"]


@reads_records
def tag(
    source: Source,
    only_fuzzy: Annotated[
        bool, typer.Option("--only-fuzzy", help="Keep only the posts that hold one of the eight fuzzy types.")
    ] = False,
    drop: Drop = None,
    lexicons: Lexicons = None,
    lang: Lang = None,
) -> None:
    """Add tokens, parts of speech and fuzzy phrases."""
    from fuzzysent_cli.features.requests import Requests
    from fuzzysent_cli.features.working import add_tags
    from fuzzysent_cli.records.streaming import transform_stream

    requests = Requests(lexicons or (), lang=lang, drop=drop)
    transform_stream(source, lambda batch: add_tags(batch, requests, only_fuzzy))
