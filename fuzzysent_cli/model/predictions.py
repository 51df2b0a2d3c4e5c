"""From a model's probabilities to the `prediction` that a record carries."""

import sys
from typing import Any

import numpy as np
import orjson

from fuzzysent_cli.errors import UsageError
from fuzzysent_cli.features.posts import Posts
from fuzzysent_cli.model.base import Model
from fuzzysent_cli.records.labels import FIVE, SCORES, THREE, TWO, polarity_of
from fuzzysent_cli.records.strings import Pieces, Strings, where, zipped
from fuzzysent_cli.text.phrases import rounded
from fuzzysent_cli.text.scripts import Legibility

Prediction = dict[str, Any]
_SHOWN = {2: TWO, 3: THREE, 5: FIVE}
_UNITS = 10_000


def flag(name: str, rows: np.ndarray) -> Pieces:
    """A member that only the predictions marked True have."""
    return where(rows, b',"%s":true' % name.encode())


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

    def members(self, posts: Posts) -> Pieces:
        """The JSON of each post's prediction, without its braces."""
        probabilities, unreadable = self.probabilities(posts)
        shown, chosen = self.choose(probabilities)
        confidence = shown[np.arange(len(posts)), chosen]
        # Of two classes, calling an empty post either one would skew the shares.
        is_empty = (posts.analysis.tokens.lengths == 0) & (self.shown == TWO)
        shown[is_empty], chosen[is_empty], confidence[is_empty] = 0, len(self.shown), 1
        names = [orjson.dumps(name) for name in (*self.shown, "neutral")]
        first, *others = map(Strings.numbers, shown.T.copy())
        pieces: Pieces = [b'"label":', Strings.of(names)[chosen], b',"score":']
        pieces.append(Strings.numbers(rounded(self.scores(probabilities))) if self.is_sentiment else b"null")
        pieces += [b',"confidence":', Strings.numbers(confidence)]
        pieces += [b',"probs":{%s:' % names[0], first, *where(is_empty, b',"neutral":1.0')]
        for name, column in zip(names[1:-1], others, strict=True):
            pieces += [b",%s:" % name, column]
        pieces.append(b'},"model":' + orjson.dumps(self.model.card["id"]))
        return pieces + flag("unreadable", unreadable) + flag("truncated", self.model.cut(posts))

    def predict(self, posts: Posts) -> list[Prediction]:
        predictions = zipped([b"{", *self.members(posts), b"}"]).parsed()
        # Callers keep these, and a copy of the same names in each would add up.
        for each in predictions:
            each["label"], each["model"] = sys.intern(each["label"]), sys.intern(each["model"])
        return predictions
