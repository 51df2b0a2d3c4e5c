"""Writing systems, so that a model can tell which posts it cannot read."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np

from fuzzysent_cli.text.chunks import MENTION
from fuzzysent_cli.text.tokens import Tokens

_LEAST_SHARE = 0.02
# One of these characters says about as much as three letters.
_DENSE = ("CJK", "HANGUL", "HIRAGANA", "KATAKANA")


@cache
def _script(letter: str) -> str:
    return unicodedata.name(letter, "UNKNOWN").replace("-", " ").split()[0]


def scripts_of(texts: Iterable[str]) -> list[str]:
    """The scripts that make up a fair share of the letters."""
    scripts: Counter[str] = Counter()
    for character, count in Counter("".join(texts).replace(MENTION, "")).items():
        if character.isalpha():
            scripts[_script(character)] += count
    return sorted(script for script, count in scripts.items() if count >= _LEAST_SHARE * scripts.total())


class Legibility:
    def __init__(self, scripts: Sequence[str]) -> None:
        self._scripts = frozenset(scripts)
        self._latin = 1 if "LATIN" in scripts else -1

    def _balance(self, words: list[str]) -> np.ndarray:
        """Letters in known scripts, less those in others. Mentions and emoji names are in no script."""
        latin = self._latin
        return np.array(
            [latin * len(word) if word.isascii() and word.isalpha() else self._weigh(word) for word in words]
        )

    def _weigh(self, word: str) -> int:
        if word[0] in "@:" or word.isdigit():
            return 0
        scripts = [_script(character) for character in word if character.isalpha()]
        if len(scripts) == 1 and scripts[0] not in ("CJK", "HANGUL"):
            # A lone letter is mostly part of a face, such as the shrug's.
            return int(scripts[0] in self._scripts)
        return sum((1 if s in self._scripts else -1) * (3 if s in _DENSE else 1) for s in scripts)

    def unreadable(self, tokens: Tokens) -> np.ndarray:
        """Whether each text is mostly in scripts that the model was not trained on."""
        return np.bincount(tokens.text_of, tokens.lookup(self._balance), len(tokens.lengths)) < 0
