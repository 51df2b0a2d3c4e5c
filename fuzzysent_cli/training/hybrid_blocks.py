"""Fit the hybrid's blocks. The texts are read once; what depends on labels is fitted again for each fold."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, hstack

from fuzzysent_cli.errors import UsageError
from fuzzysent_cli.features.document import DocumentInputs
from fuzzysent_cli.features.document_bag import Reading
from fuzzysent_cli.features.document_block import Block, Entries
from fuzzysent_cli.features.document_polarity import PolaritySums
from fuzzysent_cli.features.document_vectors import MeanVector
from fuzzysent_cli.features.posts import Posts
from fuzzysent_cli.features.semantic import WordVectors
from fuzzysent_cli.training.hybrid_bags import BagFitter
from fuzzysent_cli.training.hybrid_evidence import EvidenceFitter
from fuzzysent_cli.training.recipe import choose
from fuzzysent_cli.training.system import Task
from fuzzysent_cli.training.vectors import TrainingText, coverage, load_vectors

BLOCKS = ("bow", "bow-base", "word2vec", "polarity", "evidence")

# From the rows to learn from and their targets: a block, and its entries for every text.
Fitter = Callable[[np.ndarray, np.ndarray], tuple[Block, Entries]]


def _fixed(block: Block, posts: Posts) -> Fitter:
    entries = block.entries(posts)
    return lambda rows, targets: (block, entries)


def _mean_vector(table: WordVectors, posts: Posts, training_count: int, length: float) -> MeanVector:
    """Centred, and `length` long on average over the training texts; with 0, the plain mean."""
    # At the precision that the model file keeps, so that the classifier learns from what it will be given.
    table = type(table).from_state(table.state())
    plain = MeanVector(table, np.zeros(table.width), 1.0)
    means = plain.means(posts)[:training_count] if length else np.zeros((0, 0))
    means = means[means.any(axis=1)]
    if not len(means) or (spread := float(np.sqrt(means.var(axis=0).sum()))) < 1e-6:
        return plain
    return MeanVector(table, means.mean(axis=0), length / spread)


class Blocks:
    def __init__(self, task: Task) -> None:
        names, bags, words = task.recipe["blocks"]["blocks"], task.recipe["bags"], task.recipe["embedding"]
        if not names or not set(names) <= set(BLOCKS):
            raise UsageError(f"blocks takes one or more of {', '.join(BLOCKS)}")
        if task.vectors and "word2vec" not in names:
            raise UsageError("--vectors needs word2vec among the blocks")
        choose("pick", bags["pick"], dict.fromkeys(("chi2", "frequency", "lexicon")))
        posts = Posts(task.stages, task.texts)
        self.has_tokens = posts.analysis.tokens.lengths > 0
        self.facts: dict[str, Any] = {}
        self._fitters: list[Fitter] = []
        if "bow" in names:
            self._fitters.append(BagFitter(posts, Reading(bags["ngrams"], False, bags["syllables"]), bags))
        if "bow-base" in names:
            self._fitters.append(BagFitter(posts, Reading(bags["ngrams"], True, False), bags))
        if "word2vec" in names:
            cleaned = posts.cleaned[: task.training_count]
            counts = Counter(word for text in cleaned for word in text.lower().split())
            tables = load_vectors(
                task.vectors or ["train:word2vec"], TrainingText(cleaned, counts, task.job.seed), words
            )
            self.facts["coverage"] = coverage(tables, counts)
            for table in tables:
                block = _mean_vector(table, posts, task.training_count, words["mean_length"])
                self._fitters.append(_fixed(block, posts))
        if "polarity" in names:
            self._fitters.append(_fixed(PolaritySums(task.recipe["blocks"]["polarity_scale"]), posts))
        if "evidence" in names:
            self._fitters.append(EvidenceFitter(posts, task.recipe["blocks"]["evidence_scale"]))

    def fit(self, rows: np.ndarray, targets: np.ndarray) -> tuple[DocumentInputs, csr_matrix]:
        """The inputs that these rows teach, and what they make of all the task's texts."""
        fitted = [fitter(rows, targets) for fitter in self._fitters]
        parts = [
            csr_matrix((entries.values, (entries.rows, entries.columns)), (len(self.has_tokens), block.width))
            for block, entries in fitted
        ]
        return DocumentInputs([block for block, _ in fitted]), hstack(parts, format="csr")
