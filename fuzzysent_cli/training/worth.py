"""What each vector is worth to a network: how much worse dev scores get when its rows are shuffled."""

from collections.abc import Iterator

import numpy as np

from fuzzysent_cli.features.posts import Posts
from fuzzysent_cli.features.sequence import Run, SequenceInputs
from fuzzysent_cli.model.trained import TrainedModel, softmax
from fuzzysent_cli.training.targets import Targets


def _shuffled(inputs: SequenceInputs, posts: Posts, block: str) -> Iterator[Run]:
    generator = np.random.default_rng(0)
    for rows, run in inputs.runs(posts):
        name, columns = (
            ("scalars", inputs.scalar_columns[block]) if block in inputs.scalar_columns else (block, ...)
        )
        values = run[name] = run[name].copy()
        # Positions are shared by a run's texts, so they have no axis for those.
        by_token = values if block == "position" else values.reshape(values.shape[0] * values.shape[1], -1)
        by_token[:, columns] = generator.permutation(by_token[:, columns])
        yield rows, run


def vector_worth(model: TrainedModel, posts: Posts, targets: Targets) -> dict[str, dict[str, float]] | None:
    inputs = model.inputs
    if not isinstance(inputs, SequenceInputs):
        return None

    def scores(runs: Iterator[Run]) -> dict[str, float]:
        return targets.scores(softmax(np.nan_to_num(model.logits(posts, runs)) / model.card["temperature"]))

    whole = scores(inputs.runs(posts))
    without = {block: scores(_shuffled(inputs, posts, block)) for block in inputs.blocks}
    return {
        block: {
            "macro_recall_lost": round(whole["macro_recall"] - figures["macro_recall"], 4),
            "loss_added": round(figures["loss"] - whole["loss"], 4),
        }
        for block, figures in without.items()
    }
