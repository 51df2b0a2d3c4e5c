"""Lines up runs on the same rows, folds those that differ only by seed, and names the systems."""

import os
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fuzzysent_cli.errors import FsentError, UsageError
from fuzzysent_cli.evaluation.runs import Run

_SEED = re.compile(r"-seed-?\d+$")
_EXTENSIONS = re.compile(r"(\.(jsonl|ndjson|json|csv|tsv|txt|xlsx|gz|bz2|xz|zst))+$", re.IGNORECASE)


@dataclass
class System:
    name: str
    runs: list[Run]

    @property
    def model(self) -> str | None:
        families = sorted({_SEED.sub("", model) for run in self.runs for model in run.model_ids})
        own = self.runs[0].model_ids if len(self.runs) == 1 else families
        return "+".join(own) or None


def split_by_model(run: Run) -> list[Run]:
    """Several models' answers to the same rows, written one after another, as a run each."""
    models = len(run.model_ids)
    if models < 2 or len(run.gold) % models:
        return [run]
    size = len(run.gold) // models
    parts = [run.take(slice(start, start + size)) for start in range(0, len(run.gold), size)]
    same_rows = all(not (a != b).any() for part in parts for a, b in _identities(parts[0], part))
    return parts if same_rows and all(len(part.model_ids) == 1 for part in parts) else [run]


def _identities(one: Run, other: Run) -> list[tuple[NDArray, NDArray]]:
    """What tells rows apart in both runs, as pairs of integer columns."""

    def hashes(values: NDArray) -> NDArray:
        return np.fromiter(map(hash, map(str, values)), np.int64, len(values))

    pairs = []
    if all(any(value is not None for value in run.ids) for run in (one, other)):
        pairs.append((hashes(one.ids), hashes(other.ids)))
    if one.text_keys.any() and other.text_keys.any():
        pairs.append((one.text_keys, other.text_keys))
    return [*pairs, (hashes(one.gold), hashes(other.gold))]


def align(run: Run, reference: Run) -> Run:
    """The run with its rows in the reference's order."""
    remedy = "systems are compared on the same rows, so predict from one test file (cat joins folds)"
    if len(run.gold) != len(reference.gold):
        raise FsentError(
            f"{run.path} has {len(run.gold):,} rows but {reference.path} has {len(reference.gold):,}; "
            + remedy
        )
    pairs = _identities(reference, run)
    differs = np.any([theirs != ours for theirs, ours in pairs], axis=0)
    if not differs.any():
        return run
    # Gold labels alone cannot say which row is which.
    if len(pairs) > 1:
        their_order, our_order = (np.lexsort(columns) for columns in zip(*pairs, strict=True))
        if all(np.array_equal(theirs[their_order], ours[our_order]) for theirs, ours in pairs):
            return run.take(our_order[np.argsort(their_order)])
    raise FsentError(
        f"{run.where(differs)}: this row's id, text or gold label differs from {reference.where(differs)}; "
        + remedy
    )


def fold_seeds(runs: list[Run]) -> list[System]:
    systems: list[System] = []
    for run in runs:
        twin = next((system for system in systems if _is_another_seed(run, system.runs)), None)
        if twin:
            twin.runs.append(run)
        else:
            systems.append(System("", [run]))
    _name(systems)
    return systems


def _is_another_seed(run: Run, others: list[Run]) -> bool:
    ids, taken = run.model_ids, [other.model_ids for other in others]
    return bool(ids) and ids not in taken and _families(ids) == _families(taken[0])


def _families(model_ids: list[str]) -> set[str]:
    return {_SEED.sub("", model) for model in model_ids}


def _common_stem(stems: list[str]) -> str:
    """What the names share: "cnn-seed1.test" and "cnn-seed2.test" give "cnn.test"."""
    if len(set(stems)) == 1:
        return stems[0]
    start = os.path.commonprefix(stems)  # noqa: RUF071
    end = os.path.commonprefix([stem[len(start) :][::-1] for stem in stems])[::-1]  # noqa: RUF071
    start = re.sub(r"[-_./ ]*((?<![^\W_])s|seed|run)?[-_=]?\d*$", "", start)
    return (start + end.lstrip("0123456789")).strip("-_./ ")


def _name(systems: list[System]) -> None:
    """The shortest of a few kinds of name that tells each system from the others."""
    several_fields = len({run.prediction_field for system in systems for run in system.runs}) > 1

    def choices(system: System) -> list[str]:
        paths = [run.path for run in system.runs]
        named = not any(path.startswith(("<stdin>", "/dev/", "/proc/")) for path in paths)
        stems = [Path(_EXTENSIONS.sub("", path)) for path in paths]
        stem = _common_stem([stem.name for stem in stems]) if named else ""
        in_folder = _common_stem(["/".join(stem.parts[-2:]) for stem in stems]) if named else ""
        field = system.runs[0].prediction_field
        names = [stem, in_folder, system.model or "", f"{stem} {system.model or ''}".strip()]
        if several_fields:
            names = [field, *(f"{name}:{field}" for name in names if name)]
        return [name for name in names if name] or [field]

    options = [choices(system) for system in systems]
    claims = Counter(name for names in options for name in set(names))
    used: Counter[str] = Counter()
    for system, names in zip(systems, options, strict=True):
        name = next((name for name in names if claims[name] == 1), names[0])
        used[name] += 1
        system.name = name if used[name] == 1 else f"{name} ({used[name]})"


def rename(systems: list[System], names: list[str]) -> None:
    if len(set(names)) != len(names) or len(names) != len(systems):
        found = ", ".join(system.name for system in systems)
        raise UsageError(f"give a different --name for each system, in this order: {found}")
    for system, name in zip(systems, names, strict=True):
        system.name = name


def find_baseline(systems: list[System], asked: str) -> System:
    """The system with this name, else this file, else this model."""
    if len(systems) < 2:
        raise UsageError("--baseline needs another system to compare; name two or more prediction files")
    file = Path(asked).resolve()
    for matches in (
        (system for system in systems if system.name == asked),
        (system for system in systems if any(Path(run.path).resolve() == file for run in system.runs)),
        (system for system in systems if asked in (system.model, (system.model or "").rpartition("-")[0])),
    ):
        if found := next(matches, None):
            return found
    names = ", ".join(system.name for system in systems)
    raise UsageError(f"--baseline {asked!r} is none of the systems or files; choose from: {names}")
