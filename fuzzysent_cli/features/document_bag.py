"""BoW and BoW-base: TF-IDF of a post's n-grams, before and after the dictionaries."""

import hashlib
import re
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from fuzzysent_cli.features.document_block import Block, Entries
from fuzzysent_cli.features.posts import Posts
from fuzzysent_cli.features.state import State
from fuzzysent_cli.features.working import stages_for
from fuzzysent_cli.text.stages import TextStages

_DICTIONARY_STEPS = ("slang", "emoticons")
_JOINED_WORD = re.compile(r"(?<!\S)[^\W_]+(?:_[^\W_]+)+(?!\S)")
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def _hashes(words: list[str]) -> np.ndarray:
    digests = (hashlib.blake2b(word.lower().encode(), digest_size=8).digest() for word in words)
    return np.frombuffer(b"".join(digests), "<u8")


def _unjoined(cleaned: str) -> str:
    return _JOINED_WORD.sub(lambda word: word[0].replace("_", " "), cleaned)


def word_keys(posts: Posts) -> np.ndarray:
    """A hash for each token. A word that the user scored counts as its stand-in."""
    keys = posts.analysis.tokens.lookup(_hashes)
    if stand_ins := posts.stages.analyser.stand_ins:
        own, lent = _hashes(list(stand_ins)), _hashes(list(stand_ins.values()))
        order = np.argsort(own)
        at = order.take(np.searchsorted(own[order], keys), mode="clip")
        keys = np.where(own[at] == keys, lent[at], keys)
    return keys


class Ngrams(NamedTuple):
    """The post, the last token and the key of each n-gram that occurs, and each post's length."""

    rows: np.ndarray
    last_tokens: np.ndarray
    keys: np.ndarray
    lengths: np.ndarray


def ngrams_of(posts: Posts, longest: int) -> Ngrams:
    tokens, words = posts.analysis.tokens, word_keys(posts)
    ends, keys = np.arange(len(tokens)), words
    found = [(ends, keys)]
    while len(found) < longest and len(ends):
        goes_on = tokens.has_next[ends]
        ends = ends[goes_on] + 1
        keys = keys[goes_on] * _MULTIPLIER + words[ends]
        found.append((ends, keys))
    ends, keys = map(np.concatenate, zip(*found, strict=True))
    return Ngrams(tokens.text_of[ends], ends, keys, tokens.lengths)


def columns_of(keys: np.ndarray, ngrams: Ngrams) -> tuple[np.ndarray, np.ndarray]:
    """Each n-gram's place among these sorted keys, and whether it is there."""
    columns = np.searchsorted(keys, ngrams.keys).clip(max=len(keys) - 1)
    return columns, keys[columns] == ngrams.keys


@dataclass(frozen=True)
class Reading:
    """Which form of the text a bag counts, and in n-grams of up to how many tokens."""

    longest: int
    dictionaries: bool
    syllables: bool

    def plain_stages(self, stages: TextStages) -> TextStages:
        plain = replace(
            stages.settings,
            with_steps=stages.settings.with_steps + ("syllables",) * self.syllables,
            without_steps=stages.settings.without_steps + _DICTIONARY_STEPS,
        )
        return stages_for(plain, stages.lexicon)

    def posts(self, posts: Posts) -> Posts:
        if self.dictionaries:
            return posts
        stages = self.plain_stages(posts.stages)
        # An explanation has only cleaned text to give, and cleaning it again would break up emoji names.
        if posts.texts is vars(posts).get("cleaned"):
            cleaned = list(map(_unjoined, posts.texts)) if self.syllables else posts.texts
            return Posts(stages, posts.texts, cleaned)
        return Posts(stages, posts.texts)

    def ngrams(self, posts: Posts) -> Ngrams:
        return ngrams_of(self.posts(posts), self.longest)


class BagOfWords(Block):
    """`keys` are sorted. With `unit_length`, counts are damped and a row is scaled to length 1."""

    kind = "bag"

    def __init__(self, reading: Reading, keys: np.ndarray, weights: np.ndarray, unit_length: bool) -> None:
        self.reading, self.keys, self.weights, self.unit_length = reading, keys, weights, unit_length
        self.width = len(keys)

    def weigh(self, ngrams: Ngrams) -> Entries:
        columns, known = columns_of(self.keys, ngrams)
        cells, counts = np.unique(ngrams.rows[known] * self.width + columns[known], return_counts=True)
        rows, columns = np.divmod(cells, self.width)
        if not self.unit_length:
            return Entries(rows, columns, counts / ngrams.lengths[rows] * self.weights[columns])
        values = (1 + np.log(counts)) * self.weights[columns]
        norms = np.sqrt(np.bincount(rows, values**2))
        return Entries(rows, columns, values / np.where(norms > 0, norms, 1)[rows])

    def entries(self, posts: Posts) -> Entries:
        return self.weigh(self.reading.ngrams(posts))

    def state(self) -> dict[str, np.ndarray]:
        reading = self.reading
        settings = np.array([reading.longest, reading.dictionaries, reading.syllables, self.unit_length])
        return {"keys": self.keys, "weights": self.weights, "settings": settings}

    @classmethod
    def from_state(cls, state: State) -> Self:
        longest, *flags = state["settings"].tolist()
        dictionaries, syllables, unit_length = map(bool, flags)
        return cls(Reading(longest, dictionaries, syllables), state["keys"], state["weights"], unit_length)
