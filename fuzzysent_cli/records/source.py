"""What to read, and the batches that come of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NoReturn

from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.records.blanks import Blanks
from fuzzysent_cli.records.fields import Record, field_value, gold_label
from fuzzysent_cli.records.work import Work

__all__ = ["Batch", "Record", "RecordError", "Source", "field_value"]


@dataclass(frozen=True)
class Source:
    """The files to read (none, or `-`, is stdin) and how to read them."""

    paths: tuple[str, ...] = ()
    format: str | None = None
    encoding: str | None = None
    columns: tuple[str, ...] | None = None
    text_field: str | None = None
    label_field: str | None = None
    on_error: str = "stop"
    rejects: str | None = None
    # Posts given on the command line, in place of files.
    texts: tuple[str, ...] = ()
    # Whether the stages' working fields may be taken out of the records.
    lifts_work: bool = False


class RecordError(FsentError):
    """One record of a batch cannot be used."""

    def __init__(self, message: str, index: int = 0, cause: str = "") -> None:
        super().__init__(message)
        self.index = index
        self.cause = cause


@dataclass
class Batch:
    """Posts that arrived together: the records, and each one's full text or None."""

    records: list[Record]
    texts: list[str | None]
    file: str = "<records>"
    lines: Sequence[int] = ()
    # Working fields that were taken out of the records, as columns.
    lifted: Work | None = None
    blanks: Blanks = field(default_factory=Blanks)

    @cached_property
    def keys(self) -> set[str]:
        """Those that any record came with."""
        return set().union(*self.records)

    @cached_property
    def textless(self) -> list[int]:
        """The rows that came with no text."""
        return [row for row, text in enumerate(self.texts) if text is None]

    def keep(self, rows: list[int]) -> None:
        """Leave only these records to be written."""
        self.records, self.texts = [self.records[row] for row in rows], [self.texts[row] for row in rows]
        self.blanks.keep(rows)

    def labels(self) -> list[Any]:
        """Each record's gold label as written, or None."""
        labels: list[Any] = [record.get("label") for record in self.records if "fsent" not in record]
        if (
            len(labels) == len(self.records)
            and set(map(type, labels)) == {str}
            and all(map(str.strip, set(labels)))
        ):
            return labels
        labels = []
        for index, record in enumerate(self.records):
            try:
                labels.append(gold_label(record))
            except FsentError as error:
                self.fail(index, str(error))
        return labels

    def where(self, index: int) -> str:
        return f"{self.file}:{self.lines[index] if self.lines else index + 1}"

    def fail(self, index: int, message: str) -> NoReturn:
        """Refuse one record. `transform_stream` treats it as a malformed line."""
        raise RecordError(f"{self.where(index)}: {message}", index, message)
