"""A trained model, opened from its file."""

import hashlib
from collections.abc import Iterator, Sequence
from importlib import import_module
from typing import Protocol

import numpy as np

from fuzzysent_cli.features.encoder import EncoderInputs
from fuzzysent_cli.features.posts import Posts
from fuzzysent_cli.features.sequence import Run
from fuzzysent_cli.model.base import Model
from fuzzysent_cli.model.file import FAST_GRAPH, GRAPH, ModelFile
from fuzzysent_cli.model.runtime import Graph, wants_cuda
from fuzzysent_cli.text.lexicon import Lexicon
from fuzzysent_cli.text.settings import TextSettings
from fuzzysent_cli.text.stages import TextStages

# A card's `inputs` names a module of `features`, and so a class in it.
_INPUT_KINDS = {"sequence": "SequenceInputs", "encoder": "EncoderInputs"}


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


class TrainedModel(Model):
    def __init__(self, file: ModelFile, device: str = "cpu") -> None:
        self.file = file
        self.card = card = file.card
        cuda = wants_cuda(device)
        with file.checked():
            settings = TextSettings().updated(card["settings"])
            self.stages = TextStages(settings, Lexicon(settings.lang, file.folder("lexicons")))
            name = _INPUT_KINDS[card["inputs"]]
            kind = getattr(import_module(f"fuzzysent_cli.features.{card['inputs']}"), name)
            self.inputs: Inputs = kind.from_state(file.arrays("inputs"))
            self._graph = Graph(file.read(FAST_GRAPH if FAST_GRAPH in file and not cuda else GRAPH), cuda)
            self._training_digests = file.arrays("training")["digests"]

    def logits(self, posts: Posts) -> np.ndarray:
        with self.file.checked():
            logits = self._graph.logits(self.inputs.runs(posts), len(posts), len(self.card["labels"]))
            return logits + self.card["bias"]

    def probabilities(self, posts: Posts) -> np.ndarray:
        return softmax(self.logits(posts) / self.card["temperature"])

    def cut(self, posts: Posts) -> list[int]:
        if not isinstance(self.inputs, EncoderInputs):
            return []
        return [row for row, text in enumerate(posts.cleaned) if self.inputs.is_cut(text)]

    def trained_on(self, texts: Sequence[str]) -> np.ndarray:
        known, digests = self._training_digests, text_digests(texts)
        if not len(known):
            return super().trained_on(texts)
        return known.take(np.searchsorted(known, digests), mode="clip") == digests
