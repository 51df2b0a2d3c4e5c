"""Time whole processes."""

import gzip
import os
import subprocess
import time
from statistics import median
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    # Of the largest single process.
    peak_mb: float


def run(command, folder):
    """Run a shell command with its output thrown away."""
    started = time.perf_counter()
    process = subprocess.Popen(
        ["bash", "-o", "pipefail", "-c", command], cwd=folder, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {command}")
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def alternate(commands, folder, rounds):
    """Each command's median cost. They take turns, so that a busy spell hurts them alike."""
    costs = [{name: run(command, folder) for name, command in commands.items()} for _ in range(rounds)]
    return {name: Cost(*map(median, zip(*(turn[name] for turn in costs), strict=True))) for name in commands}


def unpack(paths, target):
    """Join gzipped files, and return their number of lines."""
    count = 0
    with target.open("wb") as output:
        for path in paths:
            with gzip.open(path) as lines:
                for line in lines:
                    output.write(line)
                    count += 1
    return count


def print_table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
