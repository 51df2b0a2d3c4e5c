"""Each kind of sentence. A maker returns a few rows that differ only in what decides their targets."""

import re
from collections.abc import Callable
from functools import partial
from random import Random
from typing import NamedTuple

import targets
from wording import (
    EMOJI,
    EMOTICONS,
    FILLERS,
    FRAMES,
    TURNS,
    Scored,
    draw,
    fill,
    percent_of,
    put,
    scored,
    shapes,
    side,
    words,
)


class Row(NamedTuple):
    kind: str
    text: str
    strength: float


_USAGES = {"adjective": 10, "feeling": 2.5, "verb": 3, "effect": 1, "noun": 1.8, "mass": 1.2, "adverb": 0.8}
_DOMAINS = {"common": 3, "general": 11, "food": 1, "person": 2, "show": 1.5, "device": 1, "place": 1}
# Faces, hearts and hands are most of the emoji that people use.
_EMOJI_WEIGHTS = [0.25 + abs(symbol.strength) for symbol in EMOJI]


def _weighted(weights: dict[str, float], random: Random) -> str:
    return random.choices(list(weights), list(weights.values()))[0]


def _usage(frames: dict[str, str], random: Random) -> str:
    return _weighted({usage: weight for usage, weight in _USAGES.items() if usage in frames}, random)


def _scene(frames: str, usage: str, random: Random) -> tuple[str, str]:
    """A frame with its subject, and the name of a word list that suits that subject."""
    frame = draw(frames, random)
    domain = _weighted(_DOMAINS, random) if usage == "adjective" else "general"
    subject = draw(FILLERS[domain], random)
    if not frame.startswith("{S}") or re.search(r"\b[Ii]t\b", frame):
        subject = {"he": "that guy", "she": "that woman"}.get(subject, subject)
    elif domain == "general" and re.match(r"{S} <(is|was)/", frame) and random.random() < 0.25:
        subject = draw(FILLERS["plural"], random)
        frame = re.sub(r"(?<=[</])was", "were", re.sub(r"(?<=[</])is", "are", frame))
    if domain == "general" and random.random() < 0.4:
        domain = "rare"
    return frame.replace("{S}", subject), domain if usage == "adjective" else usage


def _shape(role: str, usage: str, frame: str, random: Random) -> str:
    """A modifier that fits: a trailing one needs the word to end the frame, and "a" rules out "a bit"."""
    fitting = shapes(role, usage)
    if not frame.endswith("}"):
        fitting = [shape for shape in fitting if shape.partition("=")[0].endswith("_")]
    if "a {W}" in frame:
        fitting = [shape for shape in fitting if not shape.startswith(("a ", "so ", "that ", "too ", "as "))]
    return random.choice(fitting or ["_"])


def _graded(role: str, usage: str, frame: str, word: Scored, random: Random) -> Row:
    shape, percent = percent_of(_shape(role, usage, frame, random))
    kind = "intensified" if percent > 0 else "diminished"
    return Row(kind, put(frame, word.text, shape), targets.modified(word.strength, percent))


def degree(group: str, random: Random) -> list[Row]:
    usage = _usage(FRAMES[group], random)
    frame, listed = _scene(FRAMES[group][usage], usage, random)
    frame, word = side(frame, False), random.choice(words(listed, random.random() < 0.5))
    graded = [_graded(role, usage, frame, word, random) for role in ("diminishers", "intensifiers")]
    return [Row("plain", put(frame, word.text), word.strength), *graded]


def negation(group: str, random: Random) -> list[Row]:
    """One frame, negated round a word of each polarity, and affirmed round one or both."""
    usage = _usage(FRAMES[group], random)
    frame, listed = _scene(FRAMES[group][usage], usage, random)
    affirmed, denied = side(frame, False), side(frame, True)
    kind = "negated" if group in ("pairs", "bare") else f"negated_{group}"
    rows = []
    for positive in (True, False):
        word = random.choice(words(listed, positive))
        shape, strength, chance = "_", targets.negated(word.strength), random.random()
        if chance < 0.3 and re.search(r"(not|n't)( \w+){0,2} {W}", denied):
            role, scale = ("softeners", 0.86) if chance < 0.2 else ("hardeners", 1.3 if positive else 1.6)
            shape, strength = _shape(role, usage, denied, random), strength * scale
        rows.append(Row(kind, put(denied, word.text, shape), strength))
        if group not in ("pairs", "bare") or random.random() < 0.5:
            rows.append(Row("plain", put(affirmed, word.text), word.strength))
    return rows


def _clause(positive: bool, random: Random) -> Scored:
    """An opinion on the given side; some are modified, and some negative ones are negated praise."""
    usage = _usage(FRAMES["pairs"], random)
    simple = usage == "adjective" and random.random() < 0.6
    frames = "{S} <is/isn't> {W}|{S} <was/wasn't> {W}" if simple else FRAMES["pairs"][usage]
    frame, listed = _scene(frames, usage, random)
    if not positive and random.random() < 0.2:
        word = random.choice(words(listed, True))
        return Scored(put(side(frame, True), word.text), targets.negated(word.strength))
    frame, word = side(frame, False), _clear_word(listed, positive, random)
    if random.random() < 0.25:
        role = random.choice(("intensifiers", "intensifiers", "diminishers"))
        return Scored(*_graded(role, usage, frame, word, random)[1:])
    return Scored(put(frame, word.text), word.strength)


def _clear_word(listed: str, positive: bool, random: Random) -> Scored:
    return random.choice([word for word in words(listed, positive) if abs(word.strength) > 0.35])


def contrast(kind: str, random: Random) -> list[Row]:
    """Two opposed opinions, each winning in turn."""
    unit = _weighted({"clauses": 3, "adjectives": 2, "verbs": kind in TURNS["verbs"]}, random)
    usage = "verb" if unit == "verbs" else "adjective"
    frame, listed = _scene(TURNS[unit][kind], usage, random)
    first, second = (
        _clause(positive, random) if unit == "clauses" else _clear_word(listed, positive, random)
        for positive in (True, False)
    )
    # A former or borrowed opinion tempers less than the author's own concession.
    tempering = 1 if kind == "but" else 0.3
    return [
        Row(
            kind,
            frame.replace("{WIN}", winner.text).replace("{LOSE}", loser.text),
            targets.outweighing(winner.strength, loser.strength * tempering),
        )
        for winner, loser in ((first, second), (second, first))
    ]


def one_sided_contrast(random: Random) -> list[Row]:
    frame, opinion = draw(TURNS["clauses"]["but"], random), _clause(random.random() < 0.5, random)
    fact, other = fill("{neutral}", random), fill("{neutral}", random)
    sides = ((opinion.text, fact, 0.95), (fact, opinion.text, 0.65), (fact, other, 0))
    return [
        Row("but_neutral", frame.replace("{WIN}", winner).replace("{LOSE}", loser), opinion.strength * share)
        for winner, loser, share in sides
    ]


def embedded(kind: str, frames: str, random: Random) -> list[Row]:
    """An opinion inside wording that leaves it as it is."""
    frame = draw(FILLERS[frames], random)
    clauses = [_clause(positive, random) for positive in (True, False)]
    return [Row(kind, frame.replace("_", clause.text), clause.strength * 0.95) for clause in clauses]


def ruled(random: Random) -> list[Row]:
    rule = random.choices(TURNS["rules"], [rule["weight"] for rule in TURNS["rules"]])[0]
    usage = _usage(rule, random)
    frame, listed = _scene(rule[usage], usage, random)
    rows = []
    for polarity in ("positive", "negative"):
        if polarity in rule:
            word, (offset, gain) = _clear_word(listed, polarity == "positive", random), rule[polarity]
            rows.append(Row(rule["kind"], put(frame, word.text), offset + gain * abs(word.strength)))
    return rows


def set_phrase(random: Random) -> list[Row]:
    phrase = random.choice(scored(TURNS["set"]["phrases"]))
    return [Row("set_phrase", fill(phrase.text, random), phrase.strength)]


def neutral(kind: str, frames: str, random: Random) -> list[Row]:
    frame = draw(FILLERS[frames], random)
    return [Row(kind, text, 0) for text in dict.fromkeys((side(frame, False), side(frame, True)))]


def symbols(random: Random) -> list[Row]:
    """An emoji or emoticon after a fact, and then alone or after an opinion that mostly agrees with it."""
    is_emoji = random.random() < 0.82
    symbol = random.choices(EMOJI, _EMOJI_WEIGHTS)[0] if is_emoji else random.choice(EMOTICONS)
    kind, repeats = ("emoji", random.choice((1, 1, 1, 2, 3))) if is_emoji else ("emoticon", 1)
    shown, strength = symbol.text * repeats, targets.modified(symbol.strength, 8 * (repeats - 1))
    fact = fill(random.choice(("{neutral}", "{neutral}", "{mention}", "{det} {thing} {when}")), random)
    rows = [Row(kind, f"{fact}\t{shown}", targets.with_emoji(0, strength))]
    if random.random() < 0.25:
        return [*rows, Row(kind, f"\t{shown}", strength * 0.9)]
    clause = _clause((strength > 0) == (random.random() < 0.78), random)
    return [*rows, Row(kind, f"{clause.text}\t{shown}", targets.with_emoji(clause.strength, strength))]


def hashtag(random: Random) -> list[Row]:
    usage = random.choice(("general", "general", "feeling", "noun"))
    word = _clear_word(usage, random.random() < 0.5, random)
    shape, strength = random.choice(
        [("_", word.strength)] * 4
        + [("not _", targets.negated(word.strength))]
        + [("total _" if usage == "noun" else "so _", targets.modified(word.strength, 25))]
        + [("_ {thing}" if usage == "general" else "_", word.strength)]
    )
    parts = re.findall(r"\w+", fill(shape.replace("_", word.text), random))
    tag = "".join(map(str.capitalize, parts) if random.random() < 0.5 else parts)
    return [Row("hashtag", f"{fill('{neutral}', random)}\t#{tag}", strength * 0.88)]


# Each maker, its weight, and whether its rows may be dressed as posts.
MAKERS: list[tuple[Callable[[Random], list[Row]], float, bool]] = [
    (partial(degree, "pairs"), 17, True),
    (partial(degree, "bare"), 3.5, False),
    (partial(negation, "pairs"), 16, True),
    (partial(negation, "bare"), 3.5, False),
    (partial(negation, "raised"), 7, True),
    (partial(negation, "asides"), 5, True),
    (partial(negation, "afterwards"), 3.5, True),
    (partial(negation, "questions"), 2, True),
    (partial(contrast, "but"), 8, True),
    (partial(contrast, "time"), 2.5, True),
    (partial(contrast, "opinion"), 2.5, True),
    (one_sided_contrast, 1.2, True),
    (partial(embedded, "ended_negation", "ended"), 3, True),
    (partial(embedded, "named_opinion", "witness"), 1.5, True),
    (ruled, 6, True),
    (ruled, 4, False),
    (set_phrase, 3, True),
    (partial(neutral, "neutral", "neutral"), 8, True),
    (partial(neutral, "named_neutral", "mention"), 12, True),
    (partial(neutral, "named_neutral", "errand"), 14, True),
    (symbols, 10, True),
    (hashtag, 3, True),
]
