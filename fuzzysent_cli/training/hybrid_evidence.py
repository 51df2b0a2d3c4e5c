"""Fit the hybrid's naive Bayes block, so that no training row is judged by counts that include it."""

import numpy as np

from fuzzysent_cli.features.document_bag import columns_of
from fuzzysent_cli.features.document_block import Block, Entries
from fuzzysent_cli.features.document_evidence import READING, SUMMARIES, Evidence, summaries
from fuzzysent_cli.features.posts import Posts
from fuzzysent_cli.model.trained import text_digests
from fuzzysent_cli.training.hybrid_bags import term_matrix

_FOLDS = 5
_MOST_TERMS = 100_000
# Each label adds dense columns, so only the commonest have them.
_MOST_LABELS = 10
_TINY = 1e-6


def _ratios(observed: np.ndarray, label: int) -> np.ndarray:
    """Each term's log-count ratio for one label against the rest; 0 for a term that was never seen."""
    seen = observed.any(axis=1)
    sides = np.array([observed[seen, label], observed[seen].sum(axis=1) - observed[seen, label]]) + 1
    ratios = np.zeros(len(observed), np.float32)
    ratios[seen] = np.subtract(*np.log(sides / sides.sum(axis=1, keepdims=True)))
    return ratios


def _standard(columns: np.ndarray) -> np.ndarray:
    return (columns - columns.mean(axis=0)) / columns.std(axis=0).clip(_TINY)


class EvidenceFitter:
    def __init__(self, posts: Posts, deviation: float) -> None:
        self.tokens, self.deviation = posts.analysis.tokens, deviation
        self.ngrams = READING.ngrams(posts)
        self.keys, self.holds = term_matrix(self.ngrams)
        # Copies of a text share a fold.
        self.folds = (text_digests(posts.cleaned) % _FOLDS).astype(np.intp)

    def __call__(self, rows: np.ndarray, targets: np.ndarray) -> tuple[Block, Entries]:
        frequencies = self.holds[rows].T @ np.ones(len(rows))
        kept = np.sort(
            np.argsort(-frequencies, kind="stable")[: min(_MOST_TERMS, np.count_nonzero(frequencies))]
        )
        holds, targets = self.holds[rows][:, kept].T, targets * len(rows) / targets.sum()
        # The counts without each fold in turn, and last the whole, which judges every other text.
        observed = [holds @ (targets * (self.folds[rows] != fold)[:, None]) for fold in range(_FOLDS + 1)]
        judge = np.full(len(self.folds), _FOLDS)
        judge[rows] = self.folds[rows]

        totals = targets.sum(axis=0)
        present = np.count_nonzero(totals)
        labels = np.argsort(-totals, kind="stable")[: 1 if present == 2 else min(present, _MOST_LABELS)]
        ratios = np.array([[_ratios(counts, label) for counts in observed] for label in labels])
        columns, known = columns_of(self.keys[kept], self.ngrams)
        found = np.hstack(
            [
                summaries(self.tokens, self.ngrams, own[judge[self.ngrams.rows], columns] * known)
                for own in ratios
            ]
        )
        # A column counts by its correlation with its label. On a few rows, most are noise or worse.
        correlations = (_standard(found[rows]) * _standard(targets[:, labels.repeat(SUMMARIES)])).mean(axis=0)
        scale = self.deviation * correlations.clip(0) / found[rows].std(axis=0).clip(_TINY)
        block = Evidence(self.keys[kept], ratios[:, -1], found[rows].mean(axis=0), scale)
        return block, block.scaled(found)
