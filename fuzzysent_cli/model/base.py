"""What every model offers, trained or not."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from fuzzysent_cli.features.posts import Posts
from fuzzysent_cli.text.stages import TextStages


class Model(ABC):
    # What `fsent info` prints. It has at least `id`, `labels`, `classes` and `scripts`.
    card: dict[str, Any]
    stages: TextStages

    @abstractmethod
    def probabilities(self, posts: Posts) -> np.ndarray:
        """A row over the labels for each post; NaN where a post has nothing to go by."""

    def cut(self, posts: Posts) -> np.ndarray:
        """Whether each post was too long to be read whole."""
        return np.zeros(len(posts), bool)

    def trained_on(self, texts: Sequence[str]) -> np.ndarray:
        return np.zeros(len(texts), bool)
