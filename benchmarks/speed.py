"""Throughput, start-up, latency and memory of `fsent predict`, beside its peers, on a quiet machine."""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from measure import alternate, print_table, run, unpack

PYTHON = shlex.quote(sys.executable)
PEERS = f"{PYTHON} {shlex.quote(str(Path(__file__).with_name('peers.py').resolve()))}"
PIPE = "fsent clean | fsent featurize | fsent predict"
# The slow tools get every 10th or 200th tweet.
SAMPLED = {"TextBlob": 10, "fsent transformer": 200}


def train_fasttext(data, folder):
    # In a process of its own: a child's peak memory starts from its parent's.
    program = f"""
import fasttext, gzip, json, random, peers
rows = [json.loads(line) for line in gzip.open({str(data / "en/tweeteval/train.jsonl.gz")!r})]
random.Random(0).shuffle(rows)
with open("fasttext.txt", "w") as lines:
    lines.writelines(f"__label__{{row['label']}} {{peers.fasttext_line(row['text'])}}\\n" for row in rows)
model = fasttext.train_supervised("fasttext.txt", wordNgrams=2, dim=32, bucket=500_000, thread=1, verbose=0)
model.save_model("fasttext.bin")
"""
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parent.resolve())}
    subprocess.run([sys.executable, "-c", program], cwd=folder, env=environment, check=True)


def macro_recall(command, folder):
    scored = f"cat test.jsonl | {command} | fsent evaluate --format json 2> /dev/null"
    return 100 * json.loads(subprocess.check_output(scored, shell=True, cwd=folder))["macro_recall"]


def latencies(command, lines):
    """Milliseconds from a line going into a running pipe to its coming out."""
    with subprocess.Popen(command, shell=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        waits = []
        for line in lines:
            started = time.perf_counter()
            process.stdin.write(line)
            process.stdin.flush()
            process.stdout.readline()
            waits.append(1000 * (time.perf_counter() - started))
    return waits[1:]


def draw(points, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for name, (speed, recall) in points.items():
        colour = "#1c5a99" if name.startswith("fsent") else "#707070"
        axes.scatter(speed, recall, s=60, color=colour)
        axes.annotate(name, (speed, recall), (0, 8), textcoords="offset points", ha="center", color=colour)
    axes.set(xscale="log", xlabel="Tweets a second", ylabel="Macro recall on TweetEval (%)")
    axes.margins(0.15)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    figure.savefig(path, dpi=130)


def main(options, folder):
    count = unpack(sorted(options.data.glob("unlabelled/*.jsonl.gz")), folder / "all.jsonl")
    unpack([options.data / "en/tweeteval/test.jsonl.gz"], folder / "test.jsonl")
    train_fasttext(options.data, folder)
    tools = {
        "VADER": f"{PEERS} vader",
        "TextBlob": f"{PEERS} textblob",
        "fastText": f"{PEERS} fasttext fasttext.bin",
        "fsent predict": "fsent predict",
        "the three-stage pipe": PIPE,
        "fsent predict, one core": "taskset -c 0 fsent predict --jobs 1",
    }
    if options.transformer:
        tools["fsent transformer"] = f"fsent predict -m {shlex.quote(str(options.transformer.resolve()))}"
    if options.cuda:
        tools["fsent predict, CUDA"] = "fsent predict --device cuda"
    inputs = dict.fromkeys(tools, ("all.jsonl", count))
    for name, step in SAMPLED.items():
        run(f"awk 'NR % {step} == 0' all.jsonl > every-{step}.jsonl", folder)
        inputs[name] = f"every-{step}.jsonl", count // step
    costs = alternate(
        {name: f"< {inputs[name][0]} {tool}" for name, tool in tools.items()}, folder, options.rounds
    )
    speeds = {name: inputs[name][1] / cost.seconds for name, cost in costs.items()}
    print_table(
        ["Tool", "Tweets", "Tweets/s", "× VADER", "CPU seconds", "Peak MB"],
        [
            [
                name,
                f"{inputs[name][1]:,}",
                f"{speeds[name]:,.0f}",
                f"{speeds[name] / speeds['VADER']:.3g}",
                f"{cpu:.1f}",
                f"{peak:.0f}",
            ]
            for name, (_, cpu, peak) in costs.items()
        ],
    )

    starts = {
        "One tweet, start to exit": "sed -n 1p every-200.jsonl | fsent predict",
        "import torch": f"{PYTHON} -c 'import torch'",
    }
    rows = [[name, f"{cost.seconds:.2f} s"] for name, cost in alternate(starts, folder, 5).items()]
    lines = (folder / "every-200.jsonl").read_bytes().splitlines(keepends=True)[::5]
    for name, command in {"predict": "fsent predict", "the pipe": PIPE}.items():
        waits = latencies(command, lines)
        rows.append([f"A line through {name}", f"median {median(waits):.1f} ms, worst {max(waits):.1f} ms"])
    if options.tenfold:
        peak = run("for _ in {1..10}; do cat all.jsonl; done | fsent predict", folder).peak_mb
        rows.append(["Peak memory at ten times the input", f"{peak:.0f} MB"])
    print_table(["Measure", "Result"], rows)

    if options.plot:
        drawn = [
            name
            for name in tools
            if name in ("VADER", "TextBlob", "fastText", "fsent predict", "fsent transformer")
        ]
        points = {name: (speeds[name], macro_recall(tools[name], folder)) for name in drawn}
        print_table(
            ["Tool", "Macro recall"], [[name, f"{recall:.1f}"] for name, (_, recall) in points.items()]
        )
        draw(points, options.plot)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=lambda path: Path(path).resolve(), help="the data folder")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--transformer", type=Path, help="a model of the transformer recipe")
    parser.add_argument("--cuda", action="store_true", help="time predict --device cuda too")
    parser.add_argument("--tenfold", action="store_true", help="measure memory at ten times the input too")
    parser.add_argument("--plot", type=Path, help="draw accuracy against throughput")
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args(), Path(scratch))
