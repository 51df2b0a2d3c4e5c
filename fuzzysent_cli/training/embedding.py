"""Train Word2Vec or fastText vectors with gensim. Sentences wait on disk, so memory stays flat."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import IO, Literal

from gensim.models import FastText, Word2Vec
from gensim.models.word2vec import MAX_WORDS_IN_BATCH
from gensim.utils import prune_vocab

from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.training.progress import progress_bar

Kind = Literal["word2vec", "fasttext"]

# A stream never runs out of new typos, so past this many distinct words the rarest are forgotten.
_MOST_COUNTED_WORDS = 3_000_000
# fastText's own two million buckets would be nearly all idle under a small vocabulary.
_BUCKETS_A_WORD, _LEAST_BUCKETS, _MOST_BUCKETS = 16, 4096, 2_000_000


@dataclass
class _Replay:
    """The spooled sentences, once for each epoch."""

    spool: IO[str]
    advance: Callable[[], None]

    def __iter__(self) -> Iterator[list[str]]:
        self.spool.seek(0)
        for line in self.spool:
            self.advance()
            yield line.split()


def _spool(sentences: Iterable[list[str]], spool: IO[str]) -> tuple[Counter[str], int]:
    """Returns the words' counts and the number of lines."""
    counts: Counter[str] = Counter()
    lines, floor = 0, 1
    for sentence in sentences:
        # gensim would drop the rest of a longer sentence.
        for start in range(0, len(sentence), MAX_WORDS_IN_BATCH):
            spool.write(" ".join(sentence[start : start + MAX_WORDS_IN_BATCH]) + "\n")
            lines += 1
        counts.update(sentence)
        if len(counts) > _MOST_COUNTED_WORDS:
            prune_vocab(counts, floor := floor + 1)
    return counts, lines


def train_embedding(
    sentences: Iterable[list[str]],
    kind: Kind,
    width: int,
    *,
    window: int = 5,
    min_count: int = 10,
    epochs: int = 5,
    seed: int = 0,
    skip_gram: bool = True,
    threads: int = 1,
) -> Word2Vec:
    """gensim's whole model, from tokens that hold no space. On one thread a seed gives one result."""
    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="\n") as spool:
        counts, lines = _spool(sentences, spool)
        frequent = {word: count for word, count in counts.items() if count >= min_count}
        if not frequent:
            raise FsentError(
                f"no word occurs {min_count} times, so there are no vectors to train; "
                "give more text, or lower the minimum count"
            )
        settings = {"vector_size": width, "window": window, "min_count": min_count, "seed": seed}
        settings |= {"epochs": epochs, "sg": int(skip_gram), "workers": threads}
        buckets = min(max(_BUCKETS_A_WORD * len(frequent), _LEAST_BUCKETS), _MOST_BUCKETS)
        model = FastText(**settings, bucket=buckets) if kind == "fasttext" else Word2Vec(**settings)
        model.build_vocab_from_freq(frequent, corpus_count=lines)
        model.corpus_total_words = counts.total()
        with progress_bar(f"training {kind}", lines * epochs) as advance:
            model.train(_Replay(spool, advance), total_examples=lines, epochs=epochs)
    return model
