"""A trained model, opened from its file."""

import hashlib
from collections.abc import Iterator, Sequence
from importlib import import_module
from typing import Any, Protocol

import numpy as np

from fuzzysent_cli.features.encoder import EncoderInputs
from fuzzysent_cli.features.posts import Posts
from fuzzysent_cli.features.sequence import Run
from fuzzysent_cli.model.base import Model
from fuzzysent_cli.model.file import FAST_GRAPH, GRAPH, ModelFile
from fuzzysent_cli.model.runtime import Graph, wants_cuda
from fuzzysent_cli.records.labels import FIVE, THREE, TWO
from fuzzysent_cli.text.lexicon import Lexicon
from fuzzysent_cli.text.settings import TextSettings
from fuzzysent_cli.text.stages import TextStages

# A card's `inputs` names a module of `features`, and so a class in it.
_INPUT_KINDS = {"sequence": "SequenceInputs", "encoder": "EncoderInputs", "document": "DocumentInputs"}
_TRIAL = "good phone"


class Inputs(Protocol):
    def runs(self, posts: Posts) -> Iterator[Run]: ...
    def state(self) -> dict[str, np.ndarray]: ...


def text_digests(texts: Sequence[str]) -> np.ndarray:
    """Equal for texts that differ only in case and spacing."""
    plain = (" ".join(text.lower().split()).encode() for text in texts)
    return np.frombuffer(b"".join(hashlib.blake2b(text, digest_size=8).digest() for text in plain), "<u8")


def softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def _check_card(card: dict[str, Any]) -> None:
    labels = card["labels"]
    names = [card["id"], *labels, *card["scripts"]]
    is_sentiment = tuple(labels) in (TWO, THREE, FIVE) and card["classes"] in (2, 3, len(labels))
    if not all(isinstance(name, str) for name in names) or not (is_sentiment or card["classes"] is None):
        raise ValueError("its name or labels make no sense")
    if not card["temperature"] > 0:
        raise ValueError("its temperature is not positive")


class TrainedModel(Model):
    def __init__(self, file: ModelFile, device: str = "cpu") -> None:
        self.file = file
        self.card = card = file.card
        cuda = wants_cuda(device)
        with file.checked():
            _check_card(card)
            settings = TextSettings().updated(card["settings"])
            self.stages = TextStages(settings, Lexicon(settings.lang, file.folder("lexicons")))
            name = _INPUT_KINDS[card["inputs"]]
            kind = getattr(import_module(f"fuzzysent_cli.features.{card['inputs']}"), name)
            self.inputs: Inputs = kind.from_state(file.arrays("inputs"))
            self._graph = Graph(file.read(FAST_GRAPH if FAST_GRAPH in file and not cuda else GRAPH), cuda)
            self._training_digests = file.arrays("training")["digests"].astype("<u8", copy=False).ravel()
            # The lexicons are parsed as they are needed, and a trial needs them, so damage shows here.
            if np.isnan(self.probabilities(Posts(self.stages, [_TRIAL], [_TRIAL]))).any():
                raise ValueError("it gives no probabilities")

    def logits(self, posts: Posts, runs: Iterator[Run] | None = None) -> np.ndarray:
        with self.file.checked():
            logits = self._graph.logits(runs or self.inputs.runs(posts), len(posts), len(self.card["labels"]))
            return logits + self.card["bias"]

    def probabilities(self, posts: Posts) -> np.ndarray:
        return softmax(self.logits(posts) / self.card["temperature"])

    def cut(self, posts: Posts) -> np.ndarray:
        if not isinstance(self.inputs, EncoderInputs):
            return super().cut(posts)
        return np.fromiter(map(self.inputs.is_cut, posts.cleaned), bool)

    def trained_on(self, texts: Sequence[str]) -> np.ndarray:
        known, digests = self._training_digests, text_digests(texts)
        if not len(known):
            return super().trained_on(texts)
        return known.take(np.searchsorted(known, digests), mode="clip") == digests
