"""Choose and weigh the terms of the hybrid's bags of words."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.features.document_bag import BagOfWords, word_keys
from fuzzysent_cli.features.document_block import Block, Entries
from fuzzysent_cli.training.hybrid_terms import TermMatrix


def _chi_squared(observed: np.ndarray, targets: np.ndarray) -> np.ndarray:
    expected = np.outer(observed.sum(axis=1), targets.sum(axis=0) / targets.sum())
    return ((observed - expected) ** 2 / expected.clip(1e-12)).sum(axis=1)


def _leaning(observed: np.ndarray) -> np.ndarray:
    """The naive Bayes log-count ratio (Wang and Manning 2012), between the two labels that differ most."""
    smoothed = observed[:, observed.any(axis=0)] + 1
    return np.ptp(np.log(smoothed / smoothed.sum(axis=0)), axis=1)


class BagFitter:
    def __init__(self, terms: TermMatrix, settings: dict[str, Any]) -> None:
        self.terms, self.settings = terms, settings
        self.allowed = np.ones(len(terms.keys), bool)
        if settings["pick"] == "lexicon":
            scored = [word_keys(posts)[posts.analysis.phrases.at] for posts in terms.corpus.batches()]
            self.allowed = np.isin(terms.keys, np.concatenate(scored))

    def __call__(self, rows: np.ndarray, targets: np.ndarray) -> tuple[Block, Iterator[Entries]]:
        terms, settings, holds = self.terms, self.settings, self.terms.holds[rows].T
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
        bag = BagOfWords(terms.reading, terms.keys[kept], weights.astype(np.float32), settings["unit_length"])
        return bag, map(bag.weigh, terms.ngrams())
