"""Every other command and option, on ten rows and on all the unlabelled tweets. Run it on a quiet machine."""

import argparse
import shlex
import sys
import tempfile
from pathlib import Path

from measure import print_table, run, unpack

API = """
import fuzzysent_cli, orjson
fuzzysent_cli.load().predict(orjson.loads(row)["text"] for row in open("in.jsonl", "rb"))
"""
# In order: the later ones read what the earlier ones wrote.
COMMANDS = {
    "clean": "fsent clean in.jsonl",
    "clean --with spelling": "fsent clean --with spelling in.jsonl",
    "tag": "fsent tag in.jsonl",
    "featurize": "fsent featurize in.jsonl",
    "predict -m rule": "fsent predict -m rule --into rule in.jsonl > ruled.jsonl",
    "predict": "fsent predict ruled.jsonl > out.jsonl",
    "predict --explain, a tenth of the rows": "awk 'NR % 10 == 1' in.jsonl | fsent predict --explain",
    "predict --format table": "fsent predict --format table in.jsonl",
    "predict --format csv": "fsent predict --format csv --into first in.jsonl > out.csv",
    "predict, CSV in": "fsent predict out.csv",
    "evaluate, with intervals": "fsent evaluate --label-field rule.label out.jsonl",
    "summarize": "fsent summarize out.jsonl",
    "split": "fsent split --label-field rule.label -o parts out.jsonl",
    "embed": "fsent embed --min-count 1 -o vectors.txt in.jsonl",
    "Python API": f"{shlex.quote(sys.executable)} -c {shlex.quote(API)}",
}


def main(options, folder):
    small, full = folder / "small", folder / "full"
    small.mkdir(), full.mkdir()
    count = unpack(sorted(options.data.glob("unlabelled/*.jsonl.gz")), full / "in.jsonl")
    run("head -n 10 ../full/in.jsonl > in.jsonl", small)

    def row(name):
        few, many = run(COMMANDS[name], small), run(COMMANDS[name], full)
        return [name, f"{few.seconds:.2f} s", f"{many.seconds:.1f} s", f"{many.peak_mb:.0f}"]

    print_table(["Command", "10 rows", f"{count:,} rows", "Peak MB"], map(row, COMMANDS))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder")
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args(), Path(scratch))
