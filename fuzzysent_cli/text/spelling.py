"""Stretched, run-together and misspelt words, mended by word frequency."""

import itertools
import math
import re
from functools import cached_property
from typing import Any

from fuzzysent_cli.text.lexicon import Lexicon

_STRETCH = re.compile(r"([^\W\d_])\1\1+", re.IGNORECASE)
_CASE_PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_LONGEST_HASHTAG = 60
_MOST_STRETCHES = 4
_BEAM = 2.5
# In nats, on the scale of a word's surprisal. An unknown word of average length costs about two rare ones.
_UNKNOWN_COST, _UNKNOWN_COST_PER_LETTER = 12.0, 1.7


class Speller:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon

    def unstretch(self, word: str) -> str:
        """Each run of three or more letters becomes one or two, whichever gives the commoner word."""
        counts = self._lexicon.word_counts
        pieces = _STRETCH.split(word)
        if len(pieces) > 2 * _MOST_STRETCHES + 1 or (
            word.isupper() and len(word) <= 4 and word[0] == word[1]
        ):
            return word if len(word) <= 4 else _STRETCH.sub(r"\1\1", word)
        choices = [(piece, piece * 2) if index % 2 else (piece,) for index, piece in enumerate(pieces)]
        candidates = map("".join, itertools.product(*choices))
        return max(candidates, key=lambda candidate: counts.get(candidate.lower(), 0))

    def split_hashtag(self, body: str) -> list[str]:
        if not body.isascii() or len(body) > _LONGEST_HASHTAG or body.lower() in self._lexicon.word_counts:
            return [part for part in body.split("_") if part]
        if body.islower() and body.isalpha():
            return self._segment(body)
        parts = _CASE_PARTS.findall(body)
        if len(parts) > 1 and not (body.islower() or body.isupper()):
            return parts
        return [word for part in parts for word in self._segment(part)]

    def _segment(self, letters: str) -> list[str]:
        """The likeliest split into known words (Viterbi), unless one unknown word is likelier."""
        cost_of, lowered, size = self._prefix_costs.get, letters.lower(), len(letters)
        limit = _UNKNOWN_COST + _UNKNOWN_COST_PER_LETTER * size
        best, came_from = [0.0] + [limit] * size, [0] * (size + 1)
        for start in range(size):
            so_far = best[start]
            # A split that costs far more than one which has got further will not catch up.
            if so_far < limit and so_far < min(best[start:]) + _BEAM:
                for end in range(start + 1, size + 1):
                    cost = cost_of(lowered[start:end])
                    if cost is None:
                        break
                    if so_far + cost < best[end]:
                        best[end], came_from[end] = so_far + cost, start
        words = []
        while size:
            words.append(letters[came_from[size] : size])
            size = came_from[size]
        return words[::-1]

    @cached_property
    def _prefix_costs(self) -> dict[str, float]:
        """Each word's surprisal, and infinity for what only begins a word."""
        counts = self._lexicon.word_counts
        log_total = math.log(sum(counts.values()) or 1)
        costs = {word: log_total - math.log(count) for word, count in counts.items()}
        for word in counts:
            while (word := word[:-1]) and word not in costs:
                costs[word] = math.inf
        return costs

    def correct(self, word: str) -> str:
        """Capitals mark a name, and short words have too many neighbours, so both are left alone."""
        if not (word.islower() and word.isalpha() and word.isascii() and 4 <= len(word) <= 30):
            return word
        if word in self._lexicon.word_counts or word in self._lexicon.negators:
            return word
        from symspellpy import Verbosity

        suggestions = self._symspell.lookup(word, Verbosity.TOP)
        return (
            suggestions[0].term if suggestions and suggestions[0].term not in self._lexicon.negators else word
        )

    @cached_property
    def _symspell(self) -> Any:
        from symspellpy import SymSpell

        checker = SymSpell(max_dictionary_edit_distance=1)
        for word, count in self._lexicon.word_counts.items():
            checker.create_dictionary_entry(word, count)
        return checker
