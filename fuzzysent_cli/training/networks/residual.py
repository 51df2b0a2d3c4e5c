"""The bundled network: the vectors summed at one width, residual dilated convolutions, two dense layers."""

from typing import Any

import torch
from torch import Tensor, nn

from fuzzysent_cli.features import word_type
from fuzzysent_cli.features.sequence import SequenceInputs
from fuzzysent_cli.training.networks.images import as_image, as_sequences


class ResidualNetwork(nn.Module):
    def __init__(self, inputs: SequenceInputs, classes: int, settings: dict[str, Any]) -> None:
        super().__init__()
        width, semantic_width = settings["width"], sum(table.width for table in inputs.tables)
        self.blocks = inputs.blocks
        # Projecting each vector and adding equals one linear layer over them all, at a fraction of the cost.
        self.semantic = nn.Identity() if semantic_width == width else nn.Linear(semantic_width, width)
        self.word_type = nn.Embedding(word_type.WIDTH, width)
        self.scalars = nn.Linear(inputs.scalar_width, width, bias=False) if inputs.scalar_width else None
        self.position = nn.Linear(inputs.longest, width, bias=False)
        nn.init.normal_(self.word_type.weight, std=0.05)
        self.convolutions = nn.ModuleList(
            nn.Conv2d(width, width, (1, 3), dilation=(1, dilation), padding=(0, dilation))
            for dilation in settings["dilations"]
        )
        self.hidden = nn.Linear(2 * width, settings["hidden"])
        self.dropout = nn.Dropout(settings["dropout"])
        self.output = nn.Linear(settings["hidden"], classes)

    def forward(self, semantic: Tensor, word_type: Tensor, scalars: Tensor, position: Tensor) -> Tensor:
        # The tags are all zero when `word_type` is left out, which leaves the layer its bias.
        tokens = self.word_type(word_type)
        if "semantic" in self.blocks:
            tokens = tokens + self.semantic(semantic)
        if self.scalars:
            # The TF-IDF of a rare word in a very short text would swamp the int8 range.
            tokens = tokens + self.scalars(scalars.clamp(max=2.0))
        if "position" in self.blocks:
            tokens = tokens + self.position(position)
        image = as_image(tokens)
        for convolution in self.convolutions:
            image = image + convolution(image).relu()
        tokens = as_sequences(image)
        pooled = torch.cat([tokens.amax(dim=1), tokens.mean(dim=1)], dim=1)
        return self.output(self.hidden(self.dropout(pooled)).relu())
