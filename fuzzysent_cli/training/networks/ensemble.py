"""The first paper's network (after Kim 2014): convolution, ReLU, max over time, softmax."""

from typing import Any

import torch
from torch import Tensor, nn

from fuzzysent_cli.features import word_type
from fuzzysent_cli.features.sequence import SequenceInputs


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


def as_image(sequences: Tensor) -> Tensor:
    """(texts, tokens, width) as an image with a row a text, which a convolution takes in one product."""
    return sequences.unsqueeze(0).permute(0, 3, 1, 2)


def as_sequences(image: Tensor) -> Tensor:
    return image.permute(0, 2, 3, 1).squeeze(0)


def _max_over_time(image: Tensor) -> Tensor:
    """Pooling compares a token's channels all at once, where `max` takes them one at a time."""
    texts = as_sequences(image).unsqueeze(1).permute(0, 3, 1, 2)
    return nn.functional.adaptive_max_pool2d(texts, 1).flatten(1)


class EnsembleNetwork(nn.Module):
    def __init__(self, inputs: SequenceInputs, classes: int, settings: dict[str, Any]) -> None:
        super().__init__()
        self.join = JoinedVectors(inputs)
        self.convolutions = nn.ModuleList(
            nn.Conv2d(self.join.width, settings["filters"], (1, width), padding=(0, width // 2))
            for width in settings["widths"]
        )
        self.dropout = nn.Dropout(settings["dropout"])
        self.output = nn.Linear(settings["filters"] * len(settings["widths"]), classes)

    def forward(self, semantic: Tensor, word_type: Tensor, scalars: Tensor, position: Tensor) -> Tensor:
        image = as_image(self.join(semantic, word_type, scalars, position))
        # ReLU keeps order, so it may follow the max, where it has far fewer values to treat.
        pooled = [_max_over_time(convolution(image)) for convolution in self.convolutions]
        return self.output(self.dropout(torch.cat(pooled, dim=1).relu()))
