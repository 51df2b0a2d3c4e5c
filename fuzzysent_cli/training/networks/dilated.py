"""The third paper's network (Abid et al. 2021): weighted tables, dilated convolutions, dense layers."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from fuzzysent_cli.features.semantic import WordVectors
from fuzzysent_cli.features.sequence import SequenceInputs
from fuzzysent_cli.training.networks.ensemble import JoinedVectors
from fuzzysent_cli.training.networks.images import as_image, as_sequences
from fuzzysent_cli.training.recipe import choose

# Tables differ tenfold in scale, so each weight starts where it gives the commonest words this spread.
_START_DEVIATION, _SAMPLE_ROWS = 0.3, 1000
# More would turn a barely trained table's noise into the loudest input.
_MOST_START_WEIGHT = 4.0


class RandomizedReLU(nn.RReLU):
    """Out of training RReLU is a leaky ReLU of the mean slope, and only in that form does it export."""

    def forward(self, values: Tensor) -> Tensor:
        if self.training:
            return super().forward(values)
        return nn.functional.leaky_relu(values, (self.lower + self.upper) / 2)


_ACTIVATIONS: dict[str, Callable[[], nn.Module]] = {"relu": nn.ReLU, "tanh": nn.Tanh, "rrelu": RandomizedReLU}


def _start_weight(vectors: WordVectors) -> float:
    deviation = float(np.sqrt(np.square(vectors.table[:_SAMPLE_ROWS]).mean()))
    return _START_DEVIATION / max(deviation, _START_DEVIATION / _MOST_START_WEIGHT)


class DilatedNetwork(nn.Module):
    """Each layer is pooled over time. In series it reads the layer before it; in parallel, the words."""

    def __init__(self, inputs: SequenceInputs, classes: int, settings: dict[str, Any]) -> None:
        super().__init__()
        self.in_series = choose("arrangement", settings["arrangement"], {"series": True, "parallel": False})
        self.activation = choose("activation", settings["activation"], _ACTIVATIONS)()
        self.log_weights = nn.Parameter(torch.tensor([_start_weight(table) for table in inputs.tables]).log())
        self.table_of_column: Tensor
        widths = torch.tensor([table.width for table in inputs.tables])
        self.register_buffer("table_of_column", torch.repeat_interleave(widths), persistent=False)
        self.join = JoinedVectors(inputs)
        filters, kernel = settings["filters"], settings["kernel"]
        self.convolutions = nn.ModuleList(
            nn.Conv2d(
                filters if layer and self.in_series else self.join.width,
                filters,
                (1, kernel),
                dilation=(1, rate),
                padding=(0, rate * (kernel // 2)),
            )
            for layer, rate in enumerate(settings["dilations"])
        )
        self.dropout = nn.Dropout(settings["dropout"])
        self.hidden = nn.Linear(filters * len(self.convolutions), settings["hidden"])
        self.output = nn.Linear(settings["hidden"], classes)

    def table_weights(self) -> list[float]:
        return [round(weight, 4) for weight in self.log_weights.exp().tolist()]

    def forward(self, semantic: Tensor, word_type: Tensor, scalars: Tensor, position: Tensor) -> Tensor:
        weighted = semantic * self.log_weights.exp().index_select(0, self.table_of_column)
        image, pooled = as_image(self.join(weighted, word_type, scalars, position)), []
        for convolution in self.convolutions:
            maps = self.activation(convolution(image))
            pooled.append(as_sequences(maps).amax(dim=1))
            image = maps if self.in_series else image
        return self.output(self.activation(self.hidden(self.dropout(torch.cat(pooled, dim=1)))))
