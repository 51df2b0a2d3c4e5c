"""Fit the hybrid's blocks. The texts are cleaned once, and what depends on labels is fitted for each fold."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, hstack

from fuzzysent_cli.errors import UsageError
from fuzzysent_cli.features.document import DocumentInputs
from fuzzysent_cli.features.document_bag import Reading
from fuzzysent_cli.features.document_block import Block, Entries
from fuzzysent_cli.features.document_evidence import READING
from fuzzysent_cli.features.document_polarity import PolaritySums
from fuzzysent_cli.features.document_vectors import MeanVector
from fuzzysent_cli.features.semantic import WordVectors
from fuzzysent_cli.training.corpus import Corpus, batch_slices
from fuzzysent_cli.training.hybrid_bags import BagFitter
from fuzzysent_cli.training.hybrid_evidence import EvidenceFitter
from fuzzysent_cli.training.hybrid_terms import TermMatrix
from fuzzysent_cli.training.recipe import choose
from fuzzysent_cli.training.system import Task
from fuzzysent_cli.training.vectors import TrainingText, coverage, load_vectors

BLOCKS = ("bow", "bow-base", "word2vec", "polarity", "evidence")

# From the rows to learn from and their targets: a block, and its entries for each batch of the corpus.
Fitter = Callable[[np.ndarray, np.ndarray], tuple[Block, Iterator[Entries]]]


class _GrowingMatrix:
    """Stacks sparse rows in place, where `vstack` would hold them all twice."""

    def __init__(self) -> None:
        self._values, self._columns, self._counts = bytearray(), bytearray(), [np.zeros(1, np.intp)]

    def add(self, rows: csr_matrix) -> None:
        self._values += rows.data.astype(np.float64).tobytes()
        self._columns += rows.indices.astype(np.int32).tobytes()
        self._counts.append(np.diff(rows.indptr))

    def matrix(self, width: int) -> csr_matrix:
        bounds = np.concatenate(self._counts).cumsum()
        cells = np.frombuffer(self._values, np.float64), np.frombuffer(self._columns, np.int32), bounds
        return csr_matrix(cells, (len(bounds) - 1, width))


def _fixed(block: Block, corpus: Corpus) -> Fitter:
    return lambda rows, targets: (block, map(block.entries, corpus.batches()))


def _mean_vector(table: WordVectors, corpus: Corpus, training_count: int, length: float) -> MeanVector:
    """Centred, and `length` long on average over the training texts; with 0, the plain mean."""
    # At the precision that the model file keeps, so that the classifier learns from what it will be given.
    table = type(table).from_state(table.state())
    plain = MeanVector(table, np.zeros(table.width), 1.0)
    if not length:
        return plain
    count, origin, sums = 0, np.zeros(table.width), np.zeros((1, 2, table.width))
    for means in map(plain.means, corpus.batches(training_count)):
        own = means[means.any(axis=1)]
        if len(own) and not count:
            origin = own[0]  # measured from one of them, equal rows have no spread at all
        count += len(own)
        offsets = own - origin
        # Row by row, so that the batches' size changes no rounding.
        sums = np.concatenate([sums, np.stack([offsets, offsets**2], axis=1)]).sum(axis=0, keepdims=True)
    shift, square = sums[0] / max(count, 1)
    spread = float(np.sqrt((square - shift**2).clip(0).sum()))
    return plain if spread < 1e-6 else MeanVector(table, origin + shift, length / spread)


class Blocks:
    def __init__(self, task: Task) -> None:
        names, bags, words = task.recipe["blocks"]["blocks"], task.recipe["bags"], task.recipe["embedding"]
        if not names or not set(names) <= set(BLOCKS):
            raise UsageError(f"blocks takes one or more of {', '.join(BLOCKS)}")
        if task.vectors and "word2vec" not in names:
            raise UsageError("--vectors needs word2vec among the blocks")
        choose("pick", bags["pick"], dict.fromkeys(("chi2", "frequency", "lexicon")))
        corpus = Corpus(task.stages, task.texts)
        terms = cache(partial(TermMatrix, corpus))
        self.has_tokens = np.fromiter(map(bool, corpus.cleaned), bool)
        self.facts: dict[str, Any] = {}
        self._fitters: list[Fitter] = []
        if "bow" in names:
            self._fitters.append(BagFitter(terms(Reading(bags["ngrams"], False, bags["syllables"])), bags))
        if "bow-base" in names:
            self._fitters.append(BagFitter(terms(Reading(bags["ngrams"], True, False)), bags))
        if "word2vec" in names:
            counts = corpus.word_counts(task.training_count)
            text = TrainingText(corpus.cleaned[: task.training_count], counts, task.job.seed)
            tables = load_vectors(task.vectors or ["train:word2vec"], text, words)
            self.facts["coverage"] = coverage(tables, counts)
            for table in tables:
                block = _mean_vector(table, corpus, task.training_count, words["mean_length"])
                self._fitters.append(_fixed(block, corpus))
        if "polarity" in names:
            self._fitters.append(_fixed(PolaritySums(task.recipe["blocks"]["polarity_scale"]), corpus))
        if "evidence" in names:
            self._fitters.append(EvidenceFitter(terms(READING), task.recipe["blocks"]["evidence_scale"]))

    def fit(
        self, rows: np.ndarray, targets: np.ndarray, held: np.ndarray
    ) -> tuple[DocumentInputs, csr_matrix, csr_matrix]:
        """The inputs that `rows` teach, and what they make of those rows and of `held`. Both are sorted."""
        blocks, entries = zip(*(fitter(rows, targets) for fitter in self._fitters), strict=True)
        learned, scored = _GrowingMatrix(), _GrowingMatrix()
        for batch, *parts in zip(batch_slices(len(self.has_tokens)), *entries, strict=True):
            sides = [
                csr_matrix((part.values, (part.rows, part.columns)), (batch.stop - batch.start, block.width))
                for block, part in zip(blocks, parts, strict=True)
            ]
            features = hstack(sides, format="csr")
            for matrix, wanted in ((learned, rows), (scored, held)):
                matrix.add(features[wanted[(wanted >= batch.start) & (wanted < batch.stop)] - batch.start])
        width = sum(block.width for block in blocks)
        return DocumentInputs(list(blocks)), learned.matrix(width), scored.matrix(width)

    def release(self) -> None:
        """After the last `fit`: free the cleaned texts and their terms, since an SVM copies all its rows."""
        self._fitters.clear()
