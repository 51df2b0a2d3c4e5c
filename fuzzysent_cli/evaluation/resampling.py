"""Bootstrap intervals and the paired significance test.

Rows with the same gold label and the same predictions are interchangeable, so both draw counts for these
few cells and never touch the rows: a million cost no more than a thousand.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Scorer = Callable[[NDArray], dict[str, NDArray]]
_VALUES_AT_ONCE = 2_000_000


class _Cells:
    """The distinct combinations of gold label and each run's prediction, with their counts."""

    def __init__(self, gold: NDArray, predicted: NDArray, classes: int) -> None:
        key = gold
        for run in predicted:
            if key.max() > 2**40:  # renumber before many runs overflow the key
                key = np.unique(key, return_inverse=True)[1]
            key = key * classes + run
        _, first, self.counts = np.unique(key, return_index=True, return_counts=True)
        self._places = gold[first] * classes + predicted[:, first]
        self._classes = classes

    def matrices(self, counts: NDArray) -> NDArray:
        """Confusion matrices by run and draw, from the cells' counts in each draw."""
        size = self._classes**2
        offsets = np.arange(len(counts))[:, None] * size
        flat = [
            np.bincount((offsets + run).ravel(), counts.ravel(), len(counts) * size) for run in self._places
        ]
        return np.reshape(flat, (len(flat), len(counts), self._classes, self._classes))

    def chunks(self, draws: int) -> Iterator[int]:
        most = max(1, _VALUES_AT_ONCE // max(len(self.counts), len(self._places) * self._classes**2))
        return (min(most, draws - start) for start in range(0, draws, most))


@dataclass(frozen=True)
class Resampler:
    """`gold` is a class number a row; `predicted` has one such row of numbers for each run."""

    scorer: Scorer
    classes: int
    draws: int
    seed: int

    def intervals(self, gold: NDArray, predicted: NDArray) -> dict[str, NDArray]:
        """95% percentile intervals of each score's mean over the runs."""
        cells, random = _Cells(gold, predicted, self.classes), np.random.default_rng(self.seed)
        chunks = [
            self.scorer(cells.matrices(random.multinomial(len(gold), cells.counts / len(gold), size)))
            for size in cells.chunks(self.draws)
        ]
        drawn = {name: np.concatenate([chunk[name].mean(0) for chunk in chunks]) for name in chunks[0]}
        defined = {name: values[~np.isnan(values)] for name, values in drawn.items()}
        return {name: np.percentile(values, [2.5, 97.5]) for name, values in defined.items() if len(values)}

    def p_values(self, gold: NDArray, predicted: NDArray, baseline: NDArray) -> dict[str, float]:
        """Two-sided paired approximate randomisation (Noreen 1989): a coin swaps each row's systems."""
        cells = _Cells(gold, np.vstack([predicted, baseline]), self.classes)
        random = np.random.default_rng(self.seed)

        def sides(counts: NDArray) -> tuple[NDArray, NDArray]:
            matrices = cells.matrices(counts)
            return matrices[: len(predicted)].mean(0), matrices[len(predicted) :].mean(0)

        ours, theirs = sides(cells.counts[None])

        def gaps(moved: NDArray) -> dict[str, NDArray]:
            one, other = self.scorer(ours + moved), self.scorer(theirs - moved)
            return {name: np.abs(one[name] - other[name]) for name in one}

        observed = gaps(np.zeros_like(ours))
        as_large = dict.fromkeys(observed, 1)
        for size in cells.chunks(self.draws):
            given, taken = sides(random.binomial(cells.counts, 0.5, (size, len(cells.counts))))
            for name, gap in gaps(taken - given).items():
                # Written so that a rounding error or an undefined score counts against significance.
                as_large[name] += size - int((gap < observed[name] - 1e-12).sum())
        return {name: count / (self.draws + 1) for name, count in as_large.items()}
