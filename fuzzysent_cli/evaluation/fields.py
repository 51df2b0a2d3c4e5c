"""The values that evaluation and summaries take from a batch of records."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.records.fields import named_value
from fuzzysent_cli.records.labels import SCORES, LabelReader
from fuzzysent_cli.records.parsing import process_block
from fuzzysent_cli.records.reading import read_blocks
from fuzzysent_cli.records.source import Batch, Source
from fuzzysent_cli.records.tally import tallied
from fuzzysent_cli.records.writing import dump_value

NO_VALUE = "(none)"


def take_from_batches[Taken](source: Source, take: Callable[[Batch], Taken]) -> Iterator[Taken]:
    """A record that `take` refuses is a malformed line, which --on-error skips; `take` may then run again."""
    blocks = read_blocks(source, need_text=False)
    return tallied((process_block(block, source, take, False) for block in blocks), source, False)


def values_of(batch: Batch, field: str) -> list[Any]:
    return [record[field] if field in record else named_value(record, field) for record in batch.records]


def _number(value: Any) -> float:
    try:
        return math.nan if value in (None, "") else float(value)
    except TypeError, ValueError, OverflowError:
        return math.inf


def numbers_of(batch: Batch, values: list[Any], field: str, *, probability: bool = False) -> NDArray:
    """The values as floats, with NaN where one is missing."""
    numbers = None
    with suppress(TypeError, ValueError, OverflowError):
        numbers = np.fromiter(values, float, len(values))
    if numbers is None:
        numbers = np.array([_number(value) for value in values])
    wrong = (numbers < 0) | (numbers > 1.001) if probability else np.isinf(numbers)
    if wrong.any():
        row, wanted = int(wrong.argmax()), "a number from 0 to 1" if probability else "a number"
        batch.fail(row, f"{field} is {values[row]!r:.60}; it must be {wanted}")
    return numbers


def defined(value: float | None) -> float | None:
    return None if value is None or math.isnan(value) else float(value)


def group_names(value: Any) -> tuple[str, ...]:
    """The groups that a field's value puts its record in: one, or one for each item of a list."""
    items = [item for item in (value if isinstance(value, list) else [value]) if item not in (None, "")]
    names = dict.fromkeys(item if isinstance(item, str) else dump_value(item) for item in items)
    return tuple(names) or (NO_VALUE,)


def natural_order(name: str) -> tuple[int, float, str]:
    """Numbers by value, then words, then the records that have no value."""
    if name.removeprefix("-").replace(".", "", 1).isdecimal():
        return 0, float(name), name
    return 2 if name == NO_VALUE else 1, 0, name.casefold() + name


def missing_field(place: str, field: str, seen: list[str], remedy: str) -> FsentError:
    names = ", ".join([f"{name!r:.40}" for name in seen if name != "fsent"][:20]) or "none"
    return FsentError(f"{place}: no record has {field!r} (fields seen: {names}); {remedy}")


def is_set(flag: Any) -> bool:
    return flag is True or flag in ("true", "TRUE", "True")


def _under(row: dict[str, Any], prefix: str) -> dict[str, Any]:
    return {key.removeprefix(prefix): value for key, value in row.items() if key.startswith(prefix)}


@dataclass(frozen=True)
class PredictionReader:
    """Reads fsent's prediction objects, or another tool's bare labels."""

    field: str
    labels: LabelReader
    # A mapping made for gold labels ("negative=strong_negative") must not change fsent's own.
    mapping_is_for_gold: bool = False

    def objects(self, batch: Batch) -> list[dict[str, Any]]:
        values = values_of(batch, self.field)
        if values.count(None) == len(values):  # a table holds the object as dotted columns
            answers = [_under(record, f"{self.field}.") for record in batch.records]
            return [answer | {"probs": _under(answer, "probs.")} for answer in answers]
        return [value if type(value) is dict else {"label": value} for value in values]

    def label(self, raw: object) -> str:
        """The label, or "" where there is none."""
        if self.mapping_is_for_gold and type(raw) is str and raw in SCORES:
            return raw
        return self.labels.read(raw) or ""
