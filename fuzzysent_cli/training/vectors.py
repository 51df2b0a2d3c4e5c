"""The word vectors that training starts from: the bundled ones, a file, a download, or an encoder's."""

from collections import Counter
from pathlib import Path

import numpy as np

from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.features.semantic import CONTINUES, SubwordVectors, WordVectors
from fuzzysent_cli.features.sequence import SequenceInputs
from fuzzysent_cli.model.loading import BUNDLED, open_model_file
from fuzzysent_cli.training.vector_files import read_vector_file

_ENCODER_PREFIX = "subwords:"
# The downloader's own list would take a request to fetch, and a mistyped file name must not cause one.
_DOWNLOADS = (
    "glove-twitter-",
    "glove-wiki-gigaword-",
    "word2vec-",
    "fasttext-wiki-",
    "conceptnet-numberbatch-",
)


def bundled_vectors() -> WordVectors:
    return SequenceInputs.from_state(open_model_file(BUNDLED).arrays("inputs")).tables[0]


def _download(name: str) -> Path:
    from fuzzysent_cli.training.export import quietly
    from gensim import downloader

    try:
        with quietly():
            return Path(downloader.load(name, return_path=True))
    except Exception as error:
        cause = " ".join(str(error).split())[:200]
        raise FsentError(
            f"cannot download the vectors '{name}': {cause}; check the name, or give a file"
        ) from None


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
        if word and len(word.split()) == 1 and "\ufffd" not in word and row not in tokenizer.all_special_ids:
            key = word.lower() if text[0] == " " else CONTINUES + word.lower()
            if word.islower() or key not in rows:
                rows[key] = row
    vectors = table[list(rows.values())]
    return SubwordVectors.of(list(rows), vectors - vectors.mean(axis=0))


def _load(name: str, counts: Counter[str], keep: int) -> WordVectors:
    if Path(name).exists():
        return read_vector_file(Path(name), counts, keep)
    if name == "bundled":
        return bundled_vectors()
    if name.startswith(_ENCODER_PREFIX):
        return _encoder_vectors(name.removeprefix(_ENCODER_PREFIX))
    if name.startswith(_DOWNLOADS) and name[-1].isdigit():
        return read_vector_file(_download(name), counts, keep)
    raise FsentError(f"{name}: no such vector file; give a file, or a gensim name such as glove-twitter-100")


def load_vectors(names: list[str], counts: Counter[str], keep: int) -> list[WordVectors]:
    return [_load(name, counts, keep) for name in names or ["bundled"]]


def coverage(tables: list[WordVectors], counts: Counter[str]) -> list[float]:
    """For each table, the share of the training tokens that have a row of their own in it."""
    known = np.array([sum(count for word, count in counts.items() if word in table.rows) for table in tables])
    return (known / max(counts.total(), 1)).round(4).tolist()
