"""Fuzzy sentiment phrases (Phan et al. 2020), and the reach of negators and contrasts, for a whole batch."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fuzzysent_cli.records.gathering import ranges
from fuzzysent_cli.records.strings import Strings, zipped
from fuzzysent_cli.records.work import PHRASE, escaped, led
from fuzzysent_cli.text.terms import AFTER, BEFORE, NEAREST, Role, Terms
from fuzzysent_cli.text.tokens import Tokens

MODIFIER_REACH = 3
_AFTER_REACH, _QUESTION_REACH = 2, 4
# A network is told of a negator further back than a phrase can reach, and learns when it counts.
_SCOPE_REACH = 12

# Indexed by 6 * negated + 2 * (0 plain, 1 intensified, 2 diminished) + negative.
_TYPES = [
    negation + degree + polarity
    for negation in ("", "negated_")
    for degree in ("", "intensified_", "diminished_")
    for polarity in ("positive", "negative")
]
FUZZY_TYPES = tuple(name for name in _TYPES if "intensified" in name or "diminished" in name)

# Negation is no mirror: "not good" is milder than "bad", and "not bad" is just above neutral.
_NEGATED_POSITIVE, _NEGATED_NEGATIVE, _NEGATED_CEILING = -0.7, -0.3, 0.6

OUTWEIGHED, OUTWEIGHS = 1, 2


@dataclass
class Phrases:
    """One row for each sentiment word (`at`), with whatever modifies it; then arrays with a row per token."""

    at: np.ndarray
    begins: np.ndarray
    ends: np.ndarray
    types: np.ndarray
    scores: np.ndarray

    word_scores: np.ndarray
    modifier_weights: np.ndarray
    is_negator: np.ndarray
    negated: np.ndarray
    contrast: np.ndarray

    def fuzzy(self) -> np.ndarray:
        """The sentiment words of the phrases that have one of the paper's eight types."""
        return self.at[np.isin(self.types, [_TYPES.index(name) for name in FUZZY_TYPES])]

    def items(self, tokens: Tokens) -> Strings:
        """Each text's phrases, as the items of a JSON array. A bare sentiment word is none."""
        kept = np.flatnonzero(self.types > 1)
        begins, sizes = self.begins[kept], self.ends[kept] - self.begins[kept]
        starts = tokens.position[begins]
        values = (
            zipped([Strings.numbers(starts), b",", Strings.numbers(starts + sizes)]),
            Strings.split(escaped(tokens.words.lines(tokens.numbers.take(ranges(begins, sizes)), sizes))),
            Strings.encoded(_TYPES)[self.types[kept]],
            Strings.numbers(rounded(self.scores[kept])),
        )
        phrases = zipped([*led(PHRASE, values), b"}"], b",")
        return phrases.grouped(np.bincount(tokens.text_of[begins], minlength=len(tokens.lengths)))

    def listed(self, tokens: Tokens) -> list[list[dict[str, Any]]]:
        return zipped([b"[", self.items(tokens), b"]"]).parsed()


def rounded(values: np.ndarray) -> np.ndarray:
    """To four decimals, as numbers are written; adding zero turns -0.0 into 0.0."""
    return values.astype(np.float64).round(4) + 0.0


def _latest(marks: np.ndarray, size: int) -> np.ndarray:
    """For each token, the last of these sorted token indexes at or before it; far below zero if none."""
    return np.repeat(np.append(-size - _SCOPE_REACH - 1, marks), np.diff(marks, prepend=0, append=size))


def _silence_questions(tokens: Tokens, at: np.ndarray, roles: np.ndarray, word_scores: np.ndarray) -> None:
    """What a question word follows is asked, not said. A negator asks only where it ends its clause."""
    is_last = ~tokens.has_next[at] | (roles.take(at + 1, mode="clip") == Role.STOP)
    at = at[is_last | (roles[at] != Role.NEGATOR)]
    roles[at] = Role.STOP
    for _ in range(_QUESTION_REACH):
        at = at[tokens.position[at] > 0] - 1
        at = at[roles[at] < Role.CONTRAST]
        word_scores[at] = 0


def find_phrases(tokens: Tokens, tags: np.ndarray, lexicon_terms: Terms) -> Phrases:
    size = len(tokens)
    terms, begins = lexicon_terms.find(tokens)
    roles, word_scores = lexicon_terms.role.take(terms), lexicon_terms.scores(terms, tags)
    word_scores[roles == Role.NEGATOR] = 0
    if lexicon_terms.questions:
        _silence_questions(
            tokens, np.flatnonzero(np.isin(terms, lexicon_terms.questions)), roles, word_scores
        )

    # "Pretty" modifies in "pretty bad", and is the sentiment word in "a pretty town".
    modifiers = np.flatnonzero(roles == Role.MODIFIER)
    opens_term = np.zeros(size + 1, bool)
    opens_term[begins[(word_scores != 0) & (roles != Role.STOP)]] = True
    leads = tokens.has_next[modifiers] & opens_term[modifiers + 1]
    modifiers = modifiers[leads | (word_scores[modifiers] == 0)]
    word_scores[modifiers] = 0
    at = np.flatnonzero(word_scores)

    opens_clause = roles >= Role.CONTRAST
    opens_clause[tokens.starts[tokens.lengths > 0]] = True
    clause = _latest(np.flatnonzero(opens_clause), size)
    negator = _latest(np.flatnonzero(roles == Role.NEGATOR), size)
    negated = (negator >= clause) & (begins - negator <= _SCOPE_REACH) & (roles != Role.NEGATOR)
    negators = negator[at]
    is_negated = negated[at] & (begins[at] - negators <= lexicon_terms.negator_reach)
    is_negator = np.zeros(size, bool)
    is_negator[negators[is_negated]] = True

    # Each modifier belongs to the next sentiment word, or else to the one before.
    sides, following = lexicon_terms.side[terms[modifiers]], np.searchsorted(at, modifiers)
    next_word, last_word = np.append(at, 0)[following], np.append(0, at)[following]
    looks_ahead = ((sides & BEFORE) > 0) & (following < len(at)) & (clause[next_word] == clause[modifiers])
    looks_ahead &= begins[next_word] - modifiers <= MODIFIER_REACH
    looks_back = ((sides & AFTER) > 0) & (following > 0) & (clause[last_word] == clause[modifiers])
    looks_back &= begins[modifiers] - last_word <= _AFTER_REACH
    is_nearer_back = begins[modifiers] - last_word < begins[next_word] - modifiers
    looks_ahead &= ~(looks_back & is_nearer_back & ((sides & NEAREST) > 0))
    used = looks_ahead | looks_back
    modifiers, owners = modifiers[used], (following - ~looks_ahead)[used]
    modifier_weights = np.zeros(size, np.float32)
    modifier_weights[modifiers] = lexicon_terms.weight[terms[modifiers]]
    # "Really not good" stresses the negation, where "not really good" softens it.
    stresses = is_negated[owners] & (modifiers < negators[owners])
    degree = np.bincount(owners, modifier_weights[modifiers] * ~stresses, len(at)).clip(-0.9, 1.0)
    stress = np.bincount(owners, modifier_weights[modifiers] * stresses, len(at)).clip(-0.9, 1.0)

    plain = word_scores[at]
    flipped = plain.clip(-_NEGATED_CEILING, _NEGATED_CEILING) * np.where(
        plain > 0, _NEGATED_POSITIVE, _NEGATED_NEGATIVE
    )
    flipped = flipped * (1 - degree / 2) * (1 + stress) * lexicon_terms.weight[terms[negators.clip(0)]]
    scores = np.where(is_negated, flipped, plain * (1 + degree)).clip(-1, 1)

    phrase_begins, phrase_ends = begins[np.where(is_negated, negators, at)], at + 1
    np.minimum.at(phrase_begins, owners, begins[modifiers])
    np.maximum.at(phrase_ends, owners, modifiers + 1)
    types = 6 * is_negated + 2 * (degree > 0) + 4 * (degree < 0) + (plain < 0)

    contrasts = np.flatnonzero(roles == Role.CONTRAST)
    contrast = _contrast(tokens, contrasts, lexicon_terms.weight[terms[contrasts]], clause)
    return Phrases(
        at,
        phrase_begins,
        phrase_ends,
        types,
        scores,
        word_scores,
        modifier_weights,
        is_negator,
        negated,
        contrast,
    )


def _contrast(tokens: Tokens, at: np.ndarray, weights: np.ndarray, clause: np.ndarray) -> np.ndarray:
    """What follows the last "but" outweighs what precedes it; a clause after "although" is outweighed."""
    turn = np.full(len(tokens.lengths), -1)
    np.maximum.at(turn, tokens.text_of[at[weights > 0]], at[weights > 0])
    turns = np.repeat(turn, tokens.lengths)
    contrast = (turns >= 0) * (np.int8(OUTWEIGHED) + (np.arange(len(tokens)) >= turns))
    concedes = np.zeros(len(tokens), bool)
    concedes[at[weights < 0]] = True
    contrast[concedes.take(clause)] = OUTWEIGHED
    return contrast
