"""Fit the hybrid's blocks. The texts are read once; what depends on labels is fitted again for each fold."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, hstack

from fuzzysent_cli.errors import FsentError, UsageError
from fuzzysent_cli.features.document import DocumentInputs
from fuzzysent_cli.features.document_bag import BagOfWords, Reading, word_keys
from fuzzysent_cli.features.document_block import Block, Entries
from fuzzysent_cli.features.document_polarity import PolaritySums
from fuzzysent_cli.features.document_vectors import MeanVector
from fuzzysent_cli.features.posts import Posts
from fuzzysent_cli.features.semantic import WordVectors
from fuzzysent_cli.training.recipe import choose
from fuzzysent_cli.training.system import Task
from fuzzysent_cli.training.vectors import TrainingText, coverage, load_vectors

BLOCKS = ("bow", "bow-base", "word2vec", "polarity")

# From the rows to learn from and their targets: a block, and its entries for every text.
Fitter = Callable[[np.ndarray, np.ndarray], tuple[Block, Entries]]


def _chi_squared(observed: np.ndarray, targets: np.ndarray) -> np.ndarray:
    expected = np.outer(observed.sum(axis=1), targets.sum(axis=0) / targets.sum())
    return ((observed - expected) ** 2 / expected.clip(1e-12)).sum(axis=1)


def _leaning(observed: np.ndarray) -> np.ndarray:
    """The naive Bayes log-count ratio (Wang and Manning 2012), between the two labels that differ most."""
    smoothed = observed[:, observed.any(axis=0)] + 1
    return np.ptp(np.log(smoothed / smoothed.sum(axis=0)), axis=1)


class BagFitter:
    def __init__(self, posts: Posts, reading: Reading, settings: dict[str, Any]) -> None:
        self.reading, self.settings = reading, settings
        self.ngrams = reading.ngrams(posts)
        self.keys, columns = np.unique(self.ngrams.keys, return_inverse=True)
        counts = csr_matrix(
            (np.ones(len(columns)), (self.ngrams.rows, columns)), (len(posts), len(self.keys))
        )
        self.holds = counts.sign()
        self.allowed = np.ones(len(self.keys), bool)
        if settings["pick"] == "lexicon":
            read = reading.posts(posts)
            self.allowed = np.isin(self.keys, word_keys(read)[read.analysis.phrases.at])

    def __call__(self, rows: np.ndarray, targets: np.ndarray) -> tuple[Block, Entries]:
        settings, holds = self.settings, self.holds[rows].T
        frequencies, observed = holds @ np.ones(len(rows)), holds @ (targets * len(rows) / targets.sum())
        merit = _chi_squared(observed, targets) if settings["pick"] == "chi2" else frequencies
        seen = np.flatnonzero(self.allowed & (frequencies > 0))
        if not len(seen):
            raise FsentError("the training texts have no word to count; check --text-field, or set pick=chi2")
        kept = np.sort(seen[np.argsort(-merit[seen], kind="stable")[: settings["terms"]]])
        if settings["unit_length"]:
            weights = np.log((len(rows) + 1) / (frequencies[kept] + 1)) + 1
        else:
            weights = np.log(len(rows) / frequencies[kept])
        weights *= _leaning(observed[kept]) ** settings["leaning"]
        bag = BagOfWords(self.reading, self.keys[kept], weights.astype(np.float32), settings["unit_length"])
        return bag, bag.weigh(self.ngrams)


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

    def fit(self, rows: np.ndarray, targets: np.ndarray) -> tuple[DocumentInputs, csr_matrix]:
        """The inputs that these rows teach, and what they make of all the task's texts."""
        fitted = [fitter(rows, targets) for fitter in self._fitters]
        parts = [
            csr_matrix((entries.values, (entries.rows, entries.columns)), (len(self.has_tokens), block.width))
            for block, entries in fitted
        ]
        return DocumentInputs([block for block, _ in fitted]), hstack(parts, format="csr")
