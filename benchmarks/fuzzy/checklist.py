"""Cases from a file in CheckList's form: JSON Lines with `text`, `accept`, `test` and `capability`."""

import gzip
import json
from pathlib import Path

from cases import Case, labelled


def read(path: Path) -> tuple[list[Case], set[str]]:
    """The cases, each measured under its capability and test; and the measures that are of negation."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        rows = [json.loads(line) for line in file if line.strip()]
    cases, negation = [], set()
    for row in rows:
        measure = f"{row['capability']}: {row['test']}"
        accepted = [row["accept"]] if isinstance(row["accept"], str) else row["accept"]
        if not accepted or not set(accepted) <= {"negative", "neutral", "positive"}:
            raise ValueError(f"`accept` must list negative, neutral or positive, not {row['accept']!r}")
        cases.append(Case(measure, [row["text"]], labelled(*accepted)))
        if row["capability"] == "Negation":
            negation.add(measure)
    return cases, negation
