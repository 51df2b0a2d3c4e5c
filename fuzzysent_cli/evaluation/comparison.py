"""From prediction files to systems that answer the same rows on the same scale."""

import hashlib
import zlib
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.evaluation.fields import natural_order
from fuzzysent_cli.evaluation.runs import Run, Wanted, read_runs
from fuzzysent_cli.evaluation.scale import Scale, check_labels_match, collapse, scale_of, shared_level
from fuzzysent_cli.evaluation.systems import System, align, fold_seeds, split_by_model
from fuzzysent_cli.records.source import Source

_TEXTS_AT_ONCE = 4096


@dataclass
class Comparison:
    systems: list[System]
    scale: Scale
    gold: NDArray
    left_out: dict[str, int]
    digest: str

    @property
    def runs(self) -> list[Run]:
        return [run for system in self.systems for run in system.runs]

    @property
    def texts(self) -> NDArray:
        return next((run for run in self.runs if run.text_keys.any()), self.runs[0]).texts


def compare(source: Source, wanted: Wanted, classes: int | None = None) -> Comparison:
    runs: list[Run] = []
    for path in source.paths or ["-"]:
        for run in read_runs(source, path, wanted):
            runs += split_by_model(run)
        # Slices belong to the rows, so the first file's will do.
        wanted = replace(wanted, slice_field=None)
    runs[1:] = [align(run, runs[0]) for run in runs[1:]]

    rows, left_out = _scored_rows(runs, classes)
    if len(rows) < len(runs[0].gold):
        runs = [run.take(rows) for run in runs]
    declared = wanted.gold.declared() | wanted.predictions[0].labels.declared()
    for run in runs:
        check_labels_match(run, declared)
    digest = _digest(runs[0])

    level = classes or shared_level(runs)
    runs = [collapse(run, level) for run in runs]
    scale = scale_of(runs, level)
    return Comparison(fold_seeds(runs), scale, scale.numbers(runs[0].gold), left_out, digest)


def _scored_rows(runs: list[Run], classes: int | None) -> tuple[NDArray, dict[str, int]]:
    """Every system is scored on the same rows: those with a gold label that all of them answer."""
    unlabelled = runs[0].gold == ""
    unpredicted = np.any([run.predicted == "" for run in runs], axis=0) & ~unlabelled
    neutral = (runs[0].gold == "neutral") & ~unpredicted & (classes == 2)
    rows = np.flatnonzero(~(unlabelled | unpredicted | neutral))
    if not len(rows):
        wanted = "a negative or positive gold label" if classes == 2 else "a gold label"
        raise FsentError(f"{runs[0].path}: no row has both {wanted} and a prediction, so none can be scored")
    reasons = {"unlabelled": unlabelled, "unpredicted": unpredicted, "neutral_left_out": neutral}
    return rows, {reason: int(mask.sum()) for reason, mask in reasons.items()}


def _digest(run: Run) -> str:
    """Of the texts and their gold labels, in any order."""
    keys = run.text_keys if run.text_keys.any() else np.arange(len(run.gold), dtype="<u8") << 32
    marks = {label: zlib.crc32(ascii(label).encode()) for label in set(run.gold)}
    rows = keys ^ np.fromiter(map(marks.__getitem__, run.gold), "<u8", len(keys))
    return hashlib.sha256(np.sort(rows).tobytes()).hexdigest()[:8]


def _rows_by_group(groups: list[tuple[str, ...]] | NDArray) -> dict[str, NDArray]:
    rows = defaultdict(list)
    for row, names in enumerate(groups):
        for name in names:
            rows[name].append(row)
    return {name: np.array(rows[name]) for name in sorted(rows, key=natural_order)}


def field_slices(comparison: Comparison) -> dict[str, NDArray]:
    return _rows_by_group(comparison.runs[0].groups)


def fuzzy_slices(comparison: Comparison, lang: str) -> dict[str, NDArray]:
    """A slice for each type of fuzzy phrase, one for all of them together, and one for the other rows."""
    from fuzzysent_cli.text.phrases import FUZZY_TYPES
    from fuzzysent_cli.text.settings import TextSettings
    from fuzzysent_cli.text.stages import TextStages

    texts, stages = [text or "" for text in comparison.texts], TextStages(TextSettings(lang=lang))
    if not any(texts):
        raise FsentError(
            "--by fuzzy needs the texts, and no record has one; name the field with --text-field"
        )
    groups = []
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        for phrases in stages.phrases(stages.clean(texts[start : start + _TEXTS_AT_ONCE])):
            types = {phrase["type"] for phrase in phrases}.intersection(FUZZY_TYPES)
            groups.append((*types, "any_fuzzy" if types else "no_fuzzy"))
    rows = _rows_by_group(groups)
    return {name: rows[name] for name in (*FUZZY_TYPES, "any_fuzzy", "no_fuzzy") if name in rows}
