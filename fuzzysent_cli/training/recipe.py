"""Recipes: every setting of a training run, as TOML. Nothing in one is executed."""

import tomllib
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from fuzzysent_cli.errors import UsageError

Recipe = dict[str, Any]
_FOLDER = Path(__file__).with_name("recipes")
_COMMON = "common"
# Numbers may not be negative. These may not be zero either, or must stay below one.
_POSITIVE = {"epochs", "batch_size", "lengths_per_batch", "learning_rate", "filters", "width", "hidden"}
_POSITIVE |= {"widths", "dilations", "max_length", "max_pieces", "word_learning_rate"}
_POSITIVE |= {"kernel", "tables", "embed_width", "embed_window", "embed_min_count", "embed_epochs"}
_POSITIVE |= {"c", "terms", "ngrams", "rounds"}
_FRACTIONS = {"dropout", "word_dropout", "dev_share", "warmup"}
_SIGNED = {"bias"}


def recipe_names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.toml") if path.stem != _COMMON)


def _read(path: Path) -> Recipe:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise UsageError(f"{path}: cannot read the recipe: {error}") from None


def _built_in(name: str) -> Recipe:
    if name not in recipe_names():
        raise UsageError(
            f"unknown recipe '{name}'; choose from {', '.join(recipe_names())}, or name a .toml file"
        )
    recipe = _read(_FOLDER / f"{name}.toml")
    if recipe["system"] != name:
        return _variant(recipe, name)
    for section, defaults in _read(_FOLDER / f"{_COMMON}.toml").items():
        if section in recipe or section in ("text", "data"):
            recipe[section] = defaults | recipe.get(section, {})
    return recipe | {"name": name}


def _variant(own: Recipe, name: str) -> Recipe:
    """The recipe that `own` names as its system, with its changes."""
    recipe = _built_in(str(own.pop("system", "ensemble"))) | {"name": name}
    for section, values in own.items():
        for key, value in values.items() if isinstance(values, dict) else [("", values)]:
            _change(recipe, f"{section}.{key}".rstrip("."), value)
    return recipe


def _keys(recipe: Recipe) -> list[str]:
    return [
        f"{name}.{key}" for name, section in recipe.items() if isinstance(section, dict) for key in section
    ]


def _fits(key: str, value: Any, default: Any) -> bool:
    if isinstance(default, list):
        return isinstance(value, list) and all(
            _fits(key, item, default[0] if default else "") for item in value
        )
    if type(value) is not type(default) and (type(value), type(default)) != (int, float):
        return False
    if isinstance(value, bool | str) or key in _SIGNED:
        return True
    return 0 <= value < (1 if key in _FRACTIONS else float("inf")) and (value > 0 or key not in _POSITIVE)


def _change(recipe: Recipe, name: str, value: Any) -> None:
    keys = _keys(recipe)
    matches = [key for key in keys if name in (key, key.partition(".")[2])]
    if len(matches) != 1:
        likely = matches or get_close_matches(name, keys, cutoff=0.5) or keys
        raise UsageError(
            f"the recipe '{recipe['name']}' has no single setting '{name}'; try {', '.join(likely)}"
        )
    section, _, key = matches[0].partition(".")
    default = recipe[section][key]
    if isinstance(default, list) and not isinstance(value, list):
        value = [_parse(item.strip()) for item in str(value).strip("[]").split(",") if item.strip()]
    if not _fits(key, value, default) or (key in _POSITIVE and value == []):
        raise UsageError(f"{matches[0]} cannot be {value!r}; its default is {default!r}")
    recipe[section][key] = float(value) if isinstance(default, float) else value


def _parse(value: str) -> Any:
    try:
        return tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return value


def load_recipe(name: str, changes: Iterable[str] = ()) -> Recipe:
    """A built-in recipe, or a file that changes the one which its `system` names; then each KEY=VALUE."""
    recipe = _variant(_read(Path(name)), Path(name).stem) if name.endswith(".toml") else _built_in(name)
    for change in changes:
        key, equals, value = change.partition("=")
        if not equals:
            raise UsageError(f"--set takes KEY=VALUE, such as epochs=5, not '{change}'")
        _change(recipe, key.strip(), _parse(value.strip()))
    return recipe


def choose(setting: str, name: str, choices: dict[str, Any]) -> Any:
    if name not in choices:
        raise UsageError(f"unknown {setting} '{name}'; choose from {', '.join(choices)}")
    return choices[name]
