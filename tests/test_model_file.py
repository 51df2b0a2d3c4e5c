import io
import json
import zipfile
from pathlib import Path

import numpy as np
import onnx
import pytest
from samples import predictions

from fuzzysent_cli.model.loading import BUNDLED

DATA = Path(__file__).with_name("data")


def altered(target, **members):
    with zipfile.ZipFile(BUNDLED) as source, zipfile.ZipFile(target, "w") as copy:
        for name in source.namelist():
            if name not in members:
                copy.writestr(name, source.read(name))
        for name, content in members.items():
            copy.writestr(name, content, zipfile.ZIP_DEFLATED)
    return target


def card(**changes):
    return json.dumps(json.loads(zipfile.ZipFile(BUNDLED).read("model.json")) | changes)


def refusal(fsent, path, **options):
    (line,) = fsent("predict", "-m", path, input=["good"], status=1, **options).stderr.splitlines()
    return line


@pytest.mark.parametrize("pinned", sorted(DATA.glob("*.pinned.jsonl")), ids=lambda path: path.name)
def test_a_saved_model_keeps_its_predictions(fsent, pinned):
    """A change to the text stages must not shift what a model that is already saved predicts."""
    name = pinned.name.removesuffix(".pinned.jsonl")
    expected = [json.loads(line) for line in pinned.read_text(encoding="utf-8").splitlines()]
    model = BUNDLED if name == "default" else DATA / f"{name}.fsent"
    scored = predictions(fsent("predict", "-m", model, input=[row["text"] for row in expected]))
    # Processors round differently, which int8 can widen to a step.
    tolerance = 0.01 if name == "default" else 0.001
    assert [p["score"] for p in scored] == pytest.approx([row["score"] for row in expected], abs=tolerance)


def test_the_bundled_model_is_small_and_has_the_shipped_lexicons(fsent):
    assert BUNDLED.stat().st_size <= 30_000_000
    assert fsent("predict", input=fsent("clean", input=["good"]).stdout).stderr == ""


def test_a_cut_or_flipped_file_is_refused(fsent, tmp_path):
    whole = BUNDLED.read_bytes()
    flipped = bytearray(whole)
    flipped[len(whole) // 3] ^= 1
    for content in (b"", b"hello", whole[: len(whole) // 2], flipped):
        (tmp_path / "m.fsent").write_bytes(content)
        assert "damaged" in refusal(fsent, tmp_path / "m.fsent")
    assert "cannot open" in refusal(fsent, tmp_path / "absent.fsent")


@pytest.mark.parametrize(
    "changes",
    [
        {"labels": None},
        {"labels": ["a"]},
        {"classes": 4},
        {"temperature": 0},
        {"inputs": "os"},
        {"scripts": 1},
        {"id": None},
    ],
    ids=str,
)
def test_a_senseless_card_is_refused(fsent, tmp_path, changes):
    assert "damaged" in refusal(fsent, altered(tmp_path / "m.fsent", **{"model.json": card(**changes)}))


def test_a_senseless_lexicon_is_refused(fsent, tmp_path):
    assert "damaged" in refusal(fsent, altered(tmp_path / "m.fsent", **{"lexicons/slang.tsv": b"\xff"}))


def test_a_newer_format_asks_for_an_upgrade(fsent, tmp_path):
    assert "upgrade" in refusal(fsent, altered(tmp_path / "m.fsent", **{"model.json": card(format=99)}))


def test_a_bomb_is_refused_unopened(fsent, tmp_path):
    with zipfile.ZipFile(tmp_path / "m.fsent", "w", zipfile.ZIP_DEFLATED) as bomb:
        bomb.writestr("model.json", bytes(100 << 20))
    assert "unpacks" in refusal(fsent, tmp_path / "m.fsent")


def test_a_pickle_is_not_run(fsent, tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "sprung",)

    array = io.BytesIO()
    np.save(array, np.array([Trap()], object))
    assert "damaged" in refusal(
        fsent, altered(tmp_path / "m.fsent", **{"inputs/longest.npy": array.getvalue()})
    )
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize("absolute", [False, True])
def test_a_graph_cannot_take_its_weights_from_another_file(fsent, tmp_path, absolute):
    graph = onnx.load_from_string(zipfile.ZipFile(BUNDLED).read("network.onnx"))
    weight = next(weight for weight in graph.graph.initializer if weight.name == "output.weight")
    (tmp_path / "private").write_bytes(weight.raw_data)
    weight.ClearField("raw_data")
    weight.data_location = onnx.TensorProto.EXTERNAL
    weight.external_data.add(key="location", value=str(tmp_path / "private") if absolute else "private")
    path = altered(tmp_path / "m.fsent", **{"network.int8.onnx": graph.SerializeToString()})
    assert "damaged" in refusal(fsent, path, cwd=tmp_path)
