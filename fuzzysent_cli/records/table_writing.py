"""Records as CSV or TSV: flat, with the user's columns first, and safe to open in a spreadsheet."""

import csv
import pickle
import tempfile
from collections.abc import Iterable
from typing import Any, BinaryIO, NamedTuple

from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.records.escaping import spreadsheet_safe, terminal_safe
from fuzzysent_cli.records.fields import PREDICTION_FLAGS, Record
from fuzzysent_cli.records.limits import MAX_COLUMNS
from fuzzysent_cli.records.source import Batch
from fuzzysent_cli.records.writing import dump_value, write_all

# Holds, as JSON, the fields that the header has no column for.
OTHER_FIELDS = "other_fields"


class Run(NamedTuple):
    """Neighbouring records that have the same columns."""

    columns: tuple[str, ...]
    has_prediction: bool
    rows: list[list[Any]]


def _flatten(record: Record, prefix: str, columns: list[str], cells: list[Any]) -> None:
    for key, value in record.items():
        kind = type(value)
        if kind is dict and value:
            _flatten(value, f"{prefix}{key}.", columns, cells)
            continue
        columns.append(prefix + key)
        if kind is str:
            cells.append(spreadsheet_safe(value))
        else:
            cells.append(value if kind is float or kind is int or value is None else dump_value(value))


class TableWriter:
    """From files, rows wait on disk until every column is known. From a pipe, until a prediction."""

    def __init__(self, output: BinaryIO, separator: str, live: bool, into: str) -> None:
        self._output = output
        self._separator = separator
        self._live = live
        self._seen: dict[str, bool] = {}  # each column, and whether it has ever had a value
        self._into = into
        self._has_prediction = False
        self._header: list[str] | None = None
        self._overflow = False
        self._spool = tempfile.SpooledTemporaryFile(1 << 20)  # noqa: SIM115
        self._spooled = 0

    def prepare(self, batch: Batch) -> list[Run]:
        runs: list[Run] = []
        for record in batch.blanks.fill_records(batch.records):
            names: list[str] = []
            cells: list[Any] = []
            _flatten(record, "", names, cells)
            shape = tuple(names), record.get(self._into) is not None
            if not runs or runs[-1][:2] != shape:
                runs.append(Run(*shape, []))
            runs[-1].rows.append(cells)
        return runs

    def write(self, runs: list[Run]) -> None:
        for run in runs:
            if len(set(run.columns)) < len(run.columns):
                twice = next(name for name in run.columns if run.columns.count(name) > 1)
                raise FsentError(
                    f"two fields would share the column {twice!r}; use --into, or write JSON Lines"
                )
            if self._header is None and not (self._live and self._has_prediction):
                self._learn_columns(run)
        if self._header is not None:
            self._write_runs(runs, self._header)
            return
        pickle.dump(runs, self._spool)
        self._spooled += 1
        if self._live and self._has_prediction:
            # Any later row may need these.
            self._seen |= {f"{self._into}.{flag}": True for flag in PREDICTION_FLAGS}
            self.finish()

    def finish(self) -> None:
        """Write the header and the rows that waited for it."""
        if self._spool.closed:
            return
        with self._spool:
            self._header = self._choose_header()
            if self._spooled:
                self._write_rows([map(spreadsheet_safe, [*self._header, *self._last_column()])])
            self._spool.seek(0)
            for _ in range(self._spooled):
                self._write_runs(pickle.load(self._spool), self._header)

    def _learn_columns(self, run: Run) -> None:
        self._has_prediction |= run.has_prediction
        # The same, however the pipe was read.
        rows = run.rows[:1] if self._live and run.has_prediction else run.rows
        for index, name in enumerate(run.columns):
            if name not in self._seen and len(self._seen) == MAX_COLUMNS - 1:
                self._overflow = True
            elif not self._seen.get(name):
                self._seen[name] = any(row[index] is not None for row in rows)

    def _choose_header(self) -> list[str]:
        # `place: null` needs no column of its own beside `place.name`.
        parents = {name[:at] for name in self._seen for at, letter in enumerate(name) if letter == "."}
        names = [name for name, filled in self._seen.items() if filled or name not in parents]
        ours = {"fsent": 1, self._into: 2}
        return sorted(names, key=lambda name: ours.get(name.partition(".")[0], 0))

    def _last_column(self) -> list[str]:
        name = OTHER_FIELDS
        while name in self._seen:
            name += "_"
        return [name] if self._live or self._overflow else []

    def _write_runs(self, runs: list[Run], header: list[str]) -> None:
        has_last = bool(self._last_column())
        rows: list[list[Any]] = []
        for run in runs:
            if run.columns == tuple(header[: len(run.columns)]):
                empty_cells = [None] * (len(header) + has_last - len(run.columns))
                rows += (row + empty_cells for row in run.rows)
                continue
            for row in run.rows:
                cells = dict(zip(run.columns, row, strict=True))
                rows.append([cells.pop(name, None) for name in header])
                if has_last:
                    others = {name: cell for name, cell in cells.items() if cell is not None}
                    rows[-1].append(dump_value(others) if others else "")
        self._write_rows(rows)

    def _write_rows(self, rows: Iterable[Iterable[Any]]) -> None:
        if self._output.isatty():
            rows = ([terminal_safe(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
        # With CRLF the csv module quotes either kind of line break; each row then ends in a plain LF.
        writer = csv.writer(_Echo(), delimiter=self._separator, lineterminator="\r\n")
        write_all(self._output, "".join([writer.writerow(row)[:-2] + "\n" for row in rows]).encode())


class _Echo:
    """A file for `csv.writer` that makes `writerow` return the row's text."""

    write = staticmethod(str)
