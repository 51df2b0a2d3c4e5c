"""Several systems in one table: folding, names, and the paired test."""

import statistics

import numpy as np
import pytest
from predictions import made_up, saved
from scipy.stats import binomtest

from fuzzysent_cli.evaluation.metrics import class_scores
from fuzzysent_cli.evaluation.resampling import Resampler
from fuzzysent_cli.records.labels import THREE


def rights(rows):
    return np.array([row["label"] == row["prediction"]["label"] for row in rows])


def seeds(model, skill):
    return [made_up(skill=skill, seed=seed, model=model + f"-seed{seed}" * bool(seed)) for seed in range(3)]


def test_seeds_fold_and_ablations_do_not(fsent, tmp_path):
    runs = {"full": seeds("cnn-aaaaaa", 1.5), "glove": seeds("cnn-bbbbbb", 0.5)}
    files = [saved(tmp_path / f"{name}-seed{n}.test.jsonl", runs[name][n]) for n in range(3) for name in runs]
    full, glove = fsent("evaluate", *files, "--format", "json", "--baseline", "glove.test").records
    accuracies = [rights(rows).mean() for rows in runs["full"]]
    assert (full["system"], full["runs"], full["model"], glove["runs"]) == ("full.test", 3, "cnn-aaaaaa", 3)
    assert full["accuracy"] == pytest.approx(statistics.mean(accuracies), abs=1e-4)
    assert full["deviations"]["accuracy"] == pytest.approx(statistics.stdev(accuracies), abs=1e-4)
    assert full["p_values"]["macro_f1"] < 0.01
    assert "p_values" not in glove

    piped = fsent(
        "evaluate", "--format", "json", input=[row for rows in runs["full"] for row in rows]
    ).records
    assert [(r["system"], r["n"], r["accuracy"]) for r in piped] == [("cnn-aaaaaa", 300, full["accuracy"])]


def test_folds_of_a_cross_validation_pool(fsent):
    rows = made_up(100, model="cnn-aaaaaa")[:50] + made_up(100, model="cnn-bbbbbb")[50:]
    [result] = fsent("evaluate", "--format", "json", input=rows).records
    assert (result["n"], result["runs"]) == (100, 1)
    assert "2 models are pooled" in result["notes"][0]


def test_the_paired_test_agrees_with_mcnemars_exact_test(fsent, tmp_path):
    one, other = made_up(skill=1.2, seed=1, model="a-1"), made_up(skill=1, seed=2, model="b-1")
    files = saved(tmp_path / "one.jsonl", one), saved(tmp_path / "other.jsonl", other[::-1])
    result, _ = fsent(
        "evaluate", files[0], "--baseline", files[1], "--format=json", "--resamples=20000"
    ).records
    wins, losses = (rights(one) & ~rights(other)).sum(), (~rights(one) & rights(other)).sum()
    assert result["p_values"]["accuracy"] == pytest.approx(binomtest(wins, wins + losses).pvalue, abs=0.015)
    assert result["differences"]["accuracy"] == pytest.approx((wins - losses) / 300, abs=1e-4)


def test_identical_systems_are_never_significant(fsent, tmp_path):
    files = [saved(tmp_path / folder / "test.jsonl", made_up()) for folder in "ab"]
    base, copy = fsent("evaluate", *files, "--baseline", files[0], "--format", "json").records
    assert (base["system"], copy["system"]) == ("a/test", "b/test")
    assert set(copy["p_values"].values()) == {1}
    assert set(copy["differences"].values()) == {0}


def test_equally_good_systems_are_significant_one_time_in_twenty():
    random, alarms = np.random.default_rng(0), 0
    for seed in range(200):
        gold = random.integers(3, size=60)
        one, other = (np.where(random.random(60) < 0.5, gold, random.integers(3, size=60)) for _ in range(2))
        alarms += (
            Resampler(class_scores, 3, 200, seed).p_values(gold, one[None], other[None])["macro_f1"] < 0.05
        )
    assert 2 <= alarms <= 18


@pytest.mark.parametrize("change", [{"text": "edited"}, {"id": "x"}, {"label": None}, None])
def test_files_whose_rows_differ_are_refused(fsent, tmp_path, change):
    rows = made_up(10)
    other = [*rows[:6], *([rows[6] | change] if change else []), *rows[7:]]
    run = fsent("evaluate", saved(tmp_path / "a.jsonl", rows), saved(tmp_path / "b.jsonl", other), status=1)
    assert ("b.jsonl:7:" if change else "b.jsonl has 9 rows") in run.stderr


def test_systems_share_the_narrowest_scale(fsent, tmp_path):
    five = made_up(60)
    answers = (row["prediction"] for row in made_up(60, classes=THREE, model="three-1"))
    rows = [row | {"narrow": answer} for row, answer in zip(five, answers, strict=True)]
    fields = ["--prediction-field", "prediction", "--prediction-field", "narrow"]
    results = fsent("evaluate", *fields, "--format", "json", input=rows).records
    assert [(r["system"], r["classes"]) for r in results] == [
        ("prediction", list(THREE)),
        ("narrow", list(THREE)),
    ]


def test_names_and_baselines_are_checked(fsent, tmp_path):
    files = [saved(tmp_path / f"{name}.jsonl", made_up(10, model=name)) for name in "ab"]
    named = fsent("evaluate", *files, "--name", "Ours", "--name", "Theirs", "--format", "json").records
    assert [result["system"] for result in named] == ["Ours", "Theirs"]
    assert "a, b" in fsent("evaluate", *files, "--name", "Ours", status=2).stderr
    assert "a, b" in fsent("evaluate", *files, "--baseline", "c", status=2).stderr
