"""Dev rows and folds, dealt as `fsent split` deals them: by label, with copies and retweets together."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from fuzzysent_cli.evaluation.duplicates import Ties
from fuzzysent_cli.evaluation.splitting import assign_parts
from fuzzysent_cli.records.blocks import BLOCK_LINES
from fuzzysent_cli.records.source import Batch
from fuzzysent_cli.training.examples import Example

_LEAST_DEV_ROWS, _MOST_DEV_ROWS = 50, 5000


def _clusters(texts: Sequence[str]) -> np.ndarray:
    # Copies are told by their letters, which the English cleaning keeps in any language.
    ties = Ties("en")
    for start in range(0, len(texts), BLOCK_LINES):
        some: list[str | None] = list(texts[start : start + BLOCK_LINES])
        ties.add(Batch([{}] * len(some), some), [[]] * len(some))
    return ties.clusters()


def hold_out(examples: list[Example], share: float, seed: int) -> tuple[list[Example], list[Example]]:
    """Training and dev rows."""
    if not share:
        return examples, []
    share = min(max(share, min(_LEAST_DEV_ROWS / len(examples), 0.2)), _MOST_DEV_ROWS / len(examples))
    labels, clusters = [example.label or "" for example in examples], _clusters([e.text for e in examples])
    in_dev = np.array(assign_parts(labels, clusters.tolist(), [1 - share, share], seed), bool)
    learnt = set(compress(labels, ~in_dev))
    # Every label needs a row to learn from.
    in_dev &= ~np.isin(clusters, clusters[[label not in learnt for label in labels]])
    return list(compress(examples, ~in_dev)), list(compress(examples, in_dev))


def folds(texts: Sequence[str], labels: np.ndarray, count: int, seed: int) -> list[np.ndarray]:
    """For each fold, which rows it holds out. With too few rows to learn two labels from, no folds."""
    if count < 2:
        return []
    fold_of = np.array(assign_parts(labels.tolist(), _clusters(texts).tolist(), [1 / count] * count, seed))
    held = [fold_of == fold for fold in np.unique(fold_of)]
    return held if all(len(np.unique(labels[~rows])) > 1 for rows in held) else []
