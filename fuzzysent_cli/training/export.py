"""A torch network as an ONNX graph, which scoring runs without torch, and back again."""

import io
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

import numpy as np
import onnx
import torch

from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.model.file import GRAPH
from fuzzysent_cli.model.trained import TrainedModel

_MOST_WEIGHTS = (2 << 30) // 4 - (16 << 20)
# These layers keep only what tells a model's own labels apart, so other labels need new ones.
_HEAD = ("hidden.", "output.")


@contextmanager
def quietly() -> Iterator[None]:
    """The exporter and the quantizer chatter about their own workings, some of it on stdout."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"), redirect_stdout(io.StringIO()):
            yield
    finally:
        logging.disable(logging.NOTSET)


def check_size(network: torch.nn.Module) -> None:
    if sum(parameter.numel() for parameter in network.parameters()) > _MOST_WEIGHTS:
        raise FsentError("the network's weights pass ONNX's limit of 2 GiB; choose a smaller one")


def export_graph(
    network: torch.nn.Module, example: dict[str, np.ndarray], free_axes: dict[str, int]
) -> onnx.ModelProto:
    """`free_axes` is how many of each input's first axes may take any size.

    Nothing is folded, so each weight keeps its name and the graph serves to train further as well.
    """
    shapes = {name: dict.fromkeys(range(free_axes[name]), torch.export.Dim.AUTO) for name in example}
    inputs = {name: torch.from_numpy(array) for name, array in example.items()}
    with quietly():
        program = torch.onnx.export(
            network.eval(),
            (),
            kwargs=inputs,
            dynamic_shapes=shapes,
            output_names=["logits"],
            optimize=False,
            dynamo=True,
        )
    assert program is not None
    graph = program.model_proto
    # The exporter's notes hold stack traces, and with them the paths of the machine that trained.
    body = graph.graph
    parts: list[Any] = [graph, body, *body.node, *body.value_info, *body.input, *body.output]
    for part in parts:
        del part.metadata_props[:]
    return graph


def restore_weights(network: torch.nn.Module, model: TrainedModel, labels: list[str]) -> list[str]:
    """Give the network a saved model's weights. Returns the names of those that start from nothing."""
    initializers = onnx.load_from_string(model.file.read(GRAPH)).graph.initializer
    inside = [weight for weight in initializers if weight.data_location != onnx.TensorProto.EXTERNAL]
    weights = {weight.name: torch.tensor(onnx.numpy_helper.to_array(weight)) for weight in inside}
    if labels == model.card["labels"]:
        weights["output.bias"] = weights["output.bias"] + torch.tensor(model.card["bias"])
    else:
        weights = {name: weight for name, weight in weights.items() if not name.startswith(_HEAD)}
    return network.load_state_dict(weights, strict=False).missing_keys
