"""What a feature block learned, as named arrays that a model file can hold."""

from collections.abc import Iterable, Mapping

import numpy as np

State = Mapping[str, np.ndarray]


def pack_strings(strings: Iterable[str]) -> np.ndarray:
    """Strings that hold no newline, as bytes: NumPy's own string arrays pad each to the longest."""
    return np.frombuffer("".join(f"{string}\n" for string in strings).encode(), np.uint8)


def unpack_strings(packed: np.ndarray) -> list[str]:
    return packed.tobytes().decode().split("\n")[:-1]


def nest(prefix: str, state: State) -> dict[str, np.ndarray]:
    return {f"{prefix}/{name}": array for name, array in state.items()}


def part(prefix: str, state: State) -> dict[str, np.ndarray]:
    return {name.removeprefix(f"{prefix}/"): state[name] for name in state if name.startswith(f"{prefix}/")}
