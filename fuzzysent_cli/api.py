"""The Python API, over the same code as `fsent predict`."""

import os
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, Literal, overload

from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.features.posts import MOST_CHARACTERS, Posts
from fuzzysent_cli.model.loading import BUNDLED, load_model, named_model
from fuzzysent_cli.model.predictions import Scorer
from fuzzysent_cli.model.rule import RuleModel
from fuzzysent_cli.records.blocks import BLOCK_LINES
from fuzzysent_cli.records.limits import MAX_TEXT_CHARACTERS

Classes = Literal[2, 3, 5] | None

# Scoring fills caches, so threads take turns, and a fork waits for its turn too.
_turn = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_turn.acquire, after_in_parent=_turn.release, after_in_child=_turn.release)


@dataclass(slots=True)
class Prediction:
    """The fields of a record's `prediction`. `score` is None where the classes have no order."""

    label: str
    score: float | None
    confidence: float
    probs: dict[str, float]
    model: str
    unreadable: bool = False
    truncated: bool = False


def _usable(text: Any) -> str | None:
    if not isinstance(text, str):
        # None, and the NaN and NA by which pandas marks an empty cell.
        if text is None or str(text) in ("nan", "<NA>"):
            return None
        raise TypeError(f"predict takes strings, not {type(text).__name__}")
    if len(text) > MAX_TEXT_CHARACTERS:
        raise FsentError(f"a text has more than {MAX_TEXT_CHARACTERS:,} characters; split it")
    # Half an emoji becomes U+FFFD, as it does in a file.
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _batches(texts: Iterable[str | None]) -> Iterator[list[str | None]]:
    batch, characters = [], 0
    for text in texts:
        batch.append(text)
        characters += len(text or "")
        if len(batch) == BLOCK_LINES or characters > MOST_CHARACTERS:
            yield batch
            batch, characters = [], 0
    yield batch


class Model:
    """A loaded model. It may be shared by threads, and sent to other processes, which open its file again."""

    def __init__(self, path: str | os.PathLike[str] | None = None, lang: str | None = None) -> None:
        name = named_model(path)
        self._model = load_model(name, lang)
        self._scorer = cache(partial(Scorer, self._model))
        self._origin = "rule" if isinstance(self._model, RuleModel) else Path(name or BUNDLED).resolve(), lang

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, self._origin

    @property
    def card(self) -> dict[str, Any]:
        """What `fsent info` prints."""
        return self._model.card

    @overload
    def predict(self, texts: Iterable[str], classes: Classes = None) -> list[Prediction]: ...
    @overload
    def predict(self, texts: Iterable[str | None], classes: Classes = None) -> list[Prediction | None]: ...
    def predict(self, texts: Iterable[Any], classes: Classes = None) -> list[Any]:
        """A prediction for each text, in order; None for a missing text."""
        if isinstance(texts, str | bytes) or hasattr(texts, "columns"):
            raise TypeError("predict takes a list or a column of texts; for one text, write predict([text])")
        scorer = self._scorer(classes)
        results: list[Prediction | None] = []
        for batch in _batches(map(_usable, texts)):
            with _turn:
                found = iter(
                    scorer.predict(Posts(self._model.stages, [text for text in batch if text is not None]))
                )
            results += [None if text is None else Prediction(**next(found)) for text in batch]
        return results


def load(path: str | os.PathLike[str] | None = None, lang: str | None = None) -> Model:
    """A model file, or "rule". With no path: $FSENT_MODEL, else the bundled model."""
    return Model(path, lang)
