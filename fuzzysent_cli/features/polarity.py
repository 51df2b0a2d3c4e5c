"""The polarity vector: a sentiment word's score, or the weight of a modifier or negator that acts on one."""

import numpy as np

from fuzzysent_cli.text.phrases import Phrases

WIDTH = 1
# The paper maps a modifier's ±100% to ±0.25.
_MODIFIER_SCALE = 0.25


def polarity_values(phrases: Phrases) -> np.ndarray:
    return phrases.word_scores + phrases.modifier_weights * np.float32(_MODIFIER_SCALE) + phrases.is_negator
