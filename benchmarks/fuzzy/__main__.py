"""Score commands on negation, degree order, "but" contrasts, and neutral sentences that name people."""

import argparse
import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from random import Random
from statistics import mean

import checklist
from cases import Case, Predictions, generate

DEFAULT_COMMAND = "fsent predict --classes 3"


def predict(command: str, texts: list[str]) -> Predictions:
    lines = "".join(json.dumps({"text": text}) + "\n" for text in texts)
    done = subprocess.run(command, shell=True, input=lines.encode(), stdout=subprocess.PIPE)
    if done.returncode:
        sys.exit(f"`{command}` exited with status {done.returncode}.")
    try:
        found = [json.loads(line)["prediction"] for line in done.stdout.splitlines()]
        predictions = [{"label": str(one["label"]), "score": float(one["score"])} for one in found]
    except ValueError, KeyError, TypeError:
        sys.exit(f"`{command}` must write JSON Lines with prediction.label and prediction.score.")
    if len(predictions) != len(texts):
        sys.exit(f"`{command}` wrote {len(predictions)} records for {len(texts)} texts.")
    return predictions


def report(command: str, cases: list[Case], negation: set[str], failures: int) -> None:
    predictions = iter(predict(command, [text for case in cases for text in case.texts]))
    results, misses = defaultdict(list), defaultdict(list)
    for case in cases:
        own = [next(predictions) for _ in case.texts]
        results[case.measure].append(right := case.is_right(own))
        if not right:
            shown = (
                f"{one['label']} {one['score']:+.2f} {text!r}"
                for text, one in zip(case.texts, own, strict=True)
            )
            misses[case.measure].append(" | ".join(shown))

    print(command)
    for measure, rights in results.items():
        print(f"{mean(rights):8.1%}  {measure} ({len(rights)} cases)")
        for miss in Random(0).sample(misses[measure], min(failures, len(misses[measure]))):
            print(f"{'':12}{miss}")
    if negation:
        share = mean(mean(results[measure]) for measure in negation)
        print(f"{share:8.1%}  mean of the {len(negation)} Negation tests")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python benchmarks/fuzzy", description=__doc__)
    parser.add_argument(
        "--command",
        action="append",
        help=f"a shell command, JSON Lines in and out; repeat it to compare (default: {DEFAULT_COMMAND})",
    )
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--split", choices=("dev", "test"), default="dev", help="tune on dev; only report test"
    )
    source.add_argument("--checklist", type=Path, metavar="FILE", help="score this CheckList file instead")
    parser.add_argument("--failures", type=int, default=0, metavar="N", help="list N misses of each measure")
    options = parser.parse_args()

    if options.checklist:
        try:
            cases, negation = checklist.read(options.checklist)
        except KeyError as error:
            sys.exit(f"{options.checklist}: a row lacks the field {error}.")
        except (OSError, ValueError, TypeError) as error:
            sys.exit(f"{options.checklist}: {error}")
    else:
        cases, negation = list(generate(options.split)), set()
    for command in options.command or [DEFAULT_COMMAND]:
        report(command, cases, negation, max(options.failures, 0))


main()
