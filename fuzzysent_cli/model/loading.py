"""Find the model that the user means."""

import os
from pathlib import Path

from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.model.base import Model
from fuzzysent_cli.model.file import ModelFile
from fuzzysent_cli.model.rule import RuleModel
from fuzzysent_cli.model.trained import TrainedModel

BUNDLED = Path(__file__).with_name("default.fsent")


def named_model(name: str | os.PathLike[str] | None) -> str | None:
    return os.fspath(name) if name else os.environ.get("FSENT_MODEL") or None


def open_model_file(path: str | os.PathLike[str]) -> ModelFile:
    try:
        return ModelFile(os.fspath(path), Path(path).open("rb"))
    except OSError as error:
        raise FsentError(
            f"{path}: cannot open the model: {error.strerror}; name a model file, or 'rule'"
        ) from None


def load_model(name: str | os.PathLike[str] | None, lang: str | None = None, device: str = "cpu") -> Model:
    """The model named, else $FSENT_MODEL, else the bundled one in English and the rule in other languages."""
    name = named_model(name)
    if name == "rule" or (name is None and lang not in (None, "en")):
        return RuleModel(lang or "en")
    model = TrainedModel(open_model_file(name or BUNDLED), device)
    if lang not in (None, model.stages.settings.lang):
        raise FsentError(
            f"{name}: the model is for language '{model.stages.settings.lang}', not '{lang}'; "
            f"train one with --lang {lang}, or use -m rule"
        )
    return model
