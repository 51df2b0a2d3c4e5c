"""Fuzz the readers, the writers and the cleaner: python scripts/fuzz.py --seconds 600

Each case is a sample file, damaged at random. It may be refused, but only with an FsentError. It must
not hang, and must give the same output however it is split into reads. `--seed N --cases 1` repeats one.
"""

import argparse
import gzip
import io
import itertools
import json
import lzma
import random
import signal
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import redirect_stderr, suppress
from pathlib import Path
from unittest.mock import patch

import openpyxl

from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.features.requests import Requests
from fuzzysent_cli.features.working import add_clean
from fuzzysent_cli.records.platforms import LAYOUTS
from fuzzysent_cli.records.source import Source
from fuzzysent_cli.records.streaming import transform_stream

HANG_SECONDS = 60
WORDS = (
    *("not", "sooo", "good", "isn`t", "RT @a:", "#WorstDayEver", "http://a.b/c", ":-(", "<3", "&amp;", "&#"),
    *(
        "\\u2019",
        "\\ud83c",
        "<p>",
        "😀",
        "👩🏻‍👦",
        "\u200d",
        "\ufe0f",
        "\u0301",
        "İ",
        "ß",
        "ﷺ",
        "字",
        "…",
        "!",
        "9",
    ),
    *("[deleted]", " ", " ", " ", "\n", "\t", "\0", '"', ",", "="),
)
SPLICES = (
    *(bytes([byte]) for byte in b'"\\,;\t\r\n{}[]:\0\xff\xc3 '),
    *(b"\xef\xbb\xbf", b"\\ud83c", b"NaN", b"null", b"1e999999999999999999999", b"9" * 30, b"text", b"fsent"),
)
KEYS = (
    "id",
    "text",
    "Tweet",
    "label",
    "type",
    "fsent",
    "text_field",
    "includes",
    "tweets",
    "referenced_tweets",
)


def any_text(rng: random.Random) -> str:
    def piece() -> str:
        point = rng.randrange(rng.choice([0x80, 0x3000, 0x20000]))
        word = rng.choice(WORDS) if rng.random() < 0.8 or 0xD800 <= point < 0xE000 else chr(point)
        return word * (rng.choice([3, 50, 5000]) if rng.random() < 0.02 else 1)

    return "".join(piece() for _ in range(rng.randrange(15)))


def any_value(rng: random.Random, depth: int = 0) -> object:
    kind = rng.randrange(6 if depth < 3 else 4)
    if kind < 4:
        return any_text(rng) if kind else rng.choice([None, True, 0, 0.5, 2**70, "retweeted"])
    items = {rng.choice(KEYS): any_value(rng, depth + 1) for _ in range(rng.randrange(4))}
    return items if kind == 4 else list(items.values())


def any_record(rng: random.Random) -> dict:
    """An ordinary record, or one with a platform's keys and any values in them."""
    if rng.random() < 0.5:
        return {"text": any_text(rng), rng.choice(KEYS): any_value(rng)}
    layout = rng.choice(LAYOUTS)
    record = {key: any_value(rng) for key in rng.choice(layout.marks).split()}
    paths = [layout.inside + path for paths in layout.texts for path in paths.split(" + ")]
    values = {path: any_value(rng) for path in paths if rng.random() < 0.5}
    if layout.posts:
        values[layout.posts] = [any_record(rng) for _ in range(rng.randrange(3))]
    values |= {path: wanted[0] for path, wanted in layout.when.items() if isinstance(wanted, tuple)}
    for path, value in values.items():
        *parents, last = path.split(".")
        place = record
        for parent in parents:
            if not isinstance(place.get(parent), dict):
                place[parent] = {}
            place = place[parent]
        place[last] = value
    return record


def sample(rng: random.Random, format: str) -> bytes:
    count = rng.randrange(1, 8)
    rows = [["id", "text", "label"], *([str(number), any_text(rng), "positive"] for number in range(count))]
    if format == "xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(["".join(filter(str.isprintable, cell)) for cell in row])
        book.save(packed := io.BytesIO())
        return packed.getvalue()
    if format == "jsonl":
        text = "\n".join(json.dumps(any_record(rng), ensure_ascii=rng.random() < 0.5) for _ in range(count))
    elif format == "json":
        text = rng.choice(["", "window.YTD.tweets.part0 = "])
        text += json.dumps([any_record(rng) for _ in range(count)], indent=rng.choice([None, 1]))
    else:
        separator = "\t" if format == "tsv" else rng.choice(",;")
        text = "\r\n".join(
            separator.join('"{}"'.format(cell.replace('"', '""')) for cell in row) for row in rows
        )
    return text.encode(rng.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16"]))


def damaged(rng: random.Random, data: bytes) -> bytes:
    for _ in range(rng.choice([0, 0, 1, 2, 8])):
        at = rng.randrange(len(data) + 1)
        splice = rng.choice([b"", rng.randbytes(1), *rng.choices(SPLICES, k=3)]) * rng.choice([1, 1, 1, 3000])
        data = data[:at] + splice + data[at + rng.choice([0, 0, 1, 5, len(data)]) :]
    return data


def pieces(rng: random.Random, data: bytes) -> Iterator[bytes]:
    cuts = sorted({0, len(data), *rng.choices(range(len(data) + 1), k=20), *range(min(len(data), 6))})
    return (data[start:end] for start, end in itertools.pairwise(cuts))


def run_case(seed: int, folder: Path, cleaners: list[Requests]) -> None:
    rng = random.Random(seed)
    format = rng.choices(["jsonl", "json", "csv", "tsv", "txt", "xlsx"], [8, 4, 4, 3, 2, 0.3])[0]
    data = damaged(rng, sample(rng, format))
    packed = rng.random() < 0.1
    path = folder / f"case.{format}"
    path.write_bytes(damaged(rng, rng.choice([gzip, lzma]).compress(data)) if packed else data)
    source = Source(
        (str(path),),
        encoding=rng.choice([None] * 12 + ["cp1252", "utf-16", "shift_jis"]),
        text_field=rng.choice([None] * 8 + ["text", "id.0"]),
        on_error=rng.choice(["stop", "skip", "skip"]),
    )
    requests, output_format = rng.choice(cleaners), rng.choice(["jsonl", "jsonl", "csv"])

    def output() -> bytes:
        file = io.BytesIO()
        with suppress(FsentError), redirect_stderr(io.StringIO()):
            transform_stream(
                source, lambda batch: add_clean(batch, requests), format=output_format, output=file
            )
        return file.getvalue()

    whole = output()
    if output_format == "jsonl":
        assert all(isinstance(json.loads(line, parse_int=len), dict) for line in whole.splitlines())
    if not packed:
        with patch("fuzzysent_cli.records.reading.read_chunks", lambda _: pieces(rng, data)):
            assert output() == whole, "the output depends on how the input was split"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--seed", type=int, default=0, help="the first case")
    parser.add_argument("--cases", type=int, default=sys.maxsize)
    options = parser.parse_args()
    cleaners = [Requests((), preset=preset) for preset in ("default", "paper", "dilated", "light")]
    signal.signal(signal.SIGALRM, signal.default_int_handler)  # a hang ends in a traceback of its place
    deadline = time.monotonic() + options.seconds
    with tempfile.TemporaryDirectory() as folder:
        for seed in itertools.islice(itertools.count(options.seed), options.cases):
            signal.alarm(HANG_SECONDS)
            try:
                run_case(seed, Path(folder), cleaners)
            except BaseException:
                print(f"failed on --seed {seed}", file=sys.stderr)
                raise
            if time.monotonic() > deadline:
                break
    print(f"{seed - options.seed + 1:,} cases, no traceback and no hang")


if __name__ == "__main__":
    main()
