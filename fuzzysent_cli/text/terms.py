"""Find the lexicon's terms in a batch, those of several words included."""

from collections.abc import Iterable
from enum import IntEnum

import numpy as np

from fuzzysent_cli.text.lexicon import Lexicon
from fuzzysent_cli.text.settings import Entry
from fuzzysent_cli.text.tagger import TAGS
from fuzzysent_cli.text.tokens import Tokens


class Role(IntEnum):
    NONE = 0
    NEGATOR = 1
    MODIFIER = 2
    CONTRAST = 3
    STOP = 4


BEFORE, AFTER, NEAREST = 1, 2, 4
_SIDES = {"before": BEFORE, "after": AFTER, "both": BEFORE | AFTER, "nearest": BEFORE | AFTER | NEAREST}
NEGATOR_REACH = 5
_CLAUSE_MARKS = [",", ";", ":", ".", "...", "!", "?", "(", ")", "-", "–", "—", "|", "。", "、"]
_WORD_CLASSES = "anvr"
_CLASS_OF_TAG = np.array([{"JJ": 0, "NN": 1, "VB": 2, "RB": 3}.get(tag[:2], 4) for tag in TAGS])
_CLASS_OF_TAG[[TAGS.index("NNP"), TAGS.index("NNPS")]] = 4
_NO_TERM, _STOP = 0, 1


class Terms:
    """Every term's role and weight, and its score by word class, in arrays indexed by term number."""

    def __init__(self, lexicon: Lexicon, own_entries: Iterable[Entry] = ()) -> None:
        self._numbers = {"": _NO_TERM, **dict.fromkeys(_CLAUSE_MARKS, _STOP)}
        graded, graded_classes, graded_scores = lexicon.columns("sentiwordnet", 3)
        graded_numbers = self._number(graded)
        scores = lexicon.mapping("sentiment") | lexicon.mapping("emoji")
        roles = {
            term: (Role.NEGATOR, float(weight), 0) for term, weight in lexicon.mapping("negators").items()
        }
        for term, weight in lexicon.mapping("contrasts").items():
            roles[term] = Role.CONTRAST, float(weight), 0
        for name in ("intensifiers", "diminishers"):
            for term, percent, side in zip(*lexicon.columns(name, 3), strict=True):
                roles[term] = Role.MODIFIER, float(percent) / 100, _SIDES[side]
        for term, value, kind in own_entries:
            if kind == "sentiment":
                scores[term] = value
                roles.pop(term, None)
            elif kind != "means":
                scores.pop(term, None)
                is_negator = kind == "negator"
                roles[term] = (
                    (Role.NEGATOR, float(value), 0)
                    if is_negator
                    else (Role.MODIFIER, float(value) / 100, BEFORE)
                )
        # A picture comments on the clause from outside it.
        for face in lexicon.mapping("emoticons").values():
            roles[face.lower()] = Role.STOP, 0.0, 0
        roles |= dict.fromkeys(lexicon.mapping("emoji"), (Role.STOP, 0.0, 0))

        scored, with_role = self._number(scores), self._number(roles)
        self.questions = self._number(lexicon.columns("questions", 1)[0])
        self.negator_reach = int(lexicon.mapping("grammar").get("negator_reach", NEGATOR_REACH))
        compounds = {term: number for term, number in self._numbers.items() if " " in term}
        self._number(word for term in compounds for word in term.split())
        count = len(self._numbers)
        self.role, self.side = np.zeros(count, np.int8), np.zeros(count, np.int8)
        self.weight = np.zeros(count, np.float32)
        self.role[with_role], self.weight[with_role], self.side[with_role] = zip(*roles.values(), strict=True)
        self.role[_STOP] = Role.STOP
        self._scores = np.zeros((count, len(_WORD_CLASSES) + 1), np.float32)
        self._scores[graded_numbers, list(map(_WORD_CLASSES.index, graded_classes))] = list(
            map(float, graded_scores)
        )
        self._scores[with_role] = 0
        self._scores[scored] = np.array(list(map(float, scores.values())))[:, None]
        self._build_trie(compounds)

    def _number(self, terms: Iterable[str]) -> list[int]:
        numbers = self._numbers
        return [numbers.setdefault(term, len(numbers)) for term in terms]

    def _build_trie(self, compounds: dict[str, int]) -> None:
        """A state is a term's first word, or a number past the terms for a longer beginning."""
        count = len(self._numbers)
        steps: dict[int, int] = {}
        complete = {}
        self._opens, self._continues = np.zeros(count, bool), np.zeros(count, bool)
        for term, number in compounds.items():
            state, *rest = (self._numbers[word] for word in term.split())
            self._opens[state] = self._continues[rest[0]] = True
            for word in rest:
                state = steps.setdefault(state * count + word, count + len(steps))
            complete[state] = number
        self._step_keys = np.array([*sorted(steps), np.iinfo(np.int64).max])
        self._step_states = np.array([steps.get(key, 0) for key in self._step_keys.tolist()])
        self._completed = np.zeros(count + len(steps), np.intp)
        self._completed[list(complete)] = list(complete.values())

    def _look_up(self, words: list[str]) -> np.ndarray:
        number = self._numbers.get
        return np.array([number(word.lower()) or (_STOP if word[0] in "!?" else _NO_TERM) for word in words])

    def find(self, tokens: Tokens) -> tuple[np.ndarray, np.ndarray]:
        """The term that ends at each token, and the token that it begins at. The leftmost, longest wins."""
        terms = tokens.lookup(self._look_up)
        begins = np.arange(len(terms))
        starts = np.flatnonzero(self._opens.take(terms[:-1]) & self._continues.take(terms[1:]))
        states, ends = terms[starts], starts
        longest: dict[int, tuple[int, int]] = {}
        while len(starts):
            keys = states * len(self._numbers) + terms.take(ends + 1, mode="clip")
            steps = np.searchsorted(self._step_keys, keys)
            alive = (self._step_keys[steps] == keys) & tokens.has_next[ends]
            starts, ends, states = starts[alive], ends[alive] + 1, self._step_states[steps[alive]]
            done = np.flatnonzero(self._completed[states])
            found = zip(ends[done].tolist(), self._completed[states[done]].tolist(), strict=True)
            longest.update(zip(starts[done].tolist(), found, strict=True))
        taken = -1
        for start, (end, term) in sorted(longest.items()):
            if start > taken:
                terms[start:end], terms[end], begins[end], taken = _NO_TERM, term, start, end
        return terms, begins

    def scores(self, terms: np.ndarray, tags: np.ndarray) -> np.ndarray:
        return self._scores.ravel().take(terms * self._scores.shape[1] + _CLASS_OF_TAG.take(tags))
