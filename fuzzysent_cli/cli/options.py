"""The input options that every command shares."""

import codecs
import inspect
import os
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from fuzzysent_cli.errors import FsentError, UsageError
from fuzzysent_cli.records.source import Source
from fuzzysent_cli.records.writing import is_among


def _source(
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FILE]...", help="Files to read, plain or compressed. None, or -, is stdin."),
    ] = None,
    from_format: Annotated[
        Literal["jsonl", "json", "csv", "tsv", "xlsx", "txt"] | None,
        typer.Option("--from", help="The input's format. Default: by extension, else JSON Lines."),
    ] = None,
    encoding: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The input's encoding, such as cp1252, if not UTF-8 or UTF-16."),
    ] = None,
    columns: Annotated[
        str | None, typer.Option(metavar="A,B,...", help="Column names, for a table that has no header.")
    ] = None,
    text_field: Annotated[
        str | None,
        typer.Option(metavar="PATH", help="The text's column or dotted path. Give it once in a pipe."),
    ] = None,
    label_field: Annotated[
        str | None,
        typer.Option(metavar="PATH", help="The gold label's column or dotted path. Give it once in a pipe."),
    ] = None,
    on_error: Annotated[
        Literal["stop", "skip"] | None,
        typer.Option(help="Stop at a malformed line (the default), or skip and count it."),
    ] = None,
    rejects: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Skip malformed lines, and append them to this file."),
    ] = None,
) -> Source:
    if not files and os.isatty(0):
        raise UsageError("no input: name a file, pipe one in, or give - to type records here; see --help")
    if rejects and on_error == "stop":
        raise UsageError("--rejects keeps skipped lines, but --on-error stop skips none; drop one of them")
    if encoding:
        _check_encoding(encoding)
    _protect_inputs(files or ["-"], rejects)
    return Source(
        paths=tuple(files or ()),
        format=from_format,
        encoding=encoding,
        columns=tuple(name.strip() for name in columns.split(",")) if columns else None,
        text_field=_typed(text_field),
        label_field=_typed(label_field),
        on_error=on_error or ("skip" if rejects else "stop"),
        rejects=rejects,
    )


def _arguments(texts: list[str] | None) -> Source:
    if not texts:
        raise UsageError('--text scores the arguments, and there are none; try --text "not too bad"')
    return Source(texts=tuple(_typed(text) or "" for text in texts))


def _typed(argument: str | None) -> str | None:
    """An argument that is fit to be written into records: a shell can pass any bytes."""
    return os.fsencode(argument).decode(errors="replace") if argument else None


def _check_encoding(encoding: str) -> None:
    try:
        "".encode(encoding)
        codecs.getincrementaldecoder(encoding)
    except LookupError, UnicodeError:
        raise UsageError(f"unknown --encoding {encoding!r}; try utf-8, utf-16, cp1252 or latin-1") from None


def _protect_inputs(paths: list[str], rejects: str | None) -> None:
    with suppress(OSError):
        if is_among(os.fstat(1), paths):
            raise FsentError("stdout is also an input, which a shell's > empties; write to another file")
    with suppress(OSError):
        if rejects and is_among(Path(rejects).stat(), [*paths, "/dev/stdout"]):
            raise FsentError(f"--rejects {rejects} is also the input or the output; name another file")


def reads_records(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the input options, which reach it as its `source` parameter."""
    shared = inspect.signature(_source).parameters
    own = inspect.signature(command, eval_str=True).parameters
    parameters = [
        parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for parameter in (*own.values(), *shared.values())
        if parameter.name != "source"
    ]

    @wraps(command)
    def with_source(**options: Any) -> None:
        given = {name: options.pop(name) for name in shared}
        command(source=_arguments(given["files"]) if options.get("as_texts") else _source(**given), **options)

    with_source.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_source.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return with_source
