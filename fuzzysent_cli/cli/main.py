"""The process's entry point: signals, and errors as one line."""

import os
import signal
import sys

from fuzzysent_cli.errors import FsentError


def main() -> None:
    # Idle BLAS threads would spin against the pipe's other processes.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)

    from fuzzysent_cli.cli.app import COMMANDS, build_app

    named = [word for word in sys.argv[1:2] if word in COMMANDS]
    try:
        build_app(named or COMMANDS)(prog_name="fsent")
    except FsentError as error:
        print(f"fsent: {error}", file=sys.stderr)
        sys.exit(error.exit_status)
