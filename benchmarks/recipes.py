"""Each recipe of `train`, on ten rows and on a full training set. Run it on a quiet machine."""

import argparse
import shlex
import tempfile
from pathlib import Path

from measure import print_table, run, unpack

# A run of the full length would take hours, and more of these only repeat the same work.
ONE_EPOCH, ONE_FIT = "--set epochs=1", "--set folds=0 --set embed_epochs=1"
RECIPES = {
    "finetune": ONE_EPOCH,
    "default": ONE_EPOCH,
    "ensemble": ONE_EPOCH,
    "dilated": f"{ONE_EPOCH} --set embed_epochs=1",
    "dilated-paper": f"{ONE_EPOCH} --set embed_epochs=1",
    "hybrid": ONE_FIT,
    "hybrid-paper": ONE_FIT,
}


def main(options, folder):
    count = unpack([options.rows], folder / "full.jsonl")
    run("head -n 10 full.jsonl > few.jsonl", folder)
    recipes = dict(RECIPES)
    if options.encoder:
        recipes["transformer"] = f"{ONE_EPOCH} --set {shlex.quote(f'encoder={options.encoder}')}"

    def row(name):
        train = f"fsent train --device cpu --force -o m.fsent --recipe {name} {recipes[name]}"
        few, many = run(f"{train} few.jsonl", folder), run(f"{train} full.jsonl", folder)
        return [name, f"{few.seconds:.1f} s", f"{many.seconds:.0f} s", f"{many.peak_mb:,.0f}"]

    print_table(["Recipe", "10 rows", f"{count:,} rows", "Peak MB"], map(row, recipes))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=Path, help="labelled posts, as gzipped JSON Lines")
    parser.add_argument("--encoder", help="a name or a folder, to time `transformer` too")
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args(), Path(scratch))
