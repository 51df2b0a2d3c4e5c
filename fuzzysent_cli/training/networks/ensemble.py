"""The first paper's network (after Kim 2014): convolution, ReLU, max over time, softmax."""

from typing import Any

import torch
from torch import Tensor, nn

from fuzzysent_cli.features import word_type
from fuzzysent_cli.features.sequence import SequenceInputs
from fuzzysent_cli.training.networks.peaks import peaks


class JoinedVectors(nn.Module):
    """The chosen vectors side by side: (texts, tokens, width)."""

    def __init__(self, inputs: SequenceInputs) -> None:
        super().__init__()
        widths = {
            "semantic": sum(table.width for table in inputs.tables),
            "word_type": word_type.WIDTH,
            "position": inputs.longest,
        }
        self.blocks = [name for name in widths if name in inputs.blocks] + ["scalars"] * bool(
            inputs.scalar_width
        )
        self.width = sum(widths.get(name, inputs.scalar_width) for name in self.blocks)
        self.one_hot: Tensor
        self.register_buffer("one_hot", torch.eye(word_type.WIDTH), persistent=False)

    def forward(self, semantic: Tensor, word_type: Tensor, scalars: Tensor, position: Tensor) -> Tensor:
        vectors = {
            "semantic": semantic,
            "word_type": nn.functional.embedding(word_type, self.one_hot),
            "position": position.expand(semantic.shape[0], -1, -1),
            "scalars": scalars,
        }
        # Under mixed precision, each convolution would otherwise convert its own copy.
        device = semantic.device.type
        dtype = torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else semantic.dtype
        return torch.cat([vectors[name].to(dtype) for name in self.blocks], dim=2)


class EnsembleNetwork(nn.Module):
    def __init__(self, inputs: SequenceInputs, classes: int, settings: dict[str, Any]) -> None:
        super().__init__()
        self.join = JoinedVectors(inputs)
        self.convolutions = nn.ModuleList(
            nn.Conv2d(self.join.width, settings["filters"], (1, width)) for width in settings["widths"]
        )
        # As the images are, or each step would rearrange the weights and their gradients.
        self.convolutions.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.dropout = nn.Dropout(settings["dropout"])
        self.output = nn.Linear(settings["filters"] * len(settings["widths"]), classes)

    def forward(self, semantic: Tensor, word_type: Tensor, scalars: Tensor, position: Tensor) -> Tensor:
        tokens = self.join(semantic, word_type, scalars, position)
        moving = semantic if "semantic" in self.join.blocks else semantic.detach()
        # ReLU keeps order, so it may follow the max, where it has far fewer values to treat.
        return self.output(self.dropout(peaks(tokens, list(self.convolutions.parameters()), moving).relu()))
