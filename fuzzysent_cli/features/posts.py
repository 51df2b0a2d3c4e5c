"""A batch of posts with all that their texts alone determine, and the compact form that a pipe carries."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from fuzzysent_cli.features.context import CODES, scope_codes
from fuzzysent_cli.features.polarity import polarity_values
from fuzzysent_cli.text.analysis import Analysis
from fuzzysent_cli.text.phrases import rounded
from fuzzysent_cli.text.stages import TextStages
from fuzzysent_cli.text.tagger import TAGS
from fuzzysent_cli.text.tokens import Words

_TAG_NUMBERS = {tag: number for number, tag in enumerate(TAGS)}
_TAG_NAMES = np.array(TAGS, object)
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

    def token_lists(self) -> list[list[str]]:
        return self.analysis.tokens.per_text(self.analysis.tokens.spellings)

    def tag_names(self) -> list[list[str]]:
        return self.analysis.tokens.per_text(_TAG_NAMES.take(self.analysis.tags).tolist())

    def compact(self) -> list[dict[str, Any]]:
        tokens, marks = self.analysis.tokens, self.marks
        positions, polarity, phrase = (
            tokens.position[marks.at].tolist(),
            marks.polarity.tolist(),
            marks.phrase.tolist(),
        )
        scopes = tokens.per_text((marks.scope + _ZERO).tobytes().decode())
        ends = np.searchsorted(marks.at, tokens.ends).tolist()
        return [
            {
                "at": positions[start:end],
                "polarity": polarity[start:end],
                "phrase": phrase[start:end],
                "scope": scope,
            }
            for start, end, scope in zip([0, *ends], ends, scopes, strict=False)
        ]

    def adopt(self, tag_names: list[Any], compact: list[Any]) -> bool:
        """Take tags and features from upstream instead of working them out. False if they do not fit."""
        tokens = self.analysis.tokens
        lengths = tokens.lengths.tolist()
        try:
            tags = np.fromiter(map(_TAG_NUMBERS.__getitem__, chain.from_iterable(tag_names)), np.intp)
            at, polarity, phrase, scopes = (
                [row[name] for row in compact] for name in ("at", "polarity", "phrase", "scope")
            )
            counts = list(map(len, at))
            positions = np.fromiter(chain.from_iterable(at), np.intp)
            values = [np.fromiter(chain.from_iterable(column), np.float64) for column in (polarity, phrase)]
            scope = np.frombuffer("".join(scopes).encode(), np.uint8) - _ZERO
            fits = (
                list(map(len, tag_names)) == lengths == list(map(len, scopes))
                and list(map(len, polarity)) == counts == list(map(len, phrase))
                and np.all((positions >= 0) & (positions < np.repeat(tokens.lengths, counts)))
                and np.all(scope < CODES)
                and np.all(np.abs(values) <= 1)
            )
        except (KeyError, TypeError, ValueError, OverflowError):
            return False
        if fits:
            self.analysis.tags = tags
            self.marks = Marks(positions + np.repeat(tokens.starts, counts), values[0], values[1], scope)
        return bool(fits)
