"""Copy texts with their sentiment words swapped for made-up ones, which a model must read from their pieces.

Usage: coin_words.py MODEL < composed.jsonl > copies.jsonl. These need labels of their own.
"""

import json
import random
import re
import sys

from fuzzysent_cli.model.loading import load_model

_WORD = re.compile(r"[A-Za-z]{3,}")


def main(name):
    model, generator = load_model(name), random.Random(0)
    sentiment, names = model.stages.lexicon.mapping("sentiment"), model.inputs.tables[0].names
    stems = [word for word in names if word in sentiment and len(word) < 8]
    endings = [piece[1:] for piece in names if piece[0] == " " and _WORD.fullmatch(piece[1:])]

    def coined(match):
        return generator.choice(stems) + generator.choice(endings) if match[0] in sentiment else match[0]

    for record in map(json.loads, sys.stdin):
        if (text := _WORD.sub(coined, record["text"])) != record["text"]:
            print(json.dumps({"text": text}))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
