"""One system's scores, against scikit-learn and SciPy, and how labels are matched."""

import numpy as np
import pytest
from predictions import made_up, pairs, saved
from scipy import stats
from sklearn import metrics
from sklearn.calibration import calibration_curve

from fuzzysent_cli.evaluation.metrics import headline_scores
from fuzzysent_cli.records.labels import FIVE, THREE, polarity_of


def near(value):
    return pytest.approx(value, abs=6e-5)


@pytest.fixture
def scored(fsent):
    return lambda rows, *options: fsent("evaluate", "--format", "json", *options, input=rows).records[0]


def test_every_score_agrees_with_its_oracle(scored):
    rows = [row | {"rating": FIVE.index(row["label"]) + row["id"] % 3} for row in made_up()]
    result = scored(rows, "--rating-field", "rating")
    gold = np.array([FIVE.index(row["label"]) for row in rows])
    said = np.array([FIVE.index(row["prediction"]["label"]) for row in rows])
    confidence, score = (
        np.array([row["prediction"][key] for row in rows]) for key in ("confidence", "score")
    )
    rating = [row["rating"] for row in rows]
    accuracy, mean_confidence = calibration_curve(gold == said, confidence, n_bins=10, strategy="uniform")
    sizes = np.histogram(confidence, 10, (0, 1))[0]
    expected = {
        "n": 300,
        "accuracy": metrics.accuracy_score(gold, said),
        "macro_f1": metrics.f1_score(gold, said, average="macro"),
        "macro_recall": metrics.recall_score(gold, said, average="macro"),
        "macro_precision": metrics.precision_score(gold, said, average="macro"),
        "weighted_f1": metrics.f1_score(gold, said, average="weighted"),
        "f1_pn": metrics.f1_score(np.sign(gold - 2), np.sign(said - 2), labels=[-1, 1], average="macro"),
        "macro_mae": np.mean([np.abs(said - gold)[gold == rank].mean() for rank in range(5)]),
        "quadratic_kappa": metrics.cohen_kappa_score(gold, said, weights="quadratic"),
        "calibration_error": np.average(np.abs(accuracy - mean_confidence), weights=sizes[sizes > 0]),
        "pearson": stats.pearsonr(score, rating).statistic,
        "spearman": stats.spearmanr(score, rating).statistic,
    }
    assert {name: result[name] for name in expected} == near(expected)
    assert result["confusion"] == metrics.confusion_matrix(gold, said).tolist()
    by_class = np.transpose(metrics.precision_recall_fscore_support(gold, said, average=None))
    assert np.array([list(result["per_class"][label].values()) for label in FIVE]) == near(by_class)


@pytest.mark.parametrize("seed", range(20))
def test_averages_run_over_the_gold_classes(seed):
    random = np.random.default_rng(seed)
    gold, said = (random.choice(list("abcde"), 7).tolist() for _ in range(2))
    scores = headline_scores(gold, said)
    for name, oracle in (("macro_f1", metrics.f1_score), ("macro_recall", metrics.recall_score)):
        assert scores[name] == near(oracle(gold, said, labels=sorted(set(gold)), average="macro"))


def test_intervals_agree_with_a_bootstrap_over_rows(scored):
    rows = made_up(classes=THREE)
    result = scored(rows)
    gold = np.array([THREE.index(row["label"]) for row in rows])
    right = np.array([row["label"] == row["prediction"]["label"] for row in rows])

    def macro_recall(gold, right):
        return np.mean([right[gold == rank].mean() for rank in range(3)])

    options = {"paired": True, "method": "percentile", "n_resamples": 2000}
    oracle = stats.bootstrap((gold, right), macro_recall, random_state=0, **options).confidence_interval
    assert result["intervals"]["macro_recall"] == pytest.approx(list(oracle), abs=0.008)
    assert scored(rows[::-1]) == result


def test_wider_predictions_collapse_by_probabilities(fsent, scored):
    def row(gold, *probs):
        table = dict(zip(FIVE, probs, strict=True))
        return {"label": gold, "prediction": {"label": max(table, key=table.get), "probs": table}}

    rows = [row("negative", 0.25, 0.25, 0.4, 0.1, 0), row("positive", 0, 0.1, 0.35, 0.25, 0.3)]
    three = [*rows, row("neutral", 0, 0, 1, 0, 0)]
    assert (scored(three)["accuracy"], scored(three)["classes"]) == (1, list(THREE))
    assert "collapsed to 3 by their probabilities" in fsent("evaluate", input=three).text
    two = scored([*rows, row("positive", 0, 0.05, 0.85, 0.1, 0)])
    assert (two["accuracy"], two["classes"]) == (1, ["negative", "positive"])
    assert "collapsed to 2" in two["notes"][0]
    polar = scored(three, "--classes", "2")
    assert (polar["n"], polar["neutral_left_out"]) == (2, 1)


def test_wider_gold_collapses_to_its_polarity(scored):
    result = scored(pairs(*((label, polarity_of(label)) for label in FIVE)))
    assert (result["accuracy"], result["classes"]) == (1, list(THREE))
    assert "Gold labels were collapsed" in result["notes"][0]


def test_rows_that_cannot_be_scored_are_counted(scored):
    flagged = {"label": "positive", "in_training": True, "unreadable": True}
    rows = pairs(("Pos", flagged), ("NEG", "negative"), ("neutral", None), (None, "neutral"), ("", "neutral"))
    result = scored(rows)
    counts = [
        result[key] for key in ("n", "accuracy", "unpredicted", "unlabelled", "in_training", "unreadable")
    ]
    assert counts == [2, 1, 1, 2, 1, 1]
    assert "1 of 2 rows were in the model's training data" in " ".join(result["notes"])


@pytest.mark.parametrize(
    ("rows", "options", "words"),
    [
        (pairs((4, "positive"), (0, "negative")), [], [":2:", "'0', '4'", "--labels"]),
        (pairs((0, "negative"), (4, "positive")), ["--labels", "0=negtive,4=pos"], ["'negtive'", "--labels"]),
        (pairs(("pos", "pos"), ("spam", "neg")), [], [":2:", "'spam'", "--labels"]),
        (pairs((0, 0), (4, 1)), [], ["--labels"]),
        (pairs(("neg", "LABEL_0"), ("pos", "LABEL_1")), [], ["'LABEL_0'", "--prediction-labels"]),
        (pairs(("pos", {"label": "pos", "confidence": 93})), [], [":1:", "from 0 to 1"]),
        (pairs(("pos", None), (None, "pos")), [], ["none can be scored"]),
        (pairs(("pos", "pos")), ["--by", "topic"], ["'topic'", "fields seen: 'label'"]),
        (pairs(("pos", "pos")), ["--by", "fuzzy"], ["--text-field"]),
        ([{"text": "a", "label": "pos"}], [], ["fsent predict"]),
        ([{"text": "a", "prediction": "pos"}], [], ["--label-field"]),
        ([], [], ["no records"]),
    ],
)
def test_what_cannot_be_scored_is_one_line_of_error(fsent, rows, options, words):
    run = fsent("evaluate", *options, input=rows, status=1)
    assert (run.stdout, run.stderr.count("\n")) == (b"", 1)
    assert all(word in run.stderr for word in words), run.stderr


def test_a_faulty_record_can_be_skipped(scored):
    rows = pairs(("pos", "pos"), ("neg", {"label": "pos", "confidence": "high"}), ("neg", "neg"))
    assert scored(rows, "--on-error", "skip")["confusion"] == [[1, 0], [0, 1]]


def test_mappings(scored):
    assert scored(pairs((0, 0), (4, "positive")), "--labels", "0=neg,4=pos")["accuracy"] == 1
    shifted = pairs(("negative", "strong_negative"), ("somewhat negative", "negative"))
    assert scored(shifted, "--labels", "negative=strong_negative")["accuracy"] == 1
    kept = scored(pairs(("pos", "pos"), ("spam", "pos")), "--labels", "spam=spam")
    assert (kept["accuracy"], kept["macro_mae"]) == (0.5, None)


def test_unordered_classes(scored):
    rows = [row | {"label": row["label"].upper()} for row in made_up(50, classes=("news", "sport", "tech"))]
    result = scored(rows)
    right = sum(row["label"].lower() == row["prediction"]["label"] for row in rows)
    assert (result["accuracy"], len(result["classes"]), result["quadratic_kappa"]) == (
        near(right / 50),
        3,
        None,
    )


def test_another_tools_table(fsent, tmp_path):
    table = tmp_path / "other.csv"
    table.write_text("truth,guess,sure\n0,LABEL_0,0.9\n4,LABEL_1,0.7\n4,LABEL_0,0.6\n0,LABEL_1,0.8\n")
    options = ["--label-field", "truth", "--prediction-field", "guess", "--confidence-field", "sure"]
    options += ["--labels", "0=neg,4=pos", "--prediction-labels", "label_0=neg,label_1=pos", "--errors", "5"]
    [result] = fsent("evaluate", table, *options, "--format", "json").records
    assert (result["system"], result["accuracy"]) == ("other", 0.5)
    assert [(error["line"], error["confidence"]) for error in result["errors"]] == [(5, 0.8), (4, 0.6)]


def test_predictions_written_as_csv_score_the_same(fsent, scored):
    rows = [
        {"text": text, "label": "neutral" if "is" in text else "pos"} for text in ("so good", "it is", "bad")
    ]
    rows.append({"text": "awful", "label": "neg"})
    sheet = fsent("predict", "-m", "rule", "--format", "csv", input=rows).stdout
    assert scored(sheet, "--from", "csv") == scored(fsent("predict", "-m", "rule", input=rows).stdout)


def test_slices_by_a_field(fsent, tmp_path):
    rows = [row | {"meta": {"tags": [[10], [2, 10], []][row["id"] % 3]}} for row in made_up(90)]
    [result] = fsent(
        "evaluate", saved(tmp_path / "a.jsonl", rows), "--by", "meta.tags", "--format", "json"
    ).records
    assert [(part["slice"], part["n"]) for part in result["slices"]] == [
        ("2", 30),
        ("10", 60),
        ("(none)", 30),
    ]
    right = [row["label"] == row["prediction"]["label"] for row in rows[1::3]]
    assert result["slices"][0]["accuracy"] == near(np.mean(right))


def test_slices_by_fuzzy_phrase(scored):
    texts = ["so good", "very good, but slightly bad", "not too bad", "not bad", "a table"]
    rows = [{"text": text, "label": "pos", "prediction": "pos"} for text in texts]
    assert {part["slice"]: part["n"] for part in scored(rows, "--by", "fuzzy")["slices"]} == {
        "intensified_positive": 2,
        "diminished_negative": 1,
        "negated_intensified_negative": 1,
        "any_fuzzy": 3,
        "no_fuzzy": 2,
    }


def test_the_signature_follows_the_data(scored):
    rows = made_up(20)
    edited = [rows[0] | {"text": "another"}, *rows[1:]]
    assert "model:toy-abcdef" in scored(rows)["signature"]
    assert (
        scored(made_up(20, seed=5))["signature"] == scored(rows)["signature"] != scored(edited)["signature"]
    )
