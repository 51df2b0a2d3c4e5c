"""Seeded properties of the reader, with the standard library's parsers as oracles."""

import csv
import io
import json
import random
from decimal import Decimal

import pytest

from fuzzysent_cli.records.parsing import process_block
from fuzzysent_cli.records.reading import blocks_of
from fuzzysent_cli.records.source import Source

AWKWARD = [
    '"',
    ",",
    ";",
    "\t",
    "\n",
    "\r",
    "\r\n",
    "\\",
    "\0",
    "\u2028",
    "\x85",
    "😀",
    "]",
    "{",
    " ",
    "é",
    "ok",
]


def any_text(rng, surrogates=False):
    def character():
        point = rng.randrange(rng.choice([0x80, 0x3000, 0x10000, 0x110000]))
        return chr(point) if surrogates or not 0xD800 <= point < 0xE000 else "x"

    return "".join(rng.choice([character(), rng.choice(AWKWARD)]) for _ in range(rng.randrange(12)))


def any_json(rng, depth=0):
    digits = "".join(rng.choices("0123456789", k=rng.randrange(25)))
    whole = f"{rng.choice(['', '-'])}{rng.randrange(1, 10)}{digits}"
    point = rng.randrange(2, len(whole) + 2)
    choices = [whole, f"{whole[:point]}.{whole[point:]}1", f"{whole[:3]}e{rng.randrange(-400, 400)}"]
    choices += [repr(rng.random()), "null", "true", json.dumps(any_text(rng))]
    if depth < 3 and rng.random() < 0.3:
        choices = [
            f"[{any_json(rng, depth + 1)}]",
            f"{{{json.dumps(any_text(rng))}:{any_json(rng, depth + 1)}}}",
        ]
    return rng.choice(choices)


def exact(line):
    return json.loads(line, parse_float=Decimal)


def test_user_fields_come_back_unchanged(fsent):
    rng = random.Random(1)
    lines = [f'{{"text":{json.dumps(any_text(rng))},"mine":{any_json(rng)}}}' for _ in range(2000)]
    records = [exact(line) for line in fsent("clean", input="\n".join(lines)).stdout.splitlines()]
    assert [{"text": record["text"], "mine": record["mine"]} for record in records] == list(map(exact, lines))


def test_any_unicode_text_gives_one_valid_record(fsent):
    rng = random.Random(2)
    records = [{"id": number, "text": any_text(rng, surrogates=True)} for number in range(2000)]
    scored = fsent("predict", "-m", "rule", input=records).records
    mended = [each["text"].encode("utf-16", "surrogatepass").decode("utf-16", "replace") for each in records]
    assert [record["text"] for record in scored] == mended
    assert all("prediction" in record for record in scored)


def saved_as(format, rows):
    if format == "jsonl":
        return "".join(json.dumps(row, ensure_ascii=False) + "\r\n" for row in rows)
    if format == "json":
        return json.dumps(rows, indent=1, ensure_ascii=False)
    writer = csv.DictWriter(file := io.StringIO(), list(rows[0]), delimiter=";")
    writer.writeheader()
    writer.writerows(rows)
    return file.getvalue()


def read(name, chunks):
    source = Source(on_error="skip")
    outcomes = [
        process_block(block, source, lambda batch: batch) for block in blocks_of(name, chunks, source)
    ]
    batches = [batch for outcome in outcomes for batch in outcome.results]
    records = [
        (line, record) for batch in batches for line, record in zip(batch.lines, batch.records, strict=True)
    ]
    return records, [fault for outcome in outcomes for fault in outcome.faults]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("format", ["jsonl", "json", "csv"])
def test_any_split_into_reads_gives_the_same_records(format, encoding):
    rng = random.Random(3)
    rows = [{"id": str(number), "text": any_text(rng)} for number in range(60)]
    data = (saved_as(format, rows) + "17\r\n").encode(encoding)
    records, faults = whole = read(f"a.{format}", iter([data]))
    assert [record for _, record in records] == rows
    assert len(faults) == 1
    for count in (3, 30, 300, len(data) - 1):
        cuts = [0, *sorted(rng.sample(range(1, len(data)), count)), len(data)]
        assert read(f"a.{format}", map(data.__getitem__, map(slice, cuts, cuts[1:], strict=False))) == whole
