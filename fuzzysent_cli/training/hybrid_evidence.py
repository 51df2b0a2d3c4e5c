"""Fit the hybrid's naive Bayes block, so that no training row is judged by counts that include it."""

from collections.abc import Iterator

import numpy as np

from fuzzysent_cli.features.document_bag import columns_of
from fuzzysent_cli.features.document_block import Block, Entries
from fuzzysent_cli.features.document_evidence import READING, SUMMARIES, Evidence, summaries
from fuzzysent_cli.model.trained import text_digests
from fuzzysent_cli.training.corpus import batch_slices
from fuzzysent_cli.training.hybrid_terms import TermMatrix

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
    def __init__(self, terms: TermMatrix, deviation: float) -> None:
        self.terms, self.deviation = terms, deviation
        # Copies of a text share a fold.
        self.folds = (text_digests(terms.corpus.cleaned) % _FOLDS).astype(np.intp)

    def _summaries(self, keys: np.ndarray, ratios: np.ndarray, judge: np.ndarray) -> np.ndarray:
        """A row for each text, from the ratios of the fold that is its `judge`."""
        found = np.empty((len(judge), len(ratios) * SUMMARIES))
        for rows, posts in zip(batch_slices(len(judge)), self.terms.corpus.batches(), strict=True):
            tokens, ngrams = posts.analysis.tokens, READING.ngrams(posts)
            (columns, known), folds = columns_of(keys, ngrams), judge[rows][ngrams.rows]
            found[rows] = np.hstack(
                [summaries(tokens, ngrams, own[folds, columns] * known) for own in ratios]
            )
        return found

    def __call__(self, rows: np.ndarray, targets: np.ndarray) -> tuple[Block, Iterator[Entries]]:
        frequencies = self.terms.holds[rows].T @ np.ones(len(rows))
        kept = np.sort(
            np.argsort(-frequencies, kind="stable")[: min(_MOST_TERMS, np.count_nonzero(frequencies))]
        )
        keys, holds = self.terms.keys[kept], self.terms.holds[rows][:, kept].T
        targets = targets * len(rows) / targets.sum()
        # The counts without each fold in turn, and last the whole, which judges every other text.
        observed = [holds @ (targets * (self.folds[rows] != fold)[:, None]) for fold in range(_FOLDS + 1)]
        judge = np.full(len(self.folds), _FOLDS)
        judge[rows] = self.folds[rows]

        totals = targets.sum(axis=0)
        present = np.count_nonzero(totals)
        labels = np.argsort(-totals, kind="stable")[: 1 if present == 2 else min(present, _MOST_LABELS)]
        ratios = np.array([[_ratios(counts, label) for counts in observed] for label in labels])
        found = self._summaries(keys, ratios, judge)
        # A column counts by its correlation with its label. On a few rows, most are noise or worse.
        correlations = (_standard(found[rows]) * _standard(targets[:, labels.repeat(SUMMARIES)])).mean(axis=0)
        scale = self.deviation * correlations.clip(0) / found[rows].std(axis=0).clip(_TINY)
        block = Evidence(keys, ratios[:, -1], found[rows].mean(axis=0), scale)
        return block, (block.scaled(found[batch]) for batch in batch_slices(len(found)))
