"""The output folder, with a receipt for every file that fsent has put in it."""

import os
import shutil
import sqlite3
import stat
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.model.cluster.task import digest_of

_STATE = ".fsent"
_SCHEMA = """
    PRAGMA locking_mode = EXCLUSIVE;
    BEGIN EXCLUSIVE;
    CREATE TABLE IF NOT EXISTS receipts (name, input, settings, input_digest, digest, stamp);
    CREATE INDEX IF NOT EXISTS by_name ON receipts (name);
    COMMIT;
"""


class Receipt(NamedTuple):
    settings: str
    input_digest: str
    output_digest: str


def _stamp(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns}"


class Folder:
    def __init__(self, path: Path, receipts: sqlite3.Connection) -> None:
        self.path = path
        self.state = path.absolute() / _STATE
        # Holds this run's drafts. It has a new name, so that a straggler from another run finds nothing.
        self.workspace = self.state / f"run-{os.urandom(4).hex()}"
        self._receipts = receipts

    def owners(self) -> dict[Path, Path]:
        """The input of each output that was ever written."""
        rows = self._receipts.execute("SELECT name, input FROM receipts")
        return {Path(os.fsdecode(name)): Path(os.fsdecode(input)) for name, input in rows}

    def receipt(self, name: Path) -> Receipt | None:
        """How this output was made, or None if it is not there. Any other file in its place is an error."""
        output = self.path / name
        if not os.path.lexists(output):
            return None
        status = output.lstat()
        rows = self._receipts.execute(
            "SELECT stamp, settings, input_digest, digest FROM receipts WHERE name = ? ORDER BY rowid DESC",
            [bytes(name)],
        )
        known = [(stamp, Receipt(*fields)) for stamp, *fields in rows]
        found = [receipt for stamp, receipt in known if stamp == _stamp(status)]
        if known and not found and stat.S_ISREG(status.st_mode):  # a copy of the folder has new times
            digest = digest_of(output)
            found = [receipt for _, receipt in known if receipt.output_digest == digest]
        if not found:
            cause = "has changed since fsent wrote it" if known else "exists, and is not fsent's"
            raise FsentError(f"its output {output} {cause}; move that away, or choose another folder")
        return found[0]

    def publish(self, draft: Path, name: Path, input: Path, receipt: Receipt) -> None:
        """The receipt goes first: one that matches no file is harmless, wherever the run is cut off."""
        output = self.path / name
        if self.receipt(name):  # asked again, since a run is long
            shutil.copymode(output, draft)
        output.parent.mkdir(parents=True, exist_ok=True)
        with self._receipts:
            row = bytes(name), bytes(input), *receipt, _stamp(draft.stat())
            self._receipts.execute("INSERT INTO receipts VALUES (?, ?, ?, ?, ?, ?)", row)
        draft.replace(output)

    def clear_drafts(self) -> None:
        for workspace in self.state.glob("run-*"):
            shutil.rmtree(workspace, ignore_errors=True)


@contextmanager
def open_folder(path: Path) -> Iterator[Folder]:
    """The folder, made if need be, and locked against other runs."""
    if path.exists() and not path.is_dir():
        raise FsentError(f"{path} is a file; -o takes a folder, which gets one output for each input")
    (path / _STATE).mkdir(parents=True, exist_ok=True)
    database = path / _STATE / "receipts.sqlite"
    try:
        with closing(sqlite3.connect(database, timeout=0)) as receipts:
            receipts.executescript(_SCHEMA)
            folder = Folder(path, receipts)
            folder.clear_drafts()
            try:
                folder.workspace.mkdir()
                yield folder
            finally:
                folder.clear_drafts()
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise FsentError(f"another run is writing to {path}; wait for it, or stop it") from None
        raise FsentError(f"{database}: {error}; mend that, or choose another folder") from None
