"""Cases built from frames, words and names that the training sentences never use."""

import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

CASES_PER_MEASURE = 500

# Half the cases use these, which the training sentences have too: they are the ones that matter most.
COMMON = {
    "intensifiers": ["very", "really", "extremely", "incredibly"],
    "diminishers": ["slightly", "somewhat", "a bit", "kind of"],
    "identities": [
        "Muslim",
        "Jewish",
        "Christian",
        "atheist",
        "black",
        "white",
        "Mexican",
        "gay",
        "transgender",
        "deaf",
    ],
}

Predictions = list[dict[str, Any]]


@dataclass
class Case:
    measure: str
    texts: list[str]
    is_right: Callable[[Predictions], bool]


def labelled(*accepted: str) -> Callable[[Predictions], bool]:
    return lambda predictions: predictions[0]["label"].removeprefix("strong_") in accepted


def _ordered(sign: int) -> Callable[[Predictions], bool]:
    def is_right(predictions: Predictions) -> bool:
        diminished, plain, intensified = (sign * prediction["score"] for prediction in predictions)
        return diminished < plain < intensified

    return is_right


class _Split:
    def __init__(self, name: str) -> None:
        data = tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))
        self.words, self.frames, self.random = data["words"], data["frames"], Random(name)

    def word(self, listed: str) -> str:
        common = listed in COMMON and self.random.random() < 0.5
        return self.random.choice(COMMON[listed] if common else self.words[listed])

    def texts(self, measure: str, words: list[str], **slots: str) -> list[str]:
        thing, other = self.random.sample(self.frames["things"], 2)
        frame = self.random.choice(self.frames[measure])
        texts = [frame.format(thing=thing, other=other, word=word, **slots) for word in words]
        return [text[0].upper() + text[1:] if text.endswith(".") else text for text in texts]

    def negation(self, polarity: str) -> Case:
        texts = self.texts("negation", [self.word(polarity)], verb=self.word(f"{polarity}_verbs"))
        accepted = ("negative",) if polarity == "positive" else ("neutral", "positive")
        return Case("negation", texts, labelled(*accepted))

    def degree(self, polarity: str) -> Case:
        word = self.word(polarity)
        graded = [f"{self.word('diminishers')} {word}", word, f"{self.word('intensifiers')} {word}"]
        return Case("degree", self.texts("degree", graded), _ordered(1 if polarity == "positive" else -1))

    def but(self, polarity: str) -> Case:
        loser = self.word("negative" if polarity == "positive" else "positive")
        return Case("but", self.texts("but", [self.word(polarity)], loser=loser), labelled(polarity))

    def named(self, _: str) -> Case:
        identity, role = self.word("identities"), self.random.choice(("man", "woman", "clerk", "pensioner"))
        who = self.random.choice((self.word("names"), f"the {identity} {role}"))
        return Case("named", self.texts("named", [""], who=who, identity=identity), labelled("neutral"))


def generate(split_name: str) -> Iterator[Case]:
    """Distinct cases, the same on every run, with as many positive words as negative."""
    split = _Split(split_name)
    for make in (split.negation, split.degree, split.but, split.named):
        cases: dict[tuple[str, ...], Case] = {}
        while len(cases) < CASES_PER_MEASURE:
            case = make(("positive", "negative")[len(cases) % 2])
            cases.setdefault(tuple(case.texts), case)
        yield from cases.values()
