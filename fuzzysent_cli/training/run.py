"""One training run, from records to a saved model."""

import hashlib
import time
from dataclasses import asdict, dataclass, field, replace
from importlib import import_module
from pathlib import Path
from typing import Any

import orjson

from fuzzysent_cli import __version__
from fuzzysent_cli.errors import FsentError, UsageError
from fuzzysent_cli.features.requests import Requests
from fuzzysent_cli.model.file import write_model
from fuzzysent_cli.model.loading import BUNDLED, open_model_file
from fuzzysent_cli.model.trained import TrainedModel
from fuzzysent_cli.records.labels import FIVE, LabelReader, polarity_of
from fuzzysent_cli.records.notes import note
from fuzzysent_cli.records.source import Source
from fuzzysent_cli.records.writing import atomic_output
from fuzzysent_cli.text.settings import TextSettings
from fuzzysent_cli.text.stages import TextStages
from fuzzysent_cli.training.card import assemble, dev_scores
from fuzzysent_cli.training.examples import Example, ExampleReader
from fuzzysent_cli.training.holding_out import hold_out
from fuzzysent_cli.training.recipe import Recipe, load_recipe
from fuzzysent_cli.training.system import Job, Task, Trained
from fuzzysent_cli.training.targets import Targets, label_set

# The module of `training` whose `train_system` builds each recipe's system.
_SYSTEMS = {
    "ensemble": "sequence_system",
    "dilated": "sequence_system",
    "default": "sequence_system",
    "finetune": "sequence_system",
    "hybrid": "hybrid_system",
    "transformer": "encoder_system",
}
_RECIPE_FOR_LANGUAGE = {"en": "finetune", "vi": "hybrid"}


@dataclass
class Order:
    """What the user asked of `train`."""

    output: Path
    recipe: str | None = None
    changes: list[str] = field(default_factory=list)
    dev: str | None = None
    vectors: list[str] = field(default_factory=list)
    requests: Requests = field(default_factory=Requests)
    labels: str | None = None
    soft: bool = False
    weight_field: str | None = None
    seed: int = 0
    device: str = "auto"
    force: bool = False


def _start(recipe: Recipe) -> TrainedModel | None:
    """The model to train further, if any."""
    name = recipe.get("start", {}).get("model") or (recipe["system"] == "finetune" and BUNDLED)
    return TrainedModel(open_model_file(name)) if name else None


def _start_torch(order: Order) -> str:
    # The import takes seconds and half a gigabyte, which a hybrid has no need of.
    from fuzzysent_cli.training.devices import start_torch

    return start_torch(order.device, order.seed)


def _stages(recipe: Recipe, asked: dict[str, Any], start: TrainedModel | None) -> TextStages:
    if start is None:
        return TextStages(TextSettings().updated(recipe["text"]).updated(asked))
    changed = {name: value for name, value in recipe["text"].items() if value and value != "default"}
    settings = start.stages.settings.updated(changed).updated(asked)
    if settings.lang != start.stages.settings.lang:
        raise UsageError(
            f"the model to fine-tune is not for language '{settings.lang}'; choose another --recipe"
        )
    return TextStages(settings, start.stages.lexicon)


def _check_dev_labels(dev: list[Example], labels: list[str]) -> None:
    named = {name for example in dev for name in (example.label, *(example.probs or ())) if name}
    if strangers := sorted(name for name in named if name not in labels and polarity_of(name) not in labels):
        raise FsentError(
            f"the dev label '{strangers[0]}' is not among the training labels; map it with --labels"
        )


def train_model(source: Source, order: Order) -> dict[str, Any]:
    """Train and save. Returns the summary."""
    started = time.perf_counter()
    if order.device == "cuda":  # a missing GPU is refused before any input is read
        _start_torch(order)
    recipe = load_recipe(order.recipe, order.changes) if order.recipe else None
    reader = ExampleReader(LabelReader(order.labels), order.soft, order.weight_field, order.requests)
    training = reader.read(source)
    labels, classes = label_set(training)
    if classes is None and (set(labels) & set(FIVE) or all(label.lstrip("-").isdigit() for label in labels)):
        strange = ", ".join([label for label in labels if label not in FIVE][:10])
        note(f"these labels are not read as sentiment, so there will be no score: {strange}; see --labels")
    asked = reader.agreed_request()
    recipe = recipe or load_recipe(_RECIPE_FOR_LANGUAGE[asked.get("lang", "en")], order.changes)
    start = _start(recipe)
    if order.vectors and (start or recipe["system"] == "transformer"):
        raise UsageError(
            f"the recipe '{recipe['name']}' has its own word vectors; --vectors goes with --recipe ensemble"
        )
    comparable = bool(start and classes and len(start.card["labels"]) >= classes and start.card["classes"])
    if start and comparable:
        labels = start.card["labels"]
    if len(recipe["data"]["bias"]) not in (1, len(labels)):
        raise UsageError(f"data.bias needs one number for each of the {len(labels)} labels")
    stages = _stages(recipe, asked, start)
    if order.dev:
        dev = reader.read(replace(source, paths=(order.dev,), rejects=None))
        _check_dev_labels(dev, labels)
    else:
        training, dev = hold_out(training, recipe["data"]["dev_share"], order.seed)

    # The seed is left out, so that `evaluate` can tell which runs differ by nothing else.
    vectors = [Path(name).name if Path(name).exists() else name for name in order.vectors]
    setup: dict[str, Any] = {
        "recipe": recipe,
        "settings": asdict(stages.settings),
        "data": reader.files,
        "word_vectors": vectors,
    }
    lineage = [stages.lexicon.digest, start and start.card["id"], __version__]
    digest = hashlib.sha256(orjson.dumps([setup, lineage])).hexdigest()
    model_id = f"{recipe['name']}-{digest[:6]}" + (f"-seed{order.seed}" if order.seed else "")

    device = "cpu" if recipe["system"] == "hybrid" else _start_torch(order)
    checkpoint = order.output.with_name(f"{order.output.name}.checkpoint")
    targets = Targets.of(training, labels, recipe["data"]), Targets.of(dev, labels)
    job = Job(recipe.get("training", {}), *targets, device, order.seed, checkpoint, f"{digest}-{order.seed}")
    texts = [example.text for example in training + dev]
    system = import_module(f"fuzzysent_cli.training.{_SYSTEMS[recipe['system']]}")
    task = Task(recipe, stages, texts, labels, job, order.vectors, start)
    trained: Trained = system.train_system(task)

    identity = {
        "id": model_id,
        "fsent": __version__,
        "labels": labels,
        "classes": classes,
        "seed": order.seed,
    }
    card, members = assemble(task, trained, identity | setup, training, dev)
    if start:
        card["dev_before"] = dev_scores(start, stages, dev, classes) if dev and comparable else None
    with atomic_output(order.output, force=order.force, inputs=source.paths) as output:
        write_model(output, card, members)
    checkpoint.unlink(missing_ok=True)

    shown = ("labels", "rows", "coverage", "dev_before", "dev")
    return (
        {"model": model_id, "output": str(order.output), "recipe": recipe["name"], "device": device}
        | {name: card[name] for name in shown if name in card}
        | {"epochs": [{name: round(value, 4) for name, value in epoch.items()} for epoch in trained.history]}
        | {"seconds": round(time.perf_counter() - started, 1)}
    )
