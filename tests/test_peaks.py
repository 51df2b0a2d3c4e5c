"""The `ensemble` network's own backward pass, against torch's."""

import pytest
import torch
from torch import nn

from fuzzysent_cli.training.networks.peaks import peaks


@pytest.mark.parametrize(("texts", "length", "widths"), [(5, 9, [3, 4, 5]), (1, 1, [1, 2, 7]), (3, 2, [6])])
def test_values_and_gradients_agree_with_autograd(texts, length, widths):
    torch.manual_seed(0)
    moving, fixed = torch.randn(texts, length, 4, requires_grad=True), torch.randn(texts, length, 3)
    layers = nn.ModuleList(nn.Conv2d(7, 6, (1, width), padding=(0, width // 2)) for width in widths)
    tokens, learned = torch.cat([moving, fixed], dim=2), [moving, *layers.parameters()]
    plain = torch.cat([layer(tokens.transpose(1, 2)[:, :, None]).amax(dim=(2, 3)) for layer in layers], dim=1)
    ours, shares = peaks(tokens, list(layers.parameters()), moving), torch.randn_like(plain)
    torch.testing.assert_close(ours, plain)
    torch.testing.assert_close(*(torch.autograd.grad(values, learned, shares) for values in (ours, plain)))
