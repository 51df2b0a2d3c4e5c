"""Which n-grams each text of a corpus holds."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_matrix, vstack

from fuzzysent_cli.features.document_bag import Ngrams, Reading, ngrams_of
from fuzzysent_cli.training.corpus import Corpus


class TermMatrix:
    """`keys` are distinct and sorted, and `holds` has a row for each text and a column for each key."""

    def __init__(self, corpus: Corpus, reading: Reading) -> None:
        self.reading = reading
        if not reading.dictionaries:
            corpus = Corpus(reading.plain_stages(corpus.stages), corpus.texts)
        self.corpus = corpus
        batches = [_distinct(ngrams) for ngrams in self.ngrams()]
        self.keys = np.unique(np.concatenate([keys for keys, _ in batches]))
        self.holds = vstack([self._widened(*batch) for batch in batches], format="csr")

    def ngrams(self) -> Iterator[Ngrams]:
        """For each batch. They are quick to find again, and would take a kilobyte a tweet to keep."""
        return (ngrams_of(posts, self.reading.longest) for posts in self.corpus.batches())

    def _widened(self, keys: np.ndarray, holds: csr_matrix) -> csr_matrix:
        """In place, or every batch would be held twice."""
        holds.resize(holds.shape[0], len(self.keys))
        holds.indices[:] = np.searchsorted(self.keys, keys)[holds.indices]
        return holds


def _distinct(ngrams: Ngrams) -> tuple[np.ndarray, csr_matrix]:
    keys, columns = np.unique(ngrams.keys, return_inverse=True)
    cells = np.ones(len(columns), bool), (ngrams.rows, columns)
    return keys, csr_matrix(cells, (len(ngrams.lengths), len(keys)))
