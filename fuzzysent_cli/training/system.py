"""What a recipe's system is given, and what it gives back."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fuzzysent_cli.model.trained import Inputs, TrainedModel
from fuzzysent_cli.text.stages import TextStages
from fuzzysent_cli.training.recipe import Recipe
from fuzzysent_cli.training.targets import Targets


@dataclass
class Job:
    settings: dict[str, Any]
    training: Targets
    dev: Targets
    device: str
    seed: int
    checkpoint: Path
    run_id: str


@dataclass
class Task:
    recipe: Recipe
    stages: TextStages
    # The training texts, then the dev texts.
    texts: list[str]
    labels: list[str]
    job: Job
    vectors: list[str]
    start: TrainedModel | None

    @property
    def training_count(self) -> int:
        return len(self.job.training.fine)


@dataclass
class Trained:
    inputs_kind: str
    inputs: Inputs
    # As they are saved, so that a large network is not held in two forms.
    graph: bytes
    fast_graph: bytes | None
    history: list[dict[str, float]]
    # Joins the model's card.
    facts: dict[str, Any] = field(default_factory=dict)
