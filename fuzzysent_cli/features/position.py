"""The position vector: each word's distance to every position, over the longest training text's length."""

import numpy as np


def position_vectors(length: int, longest: int) -> np.ndarray:
    """The rows for any text of this length. Signs follow the paper's worked example, not its equation 7."""
    columns = np.arange(longest, dtype=np.float32)
    distances = columns - np.arange(length, dtype=np.float32)[:, None]
    distances /= np.float32(longest)
    distances[:, length:] = 0
    return np.maximum(distances, -1, out=distances)
