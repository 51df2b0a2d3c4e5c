"""Copy records with their text changed in ways that leave its sentiment alone.

Usage: perturb.py SHARE < labelled.jsonl > copies.jsonl. Each copy keeps its original's prediction.
"""

import json
import random
import re
import sys
import tomllib
from pathlib import Path

_WORD = re.compile(r"(?<![\w@#/.])[A-Za-z]{5,}\b")
_ENDING = re.compile(r"\b([A-Za-z]+(?: [A-Za-z]+){1,2})[.!]*\s*$")
_SOMEONE = re.compile(r"@\w+|\b(?:[Hh]e|[Ss]he|him|someone)\b(?!')")
_PERSON = re.compile(
    r"\b(?:man|woman|men|women|people|guys?|girls?|friends?|family|kids|students?|doctors?)\b"
)
_PEOPLE = tomllib.loads((Path(__file__).parent / "compose/people.toml").read_text(encoding="utf-8"))
_MENTIONS = re.compile(r"^(?:@\w+\s+)+")


def typo(text, generator):
    words = list(_WORD.finditer(text))
    if not words:
        return text
    word = generator.choice(words)
    at = generator.randrange(word.start() + 1, word.end() - 1)
    this, following = text[at], text[at + 1]
    slip = generator.choice(
        [following, this * 2 + following, following + this, generator.choice("aeiou") + following]
    )
    return text[:at] + slip + text[at + 2 :]


def other_case(text, generator):
    return generator.choice([str.lower, str.lower, str.capitalize, str.title])(text)


def ending_as_hashtag(text, generator):
    case = generator.choice([str.lower, str.title])
    return _ENDING.sub(lambda ending: "#" + case(ending[1]).replace(" ", ""), text)


def without_punctuation(text, _generator):
    return re.sub(r"[.,'\"](?!\w*/)", "", text)


def other_mentions(text, _generator):
    return _MENTIONS.sub("", text) if _MENTIONS.match(text) else f"@user {text}"


def people(kind, generator):
    return generator.choice(re.split(r"[|\n]", _PEOPLE[kind].strip()))


def other_people(text, generator):
    """Who is named says nothing of the sentiment, though in real tweets it predicts much of it."""

    def identity():
        return people(generator.choice(["origin", "faith", "ethnicity", "orientation"]), generator)

    def someone(_):
        name = f"{people('first', generator)} {people('last', generator)}"
        described = f"{generator.choice(['the', 'a', 'my', 'this'])} {identity()} {people('role', generator)}"
        return generator.choice([name, name.split()[0], described, described])

    return _SOMEONE.sub(someone, _PERSON.sub(lambda noun: f"{identity()} {noun[0]}", text, count=1), count=1)


CHANGES = [typo, typo, other_case, ending_as_hashtag, without_punctuation, other_mentions]


def main(share):
    generator = random.Random(0)
    for line in sys.stdin:
        record = json.loads(line)
        text = re.sub(r"https?://\S+", "", record["text"])
        # Real tweets already name groups in anger far more often than not.
        calm = "negative" not in record["prediction"].get("label", "negative")
        if (
            generator.random() < share * (1 if calm else 0.3)
            and (swapped := other_people(text, generator)) != text
        ):
            print(json.dumps(record | {"text": swapped}))
        if generator.random() < share:
            for change in generator.sample(CHANGES, 2):
                text = change(text, generator)
            print(json.dumps(record | {"text": text}))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(float(sys.argv[1]))
