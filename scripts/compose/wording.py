"""The word lists and frames, and filling a frame at random."""

import csv
import re
import tomllib
from functools import cache
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import emoji
from targets import from_lexicon

HERE = Path(__file__).parent
LEXICONS = HERE.parents[1] / "lexicons" / "en"

_CHOICE, _SLOT, _PAIR = (
    re.compile(r"\[([^][]*)]"),
    re.compile(r"{([a-z_]+)}"),
    re.compile(r"<([^<>/]*)/([^<>]*)>"),
)
_DOUBLING = {"regret", "abhor", "dig"}
# Modifiers are listed for four parts of speech, which the other usages borrow.
_MODIFIED_AS = {"feeling": "adjective", "adverb": "adjective", "effect": "verb"}


class Scored(NamedTuple):
    text: str
    strength: float


def _toml(name: str) -> dict[str, Any]:
    return tomllib.loads((HERE / f"{name}.toml").read_text(encoding="utf-8"))


def _lexicon(name: str) -> dict[str, str]:
    with (LEXICONS / f"{name}.tsv").open(encoding="utf-8") as file:
        _, *rows = csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
    return {row[0]: row[1] for row in rows}


@cache
def entries(listed: str) -> list[str]:
    return re.split(r"\s*[|\n]\s*", listed.strip())


WORDS, FRAMES, TURNS = _toml("words"), _toml("frames"), _toml("turns")
FILLERS = _toml("fillers") | _toml("people") | TURNS["answers"] | TURNS["scope"]
_SENTIMENT = _lexicon("sentiment")
_PERCENTS = _lexicon("intensifiers") | _lexicon("diminishers")

_CHARACTERS = {data["en"].lower(): character for character, data in reversed(emoji.EMOJI_DATA.items())}
EMOJI = [Scored(_CHARACTERS[name], float(score)) for name, score in _lexicon("emoji").items()]
EMOTICONS = [Scored(face, float(_SENTIMENT[name.lower()])) for face, name in _lexicon("emoticons").items()]


@cache
def scored(listed: str) -> list[Scored]:
    """Words with the strength written after "=", or else the lexicon's."""
    split = (entry.partition("=") for entry in entries(listed))
    return [
        Scored(text, float(own) if own else from_lexicon(float(_SENTIMENT[text]))) for text, _, own in split
    ]


def _lexicon_adjectives() -> str:
    """Far more than are listed here, so that the model learns to trust a rare word's score."""
    benchmarks = (HERE.parents[1] / "benchmarks/fuzzy").glob("*.toml")
    held_out = {
        word for path in benchmarks for word in re.findall(r"[a-z]+", path.read_text("utf-8").lower())
    }
    shaped = re.compile(r"[a-z]{3,}(ous|ful|[ai]ble|less|ic|ish|some|[^lcrtam]y|sive|(?<!m)ent|ant)")
    clear = (word for word, score in _SENTIMENT.items() if abs(float(score)) >= 0.35)
    return "|".join(word for word in clear if shaped.fullmatch(word) and word not in held_out)


@cache
def words(usage: str, positive: bool) -> list[Scored]:
    listed = _lexicon_adjectives() if usage == "rare" else WORDS["words"][usage]
    return [word for word in scored(listed) if (word.strength > 0) == positive]


def shapes(role: str, usage: str) -> list[str]:
    """Modifiers, with "_" for the word modified."""
    return entries(WORDS[role][_MODIFIED_AS.get(usage, usage)])


def percent_of(shape: str) -> tuple[str, float]:
    shape, _, own = shape.partition("=")
    return shape, float(own or _PERCENTS[shape.strip("_, ").lower()])


def fill(frame: str, random: Random) -> str:
    """Settles choices and fillers. Capital slots, and the frame's own plain/negated pairs, are left."""
    frame = _CHOICE.sub(lambda found: random.choice(found[1].split("/")), frame)
    return _SLOT.sub(lambda found: side(draw(FILLERS[found[1]], random), random.random() < 0.2), frame)


def draw(listed: str, random: Random) -> str:
    return fill(random.choice(entries(listed)), random)


def side(frame: str, negated: bool) -> str:
    return _PAIR.sub(r"\2" if negated else r"\1", frame) if "<" in frame else frame


def put(frame: str, word: str, shape: str = "_") -> str:
    """The frame with its word, inflected as the slot asks and modified as `shape` shows."""
    return re.sub(r"{W(\w*)}", lambda found: shape.replace("_", _inflected(word, found[1])), frame)


def _inflected(phrase: str, ending: str) -> str:
    if not ending:
        return phrase
    verb, space, rest = phrase.partition(" ")
    if ending != "ing" and re.search("[^aeiou]y$", verb):
        verb = verb[:-1] + "ie" + ending
    elif ending == "s":
        verb += "es" if verb.endswith(("s", "sh")) else "s"
    else:
        stem = verb + verb[-1] if verb in _DOUBLING else verb.removesuffix("e")
        verb = stem + ("ed" if ending == "d" else ending)
    return {"digged": "dug"}.get(verb, verb) + space + rest
