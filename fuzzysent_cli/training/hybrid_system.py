"""Train the hybrid: bags of words and a mean word vector, under a scikit-learn classifier."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.evaluation.metrics import calibration_error
from fuzzysent_cli.model.trained import softmax
from fuzzysent_cli.training.calibration import fit_temperature
from fuzzysent_cli.training.classifiers import (
    CLASSIFIERS,
    classifier_graph,
    classifier_logits,
    fit_classifier,
)
from fuzzysent_cli.training.holding_out import folds
from fuzzysent_cli.training.hybrid_blocks import Blocks
from fuzzysent_cli.training.progress import progress_bar
from fuzzysent_cli.training.recipe import choose
from fuzzysent_cli.training.system import Task, Trained
from fuzzysent_cli.training.targets import Targets

# The rows to learn from, and the rows to score.
Split = tuple[np.ndarray, np.ndarray]


def _label_weights(targets: Targets) -> np.ndarray:
    """Each row's weight for each label. One that gives no strength is shared as the other rows are."""
    totals = targets.fine.sum(axis=0, dtype=np.float64)
    shares = np.where(np.bincount(targets.groups, totals)[targets.groups] > 0, totals, 1)
    shares /= np.bincount(targets.groups, shares)[targets.groups]
    return np.where(
        targets.fine.any(axis=1, keepdims=True), targets.fine, targets.coarse[:, targets.groups] * shares
    )


def _folds(task: Task, rows: np.ndarray, labels: np.ndarray) -> list[Split]:
    texts, count = [task.texts[row] for row in rows], task.recipe["classifier"]["folds"]
    return [(rows[~held], rows[held]) for held in folds(texts, labels, count, task.job.seed)]


def _judge(logits: np.ndarray, targets: Targets) -> dict[str, float]:
    temperature = fit_temperature(logits, targets)
    probabilities = softmax(logits / temperature)
    grouped = targets.group_probabilities(probabilities)
    error = calibration_error(grouped.max(axis=1), grouped.argmax(axis=1) == targets.coarse.argmax(axis=1))
    return targets.scores(probabilities) | {"calibration_error": error, "temperature": temperature}


@threadpool_limits.wrap(limits=1)
def train_system(task: Task) -> Trained:
    """C is chosen on the dev rows. With none, it is chosen and calibrated by cross-validation."""
    name = task.recipe["classifier"]["classifier"]
    make, settings = choose("classifier", name, CLASSIFIERS), task.recipe[name]
    fit = partial(fit_classifier, make, settings, task.job.seed)
    blocks, weights = Blocks(task), _label_weights(task.job.training)
    rows = np.flatnonzero(blocks.has_tokens[: task.training_count] & weights.any(axis=1))
    if weights[rows].any(axis=0).sum() < 2:
        raise FsentError("fewer than two classes have a row with words and a weight above 0; add some")

    dev = np.arange(task.training_count, len(task.texts))
    splits = [(rows, dev)] if len(dev) else _folds(task, rows, weights[rows].argmax(axis=1))
    logits: dict[float, list[np.ndarray]] = {c: [] for c in settings["c"]}
    fitted = {}
    with progress_bar(f"training {name}", len(splits) * len(logits)) as advance:
        for learn, held in splits:
            inputs, features, unseen = blocks.fit(learn, weights[learn], held)
            if len(dev):
                blocks.release()
            for c, parts in logits.items():
                fitted[c] = fit(c, features, weights[learn])
                parts.append(classifier_logits(fitted[c], unseen, len(task.labels)))
                advance()
            # Or the next fold's would be built beside them.
            del features, unseen

    targets = task.job.dev
    if splits and not len(dev):
        held, known = np.concatenate([held for _, held in splits]), task.job.training
        targets = replace(known, coarse=known.coarse[held], fine=known.fine[held])
    history = [{"c": c} | _judge(np.concatenate(parts), targets) for c, parts in logits.items() if parts]
    best = min(
        history, key=lambda trial: trial["loss"], default={"c": settings["c"][len(settings["c"]) // 2]}
    )
    facts: dict[str, Any] = blocks.facts | {"c": best["c"]}
    if not len(dev):
        inputs, features, _ = blocks.fit(rows, weights[rows], dev)
        blocks.release()
        fitted[best["c"]] = fit(best["c"], features, weights[rows])
    if splits and not len(dev):
        scores = {
            key: round(best[key], 4)
            for key in ("n", "accuracy", "macro_f1", "macro_recall", "calibration_error")
        }
        facts |= {"temperature": best["temperature"], "dev": scores | {"folds": len(splits)}}
    facts["widths"] = [block.width for block in inputs.blocks]
    graph = classifier_graph(fitted[best["c"]], len(task.labels))
    return Trained("document", inputs, graph.SerializeToString(), None, history, facts)
