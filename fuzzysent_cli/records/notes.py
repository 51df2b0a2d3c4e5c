"""Messages on stderr."""

import sys
from contextlib import suppress

from fuzzysent_cli.records.escaping import terminal_safe

_said: set[str] = set()
_held: list[str] | None = None


def note(message: str) -> None:
    # A closed or full stderr must neither stop the data nor send the message to stdout.
    if sys.stderr is not None:
        with suppress(OSError):
            print(f"fsent: {terminal_safe(message)}", file=sys.stderr, flush=True)


def note_once(message: str) -> None:
    if message in _said:
        return
    _said.add(message)
    if _held is None:
        note(message)
    else:
        _held.append(message)


def hold_notes() -> list[str]:
    """In a worker: `note_once` now adds to the returned list, for the parent to say."""
    global _held
    _held = []
    return _held


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
