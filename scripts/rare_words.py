"""Copy texts with some words swapped for any that a model knows, so that a smaller model learns those too.

Usage: rare_words.py MODEL < raw.jsonl > copies.jsonl. The sense changes, so these need labels of their own.
"""

import json
import random
import re
import sys

from fuzzysent_cli.model.loading import load_model

_WORD = re.compile(r"(?<![\w@#/.'])[A-Za-z]{3,}(?![\w'])")
_SENTIMENT_SHARE, _OTHER_SHARE = 0.7, 0.1


def main(name):
    model, generator = load_model(name, None, "cpu"), random.Random(0)
    lexicon = model.stages.lexicon
    known = [word for word in model.inputs.tables[0].names if word[0] != " "]
    graded = {*lexicon.mapping("sentiment"), *lexicon.columns("sentiwordnet", 3)[0]}
    sentiment, clear = [word for word in known if word in graded], lexicon.mapping("sentiment")

    def other(match):
        word = match[0].lower()
        if word in clear and generator.random() < _SENTIMENT_SHARE:
            return generator.choice(sentiment)
        if word not in lexicon.function_words and generator.random() < _OTHER_SHARE:
            return generator.choice(known)
        return match[0]

    for record in map(json.loads, sys.stdin):
        if (text := _WORD.sub(other, record["text"])) != record["text"]:
            print(json.dumps({"text": text}))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
