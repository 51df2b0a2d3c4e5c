"""Penn tags from the weights of NLTK's averaged perceptron, for a whole batch at once."""

import io
from functools import reduce
from itertools import pairwise
from operator import iadd, itemgetter

import numpy as np

from fuzzysent_cli.text.lexicon import Lexicon
from fuzzysent_cli.text.tokens import Tokens, looked_up

# In falling order, because NLTK gives a tie to the greater tag and argmax gives it to the first.
TAGS = (
    *("``", "WRB", "WP$", "WP", "WDT", "VBZ", "VBP", "VBN", "VBG", "VBD", "VB", "UH", "TO", "SYM", "RP"),
    *("RBS", "RBR", "RB", "PRP$", "PRP", "POS", "PDT", "NNS", "NNPS", "NNP", "NN", "MD", "LS", "JJS", "JJR"),
    *("JJ", "IN", "FW", "EX", "DT", "CD", "CC", ":", ".", ",", ")", "(", "''", "$", "#"),
)
START_TAGS = ("-START-", "-START2-")
# The weight rows that a word brings to the tag 1 and 2 places after it, 1 and 2 before it, and to its own.
# The rows of its neighbours at 1 place include its suffix. Then come its own suffix and first letter.
WORD_FEATURES = ("i-1 word", "i+1 word", "i-2 word", "i+2 word", "i word")
AFFIX_FEATURES = ("i-1 suffix", "i+1 suffix", "i suffix", "i pref1")

# Where each of those seven rows finds its word, relative to the word being tagged.
_OFFSETS = np.array([-1, 1, -2, 2, 0, 0, 0])
# After the rows comes the word's number, or the complement of its tag if it only ever has one.
_WORD = len(_OFFSETS)
_HISTORY = len(TAGS) + len(START_TAGS)
# Tokens go at most this many at a time, so that their weights stay in the processor's cache.
_STEP = 1024
_MARGINS = ["-START-", "-START2-", "-END-", "-END2-"]
_suffix, _initial = itemgetter(slice(-3, None)), itemgetter(0)
_TAG_BITS = 6


def _normalize(word: str) -> str:
    if "-" in word and word[0] != "-":
        return "!HYPHEN"
    if word[0].isdigit():
        return "!YEAR" if len(word) == 4 and word.isdigit() else "!DIGITS"
    return word.lower()


def _steps(at: np.ndarray) -> tuple[np.ndarray, list[int]]:
    """These places in the order in which they can be tagged, and where each step ends.

    A tag depends on the two before it, so a token waits only for an untagged one as near as that.
    """
    ranks = np.arange(len(at))
    waits = ranks - np.maximum.accumulate(ranks * (np.diff(at, prepend=0) > 2))
    # A stable sort of small integers is a radix sort.
    order = np.argsort(waits.astype(np.min_scalar_type(waits.max(initial=0))), kind="stable")
    return at.take(order), sorted({*np.cumsum(np.bincount(waits)).tolist(), *range(_STEP, len(at), _STEP)})


class Tagger:
    def __init__(self, lexicon: Lexicon) -> None:
        stored = np.load(io.BytesIO(lexicon.files["tagger.npz"]))

        def lines(name: str) -> list[str]:
            return stored[name].tobytes().decode().split("\n")

        def dense(name: str) -> np.ndarray:
            values = stored[name]
            array = np.zeros(stored[f"{name}_shape"], values.dtype)
            array.ravel()[np.cumsum(stored[f"{name}_gaps"], dtype=np.intp)] = values
            return array

        self._weights = dense("weights")
        word_rows = dense("word_rows")
        self._word_rows = word_rows[:, : len(WORD_FEATURES)].copy()
        self._rows_after_tag = word_rows[:, len(WORD_FEATURES) :].ravel()
        self._affix_rows = stored["affix_rows"]
        self._tag_pairs = stored["tag_pairs"]
        self._words = {word: row for row, word in enumerate(lines("words"), 1)}
        self._affixes = {affix: row for row, affix in enumerate(lines("affixes"), 1)}
        self._fixed = dict(zip(lines("fixed_words"), stored["fixed_tags"].tolist(), strict=True))
        self._margins = self._describe(_MARGINS, _MARGINS)
        self._tag_numbers = np.tile(np.arange(self._weights.shape[1], dtype=np.int32), (_STEP, 1))

    def _describe(self, words: list[str], normalized: list[str] | None = None) -> np.ndarray:
        normalized = normalized or [word.lower() if word.isalpha() else _normalize(word) for word in words]
        numbers, fixed = looked_up(self._words, normalized), looked_up(self._fixed, words, -1)
        unknown = np.flatnonzero(numbers == 0)
        suffixes = map(_suffix, map(normalized.__getitem__, unknown.tolist()))
        described = np.empty((len(words), _WORD + 1), np.int32)
        described[:, :5] = self._word_rows.take(numbers, axis=0)
        described[unknown, :2] = self._affix_rows.take(looked_up(self._affixes, suffixes), axis=0)[:, :2]
        described[:, 5] = self._affix_rows[looked_up(self._affixes, map(_suffix, words)), 2]
        described[:, 6] = self._affix_rows[looked_up(self._affixes, map(_initial, words)), 3]
        described[:, _WORD] = np.where(fixed < 0, numbers, ~fixed)
        return described

    def _best(self, scores: np.ndarray) -> np.ndarray:
        """As `argmax` of each row, which is slow on short ones: the tag rides in the score's low bits."""
        marked = scores.astype(np.int32)
        marked <<= _TAG_BITS
        marked -= self._tag_numbers[: len(scores)]
        best = np.maximum.reduceat(marked.ravel(), np.arange(0, scores.size, scores.shape[1]))
        return -best & (1 << _TAG_BITS) - 1

    def tag(self, tokens: Tokens) -> np.ndarray:
        """The index into TAGS of each token."""
        # Each text lies between its margins, so that a neighbour is always at a fixed offset.
        slots = np.arange(len(tokens)) + 4 * tokens.text_of + 2
        first = tokens.starts + 4 * np.arange(len(tokens.lengths)) + 2
        numbers = np.zeros(len(tokens) + 4 * len(first), np.intp)
        numbers[slots] = tokens.numbers
        described = tokens.words.column(self._describe).take(numbers, axis=0)
        margins = (first - 2, first - 1, first + tokens.lengths, first + tokens.lengths + 1)
        for at, margin in zip(margins, self._margins, strict=True):
            described[at] = margin
        tags = np.invert(described[:, _WORD], dtype=np.intp)
        tags[first - 1], tags[first - 2] = len(TAGS), len(TAGS) + 1

        at, ends = _steps(slots.take(np.flatnonzero(tags.take(slots) < 0)))
        flat, width = described.ravel(), described.shape[1]
        cells = (_OFFSETS * width + np.arange(len(_OFFSETS)))[:, None]
        after_tag = ~tags.take(at) * _HISTORY

        for start, end in pairwise([0, *ends]):
            if start % _STEP == 0:
                rows = flat.take(at[start : start + _STEP] * width + cells)
                from_words = reduce(iadd, (self._weights.take(row, axis=0) for row in rows))
            here, scores = at[start:end], from_words[start % _STEP :][: end - start]
            previous = tags.take(here - 1)
            scores += self._tag_pairs.take(previous * _HISTORY + tags.take(here - 2), axis=0)
            scores += self._weights.take(self._rows_after_tag.take(after_tag[start:end] + previous), axis=0)
            tags[here] = self._best(scores)
        return tags.take(slots)
