"""Make new texts for the teacher to label, from the words of real tweets.

Usage: vary.py ENCODER ROWS < raw.jsonl > varied.jsonl

Two tweets are crossed at a word that they share, and some words then give way to their neighbours among the
encoder's vectors. The sense changes, so these need labels of their own.
"""

import json
import random
import re
import sys
from collections import Counter, defaultdict

import numpy as np

from fuzzysent_cli.text.lexicon import Lexicon
from fuzzysent_cli.text.repair import repair
from fuzzysent_cli.training.vectors import TrainingText, load_vectors

# The sources with the widest range of topics get the most.
_SHARES = {
    "politics": 0.27,
    "tweets-3": 0.2,
    "tweets-5": 0.18,
    "sentiment140": 0.17,
    "covid": 0.1,
    "extraction-3": 0.04,
    "everyday-1": 0.04,
}
_MOST_WORDS_A_SIDE = 13
_NEIGHBOURS = 24
_SWAPPED_SHARE = 0.25
_NOISE = re.compile(r"https?://\S+|#SemST|(?<=@user)(?: @user)+")
_WORD = re.compile(r"(?<![\w@#'])[A-Za-z]{3,}(?![\w'])")


def neighbours(encoder):
    """For each whole word of the encoder but the function words, the nearest others."""
    lexicon = Lexicon("en")
    [vectors] = load_vectors([f"subwords:{encoder}"], TrainingText([], Counter(), 0), {})
    # A long piece that the word list lacks is mostly a name.
    words = [
        name for name in vectors.names if name.isalpha() and (name in lexicon.word_counts or len(name) > 6)
    ]
    fixed = lexicon.stopwords | lexicon.negators
    words = [word for word in words if len(word) > 2 and word not in fixed]
    table = vectors.vectors(words)
    table /= np.linalg.norm(table, axis=1, keepdims=True)
    nearest = np.concatenate(
        [
            np.argpartition(-part @ table.T, _NEIGHBOURS)[:, :_NEIGHBOURS].copy()
            for part in np.array_split(table, 20)
        ]
    )
    return {word: [words[other] for other in sorted(row)] for word, row in zip(words, nearest, strict=True)}


def crossed(texts, generator):
    heads, tails = defaultdict(list), defaultdict(list)
    for words in filter(None, map(str.split, texts)):
        at = generator.randrange(len(words))
        before, after = (generator.randint(2, _MOST_WORDS_A_SIDE) for _ in range(2))
        heads[words[at].lower()].append(words[max(at - before, 0) : at])
        tails[words[at].lower()].append(words[at : at + after])
    for shared, own in heads.items():
        generator.shuffle(tails[shared])
        yield from (" ".join(head + tail) for head, tail in zip(own, tails[shared], strict=True))


def swapped(text, near, generator):
    def other(match):
        word = match[0]
        if word.lower() not in near or generator.random() > _SWAPPED_SHARE:
            return word
        case = str.upper if word.isupper() else str.capitalize if word[0].isupper() else str.lower
        return case(generator.choice(near[word.lower()]))

    return _WORD.sub(other, text)


def main(encoder, rows):
    generator, by_source = random.Random(0), defaultdict(list)
    for record in map(json.loads, sys.stdin):
        if record["source"] in _SHARES:
            by_source[record["source"]].append(_NOISE.sub("", repair(record["text"])))
    drawn = [
        text
        for name, share in _SHARES.items()
        for text in generator.choices(by_source[name], k=int(share * rows))
    ]
    near = neighbours(encoder)
    texts = sorted({swapped(text, near, generator) for text in crossed(drawn, generator)})
    generator.shuffle(texts)
    sys.stdout.writelines(json.dumps({"text": text, "source": "varied"}) + "\n" for text in texts)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(sys.argv[1], int(sys.argv[2]))
