"""The lexicon rule: add up the scores of the sentiment words and their phrases."""

import numpy as np

from fuzzysent_cli.features.posts import Posts
from fuzzysent_cli.model.base import Model
from fuzzysent_cli.model.trained import softmax
from fuzzysent_cli.records.labels import FIVE
from fuzzysent_cli.text.settings import TextSettings
from fuzzysent_cli.text.stages import TextStages

# Indexed by a token's side of a contrast: none, outweighed, outweighs.
_CONTRAST_WEIGHTS = np.array([1.0, 0.4, 1.3])


def rule_totals(posts: Posts) -> np.ndarray:
    tokens, marks = posts.analysis.tokens, posts.marks
    weighted = marks.phrase * _CONTRAST_WEIGHTS[marks.scope[marks.at] >> 1]
    return np.bincount(tokens.text_of[marks.at], weighted, len(posts))


def rule_probabilities(totals: np.ndarray, thresholds: np.ndarray, sharpness: float) -> np.ndarray:
    """Each label's probability passes the one before it at its threshold (adjacent-category logits)."""
    steps = sharpness * (np.tanh(totals)[:, None] - thresholds)
    return softmax(np.cumsum(np.pad(steps, ((0, 0), (1, 0))), axis=1))


class RuleModel(Model):
    def __init__(self, lang: str) -> None:
        self.stages = TextStages(TextSettings(lang))
        tuned = self.stages.lexicon.mapping("rule")
        self._thresholds = np.array([float(tuned[label]) for label in FIVE[1:]])
        self._sharpness = float(tuned["sharpness"])
        self.card = {
            "id": f"rule-{self.stages.lexicon.digest >> 8:06x}",
            "labels": list(FIVE),
            "classes": 5,
            "scripts": ["LATIN"],
            "settings": {"lang": lang},
            "thresholds": dict(zip(FIVE[1:], self._thresholds.tolist(), strict=True)),
        }

    def probabilities(self, posts: Posts) -> np.ndarray:
        probabilities = rule_probabilities(rule_totals(posts), self._thresholds, self._sharpness)
        probabilities[posts.analysis.tokens.lengths == 0] = np.nan
        return probabilities
