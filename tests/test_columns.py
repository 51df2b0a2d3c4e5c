"""Columns of bytes, with plain Python lists as the oracle."""

import json
import random

import numpy as np
import pytest

from fuzzysent_cli.records.blanks import Blanks
from fuzzysent_cli.records.gathering import PADDING, gathered
from fuzzysent_cli.records.strings import Strings, where, zipped
from fuzzysent_cli.records.writing import dump_records


def random_strings(generator, count):
    """Mostly short, and a few of many windows."""
    sizes = generator.choices([0, 1, 7, 8, 9, 30, 128, 129, 1000], [9, 9, 9, 9, 9, 5, 1, 1, 1], k=count)
    return [bytes(generator.choices(b"ab \0\xff", k=size)) for size in sizes]


def listed(strings):
    assert len(strings.data) == strings.sizes.sum() + len(strings)
    return [
        bytes(strings.data[start:][:size]) for start, size in zip(strings.starts, strings.sizes, strict=True)
    ]


@pytest.mark.parametrize("count", [0, 1, 2, 50, 20_000])
def test_gathering_agrees_with_slices(count):
    generator = random.Random(count)
    data = generator.randbytes(3000)
    for longest in (1, 10, 300, 1000):
        starts, sizes = (np.array(generator.choices(range(end), k=count), int) for end in (2000, longest + 1))
        joined, ends = gathered(data + PADDING, starts, sizes)
        assert joined == b"".join(data[start:][:size] for start, size in zip(starts, sizes, strict=True))
        assert ends.tolist() == np.cumsum(sizes).tolist()


@pytest.mark.parametrize("count", [0, 1, 2, 200])
def test_strings_agree_with_lists(count):
    generator = random.Random(count)
    first, second = random_strings(generator, count), random_strings(generator, count)
    marked = np.array(generator.choices([False, True], k=count), bool)
    rows = generator.choices(range(count), k=count)
    assert listed(Strings.split(Strings.of(first).data)) == first
    assert listed(Strings.of(first)[rows]) == [first[row] for row in rows]
    assert listed(zipped([b"<", Strings.of(first), b"", *where(marked, b"!"), Strings.of(second)])) == [
        b"<" + one + b"!" * int(mark) + other for one, mark, other in zip(first, marked, second, strict=True)
    ]
    groups = sorted(generator.choices(range(30), k=count))
    assert listed(zipped([Strings.of(first)], b",").grouped(np.bincount(groups, minlength=30))) == [
        b",".join(one for one, group in zip(first, groups, strict=True) if group == wanted)
        for wanted in range(30)
    ]


@pytest.mark.parametrize("seed", range(30))
def test_blanks_are_filled_with_their_own_rows_values(seed):
    generator, blanks = random.Random(seed), Blanks()
    records = [{"text": "\0\1", "b": "replaced"} for _ in range(12)]
    expected = [dict(record) for record in records]
    for key in "ab":
        # Group 0 is given no value.
        groups = generator.choices(range(generator.randint(2, 4)), k=len(records))
        for group in set(groups) - {0}:
            rows = [row for row, own in enumerate(groups) if own == group]
            blanks.leave(key, [records[row] for row in rows], rows, [b'{"row":', Strings.numbers(rows), b"}"])
            for row in rows:
                expected[row][key] = {"row": row}
    if seed % 2:
        blanks.keep(kept := sorted(generator.sample(range(12), seed // 2 % 5)))
        records, expected = [records[row] for row in kept], [expected[row] for row in kept]
    assert list(map(json.loads, blanks.fill_lines(dump_records(records)).splitlines())) == expected
    assert blanks.fill_records(records) == expected
