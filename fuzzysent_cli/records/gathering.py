"""Copy many ranges of an array at once."""

import numpy as np

Bytes = bytes | bytearray
# What must follow the last range that `gathered` takes, since it reads whole windows.
PADDING = b" " * 128


def ranges(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The ranges from each start, of each size, end to end."""
    ends = np.cumsum(sizes)
    return np.repeat(starts - ends + sizes, sizes) + np.arange(ends[-1] if len(ends) else 0)


def places_of(byte: bytes, data: Bytes) -> np.ndarray:
    return np.flatnonzero(np.frombuffer(data, np.uint8) == ord(byte))


def windows(data: Bytes | np.ndarray, width: int) -> np.ndarray:
    """The `width` bytes from each place on, as one item."""
    return np.ndarray(len(data) - width + 1, f"S{width}", data, strides=(1,))


def gathered(data: Bytes | np.ndarray, starts: np.ndarray, sizes: np.ndarray) -> tuple[bytearray, np.ndarray]:
    """These ranges of the bytes end to end, and where each ends."""
    ends = np.cumsum(sizes)
    total = int(ends[-1]) if len(ends) else 0
    width = min(8 + 3 * total // (2 * len(ends) + 1), len(PADDING))
    joined = bytearray(total + width)
    # Windows are written in order, so each covers what the one before it wrote past its own end.
    windows(joined, width)[ends - sizes] = windows(data, width)[starts]
    # The rest of a longer range is copied from its end back, so that nothing is written past it.
    long = np.flatnonzero(sizes > width)
    counts = (sizes[long] - 1) // width
    back = width * ranges(np.ones_like(counts), counts)
    rests = windows(data, width)[(starts[long] + sizes[long]).repeat(counts) - back]
    windows(joined, width)[ends[long].repeat(counts) - back] = rests
    del joined[total:]
    return joined, ends
