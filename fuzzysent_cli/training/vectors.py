"""The word vectors that training starts from: bundled, a file, a download, an encoder's, or its own."""

import logging
import socket
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from fuzzysent_cli.errors import FsentError, brief, require_gensim
from fuzzysent_cli.features.fasttext import Hashing
from fuzzysent_cli.features.semantic import CONTINUES, SubwordVectors, WordVectors
from fuzzysent_cli.features.sequence import SequenceInputs
from fuzzysent_cli.model.loading import BUNDLED, open_model_file
from fuzzysent_cli.records.notes import note
from fuzzysent_cli.training.fasttext_files import kept_buckets, with_buckets
from fuzzysent_cli.training.progress import progress_bar
from fuzzysent_cli.training.vector_files import read_vector_file

if TYPE_CHECKING:
    from fuzzysent_cli.training.embedding import Kind

_ENCODER_PREFIX = "subwords:"
_TRAINED: dict[str, Kind] = {"train:word2vec": "word2vec", "train:fasttext": "fasttext"}
# The downloader's own list would take a request to fetch, and a mistyped file name must not cause one.
_DOWNLOADS = ("glove-twitter-", "glove-wiki-gigaword-", "word2vec-google-", "fasttext-wiki-")
_STALLED_SECONDS = 60
# For a recipe that says nothing of the tables to train.
_EMBEDDING = {"width": 100, "min_count": 10}
_POOR_COVERAGE = 0.5


class TrainingText(NamedTuple):
    cleaned: Sequence[str]
    # Of its tokens, in lower case.
    counts: Counter[str]
    seed: int


def bundled_vectors() -> WordVectors:
    return SequenceInputs.from_state(open_model_file(BUNDLED).arrays("inputs")).tables[0]


def _download(name: str) -> Path:
    from gensim import downloader

    from fuzzysent_cli.training.export import quietly

    # The downloader would ask the network for its list even so.
    if (cached := Path(downloader.BASE_DIR, name, f"{name}.gz")).is_file():
        return cached
    timeout = socket.getdefaulttimeout()
    socket.setdefaulttimeout(_STALLED_SECONDS)
    try:
        with quietly(), progress_bar(f"downloading {name}", None):
            logging.disable(logging.ERROR)
            return Path(downloader.load(name, return_path=True))
    except Exception as error:
        # With no network, gensim complains of its empty cache.
        cause = "no connection" if "local cache" in str(error) else brief(error)
        raise FsentError(
            f"cannot download the vectors '{name}': {cause}; check the name and the network, or give a file"
        ) from None
    finally:
        socket.setdefaulttimeout(timeout)


def _encoder_vectors(name: str) -> SubwordVectors:
    """The encoder's input vectors, by lower-case piece. "Obama" lends its vector where "obama" has none."""
    from fuzzysent_cli.training.encoder_system import fetching

    with fetching(name) as transformers:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        encoder = transformers.AutoModel.from_pretrained(name, trust_remote_code=False)
    table = encoder.get_input_embeddings().weight.detach().float().numpy()
    anchor = tokenizer.tokenize("a")
    rows: dict[str, int] = {}
    for piece, row in sorted(
        tokenizer.get_vocab().items(), key=lambda item: (item[0][1:] != item[0][1:].lower(), item[1])
    ):
        # Decoding after another piece shows whether this one starts a word, whatever the tokenizer's marks.
        text = tokenizer.convert_tokens_to_string([*anchor, piece]).lstrip().removeprefix("a")
        word = text.strip()
        if (
            word
            and word.isprintable()
            and " " not in word
            and "\ufffd" not in word
            and row not in tokenizer.all_special_ids
        ):
            key = word.lower() if text[0] == " " else CONTINUES + word.lower()
            if word.islower() or key not in rows:
                rows[key] = row
    vectors = table[list(rows.values())]
    return SubwordVectors.of(list(rows), vectors - vectors.mean(axis=0))


def _trained_vectors(kind: Kind, text: TrainingText, settings: dict[str, Any]) -> WordVectors:
    from fuzzysent_cli.training.embedding import train_embedding

    if not text.counts:
        raise FsentError("no training text has a word left after cleaning; check --text-field")
    own = {key.removeprefix("embed_"): value for key, value in settings.items() if key.startswith("embed_")}
    options: dict[str, Any] = _EMBEDDING | own
    # A handful of rows must still train.
    options["min_count"] = min(options["min_count"], max(text.counts.values()))
    sentences = (post.lower().split() for post in text.cleaned)
    trained = train_embedding(sentences, kind, seed=text.seed, **options).wv
    words = WordVectors.of(trained.index_to_key, trained.vectors)
    if kind == "word2vec":
        return words
    hashing = Hashing(trained.min_n, trained.max_n, trained.bucket)
    buckets = kept_buckets(hashing, words.names, words.width)
    return with_buckets(words, hashing, buckets, trained.vectors_ngrams[buckets])


def _file_vectors(name: str, path: Path, counts: Counter[str], keep: int) -> WordVectors:
    with progress_bar("reading vectors", None):
        vectors = read_vector_file(path, counts, keep)
    [share] = coverage([vectors], counts)
    if share < _POOR_COVERAGE:
        note(f"{name} covers only {share:.0%} of the training tokens; is it for this language and cleaning?")
    return vectors


def _loader(name: str, text: TrainingText, settings: dict[str, Any]) -> Callable[[], WordVectors]:
    if name == "bundled":
        return bundled_vectors
    if name in _TRAINED:
        require_gensim("training word vectors")
        return partial(_trained_vectors, _TRAINED[name], text, settings)
    if Path(name).exists() and not Path(name).is_dir():
        return partial(_file_vectors, name, Path(name), text.counts, settings["keep"])
    if name.startswith(_ENCODER_PREFIX):
        return partial(_encoder_vectors, name.removeprefix(_ENCODER_PREFIX))
    if name.startswith(_DOWNLOADS) and name[-1].isdigit() and Path(name).name == name:
        require_gensim(f"fetching {name}")
        return lambda: _file_vectors(name, _download(name), text.counts, settings["keep"])
    raise FsentError(
        f"{name}: no such vector file; give a file, a gensim name such as glove-twitter-100, "
        f"bundled, {' or '.join(_TRAINED)}"
    )


def load_vectors(names: list[str], text: TrainingText, settings: dict[str, Any]) -> list[WordVectors]:
    """These tables, or else those of `settings`, a recipe's [words]. A wrong name fails before any loads."""
    loaders = [_loader(name, text, settings) for name in names or settings.get("tables", ["bundled"])]
    return [load() for load in loaders]


def coverage(tables: list[WordVectors], counts: Counter[str]) -> list[float]:
    """For each table, the share of the training tokens that have a row of their own in it."""
    known = np.array([sum(count for word, count in counts.items() if word in table.rows) for table in tables])
    return (known / max(counts.total(), 1)).round(4).tolist()
