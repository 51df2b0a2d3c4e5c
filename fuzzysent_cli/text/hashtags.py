"""Split hashtags into words: at their capitals if they have any, else by word frequency."""

import re

import numpy as np

from fuzzysent_cli.records.gathering import ranges
from fuzzysent_cli.text.interning import KEY_BYTES, PrefixTable, Spans
from fuzzysent_cli.text.lexicon import Lexicon

_CASE_PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_LONGEST = 60
_AT_ONCE = 2000
# In nats, on the scale of a word's surprisal. An unknown word of average length costs about two rare ones.
_UNKNOWN_COST, _UNKNOWN_COST_PER_LETTER = 12.0, 1.7
# Most single letters are in the word list, and would let any name be taken apart.
_LETTER_PENALTY = 3.0


class HashtagSplitter:
    def __init__(self, lexicon: Lexicon) -> None:
        self._known = known = lexicon.word_counts
        counts = np.fromiter(known.values(), np.float64, len(known))
        penalties = [_LETTER_PENALTY * (len(word) == 1 and word not in "ai") for word in known]
        costs = np.log(counts.sum() / counts) + penalties
        self._costs = PrefixTable(list(known), costs.astype(np.float32), np.inf)

    def split(self, bodies: list[str]) -> list[str]:
        """Each body with spaces between its words."""
        known = self._known
        results, unbroken = [], []
        for body in bodies:
            if not body.isascii() or len(body) > _LONGEST or body.lower() in known:
                results.append(body.replace("_", " "))
                continue
            if body.islower() or body.isupper() or body[1:].islower():
                unbroken.append(len(results))
            results.append(body if body.isalpha() and body.islower() else " ".join(_CASE_PARTS.findall(body)))
        for first in range(0, len(unbroken), _AT_ONCE):
            rows = unbroken[first : first + _AT_ONCE]
            for row, words in zip(rows, self._segment([results[row] for row in rows]), strict=True):
                results[row] = words
        return results

    def _segment(self, texts: list[str]) -> list[str]:
        """Each run of letters in its likeliest words (Viterbi), unless it is likelier one unknown word."""
        spans = Spans.of(["|".join(texts).lower().replace("|", " ")])
        starts, sizes = spans.starts, spans.sizes
        ends, letters = starts + sizes, ranges(starts, sizes)
        costs = np.empty((len(spans.data), KEY_BYTES), np.float32)
        costs[letters] = self._costs.look_up(spans, letters, np.repeat(ends, sizes) - letters)
        best, first_word = np.zeros(len(spans.data) + 1, np.float32), np.zeros(len(spans.data), np.intp)
        following = np.lib.stride_tricks.sliding_window_view(best[1:], KEY_BYTES)
        for back in range(1, sizes.max(initial=0) + 1):
            at = ends[sizes >= back] - back
            totals = costs.take(at, axis=0) + following[at]
            choice = totals.argmin(axis=1)
            first_word[at], best[at] = choice + 1, totals[np.arange(len(at)), choice]

        splits = best[starts] < _UNKNOWN_COST + _UNKNOWN_COST_PER_LETTER * sizes
        at, ends, cuts = starts[splits], ends[splits], [starts[:0]]
        while len(at):
            at = at + first_word[at]
            at, ends = at[at < ends], ends[at < ends]
            cuts.append(at)
        # The spans' data begins with a space of its own.
        spaced = np.insert(
            np.frombuffer("|".join(texts).encode(), np.uint8), np.concatenate(cuts) - 1, ord(" ")
        )
        return spaced.tobytes().decode().split("|")
