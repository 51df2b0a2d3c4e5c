"""What a worker does with one file. It writes a draft; only the client turns drafts into outputs."""

import hashlib
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from fuzzysent_cli import __version__, lexicons
from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.model.loading import BUNDLED
from fuzzysent_cli.records.opening import BLOCK_BYTES
from fuzzysent_cli.records.x_archive import LONG_POSTS_FILE


class UnfitWorkerError(FsentError):
    """The worker could score no file, so the run stops."""


class Task(NamedTuple):
    input: Path
    # Its size and time as the client sees them.
    stamp: tuple[int, int]
    # Its digest when it was last scored with these settings, if it was.
    finished: str | None


@dataclass
class Result:
    """With neither a draft nor an error, the file was already finished."""

    input_digest: str = ""
    draft: Path | None = None
    draft_digest: str = ""
    error: str = ""
    notes: list[str] = field(default_factory=list)


def digest_of(*paths: Path) -> str:
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()


def coarse_stamp(status: os.stat_result) -> tuple[int, int]:
    """Whole seconds, since two mounts of one file system may round its times differently."""
    return status.st_size, int(status.st_mtime)


@cache
def installation() -> str:
    """This fsent's version, with a digest of the model and lexicons that came with it."""
    word_lists = [*Path(lexicons.__file__).parent.glob("*/*.tsv")]
    return f"{__version__} ({digest_of(BUNDLED, *sorted(word_lists))[:12]})"


def score_file(task: Task, command: list[str], workspace: Path, client_installation: str) -> Result:
    if installation() != client_installation:
        raise UnfitWorkerError(
            f"a worker has fsent {installation()}, and this is {client_installation}; "
            "install the same one everywhere, and restart the workers"
        )
    if not os.access(workspace, os.W_OK):
        raise UnfitWorkerError(
            f"a worker cannot write in {workspace.parent.parent}; choose a folder that all machines share"
        )
    try:
        before = task.input.stat()
        beside = task.input.with_name(LONG_POSTS_FILE)
        digest = digest_of(task.input, *([beside] if task.input.suffix == ".js" and beside.is_file() else []))
    except OSError as error:
        return Result(error=f"a worker cannot read it ({error.strerror}); put it where all machines see it")
    result = Result() if digest == task.finished else _run([*command, "--", str(task.input)], workspace)
    after = task.input.stat()
    if coarse_stamp(after) != task.stamp or after.st_mtime_ns != before.st_mtime_ns:
        return Result(error="it changed during the run, or a worker sees another file there; run again")
    result.input_digest = digest
    return result


def _run(command: list[str], workspace: Path) -> Result:
    """In a process of its own, so that each of a worker's threads keeps a core busy."""
    draft = workspace / f"{os.urandom(8).hex()}.part"
    digest = hashlib.sha256()
    environment = {name: value for name, value in os.environ.items() if name != "FSENT_MODEL"}
    with tempfile.TemporaryFile() as messages, draft.open("xb") as output:
        # The output comes through a pipe, so the process ends with its worker.
        with subprocess.Popen(
            [sys.executable, "-P", *command],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=messages,
            env=environment,
        ) as process:
            assert process.stdout
            while chunk := process.stdout.read(BLOCK_BYTES):
                workspace.stat()  # it goes when the client stops, and so should this task
                output.write(chunk)
                digest.update(chunk)
        output.flush()
        os.fsync(output.fileno())
        messages.seek(0)
        notes = [
            line.decode(errors="replace").removeprefix("fsent: ") for line in messages.read().splitlines()
        ]
    if process.returncode == 0:
        return Result(draft=draft, draft_digest=digest.hexdigest(), notes=notes)
    draft.unlink()
    if process.returncode < 0 or not notes:  # raised, so that Dask tries again
        raise FsentError(f"its process was killed (status {process.returncode}); check the workers' memory")
    return Result(error=notes[-1])
