"""Made-up posts for tests."""

import json
import random
from pathlib import Path

EXAMPLES = Path(__file__).parents[1] / "examples"
WORDS = {
    "negative": ["awful", "terrible", "boring", "rude", "broken"],
    "neutral": ["scheduled", "blue", "upstairs", "weekly", "listed"],
    "positive": ["lovely", "great", "superb", "friendly", "delightful"],
}
THINGS = ["the soup", "my train", "this phone", "our room", "the show", "that shop", "her book", "the app"]
TAILS = ["", "today", "this morning", "as far as I can see", "again !", "on Monday"]
PIECES = [
    *(
        "good",
        "bad",
        "not",
        "so",
        "a",
        "bit",
        "kind",
        "of",
        "but",
        "NEVER",
        "sooo",
        "can't",
        "wait",
        "The",
        "phone",
    ),
    *(
        "😍",
        "👍🏽",
        "❤️",
        ":)",
        ":-(",
        "#WorstDayEver",
        "#lovethis",
        "@someone",
        "https://t.co/x",
        "&amp;",
        "\\u2019",
    ),
    *(
        ",",
        ".",
        "!!",
        "?",
        "3.5",
        "café",
        "день",
        "好",
        "\n",
        "\t",
        "\u200d",
        "\u2028",
        "\0",
        "supercalifragilistic",
    ),
]


def labelled(count, seed=0):
    generator = random.Random(seed)
    labels = [list(WORDS)[number % 3] for number in range(count)]
    parts = [
        (generator.choice(THINGS), generator.choice(WORDS[label]), generator.choice(TAILS))
        for label in labels
    ]
    return [
        {"text": f"{thing} was {word} {tail}".strip(), "label": label}
        for (thing, word, tail), label in zip(parts, labels, strict=True)
    ]


def jumble(count, seed=0):
    """Posts of tricky pieces, with and without spaces between them."""
    generator = random.Random(seed)
    return [
        "".join(
            generator.choice(PIECES) + generator.choice(["", " ", " "])
            for _ in range(generator.randrange(25))
        )
        for _ in range(count)
    ]


def example_texts(name):
    return [json.loads(line)["text"] for line in (EXAMPLES / name).read_text(encoding="utf-8").splitlines()]


def predictions(run):
    return [record["prediction"] for record in run.records]


def work(run, field):
    return [record["fsent"][field] for record in run.records]
