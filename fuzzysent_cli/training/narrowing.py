"""Start a narrow `default` network from the most useful channels of a wider one."""

import torch
from torch import Tensor

from fuzzysent_cli.errors import UsageError
from fuzzysent_cli.features.posts import Posts
from fuzzysent_cli.features.sequence import SequenceInputs
from fuzzysent_cli.model.trained import TrainedModel
from fuzzysent_cli.training.export import restore_weights
from fuzzysent_cli.training.networks.residual import ResidualNetwork

# Keeps a regression solvable when a channel never varies, or the texts are few.
_RIDGE = 1e-4


def wide_network(model: TrainedModel, labels: list[str], width: int) -> ResidualNetwork:
    inputs, settings = model.inputs, model.card["network"]
    assert isinstance(inputs, SequenceInputs)
    if settings["system"] != "default" or [table.width for table in inputs.tables] != [settings["width"]]:
        raise UsageError(
            "channels narrows only a `default` network with one table of word vectors, as wide as it"
        )
    if width >= settings["width"]:
        raise UsageError(f"channels must be less than the model's own, {settings['width']}")
    network = ResidualNetwork(inputs, len(labels), settings)
    if restore_weights(network, model, labels):
        raise UsageError("channels keeps the model's own labels; train on other labels in a run of its own")
    return network.eval()


def _layer_inputs(network: ResidualNetwork, model: TrainedModel, posts: Posts) -> list[Tensor]:
    """What each convolution and then the hidden layer reads, with a column for each channel."""
    seen: dict[torch.nn.Module, list[Tensor]] = {
        layer: [] for layer in (*network.convolutions, network.hidden)
    }
    for layer in seen:
        layer.register_forward_pre_hook(
            lambda layer, inputs: seen[layer].append(inputs[0].movedim(1, -1).flatten(end_dim=-2))
        )
    # The sample might hold no word at all.
    for _, run in model.inputs.runs(Posts(posts.stages, [*posts.texts, "good"])):
        network(**{name: torch.tensor(array) for name, array in run.items()})
    return [torch.cat(parts) for parts in seen.values()]


def _estimator(covariance: Tensor, kept: list[int]) -> Tensor:
    """The matrix that best estimates every channel from those kept."""
    among_kept = covariance[kept][:, kept] + _RIDGE * torch.eye(len(kept))
    return torch.linalg.solve(among_kept, covariance[kept]).T


def _pooled(kept: list[int], width: int) -> list[int]:
    return kept + [channel + width for channel in kept]


def _useful_channels(hidden: Tensor, covariance: Tensor, count: int) -> list[int]:
    """Drops them one at a time: always the one that the hidden layer misses least."""
    width = hidden.shape[1] // 2

    def explained_without(channel: int) -> float:
        columns = _pooled([other for other in kept if other != channel], width)
        return float((hidden @ _estimator(covariance, columns) * (hidden @ covariance[:, columns])).sum())

    kept = list(range(width))
    while len(kept) > count:
        kept.remove(max(kept, key=explained_without))
    return kept


@torch.no_grad()
def narrow(wide: ResidualNetwork, model: TrainedModel, posts: Posts, into: ResidualNetwork) -> Tensor:
    """Give `into` its weights. Returns the matrix that narrows the word vectors to suit."""
    width, weights = wide.position.out_features, wide.state_dict()
    *streams, pooled = _layer_inputs(wide, model, posts)
    kept = _useful_channels(wide.hidden.weight, pooled.T.cov(correction=0), into.position.out_features)

    # Each layer reads an estimate in place of the channels that it has lost.
    layers = [(f"convolutions.{number}", x, kept, kept) for number, x in enumerate(streams)]
    for name, x, rows, columns in [*layers, ("hidden", pooled, slice(None), _pooled(kept, width))]:
        estimator, mean = _estimator(x.T.cov(correction=0), columns), x.mean(dim=0)
        weight, bias = weights[f"{name}.weight"][rows], weights[f"{name}.bias"][rows]
        weights[f"{name}.weight"] = torch.einsum("oi...,ik->ok...", weight, estimator)
        weights[f"{name}.bias"] = bias + torch.einsum("oi...,i->o", weight, mean - estimator @ mean[columns])
    weights["word_type.weight"] = wide.word_type.weight[:, kept]
    weights |= {name: weights[name][kept] for name in {"scalars.weight", "position.weight"} & set(weights)}
    into.load_state_dict(weights)
    return torch.eye(width)[kept]
