"""Texts that are cleaned once and then worked on a batch at a time, so that a million fit in memory."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

from fuzzysent_cli.features.posts import Posts
from fuzzysent_cli.text.stages import TextStages
from fuzzysent_cli.text.tokens import Words

_TEXTS_A_BATCH = 10_000


def batch_slices(count: int) -> list[slice]:
    return [slice(start, min(start + _TEXTS_A_BATCH, count)) for start in range(0, count, _TEXTS_A_BATCH)]


class Corpus:
    def __init__(self, stages: TextStages, texts: Sequence[str]) -> None:
        self.stages, self.texts = stages, texts
        self.cleaned = list(
            chain.from_iterable(stages.clean(texts[rows]) for rows in batch_slices(len(texts)))
        )

    def __len__(self) -> int:
        return len(self.texts)

    def batches(self, count: int | None = None, words: Words | None = None) -> Iterator[Posts]:
        """Of the first `count` texts, or of all. With `words`, the batches share one numbering."""
        for rows in batch_slices(len(self) if count is None else count):
            yield Posts(self.stages, self.texts[rows], self.cleaned[rows], words)

    def word_counts(self, count: int) -> Counter[str]:
        return Counter(chain.from_iterable(text.lower().split() for text in self.cleaned[:count]))
