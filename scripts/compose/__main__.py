"""Write training sentences for fuzzy phrases, model-labelled by rule, for `fsent train --soft`."""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from random import Random

import orjson
from kinds import MAKERS, Row
from style import dressed, tidy
from targets import probabilities

# Short phrases come up again and again; a group is dropped once all its rows have this many copies.
MOST_COPIES = 3


def compose(random: Random) -> Iterator[Row]:
    weights = [weight for _, weight, _ in MAKERS]
    copies: Counter[str] = Counter()
    while True:
        make, _, as_post = random.choices(MAKERS, weights)[0]
        rows = make(random)
        rows = dressed(rows, random) if as_post else [row._replace(text=tidy(row.text)) for row in rows]
        copies.update(row.text for row in rows)
        if any(copies[row.text] <= MOST_COPIES for row in rows):
            yield from rows


def main() -> None:
    parser = argparse.ArgumentParser(prog="python scripts/compose", description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.rows < 0:
        parser.error("--rows must be 0 or more")
    for kind, text, strength in islice(compose(Random(options.seed)), options.rows):
        record = {"text": text, "kind": kind, "prediction": {"probs": probabilities(round(strength, 3))}}
        sys.stdout.buffer.write(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))


main()
