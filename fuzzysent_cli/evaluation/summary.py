"""Streams predictions into counts, shares and mean scores. Memory grows with the groups, not the posts."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from scipy.special import stdtrit

from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.evaluation.fields import (
    NO_VALUE,
    PredictionReader,
    group_names,
    is_set,
    missing_field,
    natural_order,
    numbers_of,
    take_from_batches,
    values_of,
)
from fuzzysent_cli.evaluation.periods import Periods
from fuzzysent_cli.evaluation.typical_words import EVERYWHERE, TypicalWords
from fuzzysent_cli.records.labels import FIVE, SCORES, THREE, TWO, polarity_of
from fuzzysent_cli.records.opening import display_name
from fuzzysent_cli.records.source import Batch, Source

Row = dict[str, Any]
_Z = 1.959964
_FEWEST_FOR_INTERVAL = 3
_MOST_CLASSES = 1000


class Group(NamedTuple):
    start: datetime | None
    value: str | None


def wilson_interval(count: int, n: int) -> list[float]:
    """95%. Unlike the normal approximation, it holds for small groups and for shares near 0 or 1."""
    middle = (count + _Z**2 / 2) / (n + _Z**2)
    reach = _Z * math.sqrt(count * (n - count) / n + _Z**2 / 4) / (n + _Z**2)
    return [max(middle - reach, 0.0), min(middle + reach, 1.0)]


@dataclass
class Tally:
    labels: Counter[str] = field(default_factory=Counter)  # "" counts the posts with no prediction
    scored: int = 0
    total: float = 0
    squares: float = 0

    def add(self, label: str, score: float) -> None:
        self.labels[label] += 1
        if label and not math.isnan(score):
            self.scored += 1
            self.total += score
            self.squares += score * score

    def _score_interval(self) -> list[float] | None:
        if self.scored < _FEWEST_FOR_INTERVAL:
            return None
        mean = self.total / self.scored
        variance = max(self.squares - self.total * mean, 0) / (self.scored - 1)
        reach = float(stdtrit(self.scored - 1, 0.975)) * math.sqrt(variance / self.scored)
        return [max(mean - reach, -1.0), min(mean + reach, 1.0)]

    def row(self, classes: list[str]) -> Row:
        n = self.labels.total() - self.labels[""]

        def shares(counts: dict[str, int]) -> Row:
            return {
                "counts": counts,
                "shares": {label: count / n if n else None for label, count in counts.items()},
                "intervals": {
                    label: wilson_interval(count, n) if n else None for label, count in counts.items()
                },
            }

        row: Row = {"n": n, "unpredicted": self.labels[""]} | shares({c: self.labels[c] for c in classes})
        polarities = dict.fromkeys(map(polarity_of, classes), 0)
        for label in classes:
            polarities[polarity_of(label)] += self.labels[label]
        mean = self.total / self.scored if self.scored else None
        return row | {
            "polarity": shares(polarities),
            "mean_score": mean,
            "score_interval": self._score_interval(),
        }


@dataclass
class Summary:
    """`overall` and each of `groups` is one object of the JSON output."""

    overall: Row
    groups: list[Row]
    by: str | None
    periods: Periods | None
    notes: list[str]


class _Posts(NamedTuple):
    batch: Batch
    labels: list[str]
    scores: list[float]
    groups: list[list[Group]]
    unreadable: int


@dataclass
class Summarizer:
    prediction: PredictionReader
    by: str | None = None
    periods: Periods | None = None
    most_words: int = 10
    lang: str = "en"

    def _posts(self, batch: Batch) -> _Posts:
        answers, size = self.prediction.objects(batch), len(batch.records)
        labels = [self.prediction.label(answer.get("label")) for answer in answers]
        groups: list[list[Group]] = [[]] * size
        if self.by or self.periods:
            starts = self.periods.starts(batch) if self.periods else [None] * size
            names: list[Any] = (
                list(map(group_names, values_of(batch, self.by))) if self.by else [[None]] * size
            )
            groups = [[Group(start, name) for name in own] for start, own in zip(starts, names, strict=True)]
        unreadable = sum(is_set(answer.get("unreadable")) for answer in answers)
        return _Posts(batch, labels, self._scores(batch, answers, labels), groups, unreadable)

    def _scores(self, batch: Batch, answers: list[Row], labels: list[str]) -> list[float]:
        """Each prediction's score, or else its label's."""
        name = self.prediction.field
        stated = [
            answer.get("score", SCORES.get(label)) for answer, label in zip(answers, labels, strict=True)
        ]
        scores = numbers_of(batch, stated, f"{name}.score").tolist()
        for row, (label, score) in enumerate(zip(labels, scores, strict=True)):
            # Other tools keep a confidence under this name. Ours is at most 0.25 for a negative post.
            if abs(score) > 1 or (score > 1 / 3 and polarity_of(label) == "negative"):
                batch.fail(
                    row,
                    f"{name}.score is {score} for a {label} post, so it is no sentiment score from -1 to 1; "
                    f"give --prediction-field {name}.label to use the labels alone",
                )
        return scores

    def summarize(self, source: Source) -> Summary | None:
        """None for empty input."""
        overall, tallies = Tally(), defaultdict[Group, Tally](Tally)
        words = TypicalWords(self.lang) if self.most_words else None
        first: Batch | None = None
        unreadable = 0
        for posts in take_from_batches(source, self._posts):
            first = first or posts.batch
            unreadable += posts.unreadable
            for label, score, groups in zip(posts.labels, posts.scores, posts.groups, strict=True):
                overall.add(label, score)
                for group in groups:
                    tallies[group].add(label, score)
            texts = posts.batch.texts
            rows = [row for row, label in enumerate(posts.labels) if label in SCORES and texts[row]]
            if words and rows:
                polarities = [polarity_of(posts.labels[row]) for row in rows]
                words.add([texts[row] or "" for row in rows], polarities, [[*posts.groups[r]] for r in rows])
        if first is None:
            return None
        self._check_fields(overall, list(tallies), source, list(first.records[0]))

        classes = _classes(set(overall.labels) - {""})

        def row(place: Group | str, tally: Tally) -> Row:
            typical = {p: words.most_typical(place, p, self.most_words) for p in TWO} if words else None
            return tally.row(classes) | ({"typical": typical} if typical else {})

        grouped = [self._heading(group) | row(group, tallies[group]) for group in sorted(tallies, key=_order)]
        counts = {"Posts left out for having no prediction": overall.labels[""]}
        counts["Posts that the model could not read, counted with the label it gave"] = unreadable
        notes = [f"{what}: {count:,}." for what, count in counts.items() if count]
        return Summary(row(EVERYWHERE, overall), grouped, self.by, self.periods, notes)

    def _heading(self, group: Group) -> Row:
        heading: Row = {"period": group.start and self.periods.name(group.start)} if self.periods else {}
        return heading | ({"group": group.value} if self.by else {})

    def _check_fields(self, overall: Tally, groups: list[Group], source: Source, seen: list[str]) -> None:
        place = ", ".join(map(display_name, source.paths or "-"))
        if set(overall.labels) == {""}:
            remedy = "run 'fsent predict' first, or name the field with --prediction-field"
            raise missing_field(place, self.prediction.field, seen, remedy)
        if self.by and all(group.value == NO_VALUE for group in groups):
            raise missing_field(place, self.by, seen, "check --by")
        if self.periods and not any(group.start for group in groups):
            remedy = "name the time's field with --time-field"
            raise missing_field(place, self.periods.field or "created_at", seen, remedy)
        if len(overall.labels) > _MOST_CLASSES:
            raise FsentError(
                f"{place}: {self.prediction.field} has {len(overall.labels):,} different values, too many "
                "for labels; check --prediction-field"
            )


def _classes(seen: set[str]) -> list[str]:
    if seen <= set(FIVE):
        return list(THREE if seen <= set(THREE) else FIVE)
    return [label for label in FIVE if label in seen] + sorted(seen - set(FIVE), key=natural_order)


def _order(group: Group) -> tuple[Any, ...]:
    return group.start is None, group.start or 0, natural_order(group.value or "")
