"""Where training runs, and at what precision."""

from functools import cache

import torch

from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.training.recipe import choose


def start_torch(name: str, seed: int) -> str:
    """Seed it, and give the device that `--device NAME` comes to."""
    if name == "cuda" and not torch.cuda.is_available():
        raise FsentError("--device cuda found no CUDA GPU, or torch was built without CUDA; use --device cpu")
    torch.manual_seed(seed)
    return "cuda" if name != "cpu" and torch.cuda.is_available() else "cpu"


@cache
def _has_bfloat16(device: str) -> bool:
    # Emulated bfloat16 is slower than float32.
    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


def mixed_precision(device: str, precision: str) -> torch.autocast:
    enabled = choose("precision", precision, {"auto": _has_bfloat16(device), "float32": False})
    return torch.autocast(device, torch.bfloat16, enabled)
