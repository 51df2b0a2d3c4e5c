"""Temperature scaling (Guo et al. 2017): one number that makes the probabilities mean what they say."""

import numpy as np
from scipy.optimize import minimize_scalar

from fuzzysent_cli.model.trained import softmax
from fuzzysent_cli.training.targets import Targets

# As many rows' worth of belief that the temperature is 1, so that a tiny dev set cannot carry it far.
_PRIOR_ROWS = 5


def fit_temperature(logits: np.ndarray, targets: Targets) -> float:
    def cost(log_temperature: float) -> float:
        grouped = targets.group_probabilities(softmax(logits / np.exp(log_temperature)))
        return -(targets.coarse * np.log(grouped + 1e-9)).sum() + _PRIOR_ROWS * log_temperature**2

    return round(float(np.exp(minimize_scalar(cost, bounds=(-4, 3), method="bounded").x)), 4)
