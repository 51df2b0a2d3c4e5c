"""Write each token in its standard form, or drop it."""

import re

import regex

from fuzzysent_cli.text.emoji_names import emoji_names
from fuzzysent_cli.text.lexicon import Lexicon
from fuzzysent_cli.text.settings import TextSettings
from fuzzysent_cli.text.spelling import Speller

_PICTURE = regex.compile(r"\p{ExtPict}|\p{Regional_Indicator}|.\u20e3")
_TRIPLE = re.compile(r"(.)\1\1")
_WORD_STEPS = {"spelling", "lowercase", "lemmas", "drop-stopwords"}
_DROPPED_BY = {"#": "drop-hashtags", "@": "drop-mentions"}


class TokenRewriter:
    def __init__(self, settings: TextSettings, lexicon: Lexicon) -> None:
        self._steps = steps = settings.steps
        self._lexicon = lexicon
        self._speller = Speller(lexicon)
        self._unstretches, self._changes_words = "stretch" in steps, not steps.isdisjoint(_WORD_STEPS)
        self._slang = lexicon.mapping("slang") if "slang" in steps else {}
        for term, _, _ in settings.lexicon:
            self._slang.pop(term.lower(), None)
        self._lemmas = lexicon.mapping("lemmas") if "lemmas" in steps else {}
        self._fixed = {"RT": ""} if "retweets" in steps else {}
        for face, usual in lexicon.mapping("emoticons").items() if "tokens" in steps else ():
            self._fixed[face] = "" if "drop-punctuation" in steps else usual if "emoticons" in steps else face

    def rewrite(self, tokens: list[str]) -> list[str]:
        """For each token, none or more with spaces between them."""
        fixed = self._fixed
        if "tokens" not in self._steps:
            return [fixed.get(token, token) for token in tokens]
        return [
            fixed[token] if token in fixed else self._word(token) if token.isalpha() else self._other(token)
            for token in tokens
        ]

    def _other(self, token: str) -> str:
        steps, first = self._steps, token[0]
        if not token.isascii() and _PICTURE.match(token):
            return emoji_names(token) if "emoji" in steps else token
        if first.isdigit() and token[-1].isdigit() and token not in self._slang:
            return "" if "drop-numbers" in steps else token
        if first.isalnum():
            return self._word(token)
        if first in _DROPPED_BY and len(token) > 1:
            return "" if _DROPPED_BY[first] in steps else token
        if "drop-punctuation" in steps:
            return ""
        return "..." if token.startswith("..") else token[:3]

    def _word(self, word: str) -> str:
        lowered = word.lower()
        if self._unstretches and _TRIPLE.search(lowered):
            word = self._speller.unstretch(word)
            lowered = word.lower()
        word = self._slang.get(lowered, word)
        return " ".join(map(self._changed, word.split())) if self._changes_words else word

    def _changed(self, word: str) -> str:
        if "spelling" in self._steps:
            word = self._speller.correct(word)
        lowered = word.lower()
        if lowered not in self._lexicon.function_words:
            if "drop-stopwords" in self._steps and lowered in self._lexicon.stopwords:
                return ""
            word = self._lemmas.get(lowered, word)
        return word.lower() if "lowercase" in self._steps else word
