"""One run: decide what each file needs, send the work out, and publish what comes back."""

import hashlib
import json
import os
import shutil
import stat
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.model.cluster.dispatch import connect, results
from fuzzysent_cli.model.cluster.folder import Folder, Receipt, open_folder
from fuzzysent_cli.model.cluster.naming import output_names
from fuzzysent_cli.model.cluster.task import Result, Task, coarse_stamp, digest_of, installation, score_file
from fuzzysent_cli.records.notes import note


@dataclass(frozen=True)
class Order:
    """What to do with each file."""

    # Python's arguments, with every option that shapes the output but those below.
    command: list[str]
    model: str | None
    lexicons: Sequence[str]
    jobs: int
    suffix: str


def _share(path: str, folder: Path) -> Path:
    """A copy that the workers can see, named by its content."""
    if not Path(path).is_file():
        raise FsentError(f"{path} is not a plain file, so it cannot go to the workers; save it as one")
    copy = Path(shutil.copyfile(path, folder / "copy"))
    return copy.replace(folder / digest_of(copy))


def _prepare(order: Order, folder: Folder) -> tuple[list[str], str]:
    """The workers' command, and a digest of all but the input that decides an output."""
    # Lexicons outlast the run, since records that keep their working fields name them.
    files = [("--lexicon", _share(path, folder.state)) for path in order.lexicons]
    if order.model:
        files.append(
            ("--model", Path("rule") if order.model == "rule" else _share(order.model, folder.workspace))
        )
    command = [*order.command, f"--jobs={order.jobs}", *(f"{option}={path}" for option, path in files)]
    settings = [installation(), order.command, [(option, path.name) for option, path in files]]
    return command, hashlib.sha256(json.dumps(settings).encode()).hexdigest()


class _Run:
    def __init__(self, paths: Sequence[str], folder: Folder, suffix: str, settings: str) -> None:
        self._folder = folder
        self._settings = settings
        # A link keeps its own name, since the extension tells the format.
        self._typed = {Path(os.path.realpath(Path(path).parent), Path(path).name): path for path in paths}
        self._names = output_names(list(self._typed), suffix, folder.owners())
        self._real_inputs = set(map(os.path.realpath, paths))
        self.counts = Counter(scored=0, skipped=0, failed=0)

    def tasks(self) -> Iterator[Task]:
        for input, name in self._names.items():
            with self._faults_of(input):
                status = input.stat()
                if not stat.S_ISREG(status.st_mode):
                    raise FsentError("not a plain file; name the files themselves, as in FOLDER/*")
                if os.path.realpath(output := self._folder.path / name) in self._real_inputs:
                    raise FsentError(
                        f"its output {output} is an input, and would be lost; choose another folder"
                    )
                receipt = self._folder.receipt(name)
                finished = receipt.input_digest if receipt and receipt.settings == self._settings else None
                yield Task(input, coarse_stamp(status), finished)

    def take(self, input: Path, result: Result) -> None:
        for message in result.notes:
            self._note(input, message)
        with self._faults_of(input):
            if result.error:
                raise FsentError(result.error)
            if result.draft:
                receipt = Receipt(self._settings, result.input_digest, result.draft_digest)
                self._folder.publish(result.draft, self._names[input], input, receipt)
            self._report(input, "scored" if result.draft else "skipped")

    @contextmanager
    def _faults_of(self, input: Path) -> Iterator[None]:
        """One file's fault is one line, and the others go on."""
        try:
            yield
        except FsentError as error:
            self._note(input, str(error))
        except OSError as error:
            if not error.filename:  # such as a closed stdout
                raise
            self._note(input, f"{error.filename}: {error.strerror}; check the path")
        else:
            return
        self._report(input, "failed")

    def _note(self, input: Path, message: str) -> None:
        place = message.removeprefix(f"{input}:")
        note(f"{self._typed[input]}:{' ' if place == message else ''}{place}")

    def _report(self, input: Path, status: str) -> None:
        self.counts[status] += 1
        output = None if status == "failed" else str(self._folder.path / self._names[input])
        # Unlike orjson, json can write any file name.
        print(json.dumps({"input": self._typed[input], "output": output, "status": status}), flush=True)


def score_on_cluster(address: str, paths: Sequence[str], output: Path, order: Order) -> None:
    """Write an output for each path, and print a record of what became of it."""
    with connect(address) as client, open_folder(output) as folder:
        command, settings = _prepare(order, folder)
        run = _Run(paths, folder, order.suffix, settings)
        # The largest go first, so that the workers finish together.
        tasks = sorted(run.tasks(), key=lambda task: task.stamp, reverse=True)
        work = partial(
            score_file, command=command, workspace=folder.workspace, client_installation=installation()
        )
        for task, result in results(client, work, tasks):
            run.take(task.input, result)
    summary = "{scored:,} scored, {skipped:,} already finished, {failed:,} failed".format_map(run.counts)
    if run.counts["failed"]:
        raise FsentError(f"{summary}; mend those, then run this again")
    note(summary)
