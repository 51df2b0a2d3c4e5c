"""Our sixth vector: the phrase's score, negation, either side of a contrast, and capitals."""

import numpy as np

from fuzzysent_cli.text.phrases import OUTWEIGHED, OUTWEIGHS, Phrases
from fuzzysent_cli.text.tokens import Tokens

WIDTH = 5
CODES = 6


def scope_codes(phrases: Phrases) -> np.ndarray:
    """A digit a token: 1 if negated, plus 2 if outweighed by a contrast or 4 if it outweighs."""
    return (phrases.negated + 2 * phrases.contrast).astype(np.uint8)


def _shouted(words: list[str]) -> np.ndarray:
    return np.array([len(word) > 2 and word.isupper() for word in words])


def context_columns(tokens: Tokens, phrase_scores: np.ndarray, codes: np.ndarray) -> list[np.ndarray]:
    contrast = codes >> 1
    return [phrase_scores, codes & 1, contrast == OUTWEIGHED, contrast == OUTWEIGHS, tokens.lookup(_shouted)]
