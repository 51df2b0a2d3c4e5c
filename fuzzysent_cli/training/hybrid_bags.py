"""Choose and weigh the terms of the hybrid's bags of words."""

from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.features.document_bag import BagOfWords, Ngrams, Reading, word_keys
from fuzzysent_cli.features.document_block import Block, Entries
from fuzzysent_cli.features.posts import Posts


def term_matrix(ngrams: Ngrams) -> tuple[np.ndarray, csr_matrix]:
    """The distinct keys, sorted, and which of them each post holds."""
    keys, columns = np.unique(ngrams.keys, return_inverse=True)
    counts = csr_matrix((np.ones(len(columns)), (ngrams.rows, columns)), (len(ngrams.lengths), len(keys)))
    return keys, counts.sign()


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
        self.keys, self.holds = term_matrix(self.ngrams)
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
