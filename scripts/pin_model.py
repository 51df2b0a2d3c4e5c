"""Pin a model's scores on the tests' made-up posts. Usage: pin_model.py MODEL > tests/data/NAME.pinned.jsonl

Run it for the bundled model after a rebuild. A saved model's pins never change.
"""

import json
import sys
from pathlib import Path

import fuzzysent_cli

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from samples import example_texts, jumble

if __name__ == "__main__":
    texts = example_texts("tweets.jsonl") + jumble(40)
    for text, prediction in zip(texts, fuzzysent_cli.load(sys.argv[1]).predict(texts), strict=True):
        print(json.dumps({"text": text, "score": prediction.score}))
