"""The process's entry point: signals, and errors as one line."""

import errno
import gc
import os
import signal
import sys
from contextlib import suppress
from typing import NoReturn

from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.records.notes import note

_REMEDIES = {
    errno.ENOSPC: "free some space, or write elsewhere",
    errno.EDQUOT: "free some space, or write elsewhere",
    errno.ENOENT: "check the name",
    errno.EACCES: "check the permissions",
    errno.EISDIR: "give a file's name",
}


_signals_received: list[int] = []


def _unwind(number: int, _frame: object) -> NoReturn:
    """Leave by way of the stack, so that temporary files and workers go before the process does."""
    signal.signal(number, signal.SIG_DFL)  # a second one ends the process at once
    _signals_received.append(number)
    raise SystemExit(128 + number)


def _die_of(number: int) -> NoReturn:
    """End as the signal would have, so that a shell's loop stops too."""
    signal.signal(number, signal.SIG_DFL)
    os.kill(os.getpid(), number)
    os._exit(128 + number)


def _fail(message: str, status: int = 1) -> NoReturn:
    try:
        sys.stdout.flush()
    except OSError:  # else Python would try again on its way out, and print its own complaint
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    note(message)
    sys.exit(status)


def _describe(error: OSError) -> str:
    place = error.filename or ("cannot write the output" if error.errno == errno.ENOSPC else None)
    cause = f"{place}: {error.strerror}" if place else str(error)
    return f"{cause}; {_REMEDIES[error.errno]}" if error.errno in _REMEDIES else cause


def _run() -> None:
    from fuzzysent_cli.cli.app import COMMANDS, build_app

    named = [word for word in sys.argv[1:2] if word in COMMANDS]
    try:
        build_app(named or COMMANDS)(prog_name="fsent")
    except SystemExit as exit:
        if not _signals_received:
            sys.stdout.flush()  # here, where a full disk can still be reported
        if isinstance(exit.__context__, BrokenPipeError):  # typer has turned it into exit status 1
            raise exit.__context__ from None
        raise


def main() -> None:
    # Idle BLAS threads would spin against the pipe's other processes.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A batch is thousands of small objects with no cycles, which the collector would walk again and again.
    gc.set_threshold(200_000)
    # Once glibc has freed so large a block, it keeps each batch's arrays' memory for the next batch.
    bytes(30 << 20)
    # SIGPIPE stays ignored, as Python leaves it: a closed socket must not end the process.
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        with suppress(AttributeError):
            if signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:  # as under nohup
                signal.signal(getattr(signal, name), _unwind)
    if sys.stdout is None:
        note("stdout is closed; redirect it to a file, or to /dev/null")
        sys.exit(1)
    try:
        _run()
    except BrokenPipeError:
        _die_of(getattr(signal, "SIGPIPE", signal.SIGTERM))
    except FsentError as error:
        _fail(str(error), error.exit_status)
    except MemoryError:
        _fail("out of memory; use fewer --jobs, or less data")
    except OSError as error:
        _fail(_describe(error))
    finally:
        if "torch" not in sys.modules:  # whose bindings would report their objects as leaked
            gc.freeze()  # or Python would search every module's objects for cycles on its way out
        if _signals_received:  # whatever a library made of the exception on its way here
            _die_of(_signals_received[0])
