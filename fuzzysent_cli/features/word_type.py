"""The word-type vector: a one-hot Penn tag."""

import numpy as np

from fuzzysent_cli.text.tagger import TAGS

WIDTH = len(TAGS)


def word_type_vectors(tags: np.ndarray) -> np.ndarray:
    return np.eye(WIDTH, dtype=np.float32)[tags]
