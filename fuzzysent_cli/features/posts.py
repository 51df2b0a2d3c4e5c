"""A batch of posts with all that their texts alone determine, and the compact form that a pipe carries."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from string import ascii_letters
from typing import Any

import numpy as np

from fuzzysent_cli.features.context import CODES, scope_codes
from fuzzysent_cli.features.polarity import polarity_values
from fuzzysent_cli.text.analysis import Analysis
from fuzzysent_cli.text.phrases import rounded
from fuzzysent_cli.text.stages import TextStages
from fuzzysent_cli.text.tagger import TAGS
from fuzzysent_cli.text.tokens import Words

# The text that is worked on at once, so that long posts take little more memory than tweets.
MOST_CHARACTERS = 600_000
COMPACT = ("word_type", "polarity", "scope")
_TAG_LETTERS = np.frombuffer(ascii_letters[: len(TAGS)].encode(), np.uint8)
_TAG_OF_LETTER = np.full(256, -1)
_TAG_OF_LETTER[_TAG_LETTERS] = range(len(TAGS))
_ZERO = np.uint8(ord("0"))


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
        cleaned: Sequence[str] | None = None,
        words: Words | None = None,
    ) -> None:
        self.stages = stages
        self.texts = texts
        if cleaned is None:
            tokens = stages.cleaner.tokens(texts)
        else:
            self.cleaned = cleaned
            tokens = (words or stages.cleaner).tokenize(cleaned)
        self.analysis = Analysis(stages.analyser, tokens)

    @cached_property
    def cleaned(self) -> Sequence[str]:
        return self.analysis.tokens.texts()

    @cached_property
    def stamps(self) -> list[str]:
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

    def compact(self) -> tuple[list[bytes], list[list[float]], list[bytes]]:
        """Each post's COMPACT fields: a letter a token, three numbers a mark, and a digit a token."""
        tokens, marks = self.analysis.tokens, self.marks
        triples = np.empty((len(marks.at), 3), object)
        triples[:, 0], triples[:, 1], triples[:, 2] = tokens.position[marks.at], marks.polarity, marks.phrase
        return (
            tokens.per_text(_TAG_LETTERS.take(self.analysis.tags).tobytes()),
            tokens.per_text(triples.ravel().tolist(), marks.at.repeat(3)),
            tokens.per_text((marks.scope + _ZERO).tobytes()),
        )

    def adopt(self, letters: list[Any], triples: list[Any], digits: list[Any]) -> None:
        """Take the COMPACT fields from upstream instead of working them out, if they fit."""
        tokens = self.analysis.tokens
        try:
            tags = _TAG_OF_LETTER.take(np.frombuffer("".join(letters).encode(), np.uint8))
            scope = np.frombuffer("".join(digits).encode(), np.uint8) - _ZERO
            counts, excess = np.divmod(np.fromiter(map(len, triples), np.intp), 3)
            values = np.fromiter(chain.from_iterable(triples), np.float64).reshape(-1, 3).T
            fits = (
                list(map(len, letters)) == tokens.lengths.tolist() == list(map(len, digits))
                and not excess.any()
                and np.all((tags >= 0) & (scope < CODES))
                and np.all((values[0] >= 0) & (values[0] < np.repeat(tokens.lengths, counts)))
                and np.all(np.abs(values[1:]) <= 1)
            )
        except (TypeError, ValueError, OverflowError):
            return
        if fits:
            self.analysis.tags = tags
            at = values[0].astype(np.intp) + np.repeat(tokens.starts, counts)
            self.marks = Marks(at, values[1], values[2], scope)
