"""Made-up predictions for the tests of `evaluate` and `summarize`."""

import json
import random

from fuzzysent_cli.records.labels import FIVE, SCORES

HOSTILE = [
    "[bold red]x[/nope]",
    "\x1b[31mred\x1b]0;title\x07\x9b\u202e",
    "a|b\nc",
    "R&D 100% $5 $x^_{ #1 ~ \\input{x} ^^M",
    "=SUM(A1)",
    '[1] *star* <b>tag</b> `code` [link](x) -- "q"',
    "_under (a) 😀 中文 Hà Nội ả ð",
]


def made_up(count=300, skill=1.0, seed=0, classes=FIVE, model="toy-abcdef"):
    """The same posts and gold labels every time; the seed changes only the predictions."""
    posts, answers, rows = random.Random(0), random.Random(seed + 1000), []
    for number in range(count):
        gold = posts.choice(classes)
        weights = [answers.random() ** 2 + skill * answers.random() * (label == gold) for label in classes]
        probs = {label: weight / sum(weights) for label, weight in zip(classes, weights, strict=True)}
        label = max(probs, key=probs.get)
        score = sum(SCORES[name] * p for name, p in probs.items()) if label in SCORES else None
        prediction = {
            "label": label,
            "score": score,
            "confidence": probs[label],
            "probs": probs,
            "model": model,
        }
        rows.append({"id": number, "text": f"post {number}", "label": gold, "prediction": prediction})
    return rows


def saved(path, rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def pairs(*labels):
    """Records from (gold, predicted) pairs."""
    return [{"label": gold, "prediction": predicted} for gold, predicted in labels]
