"""A batch of posts with all that their texts alone determine, and the compact form that a pipe carries."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from string import ascii_letters

import numpy as np

from fuzzysent_cli.features.context import CODES, scope_codes
from fuzzysent_cli.features.polarity import polarity_values
from fuzzysent_cli.records.gathering import places_of
from fuzzysent_cli.records.strings import Strings
from fuzzysent_cli.records.work import Features
from fuzzysent_cli.text.analysis import Analysis
from fuzzysent_cli.text.interning import Texts
from fuzzysent_cli.text.phrases import rounded
from fuzzysent_cli.text.stages import TextStages
from fuzzysent_cli.text.tagger import TAGS
from fuzzysent_cli.text.tokens import Words

# The text that is worked on at once, so that long posts take little more memory than tweets.
MOST_CHARACTERS = 600_000
_TAG_LETTERS = np.frombuffer(ascii_letters[: len(TAGS)].encode(), np.uint8)
_TAG_OF_LETTER = np.full(256, -1)
_TAG_OF_LETTER[_TAG_LETTERS] = range(len(TAGS))
_ZERO = np.uint8(ord("0"))


def _characters(strings: Strings) -> np.ndarray:
    return np.frombuffer(strings.data.replace(b"\n", b""), np.uint8)


@dataclass
class Marks:
    """The tokens that the lexicons mark (`at`) with their values, and every token's scope code."""

    at: np.ndarray
    polarity: np.ndarray
    phrase: np.ndarray
    scope: np.ndarray

    def spread(self, values: np.ndarray) -> np.ndarray:
        column = np.zeros(len(self.scope), np.float32)
        column[self.at] = values
        return column


class Posts:
    def __init__(
        self,
        stages: TextStages,
        texts: Sequence[str],
        cleaned: Texts | None = None,
        words: Words | None = None,
    ) -> None:
        self.stages = stages
        self.texts = texts
        tokens = (
            stages.cleaner.tokens(texts) if cleaned is None else (words or stages.cleaner).tokenize(cleaned)
        )
        self.analysis = Analysis(stages.analyser, tokens)

    @cached_property
    def cleaned(self) -> Sequence[str]:
        return self.analysis.tokens.texts()

    @cached_property
    def stamps(self) -> np.ndarray:
        return self.stages.stamps(self.texts)

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def marks(self) -> Marks:
        phrases = self.analysis.phrases
        polarity = polarity_values(phrases)
        at = np.flatnonzero(polarity)
        scores = np.zeros(len(polarity))
        scores[phrases.at] = phrases.scores
        # Rounded as they are written, so that a model sees the same values with or without the pipe.
        return Marks(at, rounded(polarity[at]), rounded(scores[at]), scope_codes(phrases))

    def compact(self) -> Features:
        tokens, marks = self.analysis.tokens, self.marks
        triples = np.empty((len(marks.at), 3), object)
        triples[:, 0], triples[:, 1], triples[:, 2] = tokens.position[marks.at], marks.polarity, marks.phrase
        counts = 3 * np.bincount(tokens.text_of[marks.at], minlength=len(self))
        return Features(
            Strings.sized(_TAG_LETTERS.take(self.analysis.tags).tobytes(), tokens.lengths),
            Strings.numbers(triples.ravel().tolist()).grouped(counts),
            Strings.sized((marks.scope + _ZERO).tobytes(), tokens.lengths),
        )

    def adopt(self, features: Features) -> None:
        """Take the features from upstream instead of working them out, if they fit."""
        tokens, (letters, triples, digits) = self.analysis.tokens, features
        tags, scope = _TAG_OF_LETTER.take(_characters(letters)), _characters(digits) - _ZERO
        commas = np.diff(
            np.searchsorted(places_of(b",", triples.data), triples.starts + triples.sizes), prepend=0
        )
        counts, excess = np.divmod(commas + (triples.sizes > 0), 3)
        try:
            numbers = triples[np.flatnonzero(triples.sizes)].parsed()
            positions, *values = np.fromiter(numbers, np.float64, len(numbers)).reshape(counts.sum(), 3).T
        except TypeError, ValueError:
            return
        if (
            np.all((letters.sizes == tokens.lengths) & (digits.sizes == tokens.lengths) & (excess == 0))
            and len(tags) == len(tokens) == len(scope)
            and np.all((tags >= 0) & (scope < CODES))
            and np.all((positions >= 0) & (positions < np.repeat(tokens.lengths, counts)))
            and np.all(np.abs(values) <= 1)
        ):
            self.analysis.tags = tags
            at = positions.astype(np.intp) + np.repeat(tokens.starts, counts)
            self.marks = Marks(at, values[0], values[1], scope)
