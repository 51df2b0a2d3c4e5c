"""Convolutions and max over time. Only a filter's peak has a gradient, which makes training cheaper."""

from collections.abc import Iterator, Sequence
from functools import reduce
from operator import add
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from fuzzysent_cli.training.networks.images import as_image, as_sequences


def _convolved(tokens: Tensor, weights: Sequence[Tensor], biases: Sequence[Tensor]) -> Iterator[Tensor]:
    for weight, bias in zip(weights, biases, strict=True):
        image = functional.conv2d(as_image(tokens), weight, bias, padding=(0, weight.shape[3] // 2))
        yield as_sequences(image)


def _find_peaks(tokens: Tensor, weights: Sequence[Tensor], biases: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    """Each filter's greatest value in each text, and its place."""
    # Pooling compares a token's channels all at once, where `max` takes them one at a time.
    found = [
        functional.adaptive_max_pool2d(maps.unsqueeze(1).permute(0, 3, 1, 2), 1, return_indices=True)
        for maps in _convolved(tokens, weights, biases)
    ]
    values, places = (
        torch.cat([part.flatten(1) for part in parts], dim=1) for parts in zip(*found, strict=True)
    )
    return values, places


def _token_gradient(weight: Tensor, places: Tensor, gradient: Tensor, length: int) -> Tensor:
    """Each filter's weights, times its gradient, laid over the window of its peak in each text."""
    (texts, filters), size = places.shape, weight.shape[3]
    padded = length + size - 1
    slots = torch.arange(texts * padded, dtype=torch.int32, device=places.device)
    peaks, order = (places.int() + slots[::padded, None] + (size - 1) // 2).ravel().sort(stable=True)
    windows = functional.embedding_bag(
        (order % filters).int(),
        weight.permute(0, 2, 3, 1).reshape(filters, -1).float(),
        torch.searchsorted(peaks, slots, out_int32=True),
        mode="sum",
        per_sample_weights=gradient.ravel()[order],
    ).view(texts, padded, size, -1)
    return reduce(add, (windows[:, size - 1 - tap :][:, :length, tap] for tap in range(size)))


class _Peaks(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, moving: Tensor, tokens: Tensor, *parameters: Tensor) -> Tensor:
        weights = [weight.to(tokens.dtype) for weight in parameters[::2]]
        values, context.places = _find_peaks(tokens, weights, parameters[1::2])
        context.tokens, context.weights, context.moving_width = tokens, weights, moving.shape[2]
        return values

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        texts, length, width = context.tokens.shape
        margin = max(weight.shape[3] for weight in context.weights) // 2
        rows = functional.pad(context.tokens.float(), (0, 0, margin, margin)).view(-1, width)
        starts = torch.arange(margin, len(rows), length + 2 * margin, device=rows.device)
        by_token, by_parameter = [], []
        parts = (each.chunk(len(context.weights), dim=1) for each in (context.places, gradient.float()))
        for weight, places, part in zip(context.weights, *parts, strict=True):
            filters, size = len(weight), weight.shape[3]
            # A filter's gradient is the sum of each text's peak window, times that text's gradient.
            taps = torch.arange(size, device=rows.device)[:, None] - size // 2
            windows = (places.T + starts)[:, None] + taps
            shares = part.T[:, None].expand_as(windows)
            sums = functional.embedding_bag(
                windows.reshape(-1, texts), rows, mode="sum", per_sample_weights=shares.reshape(-1, texts)
            )
            by_parameter += [sums.view(filters, 1, size, width).permute(0, 3, 1, 2), part.sum(dim=0)]
            if context.needs_input_grad[0]:
                by_token.append(_token_gradient(weight[:, : context.moving_width], places, part, length))
        return reduce(add, by_token) if by_token else None, None, *by_parameter


def peaks(tokens: Tensor, parameters: list[Tensor], moving: Tensor) -> Tensor:
    """Each filter's greatest value in each text, for each weight and bias in `parameters`.

    Of the tokens' channels only the first ones are learned, and they came from `moving`.
    """
    # Only recent versions of torch can export the pooling.
    if torch.compiler.is_exporting():
        layers = _convolved(tokens, parameters[::2], parameters[1::2])
        return torch.cat([maps.amax(dim=1) for maps in layers], dim=1)
    return _Peaks.apply(moving, tokens.detach(), *parameters)
