"""Texts of one length as an image with a row a text, which a convolution takes in one product."""

from torch import Tensor


def as_image(sequences: Tensor) -> Tensor:
    """From (texts, tokens, width)."""
    return sequences.unsqueeze(0).permute(0, 3, 1, 2)


def as_sequences(image: Tensor) -> Tensor:
    return image.permute(0, 2, 3, 1).squeeze(0)
