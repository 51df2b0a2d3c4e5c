"""Fields that a stage adds as columns of JSON objects. Until it is written, a record holds blanks."""

from collections.abc import Iterable

import numpy as np
import orjson

from fuzzysent_cli.records.fields import Record
from fuzzysent_cli.records.json_lines import parse_lines
from fuzzysent_cli.records.strings import Pieces, Rows, Strings, interleaved, zipped


class Blanks:
    def __init__(self) -> None:
        # For each key: its blank, and groups of rows with their values.
        self._fields: dict[str, tuple[orjson.Fragment, list[tuple[Rows, Pieces]]]] = {}

    def leave(self, key: str, records: Iterable[Record], rows: Rows, values: Pieces) -> None:
        """Give these records the field. `rows` are their places in the batch, in order."""
        # A blank is a control character, which JSON itself never holds unescaped.
        blank, groups = self._fields.setdefault(key, (orjson.Fragment(bytes([len(self._fields)])), []))
        groups.append((rows, values))
        for record in records:
            record[key] = blank

    def keep(self, rows: Rows) -> None:
        for _, groups in self._fields.values():
            kept = [np.flatnonzero(np.isin(own, rows)) for own, _ in groups]
            groups[:] = [
                (np.take(own, at), [zipped(values)[at]])
                for (own, values), at in zip(groups, kept, strict=True)
            ]

    def _values(self, key: str) -> Pieces:
        rows, values = zip(*self._fields[key][1], strict=True)
        if len(values) == 1:
            return values[0]
        columns = list(map(zipped, values))
        sizes = np.concatenate([column.sizes for column in columns])
        return [Strings(b"".join(column.data for column in columns), sizes)[np.concatenate(rows).argsort()]]

    def fill_lines(self, lines: bytearray) -> bytearray:
        """The records' JSON Lines, with values in place of the blanks."""
        for key, (blank, _) in self._fields.items():
            mark = orjson.dumps(blank)
            filled, _ends = interleaved([Strings.split(lines, mark), *self._values(key)])
            filled += lines[lines.rfind(mark) + 1 :]
            lines = filled
        return lines

    def fill_records(self, records: list[Record]) -> list[Record]:
        for key, (blank, _) in self._fields.items():
            holders = [record for record in records if record.get(key) is blank]
            values = parse_lines(bytes(zipped(self._values(key)).data).splitlines())
            for record, value in zip(holders, values, strict=True):
                record[key] = value
        return records
