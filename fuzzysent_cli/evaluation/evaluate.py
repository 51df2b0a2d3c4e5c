"""An evaluation from start to end: read, score, print, draw."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from fuzzysent_cli.errors import UsageError
from fuzzysent_cli.evaluation.comparison import Comparison, compare, field_slices, fuzzy_slices
from fuzzysent_cli.evaluation.fields import PredictionReader
from fuzzysent_cli.evaluation.figures import check_plot
from fuzzysent_cli.evaluation.formats import Format, print_csv, print_json
from fuzzysent_cli.evaluation.metrics import METRICS
from fuzzysent_cli.evaluation.results import Result, Scoring
from fuzzysent_cli.evaluation.runs import Wanted
from fuzzysent_cli.evaluation.score_tables import Layout, csv_rows, default_metrics, notes_of
from fuzzysent_cli.evaluation.systems import find_baseline, rename
from fuzzysent_cli.evaluation.tables import print_page
from fuzzysent_cli.records.labels import LabelReader
from fuzzysent_cli.records.notes import note
from fuzzysent_cli.records.source import Source

FUZZY = "fuzzy"


@dataclass(frozen=True)
class Request:
    """The options of `fsent evaluate`."""

    output_format: Format = Format.table
    labels: str | None = None
    classes: int | None = None
    metrics: str | None = None
    by: str | None = None
    baseline: str | None = None
    names: list[str] = field(default_factory=list)
    errors: int = 0
    details: bool | None = None
    intervals: bool | None = None
    resamples: int = 2000
    seed: int = 0
    plot: str | None = None
    force: bool = False
    prediction_fields: list[str] = field(default_factory=lambda: ["prediction"])
    prediction_labels: str | None = None
    confidence_field: str | None = None
    rating_field: str | None = None
    score_field: str | None = None
    lang: str = "en"

    def __post_init__(self) -> None:
        if self.classes not in (None, 2, 3, 5):
            raise UsageError(f"--classes is {self.classes}; choose 2, 3 or 5")
        if self.score_field and not self.rating_field:
            raise UsageError(
                "--score-field is correlated with a numeric gold field; name it with --rating-field"
            )
        if (self.score_field or self.confidence_field) and len(self.prediction_fields) > 1:
            raise UsageError(
                "--score-field and --confidence-field describe one --prediction-field; give only one"
            )
        for name in set(self.chosen_metrics) - set(METRICS):
            raise UsageError(f"--metrics has no {name!r}; give 'all', or choose from {', '.join(METRICS)}")

    @property
    def chosen_metrics(self) -> list[str]:
        return (
            [] if self.metrics in (None, "all") else [name.strip() for name in str(self.metrics).split(",")]
        )

    def wanted(self) -> Wanted:
        gold = LabelReader(self.labels)
        predicted = LabelReader(self.prediction_labels, like=gold) if self.prediction_labels else gold
        return Wanted(
            gold,
            [PredictionReader(name, predicted, predicted is gold) for name in self.prediction_fields],
            self.confidence_field,
            self.score_field,
            self.rating_field,
            slice_field=None if self.by == FUZZY else self.by,
            keep_texts=self.by == FUZZY or self.errors > 0,
        )


def evaluate(source: Source, request: Request) -> tuple[Comparison, list[Result]]:
    paths = source.paths or ("-",)
    if request.baseline and Path(request.baseline).is_file():
        resolved = Path(request.baseline).resolve()
        if resolved not in [Path(path).resolve() for path in paths]:
            paths = (*paths, request.baseline)
    comparison = compare(replace(source, paths=paths), request.wanted(), request.classes)
    if request.names:
        rename(comparison.systems, request.names)
    scoring = Scoring(comparison, request.resamples, request.seed, mistakes=request.errors)
    if request.baseline:
        scoring.baseline = find_baseline(comparison.systems, request.baseline)
    if request.by:
        scoring.slices = (
            fuzzy_slices(comparison, request.lang) if request.by == FUZZY else field_slices(comparison)
        )
    scoring.intervals = request.intervals or (
        request.intervals is None and request.output_format not in (Format.markdown, Format.latex)
    )
    return comparison, scoring.results()


def run_evaluation(source: Source, request: Request) -> None:
    if request.plot:
        check_plot(request.plot, force=request.force, inputs=source.paths)
    comparison, results = evaluate(source, request)
    _print(results, request)
    if request.plot:
        from fuzzysent_cli.evaluation.score_plots import plot_scores

        plot_scores(comparison, results, request.plot, force=request.force)


def _print(results: list[Result], request: Request) -> None:
    output_format, details = request.output_format, request.details
    every = request.chosen_metrics or default_metrics(results, every=True)
    if output_format == Format.json:
        print_json(results)
    elif output_format == Format.csv:
        print_csv(csv_rows(results, every))
    else:
        if details is None:
            details = len(results) == 1 and output_format != Format.latex
        columns = every if request.metrics else default_metrics(results, every=False)
        slice_title = "fuzzy phrase" if request.by == FUZZY else request.by
        print_page(Layout(results, columns, every, details, slice_title).page(), output_format)
        return
    for line in notes_of(results):
        note(line)
