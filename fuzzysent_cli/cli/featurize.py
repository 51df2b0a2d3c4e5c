from contextlib import nullcontext
from typing import Annotated

import typer

from fuzzysent_cli.cli.options import reads_records
from fuzzysent_cli.cli.text_options import Drop, Force, Lang, Lexicons
from fuzzysent_cli.errors import UsageError
from fuzzysent_cli.records.source import Source

EXAMPLES = [
    "fsent clean tweets.jsonl | fsent featurize",
    "fsent featurize --npz vectors.npz tweets.jsonl > tagged.jsonl",
]
# A dense post is tens of kilobytes.
_DENSE_BATCH = 200


@reads_records
def featurize(
    source: Source,
    dense: Annotated[
        bool, typer.Option("--dense", help="Write the five vectors in full, a row a token.")
    ] = False,
    npz: Annotated[
        str | None, typer.Option(metavar="FILE", help="Save the five vectors as NumPy arrays.")
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(
            "--model",
            "-m",
            metavar="FILE",
            help="The model whose IDF and word vectors --dense and --npz use.",
        ),
    ] = None,
    force: Force = False,
    drop: Drop = None,
    lexicons: Lexicons = None,
    lang: Lang = None,
) -> None:
    """Add each post's feature vectors as fsent.features."""
    from fuzzysent_cli.features.requests import Requests
    from fuzzysent_cli.features.working import add_features
    from fuzzysent_cli.records.streaming import transform_stream
    from fuzzysent_cli.records.writing import atomic_output

    requests = Requests(lexicons or (), lang=lang, drop=drop)
    if not (dense or npz):
        if model:
            raise UsageError("the compact features need no model; add --dense or --npz, or leave out -m")
        return transform_stream(source, lambda batch: add_features(batch, requests))

    from fuzzysent_cli.model.dense import DenseFeatures
    from fuzzysent_cli.model.loading import load_model, named_model

    features = DenseFeatures(load_model(model, lang), requests)
    inputs = [*source.paths, *(lexicons or ()), *filter(None, [named_model(model)])]
    with atomic_output(npz, force=force, inputs=inputs) if npz else nullcontext() as arrays:
        transform_stream(source, lambda batch: features.add(batch, dense, bool(npz)), batch_size=_DENSE_BATCH)
        if arrays:
            features.save(arrays)
