"""Seeded, stratified splits and folds that keep tied posts together."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from fuzzysent_cli.errors import FsentError, UsageError
from fuzzysent_cli.evaluation.duplicates import Ties
from fuzzysent_cli.evaluation.fields import NO_VALUE, group_names, missing_field, natural_order, values_of
from fuzzysent_cli.records.labels import LabelReader
from fuzzysent_cli.records.notes import counted, note
from fuzzysent_cli.records.opening import display_name
from fuzzysent_cli.records.reading import read_batches
from fuzzysent_cli.records.source import Source
from fuzzysent_cli.records.writing import atomic_output, check_output, dump_records

_PARTS = ("train", "dev", "test")
_TOLERATED_DRIFT = 0.05


@dataclass(frozen=True)
class Plan:
    """The parts' shares, and which parts each file gets."""

    shares: list[float]
    files: dict[str, set[int]]

    @classmethod
    def of_ratios(cls, ratios: str) -> Plan:
        try:
            sizes = [float(size) for size in ratios.replace(":", ",").replace("/", ",").split(",")]
        except ValueError:
            sizes = []
        if (
            len(sizes) not in (2, 3)
            or not all(0 <= size < np.inf for size in sizes)
            or sum(map(bool, sizes)) < 2
        ):
            raise UsageError(
                f"--ratios is {ratios!r}; give train,dev,test as in 80,10,10, or train,test as in 70,30"
            )
        parts = {name: size for name, size in zip(_PARTS[:: 4 - len(sizes)], sizes, strict=True) if size}
        files = {f"{name}.jsonl": {number} for number, name in enumerate(parts)}
        return cls([size / sum(sizes) for size in parts.values()], files)

    @classmethod
    def of_folds(cls, folds: int) -> Plan:
        files = {}
        for fold in range(folds):
            files[f"fold-{fold + 1}/train.jsonl"] = set(range(folds)) - {fold}
            files[f"fold-{fold + 1}/test.jsonl"] = {fold}
        return cls([1 / folds] * folds, files)


def _quotas(labels: Sequence[str], shares: list[float]) -> dict[str, list[int]]:
    """How many posts of each label each part should get."""
    # Parts take turns in proportion (Sainte-Laguë), and labels take the turns in order,
    # so that the rounding of many small classes does not all favour one part.
    turns = [np.arange(0.5, len(labels) * share + 2) / share for share in shares]
    owners = np.repeat(np.arange(len(shares)), list(map(len, turns)))
    order = owners[np.argsort(np.concatenate(turns), kind="stable")]
    counts = sorted(Counter(labels).items())
    runs = np.split(order, np.cumsum([count for _, count in counts]))
    return {
        label: np.bincount(run, minlength=len(shares)).tolist()
        for (label, _), run in zip(counts, runs, strict=False)
    }


def assign_parts(labels: Sequence[str], clusters: Sequence[int], shares: list[float], seed: int) -> list[int]:
    """Each post's part. Large clusters go first, so that small ones can even out what they leave."""
    room, chance, parts = _quotas(labels, shares), random.Random(seed), range(len(shares))
    members: dict[int, list[str]] = defaultdict(list)
    for cluster, label in zip(clusters, labels, strict=True):
        members[cluster].append(label)
    order = list(members)
    chance.shuffle(order)
    order.sort(key=lambda cluster: -len(members[cluster]))
    chosen: dict[int, int] = {}
    empty = set(parts)
    for left, cluster in zip(range(len(order), 0, -1), order, strict=True):
        own = members[cluster]
        needs = [(room[label], own.count(label)) for label in dict.fromkeys(own)]
        spare = [sum(free[part] * need for free, need in needs) for part in parts]
        if left <= len(empty):
            part = max(sorted(empty), key=spare.__getitem__)
        elif fitting := [part for part in parts if all(free[part] >= need for free, need in needs)]:
            [part] = chance.choices(fitting, [spare[part] for part in fitting])
        else:
            part = max(parts, key=spare.__getitem__)
        for free, need in needs:
            free[part] -= need
        chosen[cluster] = part
        empty.discard(part)
    return [chosen[cluster] for cluster in clusters]


@dataclass(frozen=True)
class Splitter:
    plan: Plan
    reader: LabelReader
    group_by: str | None = None
    seed: int = 0
    lang: str = "en"

    def _read(self, source: Source) -> tuple[list[bytes], list[str], list[int]]:
        """Each post's line, label and cluster."""
        lines: list[bytes] = []
        labels: list[str] = []
        seen: list[str] = []
        ties, grouped = Ties(self.lang), False
        for batch in read_batches(source):
            seen = seen or list(batch.records[0])
            values = values_of(batch, self.group_by) if self.group_by else [None] * len(batch.records)
            groups = [[name for name in group_names(value) if name != NO_VALUE] for value in values]
            grouped = grouped or any(groups)
            ties.add(batch, groups)
            labels += [self.reader.read(label) or NO_VALUE for label in batch.labels()]
            lines += bytes(dump_records(batch.records)).splitlines(keepends=True)
        place = ", ".join(map(display_name, source.paths or "-"))
        if lines and self.group_by and not grouped:
            raise missing_field(place, self.group_by, seen, "check --group-by")
        if set(labels) == {NO_VALUE}:
            if source.label_field:
                raise missing_field(place, source.label_field, seen, "check --label-field")
            note("no record has a label, so the split is not stratified; --label-field names the field")
        return lines, labels, ties.clusters().tolist() if lines else []

    def split(self, source: Source, folder: Path, *, force: bool) -> list[dict[str, Any]]:
        """Write the files, and describe each."""
        _check_folder(folder, self.plan, source, force)
        lines, labels, clusters = self._read(source)
        if not lines:
            return []
        distinct, shares = len(set(clusters)), self.plan.shares
        if distinct < len(shares):
            raise FsentError(
                f"cannot make {len(shares)} parts from {counted(distinct, 'group')} of posts (copies and "
                "--group-by keep posts together); give more data, or ask for fewer parts"
            )
        parts = assign_parts(labels, clusters, shares, self.seed)
        described = []
        with ExitStack() as stack:  # no file takes its place until all are written
            for name, wanted in self.plan.files.items():
                rows = [row for row, part in enumerate(parts) if part in wanted]
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                file = stack.enter_context(atomic_output(folder / name, force=force, inputs=source.paths))
                file.writelines(lines[row] for row in rows)
                file.flush()
                counts = Counter(labels[row] for row in rows)
                by_label = {label: counts[label] for label in sorted(counts, key=natural_order)}
                described.append({"file": str(folder / name), "n": len(rows), "labels": by_label})
        sizes = np.bincount(parts)
        if np.abs(sizes - np.multiply(shares, len(parts))).max() > max(_TOLERATED_DRIFT * len(parts), 2):
            largest = max(Counter(clusters).values())
            note(f"the parts miss their shares, since posts that stay together number up to {largest:,}")
        return described


def _check_folder(folder: Path, plan: Plan, source: Source, force: bool) -> None:
    if folder.exists() and not folder.is_dir():
        raise FsentError(f"{folder} is a file; give -o a folder for the parts")
    targets = [folder / name for name in plan.files]
    for target in targets:
        if target.parent.is_dir():
            check_output(target, force=force, inputs=source.paths)
    earlier = [*(folder / f"{name}.jsonl" for name in _PARTS), *sorted(folder.glob("fold-*/test.jsonl"))]
    for path in earlier:
        is_same_kind = (path.parent == folder) == (targets[0].parent == folder)
        if is_same_kind and path.exists() and path not in targets and path not in map(Path, source.paths):
            raise FsentError(
                f"{path} is from another split and would overlap this one; remove it, or change -o"
            )
