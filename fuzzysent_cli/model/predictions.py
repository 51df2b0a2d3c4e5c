"""From a model's probabilities to the `prediction` that a record carries."""

from typing import Any

import numpy as np

from fuzzysent_cli.errors import UsageError
from fuzzysent_cli.features.posts import Posts
from fuzzysent_cli.model.base import Model
from fuzzysent_cli.records.labels import FIVE, SCORES, THREE, TWO, polarity_of
from fuzzysent_cli.text.phrases import rounded
from fuzzysent_cli.text.scripts import Legibility

Prediction = dict[str, Any]
_SHOWN = {2: TWO, 3: THREE, 5: FIVE}
_UNITS = 10_000
# Enough posts to spread the cost of each array call, and few enough to keep memory low.
BATCH_SIZE = 4000


class Scorer:
    """Scores posts with one model, on `classes` sentiment classes or else the model's own."""

    def __init__(self, model: Model, classes: int | None = None) -> None:
        self.model = model
        self.labels: list[str] = model.card["labels"]
        self.is_sentiment = model.card["classes"] is not None
        self._legibility = Legibility(model.card["scripts"])
        if classes is not None and (
            not self.is_sentiment or classes not in _SHOWN or classes > len(self.labels)
        ):
            fitting = [str(count) for count in _SHOWN if self.is_sentiment and count <= len(self.labels)]
            remedy = f"use {' or '.join(fitting)}" if fitting else "leave it out"
            raise UsageError(
                f"--classes {classes} does not fit the model's labels ({', '.join(self.labels)}); {remedy}"
            )
        self.shown = _SHOWN[classes or model.card["classes"]] if self.is_sentiment else tuple(self.labels)
        self._values = np.array([SCORES.get(label, 0) for label in self.labels])
        self._polarities = np.array(
            [[polarity_of(label) == name for name in THREE] for label in self.labels], float
        )

    def _guess(self, neutral: float) -> np.ndarray:
        """No evidence either way: this much on neutral where there is one, the rest spread evenly."""
        if not (self.is_sentiment and "neutral" in self.labels):
            return np.full(len(self.labels), 1 / len(self.labels))
        return np.array(
            [
                neutral if label == "neutral" else (1 - neutral) / (len(self.labels) - 1)
                for label in self.labels
            ]
        )

    def probabilities(self, posts: Posts) -> tuple[np.ndarray, np.ndarray]:
        """A row over the model's labels for each post, and which posts it cannot read."""
        probabilities = self.model.probabilities(posts)
        probabilities[np.isnan(probabilities[:, 0])] = self._guess(neutral=1)
        unreadable = self._legibility.unreadable(posts.analysis.tokens)
        probabilities[unreadable] = self._guess(neutral=0.34)
        return probabilities, unreadable

    def scores(self, probabilities: np.ndarray) -> np.ndarray:
        return (probabilities * self._values).sum(axis=1)

    def choose(self, probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The probabilities of the classes shown, and the index of each post's label among them."""
        # Whole ten-thousandths add up exactly, so the label always agrees with the figures printed.
        units = np.rint(probabilities * _UNITS)
        if not self.is_sentiment:
            return units / _UNITS, probabilities.argmax(axis=1)
        polar = units @ self._polarities
        if self.shown == TWO:
            sides = (probabilities[:, :, None] * self._polarities[:, ::2]).sum(axis=1) + 1e-12
            return np.rint(sides / sides.sum(axis=1, keepdims=True) * _UNITS) / _UNITS, sides.argmax(axis=1)
        polarity = polar.argmax(axis=1)
        if self.shown == THREE:
            return polar.clip(max=_UNITS) / _UNITS, polarity
        by_polarity = (1 - (units[:, 0] > units[:, 1]), 2, 3 + (units[:, 4] > units[:, 3]))
        return units / _UNITS, np.choose(polarity, by_polarity)

    def predict(self, posts: Posts) -> list[Prediction]:
        probabilities, unreadable = self.probabilities(posts)
        shown, chosen = self.choose(probabilities)
        scores = rounded(self.scores(probabilities)).tolist() if self.is_sentiment else [None] * len(posts)
        names, model_id = self.shown, self.model.card["id"]
        predictions = [
            {
                "label": names[best],
                "score": score,
                "confidence": row[best],
                "probs": dict(zip(names, row)),  # noqa: B905 (a keyword would double the cost)
                "model": model_id,
            }
            for best, score, row in zip(chosen.tolist(), scores, shown.tolist(), strict=True)
        ]
        if self.shown == TWO:
            # Calling an empty post either one would skew the shares.
            for row in np.flatnonzero(posts.analysis.tokens.lengths == 0).tolist():
                certain = {label: float(label == "neutral") for label in THREE}
                predictions[row] |= {"label": "neutral", "confidence": 1.0, "probs": certain}
        for row in np.flatnonzero(unreadable).tolist():
            predictions[row]["unreadable"] = True
        for row in self.model.cut(posts):
            predictions[row]["truncated"] = True
        return predictions
