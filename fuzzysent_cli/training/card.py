"""Put a trained system together as a model: its card, with dev figures, and its members."""

import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from fuzzysent_cli.evaluation.metrics import calibration_error, headline_scores
from fuzzysent_cli.features.posts import Posts
from fuzzysent_cli.model.file import FAST_GRAPH, GRAPH, ModelFile, array_members, write_model
from fuzzysent_cli.model.predictions import Scorer
from fuzzysent_cli.model.trained import TrainedModel, text_digests
from fuzzysent_cli.records.labels import polarity_of
from fuzzysent_cli.text.scripts import scripts_of
from fuzzysent_cli.text.stages import TextStages
from fuzzysent_cli.training.calibration import fit_temperature
from fuzzysent_cli.training.examples import Example
from fuzzysent_cli.training.system import Task, Trained
from fuzzysent_cli.training.worth import vector_worth

_SCRIPT_SAMPLE = 20_000


def _likeliest(probs: dict[str, float]) -> str:
    """As `predict` chooses: the likeliest polarity, and then its likelier strength."""
    totals: dict[str, float] = defaultdict(float)
    for label, probability in probs.items():
        totals[polarity_of(label)] += probability
    return max(probs, key=lambda label: (totals[polarity_of(label)], probs[label]))


def dev_scores(
    model: TrainedModel, stages: TextStages, dev: list[Example], classes: int | None
) -> dict[str, float]:
    """As `predict | evaluate` would score it, on as many classes as the dev labels have."""
    if classes == 5 and not all(example.has_strength for example in dev):
        classes = 3
    predictions = Scorer(model, classes).predict(Posts(stages, [example.text for example in dev]))
    gold = [example.label or _likeliest(example.probs or {}) for example in dev]
    gold = list(map(polarity_of, gold)) if classes in (2, 3) else gold
    predicted = [prediction["label"] for prediction in predictions]
    correct = [a == b for a, b in zip(gold, predicted, strict=True)]
    error = calibration_error([prediction["confidence"] for prediction in predictions], correct)
    scores = headline_scores(gold, predicted) | {"calibration_error": error}
    return {name: round(value, 4) for name, value in scores.items()}


def _members(trained: Trained, stages: TextStages, digests: np.ndarray) -> dict[str, bytes]:
    graphs = {GRAPH: trained.graph, FAST_GRAPH: trained.fast_graph}
    return (
        {name: graph for name, graph in graphs.items() if graph is not None}
        | array_members("inputs", trained.inputs.state())
        | array_members("training", {"digests": digests})
        | {f"lexicons/{name}": content for name, content in stages.lexicon.files.items()}
    )


@contextmanager
def _reopened(card: dict[str, Any], members: dict[str, bytes]) -> Iterator[TrainedModel]:
    """Dev figures come from the model as it is saved, through the code that `predict` uses."""
    with tempfile.TemporaryFile() as saved:
        write_model(saved, card, members)
        yield TrainedModel(ModelFile("the new model", saved))


def assemble(
    task: Task, trained: Trained, setup: dict[str, Any], training: list[Example], dev: list[Example]
) -> tuple[dict[str, Any], dict[str, bytes]]:
    start, texts = task.start, task.texts
    scripts = set(scripts_of(task.stages.clean(texts[:: len(texts) // _SCRIPT_SAMPLE + 1])))
    digests = text_digests([example.text for example in training if example.label])
    if start:
        scripts.update(start.card["scripts"])
        digests = np.append(digests, start.file.arrays("training")["digests"])
    card: dict[str, Any] = setup | {
        "rows": len(training),
        "started_from": start and start.card["id"],
        "inputs": trained.inputs_kind,
        "scripts": sorted(scripts),
        "bias": task.recipe["data"]["bias"],
        # A system that cross-validates has these two among its facts.
        "temperature": 1.0,
        "dev": None,
        **trained.facts,
    }
    members = _members(trained, task.stages, np.unique(digests))
    if dev:
        with _reopened(card, members) as model:
            posts = Posts(model.stages, texts[len(training) :])
            logits = np.nan_to_num(model.logits(posts))
            card["temperature"] = model.card["temperature"] = fit_temperature(logits, task.job.dev)
            card["vector_worth"] = vector_worth(model, posts, task.job.dev)
            card["dev"] = dev_scores(model, model.stages, dev, card["classes"])
    return card, members
