"""The app as plain data. typer has its own copy of click, which click's documentation tools cannot read."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from inspect import signature
from typing import Any, Literal, get_args, get_origin

import typer
from typer.main import get_command

from fuzzysent_cli.cli.app import build_app
from fuzzysent_cli.text.settings import STEPS
from fuzzysent_cli.training.recipe import recipe_names

FOLDERS = "/"
# By a parameter's name, the words that it takes besides files; and by its metavar, which files.
_WORDS = {"recipe": recipe_names(), "model": ["rule"], "with_steps": STEPS, "without_steps": STEPS}
_FILES = {"FILE": "*", "NAME|FILE": "*", "FOLDER": FOLDERS}


@dataclass
class Parameter:
    flags: list[str]  # none for an argument
    value: str  # the value's name; empty for a switch
    help: str
    words: list[str]
    files: str  # a pattern, FOLDERS, or empty
    repeats: bool
    required: bool


@dataclass
class Command:
    name: str
    help: str
    arguments: list[Parameter]
    options: list[Parameter]
    examples: list[str]

    @property
    def summary(self) -> str:
        return first_sentence(self.help)


def first_sentence(text: str) -> str:
    return " ".join(text.split()).partition(". ")[0].removesuffix(".")


def _choices(annotation: Any) -> Iterator[str]:
    if get_origin(annotation) is Literal:
        yield from map(str, get_args(annotation))
    elif isinstance(annotation, type) and issubclass(annotation, Enum):
        yield from (member.value for member in annotation)
    else:
        for part in get_args(annotation):
            yield from _choices(part)


def _parameter(given: Any, annotation: Any) -> Parameter:
    is_option, is_switch = given.param_type_name == "option", getattr(given, "is_flag", False)
    choices = list(_choices(annotation))
    value = "" if is_switch else given.metavar or "|".join(choices) or "VALUE"
    if not choices and "|" in value and not value.isupper():  # a metavar such as en|vi
        choices = value.split("|")
    text = " ".join((given.help or "").split())
    if not is_switch and given.default is not None:
        text += f" Default: {getattr(given.default, 'value', given.default)}."
    return Parameter(
        flags=sorted(given.opts, key=len) + given.secondary_opts if is_option else [],
        value=value,
        help=text,
        words=choices or list(_WORDS.get(given.name, ())),
        files="*.toml" if given.name == "recipe" else _FILES.get(value, "") if is_option else "*",
        repeats=given.multiple or given.nargs == -1,
        required=given.required,
    )


def _command(given: Any) -> Command:
    annotations = {name: each.annotation for name, each in signature(given.callback).parameters.items()}
    context = typer.Context(given, help_option_names=["-h", "--help"])
    parameters = [
        _parameter(each, annotations.get(each.name)) for each in given.get_params(context) if not each.hidden
    ]
    return Command(
        name=given.name,
        help=given.help,
        arguments=[each for each in parameters if not each.flags],
        options=[each for each in parameters if each.flags],
        examples=[line.strip() for line in given.epilog.splitlines() if line.startswith(" ")],
    )


def read_app() -> tuple[Command, list[Command]]:
    """`fsent` itself, and its commands."""
    group: Any = get_command(build_app())
    return _command(group), [_command(each) for each in group.commands.values()]
