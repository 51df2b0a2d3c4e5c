"""One run of `embed`, from records to a vector file."""

from collections.abc import Iterator
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from typing import IO, Any

from gensim.models import FastText, Word2Vec
from gensim.models.fasttext import save_facebook_model
from smart_open.compression import compression_wrapper

from fuzzysent_cli.features.requests import Requests
from fuzzysent_cli.features.working import stages_for, take_up
from fuzzysent_cli.records.notes import note
from fuzzysent_cli.records.reading import read_batches
from fuzzysent_cli.records.source import Source
from fuzzysent_cli.records.writing import atomic_output
from fuzzysent_cli.text.settings import TextSettings
from fuzzysent_cli.training.embedding import Kind, train_embedding
from fuzzysent_cli.training.progress import progress_bar

_PACKED = (".gz", ".bz2", ".xz", ".zst")


def _sentences(source: Source, requests: Requests) -> Iterator[list[str]]:
    """Each post's tokens as a model looks them up: cleaned as the pipe asked, in lower case."""
    with progress_bar("reading", None) as advance:
        for batch in read_batches(source):
            for request, indexes in requests.groups(batch):
                stages = stages_for(TextSettings().updated(request.changes))
                for _, posts in take_up(stages, batch, indexes):
                    yield from (text.lower().split() for text in posts.cleaned)
            advance(len(batch.records))


def _write(model: Word2Vec, file: IO[bytes], binary: bool) -> None:
    if binary and isinstance(model, FastText):
        save_facebook_model(model, file)
        return
    # gensim writes these two only to a file that it opens itself.
    file.write(b"%d %d\n" % model.wv.vectors.shape)
    for word, vector in zip(model.wv.index_to_key, model.wv.vectors, strict=True):
        numbers = vector.astype("<f4").tobytes() if binary else " ".join(map(str, vector)).encode()
        file.write(b"%s %s\n" % (word.encode(), numbers))


def embed_posts(
    source: Source, requests: Requests, output: Path, force: bool, kind: Kind, width: int, **settings: Any
) -> dict[str, Any] | None:
    """Train and save, in the format that the output's name implies. Returns the summary, if any."""
    sentences = _sentences(source, requests)
    if (first := next(sentences, None)) is None:
        note(f"there is no text, so {output} is not written")
        return None
    model = train_embedding(chain([first], sentences), kind, width, **settings)
    name = Path(output.name.lower())
    packed = name.suffix in _PACKED
    binary = Path(name.stem if packed else name).suffix == ".bin"
    with (
        atomic_output(output, force=force, inputs=source.paths) as file,
        compression_wrapper(file, "wb", name.suffix) if packed else nullcontext(file) as unpacked,
    ):
        _write(model, unpacked, binary)
    if kind == "fasttext" and not binary:
        note(f"{output} holds whole words only; a .bin file also gives unseen words their fastText vectors")
    covered = sum(int(model.wv.get_vecattr(word, "count")) for word in model.wv.index_to_key)
    return {
        "output": str(output),
        "kind": kind,
        "width": width,
        "words": len(model.wv),
        "tokens": model.corpus_total_words,
        "coverage": round(covered / model.corpus_total_words, 4),
    }
