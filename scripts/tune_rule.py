"""Tune the rule's thresholds on dev data, and write them to lexicons/LANG/rule.tsv.

Usage: python scripts/tune_rule.py DATA_FOLDER LANG
"""

import argparse
import gzip
import json
from collections.abc import Callable
from itertools import product
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score, log_loss

from fuzzysent_cli.features.posts import Posts
from fuzzysent_cli.model.predictions import Scorer
from fuzzysent_cli.model.rule import RuleModel, rule_probabilities, rule_totals
from fuzzysent_cli.records.labels import FIVE

LEXICONS = Path(__file__).parents[1] / "lexicons"
# The dev sets for the polarity cuts, and for the strength cuts. With none, those stay as they are.
DEV_SETS = {"en": (["tweeteval"], ["semeval-5point"]), "vi": (["uit-visfd", "uit-vsfc"], [])}
POLARITY = np.array([0, 0, 1, 2, 2])
POLARITY_CUTS = np.arange(0.05, 0.56, 0.05)
STRENGTH_CUTS = np.arange(0.6, 0.99, 0.02)
SHARPNESSES = np.arange(1, 8.1, 0.25)
# How far from 0 a text with no sentiment word may score.
MOST_LEAN = 0.05
# The cuts and the sharpness depend a little on each other.
ROUNDS = 2

DevSet = tuple[np.ndarray, np.ndarray]


class Tuner:
    def __init__(self, lang: str) -> None:
        self.model = RuleModel(lang)
        self.scorer = Scorer(self.model)
        tuned = self.model.stages.lexicon.mapping("rule")
        self.values = {name: float(tuned[name]) for name in (*FIVE[1:], "sharpness")}

    def read(self, path: Path) -> DevSet:
        """Each text's total, and its label's place among the five."""
        with gzip.open(path) as lines:
            rows = list(map(json.loads, lines))
        totals = rule_totals(Posts(self.model.stages, [row["text"] for row in rows]))
        return totals, np.array([FIVE.index(row["label"]) for row in rows])

    def probabilities(self, totals: np.ndarray) -> np.ndarray:
        *thresholds, sharpness = self.values.values()
        return rule_probabilities(totals, np.array(thresholds), sharpness)

    def labels(self, totals: np.ndarray) -> np.ndarray:
        return self.scorer.choose(self.probabilities(totals))[1]

    def polarity_score(self, dev: DevSet) -> float:
        """Macro F1: macro recall alone would give up much of neutral for a little of the rarer classes."""
        return f1_score(POLARITY[dev[1]], POLARITY[self.labels(dev[0])], average="macro")

    def strength_score(self, dev: DevSet) -> float:
        """Macro F1 over the five labels, on the texts whose polarity is right."""
        gold, predicted = dev[1], self.labels(dev[0])
        agree = POLARITY[gold] == POLARITY[predicted]
        return f1_score(gold[agree], predicted[agree], average="macro")

    def likelihood(self, dev: DevSet) -> float:
        gold = POLARITY[dev[1]]
        probabilities = self.probabilities(dev[0]) @ np.eye(3)[POLARITY]
        return -log_loss(gold, probabilities, sample_weight=1 / np.bincount(gold)[gold])

    def is_sensible(self) -> bool:
        """Whatever the data says, each label stays in use, and a text with no sentiment stays neutral."""
        nothing = np.zeros(1)
        return (
            len(set(self.labels(np.linspace(-2, 2, 201)))) == len(FIVE)
            and FIVE[self.labels(nothing)[0]] == "neutral"
            and abs(self.scorer.scores(self.probabilities(nothing))[0]) <= MOST_LEAN
        )

    def search(
        self, grid: dict[str, np.ndarray], score: Callable[[DevSet], float], sets: list[DevSet]
    ) -> None:
        def merit(values: tuple[float, ...]) -> float:
            self.values.update(zip(grid, values, strict=True))
            return sum(map(score, sets)) if self.is_sensible() else -np.inf

        if sets:
            merit(max(product(*grid.values()), key=merit))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="holds LANG/SET/dev.jsonl.gz")
    parser.add_argument("lang", choices=DEV_SETS)
    arguments = parser.parse_args()
    tuner = Tuner(arguments.lang)
    polar, graded = (
        [tuner.read(arguments.data / arguments.lang / name / "dev.jsonl.gz") for name in names]
        for names in DEV_SETS[arguments.lang]
    )
    for _ in range(ROUNDS):
        tuner.search({"sharpness": SHARPNESSES}, tuner.likelihood, polar)
        tuner.search({"neutral": -POLARITY_CUTS, "positive": POLARITY_CUTS}, tuner.polarity_score, polar)
        tuner.search({"negative": -STRENGTH_CUTS}, tuner.strength_score, graded)
        tuner.search({"strong_positive": STRENGTH_CUTS}, tuner.strength_score, graded)
    table = "name\tvalue\n" + "".join(f"{name}\t{value:.3g}\n" for name, value in tuner.values.items())
    (LEXICONS / arguments.lang / "rule.tsv").write_text(table, encoding="utf-8")
    print(table + "macro F1:", *(f"{tuner.polarity_score(dev):.4f}" for dev in polar))


if __name__ == "__main__":
    main()
