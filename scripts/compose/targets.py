"""How strong a composed phrase is, from -1 to 1, and the five probabilities that stand for a strength."""

import math
from functools import cache

import numpy as np

from fuzzysent_cli.records.labels import FIVE, SCORES

CEILING = 0.95

# A bell over the five labels, this wide, leaves the nearest label about four fifths of the mass.
_WIDTH, _FLOOR = 0.23, 0.002
_VALUES = np.array([SCORES[label] for label in FIVE])
_BELLS = np.exp(-(((np.linspace(-1.6, 1.6, 6401)[:, None] - _VALUES) / _WIDTH) ** 2) / 2)
_PROBS = _BELLS / _BELLS.sum(1, keepdims=True) * (1 - 5 * _FLOOR) + _FLOOR
_EXPECTED = _PROBS @ _VALUES


@cache
def probabilities(strength: float) -> dict[str, float]:
    """The distribution whose expected value is `strength`."""
    row = _PROBS[np.searchsorted(_EXPECTED, min(max(strength, -CEILING), CEILING))]
    return dict(zip(FIVE, row.round(4).tolist(), strict=True))


def from_lexicon(score: float) -> float:
    """Said outright, a mild word ("slow") is still an opinion; the strongest keep room to be intensified."""
    size = np.interp(abs(score), (0, 0.15, 0.2, 0.3, 0.5, 0.7, 0.9), (0, 0.2, 0.28, 0.42, 0.52, 0.68, 0.83))
    return math.copysign(size, score)


def modified(strength: float, percent: float) -> float:
    """An intensifier closes part of the gap to the ceiling; a diminisher scales down, and keeps the sign."""
    if percent < 0:
        return strength * (0.94 + 0.0072 * percent)
    size = abs(strength)
    gain = (CEILING - size) * (1 - math.exp(-percent / 50)) * min(1, size / 0.5)
    return math.copysign(size + gain, strength)


def negated(strength: float) -> float:
    """No mirror: "not good" is milder than "bad", and "not bad" is just above neutral."""
    if strength > 0:
        return -0.44 + 0.3 * max(0, strength - 0.55)
    return 0.2 - 0.25 * max(0, -strength - 0.55)


def outweighing(winner: float, loser: float) -> float:
    """Of two opposed opinions, the one that counts is tempered by the other, but keeps its side."""
    return math.copysign(max(0.31, 0.95 * abs(winner) - 0.18 * abs(loser)), winner)


def with_emoji(text: float, emoji: float) -> float:
    if abs(text) < 0.25:
        return text * 0.6 + emoji * 0.8
    if text * emoji > 0:
        return modified(max(text, emoji * 0.9, key=abs), 30 * abs(emoji))
    # A smile seldom rescues a complaint, and tears or a weary face often go with praise.
    return text * 0.85 + emoji * 0.15 if text < 0 or emoji > -0.4 else text * 0.45 + emoji * 0.55
