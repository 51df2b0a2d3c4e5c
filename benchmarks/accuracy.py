"""The model card's figures: the bundled model and its peers, side by side on the test sets."""

import argparse
import json
import shlex
import subprocess
import tempfile
from pathlib import Path

from measure import print_table
from speed import PEERS, train_fasttext

SETS = {
    "TweetEval, macro recall": ("gzip -dc en/tweeteval/test.jsonl.gz", "macro_recall"),
    "Airline, macro recall": ("gzip -dc en/airline/test.jsonl.gz", "macro_recall"),
    "DynaSent, macro recall": ("gzip -dc en/dynasent/dev.jsonl.gz", "macro_recall"),
    "Five-point, macro MAE": ("gzip -dc en/semeval-5point/test.jsonl.gz", "macro_mae"),
    # The other half calibrated the models.
    "Calibration error": ("gzip -dc en/tweeteval/dev.jsonl.gz | awk 'NR % 2 == 0'", "calibration_error"),
}


def figure(command, rows, metric, data):
    if metric != "macro_recall" and not command.startswith("fsent"):
        return ""
    scored = f"{rows} | {command} | fsent evaluate --format json 2> /dev/null"
    value = json.loads(subprocess.check_output(scored, shell=True, cwd=data))[metric]
    return f"{100 * value:.1f}" if metric == "macro_recall" else f"{value:.3f}"


def main(options, folder):
    train_fasttext(options.data, folder)
    tools = {
        "fsent": "fsent predict",
        "fsent -m rule": "fsent predict -m rule",
        "VADER": f"{PEERS} vader",
        "TextBlob": f"{PEERS} textblob",
        "fastText": f"{PEERS} fasttext {shlex.quote(str(folder / 'fasttext.bin'))}",
    }
    tools |= {path.stem: f"fsent predict -m {shlex.quote(str(path.resolve()))}" for path in options.model}
    rows = (
        [name, *(figure(command, *test, options.data) for test in SETS.values())]
        for name, command in tools.items()
    )
    print_table(["Tool", *SETS], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=lambda path: Path(path).resolve(), help="the data folder")
    parser.add_argument("--model", type=Path, action="append", default=[], help="another fsent model")
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args(), Path(scratch))
