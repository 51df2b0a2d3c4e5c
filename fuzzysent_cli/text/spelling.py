"""Stretched and misspelt words, mended by word frequency."""

import itertools
import re
from functools import cached_property
from typing import Any

from fuzzysent_cli.text.lexicon import Lexicon

_STRETCH = re.compile(r"([^\W\d_])\1\1+", re.IGNORECASE)
_MOST_STRETCHES = 4


class Speller:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon

    def unstretch(self, word: str) -> str:
        """Each run of three or more letters becomes one or two, whichever gives the commoner word."""
        pieces = _STRETCH.split(word)
        if len(pieces) > 2 * _MOST_STRETCHES + 1 or (
            word.isupper() and len(word) <= 4 and word[0] == word[1]
        ):
            return word if len(word) <= 4 else _STRETCH.sub(r"\1\1", word)
        choices = [(piece, piece * 2) if index % 2 else (piece,) for index, piece in enumerate(pieces)]
        candidates = map("".join, itertools.product(*choices))
        return max(candidates, key=lambda candidate: self._rank(candidate.lower()))

    def _rank(self, word: str) -> tuple[bool, int]:
        # People stretch words for feeling: "tooo" is "too", though "to" is commoner.
        return word in self._expressive, self._lexicon.word_counts.get(word, 0)

    @cached_property
    def _expressive(self) -> set[str]:
        scores = self._lexicon.mapping("sentiment")
        return {*self._lexicon.function_words, *(word for word in scores if float(scores[word]))}

    def correct(self, word: str) -> str:
        """Capitals mark a name, and short words have too many neighbours, so both are left alone."""
        if not (word.islower() and word.isalpha() and word.isascii() and 4 <= len(word) <= 30):
            return word
        if word in self._known or word in self._lexicon.negators:
            return word
        from symspellpy import Verbosity

        suggestions = self._symspell.lookup(word, Verbosity.TOP)
        return (
            suggestions[0].term if suggestions and suggestions[0].term not in self._lexicon.negators else word
        )

    @cached_property
    def _known(self) -> dict[str, int]:
        """The word list holds slang too, for splitting hashtags, and common misspellings are slang."""
        slang = self._lexicon.mapping("slang")
        negations = {
            term
            for term, standard in slang.items()
            if not self._lexicon.negators.isdisjoint(standard.split())
        }
        return {
            word: count
            for word, count in self._lexicon.word_counts.items()
            if word not in slang or word in negations
        }

    @cached_property
    def _symspell(self) -> Any:
        from symspellpy import SymSpell

        checker = SymSpell(max_dictionary_edit_distance=1)
        for word, count in self._known.items():
            checker.create_dictionary_entry(word, count)
        return checker
