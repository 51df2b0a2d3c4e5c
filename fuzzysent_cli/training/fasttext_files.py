"""Read fastText's own binary format in one pass. gensim would hold all 7 GB of a release in memory."""

import struct
from collections.abc import Sequence

import numpy as np

from fuzzysent_cli.features.fasttext import FastTextVectors, Hashing, bucket_names
from fuzzysent_cli.features.semantic import WordVectors
from fuzzysent_cli.training.vector_rows import MOST_WIDTH, ByteStream, RowChoice, is_sound

MAGIC = struct.pack("<i", 793712314)
# Of the magic, version and arguments: dim, bucket, minn and maxn. Then the dictionary's size and words.
_HEADER = struct.Struct("<8x i 28x iii 12x ii 12x q")
_COUNT_AND_TYPE_BYTES = 9
_MATRIX = struct.Struct("<?qq")
_BLOCK_VALUES = 1 << 18
# In values, at two bytes each in the model file.
_WHOLE_TABLE, _MOST_KEPT = 4 << 20, 16 << 20


class QuantizedError(ValueError):
    """An .ftz file."""


def kept_buckets(hashing: Hashing, words: Sequence[str], width: int) -> np.ndarray:
    """Every bucket of a small table. Of a large one, those that these words use most."""
    if hashing.buckets * width <= _WHOLE_TABLE:
        return np.arange(hashing.buckets)
    buckets, uses = np.unique(hashing.ngrams(words)[0], return_counts=True)
    return np.sort(buckets[np.argsort(-uses, kind="stable")[: _MOST_KEPT // width]])


def with_buckets(
    words: WordVectors, hashing: Hashing, buckets: np.ndarray, vectors: np.ndarray
) -> FastTextVectors:
    table = np.concatenate([words.table, vectors])
    return FastTextVectors(words.names + bucket_names(buckets), table, hashing)


def _some_rows(stream: ByteStream, count: int, width: int, rows: np.ndarray) -> np.ndarray:
    """These rows, given in order, of the next `count`."""
    parts, step = [np.zeros((0, width), np.float32)], _BLOCK_VALUES // width
    for start in range(0, count, step):
        block = np.frombuffer(stream.take(4 * width * min(step, count - start)), "<f4").reshape(-1, width)
        parts.append(block[rows[slice(*np.searchsorted(rows, [start, start + step]))] - start])
    return np.concatenate(parts)


def read_fasttext(stream: ByteStream, choice: RowChoice) -> WordVectors:
    width, buckets, shortest, longest, entries, words, pruned = _HEADER.unpack(stream.take(_HEADER.size))
    chosen: dict[int, str] = {}
    for row in range(entries):
        key = stream.until(b"\0")
        stream.take(_COUNT_AND_TYPE_BYTES)
        # A classifier's labels follow its words.
        if row < words and (word := choice.consider(key)):
            chosen[row] = choice.spellings[word.lower()] = word
    if pruned > 0:
        raise QuantizedError
    quantized, *shape = _MATRIX.unpack(stream.take(_MATRIX.size))
    if quantized:
        raise QuantizedError
    if shape != [words + buckets, width] or buckets < 0 or not 0 < width <= MOST_WIDTH:
        raise ValueError
    vectors = _some_rows(stream, words, width, np.array(list(chosen), np.intp))
    spellings, hashing = list(chosen.values()), Hashing(shortest, longest, buckets)

    if has_ngrams := buckets > 0 and longest > 0:
        kept = kept_buckets(hashing, list(dict.fromkeys([*spellings, *choice.wanted])), width)
        needed = np.union1d(kept, hashing.ngrams(spellings)[0])
        ngrams = _some_rows(stream, buckets, width, needed)
        if not is_sound(ngrams).all():
            raise ValueError
        sums, counts = hashing.sums(spellings, ngrams, needed.searchsorted)
        vectors = (vectors + sums) / (counts + 1).astype(np.float32)
    for word, vector in zip(spellings, vectors, strict=True):
        choice.add(word, vector)
    table = choice.table(width)
    return with_buckets(table, hashing, kept, ngrams[needed.searchsorted(kept)]) if has_ngrams else table
