"""A progress bar on stderr, shown only on a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from rich.console import Console
from rich.progress import Progress


@contextmanager
def progress_bar(title: str, total: float | None, done: float = 0) -> Iterator[Callable[..., None]]:
    """Yields a function that advances the bar, by 1 unless told."""
    console = Console(stderr=True)
    with Progress(
        console=console, transient=True, redirect_stdout=False, disable=not sys.stderr.isatty()
    ) as bar:
        yield partial(bar.advance, bar.add_task(title, total=total, completed=int(done)))
