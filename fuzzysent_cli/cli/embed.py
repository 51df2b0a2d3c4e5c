from pathlib import Path
from typing import Annotated, Literal

import typer

from fuzzysent_cli.cli.options import reads_records
from fuzzysent_cli.cli.text_options import Drop, Force, Lang, Lexicons
from fuzzysent_cli.errors import require_extra, require_gensim
from fuzzysent_cli.records.source import Source

EXAMPLES = [
    "fsent embed -o words.vec tweets.jsonl",
    "fsent clean --preset dilated tweets.jsonl | fsent embed --kind fasttext -o subwords.bin",
]


@reads_records
def embed(
    source: Source,
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="The vector file: binary if .bin, else text. Add .gz, .bz2, .xz or .zst to compress.",
        ),
    ],
    kind: Annotated[
        Literal["word2vec", "fasttext"], typer.Option(help="fastText also gives unseen words a vector.")
    ] = "word2vec",
    width: Annotated[int, typer.Option(min=1, max=4096, metavar="N", help="Dimensions of a vector.")] = 100,
    window: Annotated[
        int, typer.Option(min=1, max=10_000, metavar="N", help="Words of context on each side.")
    ] = 5,
    min_count: Annotated[
        int, typer.Option(min=1, max=2**31 - 1, metavar="N", help="Leave out words seen fewer times.")
    ] = 10,
    epochs: Annotated[int, typer.Option(min=1, max=10_000, metavar="N", help="Passes over the text.")] = 5,
    cbow: Annotated[
        bool, typer.Option("--cbow", help="Train CBOW instead of skip-gram: faster, but it needs more text.")
    ] = False,
    seed: Annotated[
        int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="The same seed gives the same vectors.")
    ] = 0,
    jobs: Annotated[
        int,
        typer.Option(min=1, max=256, metavar="N", help="Threads. With more than one, no two runs are equal."),
    ] = 1,
    force: Force = False,
    drop: Drop = None,
    lexicons: Lexicons = None,
    lang: Lang = None,
) -> None:
    """Train Word2Vec or fastText vectors on the cleaned tokens, and print a JSON summary."""
    from fuzzysent_cli.features.requests import Requests
    from fuzzysent_cli.records.writing import check_output, dump_value

    check_output(output, force=force, inputs=[*(source.paths or ["-"]), *(lexicons or ())])
    require_extra("train", "embed")
    require_gensim("embed")
    from fuzzysent_cli.training.embed_run import embed_posts

    requests = Requests(lexicons or (), lang=lang, drop=drop)
    summary = embed_posts(
        source,
        requests,
        output,
        force,
        kind,
        width,
        window=window,
        min_count=min_count,
        epochs=epochs,
        seed=seed,
        skip_gram=not cbow,
        threads=jobs,
    )
    if summary:
        print(dump_value(summary))
