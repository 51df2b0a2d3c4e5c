"""Rows for the sentiment words that a table of word vectors lacks."""

import numpy as np

from fuzzysent_cli.features.semantic import WordVectors
from fuzzysent_cli.text.lexicon import Lexicon

# SentiWordNet is often wrong, so only its clearer adjectives count, and for less.
_LEAST_GRADE, _GRADE_SHARE = 0.4, 0.7
_BANDWIDTH = 0.1


def with_lexicon_rows(vectors: WordVectors, lexicon: Lexicon) -> WordVectors:
    """Each gets the mean vector of the words that score about the same. Its pieces would say little of it."""
    scores = {
        word: _GRADE_SHARE * float(score)
        for word, word_class, score in zip(*lexicon.columns("sentiwordnet", 3), strict=True)
        if word_class == "a" and abs(float(score)) >= _LEAST_GRADE
    }
    written = {term: float(score) for term, score in lexicon.mapping("sentiment").items() if term.isalpha()}
    known = [word for word, score in written.items() if score and word in vectors.rows]
    new = {word: score for word, score in (scores | written).items() if score and word not in vectors.rows}
    if not known or not new:
        return vectors
    distances = np.array(list(new.values()))[:, None] - [written[word] for word in known]
    weights = np.exp(-((distances / _BANDWIDTH) ** 2))
    rows = weights / weights.sum(axis=1, keepdims=True) @ vectors.vectors(known)
    return vectors.with_rows(
        vectors.names + list(new), np.concatenate([vectors.table, rows], dtype=np.float32)
    )
