import json
import re
import subprocess
import time
import zipfile
from collections import Counter

import onnx
import pytest
import torch
from conftest import COMMAND, as_bytes
from samples import labelled, predictions

from fuzzysent_cli.training.examples import Example
from fuzzysent_cli.training.holding_out import hold_out

SMALL = ["--recipe", "ensemble", "--set", "filters=8", "--set", "epochs=6", "--set", "learning_rate=0.01"]
ROWS, UNSEEN = labelled(300), labelled(60, seed=1)
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


def accuracy(fsent, model, rows, *options):
    scored = fsent("predict", "-m", model, *options, input=rows).stdout
    return fsent("evaluate", "--format", "json", input=scored).records[0]["accuracy"]


@pytest.fixture(scope="module")
def ensemble(fsent, tmp_path_factory):
    path = tmp_path_factory.mktemp("ensemble") / "m.fsent"
    (summary,) = fsent("train", *SMALL, "--device", "cpu", "-o", path, input=ROWS).records
    return path, summary


def test_the_ensemble_learns_and_reports_its_dev_score(fsent, ensemble):
    path, summary = ensemble
    assert summary["labels"] == ["negative", "neutral", "positive"]
    assert summary["rows"] + summary["dev"]["n"] == len(ROWS)
    assert min(summary["dev"]["accuracy"], accuracy(fsent, path, UNSEEN)) > 0.9
    assert "--classes 5" in fsent("predict", "-m", path, "--classes", 5, input=["x"], status=2).stderr


def test_a_retweet_is_held_out_with_its_original_and_no_label_is_held_out_whole():
    forms = ["post number {}", "RT @someone: Post number {} https://t.co/x"]
    examples = [Example(form.format(n), "ab"[n % 2], None, 1) for n in range(200) for form in forms]
    examples += [Example(f"only one {n}", f"rare{n}", None, 1) for n in range(30)]
    training, dev = hold_out(examples, 0.2, seed=0)
    assert 70 <= len(dev) == len(examples) - len(training) <= 90
    assert set(Counter(re.search(r"\d+", example.text)[0] for example in dev).values()) == {2}
    assert {example.label for example in dev} == {"a", "b"}


def test_the_same_seed_gives_the_same_file_with_or_without_the_pipe(fsent, ensemble, tmp_path):
    featurized = fsent("featurize", input=fsent("clean", input=ROWS).stdout).stdout
    fsent("train", *SMALL, "--device", "cpu", "-o", tmp_path / "again.fsent", input=featurized)
    assert (tmp_path / "again.fsent").read_bytes() == ensemble[0].read_bytes()


def test_training_rows_are_marked_when_they_come_to_be_scored(fsent, ensemble):
    marked = predictions(
        fsent("predict", "-m", ensemble[0], input=[*ROWS, {"text": "new", "label": "neutral"}])
    )
    assert sum("in_training" in prediction for prediction in marked) == ensemble[1]["rows"]


def test_a_killed_run_leaves_the_old_model_and_resumes_to_the_same_result(fsent, tmp_path):
    (tmp_path / "rows.jsonl").write_bytes(as_bytes(ROWS))
    model = tmp_path / "m.fsent"
    model.write_bytes(b"the old model")
    changes = ["--set=checkpoint_minutes=0.001", "--set=patience=0", "--set=epochs=30", "--device=cpu"]
    command = ["train", *SMALL, *changes, "--force", tmp_path / "rows.jsonl", "-o"]
    with subprocess.Popen([*COMMAND, *command, model]) as process:
        while process.poll() is None and not (tmp_path / "m.fsent.checkpoint").exists():
            time.sleep(0.01)
        process.kill()
    assert model.read_bytes() == b"the old model"
    assert "resuming" in fsent(*command, model).stderr
    assert not (tmp_path / "m.fsent.checkpoint").exists()
    fsent(*command, tmp_path / "unbroken.fsent")
    assert model.read_bytes() == (tmp_path / "unbroken.fsent").read_bytes()


def test_a_recipe_file_with_upstream_settings_and_unordered_labels(fsent, tmp_path):
    (tmp_path / "mine.toml").write_text('system = "ensemble"\n[features]\nvectors = ["semantic"]\n')
    (tmp_path / "words.tsv").write_text("zorp\tlovely\n")
    rows = [row | {"label": {"negative": "0", "neutral": "2", "positive": "4"}[row["label"]]} for row in ROWS]
    cleaned = fsent("clean", "--preset", "paper", "--lexicon", "words.tsv", input=rows, cwd=tmp_path).stdout
    fsent("train", *SMALL, "--recipe", "mine.toml", "--seed", 3, "-o", "m.fsent", input=cleaned, cwd=tmp_path)
    (tmp_path / "words.tsv").unlink()
    card = json.loads(fsent("info", tmp_path / "m.fsent").stdout)
    assert (card["vectors"], card["settings"]["preset"], card["labels"]) == (
        ["semantic"],
        "paper",
        ["0", "2", "4"],
    )
    assert card["id"].startswith("mine-") and card["id"].endswith("-seed3")
    (prediction,) = predictions(fsent("predict", "-m", tmp_path / "m.fsent", input=["the soup was zorp"]))
    assert (prediction["label"], prediction["score"]) == ("4", None)


def test_fine_tuning_learns_the_users_view_and_shows_before_and_after(fsent, tmp_path):
    # To this user, the neutral sentences are complaints.
    rows = [row | {"label": "Pos" if row["label"] == "positive" else "NEG"} for row in ROWS]
    rows += [{"text": f"gate {number} opens at noon", "label": "neutral"} for number in range(40)]
    (summary,) = fsent("train", "-o", tmp_path / "m.fsent", input=rows).records
    assert summary["dev"]["accuracy"] > summary["dev_before"]["accuracy"] + 0.1
    (kept,) = predictions(fsent("predict", "-m", tmp_path / "m.fsent", input=["what a magnificent sunset"]))
    assert (kept["label"], len(kept["probs"])) == ("positive", 3)


def test_fine_tuning_takes_any_labels(fsent, tmp_path):
    rows = [row | {"label": "food" if "soup" in row["text"] else "other"} for row in ROWS]
    (summary,) = fsent("train", "-o", tmp_path / "m.fsent", input=rows).records
    assert (summary["labels"], summary["dev_before"]) == (["food", "other"], None)
    assert summary["dev"]["macro_recall"] > 0.9


def test_a_shortened_network_learns_the_whole_ones_answers_and_trains_further(fsent, ensemble, tmp_path):
    short, further = tmp_path / "short.fsent", tmp_path / "further.fsent"
    taught = fsent("predict", input=[row["text"] for row in ROWS]).stdout
    fsent("train", "--soft", "--set", "convolutions=1", "-o", short, input=taught)
    assert accuracy(fsent, short, UNSEEN) > 0.9
    fsent("train", "--set", f"model={short}", "--set", "epochs=1", "-o", further, input=ROWS)
    for path in (short, further):
        graph = onnx.load_from_string(zipfile.Path(path, "network.onnx").read_bytes()).graph
        assert [node.op_type for node in graph.node].count("Conv") == 1
    changes = ["--set", f"model={ensemble[0]}", "--set", "convolutions=1"]
    assert "convolutions" in fsent("train", *changes, "-o", tmp_path / "m", input=ROWS, status=2).stderr


def test_a_soft_dev_row_counts_as_its_likeliest_polarity(fsent, tmp_path):
    probs = {"strong_negative": 0, "negative": 0, "neutral": 0.4, "positive": 0.3, "strong_positive": 0.3}
    dev = tmp_path / "dev.jsonl"
    dev.write_bytes(as_bytes([{"text": "what a wonderful day", "prediction": {"probs": probs}}]))
    options = ["--soft", "--dev", dev, "--set", "epochs=1", "-o", tmp_path / "m.fsent"]
    assert fsent("train", *options, input=ROWS).records[0]["dev_before"]["accuracy"] == 1


def test_soft_rows_teach_and_weights_count(fsent, tmp_path):
    taught = fsent("predict", "-m", "rule", input=[row["text"] for row in ROWS]).records
    flipped = {"negative": "positive", "neutral": "positive", "positive": "negative"}
    weightless = [row | {"label": flipped[row["label"]], "w": 0} for row in ROWS * 2]
    (tmp_path / "dev.jsonl").write_bytes(as_bytes(UNSEEN))
    options = ["--soft", "--weight-field", "w", "--dev", tmp_path / "dev.jsonl", "--set", "epochs=12"]
    (summary,) = fsent(
        "train", *SMALL, *options, "-o", tmp_path / "m.fsent", input=taught + weightless
    ).records
    assert len(summary["labels"]) == 5
    assert summary["dev"]["accuracy"] > 0.85


@pytest.mark.parametrize(
    ("options", "rows", "status", "cause"),
    [
        ([], [], 1, "no training data"),
        ([], ROWS[::3], 1, "only one class"),
        ([], ["no label here"], 1, "--label-field"),
        (["--weight-field", "wieght"], ROWS, 1, "--weight-field"),
        (["--recipe", "nonesuch"], ROWS, 2, "ensemble"),
        (["--set", "epoch=1"], ROWS, 2, "training.epochs"),
        (["--set", "epochs=0"], ROWS, 2, "cannot be 0"),
        ([*SMALL, "--set", "vectors=colour"], ROWS, 2, "semantic"),
        ([*SMALL, "--set", "learning_rate=1e30"], ROWS, 1, "NaN"),
        (["--recipe", "transformer"], ROWS, 2, "--set encoder="),
    ],
)
def test_a_fault_is_one_line_and_leaves_no_file(fsent, tmp_path, options, rows, status, cause):
    (line,) = fsent(
        "train", *options, "-o", tmp_path / "m.fsent", input=rows, status=status
    ).stderr.splitlines()
    assert cause in line
    assert not list(tmp_path.iterdir())


def test_the_output_is_checked_before_anything_is_read(fsent, tmp_path):
    (tmp_path / "m.fsent").write_text("mine")
    assert "--force" in fsent("train", "-o", tmp_path / "m.fsent", input="not json", status=1).stderr
    assert "nowhere" in fsent("train", "-o", tmp_path / "nowhere/m.fsent", input="not json", status=1).stderr
    assert (
        "input"
        in fsent("train", "--force", "-o", tmp_path / "m.fsent", tmp_path / "m.fsent", status=1).stderr
    )
    assert (tmp_path / "m.fsent").read_text() == "mine"


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a CUDA GPU")
def test_asking_for_a_missing_gpu_is_an_error(fsent, tmp_path):
    assert "CUDA" in fsent("train", "--device", "cuda", "-o", tmp_path / "m", input=ROWS, status=1).stderr
    assert "CUDA" in fsent("predict", "--device", "cuda", input=ROWS, status=1).stderr


@needs_gpu
@pytest.mark.parametrize("options", [SMALL, []], ids=["ensemble", "finetune"])
def test_a_model_trained_on_cuda_scores_on_a_cpu(fsent, tmp_path, options):
    (summary,) = fsent("train", *options, "-o", tmp_path / "m.fsent", input=ROWS).records
    assert summary["device"] == "cuda"
    assert accuracy(fsent, tmp_path / "m.fsent", UNSEEN, "--device", "cpu") > 0.9


@needs_gpu
def test_scoring_on_cuda_agrees_with_the_cpu(fsent, ensemble):
    import onnxruntime

    if "CUDAExecutionProvider" not in onnxruntime.get_available_providers():
        pytest.skip("needs onnxruntime-gpu")
    gpu, cpu = (
        predictions(fsent("predict", "-m", ensemble[0], "--device", name, input=UNSEEN))
        for name in ("cuda", "cpu")
    )
    assert [p["score"] for p in gpu] == pytest.approx([p["score"] for p in cpu], abs=0.01)
