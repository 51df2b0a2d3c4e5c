"""Gather the rows that may train the bundled model: a file for each kind of label, and text for the teacher.

Usage: prepare_data.py DATA_FOLDER OUTPUT_FOLDER
"""

import gzip
import json
import random
import re
import sys
from collections import defaultdict
from pathlib import Path

import ftfy

from fuzzysent_cli.records.labels import FIVE, polarity_of
from fuzzysent_cli.text.lexicon import Lexicon

_ROWS_A_PART = 10_000
# Beside the teacher's rows. At full weight, these few labels cost accuracy on other topics.
_WEIGHTS = {"tweets-3": 0.4, "tweets-5": 0.4, "extraction-3": 0.4, "reviews-5": 0.3, "phrases-5": 0.2}
# The treebank's text is tokenised; posts are not.
_TREEBANK_SPACE = re.compile(r" (?=n't\b|'(?:s|re|ve|ll|d|m)\b|[,.!?;:])")


def read(path):
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def write(path, rows):
    with path.open("w", encoding="utf-8") as output:
        output.writelines(json.dumps(row) + "\n" for row in rows)


def treebank(path):
    rows = read(path)
    for row in rows:
        text = row["text"].replace("-LRB-", "(").replace("-RRB-", ")").replace("``", '"').replace("''", '"')
        row["text"] = _TREEBANK_SPACE.sub("", text).replace("\\/", "/").replace("\\*", "*")
    return rows


def tweets_by_strength(english):
    """The five-point labels judge a topic, so they lend only strength, and only where the signs agree."""
    on_topic = defaultdict(list)
    for row in read(english / "semeval-5point/train.jsonl.gz"):
        on_topic[row["id"]].append(row["label"])
    plain, graded = [], []
    for row in read(english / "tweeteval/train.jsonl.gz"):
        agreeing = [label for label in on_topic[row["id"]] if polarity_of(label) == row["label"]]
        if agreeing:
            graded.append(row | {"label": max(agreeing, key=lambda label: abs(FIVE.index(label) - 2))})
        else:
            plain.append(row)
    return plain, graded


def excerpt(text, generator):
    words = text.split()
    size = generator.randint(3, 11)
    start = generator.randint(0, max(len(words) - size, 0))
    return " ".join(words[start : start + size])


def for_the_teacher(data, files, generator):
    """Every text, and short ones that show what the teacher makes of single words and parts of tweets."""
    # Undoing mojibake also brings back the emoji of the COVID tweets.
    texts = {
        path.name.split(".")[0]: [
            row["text"] if row["text"].isascii() else ftfy.fix_encoding(row["text"]) for row in read(path)
        ]
        for path in sorted(data.glob("unlabelled/*.jsonl.gz"))
    }
    texts |= {name: [row["text"] for row in files[name]] for name in ("tweets-3", "tweets-5", "extraction-3")}
    # These are on the widest range of topics.
    varied = texts["politics"] * 2 + texts["tweets-3"] + texts["tweets-5"]
    texts["excerpts"] = [excerpt(text, generator) for text in varied]
    lexicon = Lexicon("en")
    texts["words"] = sorted(
        {*lexicon.word_counts, *lexicon.mapping("sentiment"), *lexicon.columns("sentiwordnet", 3)[0]}
    )
    return [{"text": text, "source": source} for source, listed in texts.items() for text in listed]


def main(data, output):
    english, generator = data / "en", random.Random(0)
    output.mkdir(parents=True, exist_ok=True)
    plain, graded = tweets_by_strength(english)
    rated = read(english / "rated/tweets.jsonl.gz")
    dev = read(english / "tweeteval/dev.jsonl.gz")
    phrases = treebank(english / "sst5/train-phrases.jsonl.gz")
    files = {
        "tweets-3": plain,
        "tweets-5": graded,
        "extraction-3": [row for row in read(english / "tweet-extraction/train.jsonl.gz") if row["text"]],
        "rated-tweets-5": [row for number, row in enumerate(rated) if number % 5],
        "rated-prose-5": read(english / "rated/amazon.jsonl.gz") + read(english / "rated/nyt.jsonl.gz"),
        "reviews-5": treebank(english / "sst5/train.jsonl.gz"),
        "phrases-5": [row for row in phrases if len(row["text"].split()) <= 8],
        # Never trained on: one half calibrates, the other checks that, and the ratings check strength.
        "dev-calibration": dev[::2],
        "dev-check": dev[1::2],
        "dev-rated": rated[::5],
    }
    for name, rows in files.items():
        generator.shuffle(rows)
        write(output / f"{name}.jsonl", (row | {"weight": _WEIGHTS.get(name, 1)} for row in rows))
    # In parts, so that a stopped run loses little.
    raw = for_the_teacher(data, files, generator)
    generator.shuffle(raw)
    (output / "raw").mkdir(exist_ok=True)
    for part, start in enumerate(range(0, len(raw), _ROWS_A_PART)):
        write(output / "raw" / f"{part:02}.jsonl", raw[start : start + _ROWS_A_PART])


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
