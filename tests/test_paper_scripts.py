"""examples/ensemble.sh and examples/dilated.sh, at their smallest."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def script(tmp_path):
    (tmp_path / "data").mkdir()
    for part in ("train", "dev", "test"):
        shutil.copy(EXAMPLES / "labelled.jsonl", tmp_path / "data" / f"{part}.jsonl")
    (tmp_path / "my vectors.txt").write_text("the 1 0\ngood 0 1\n")

    def run(name, **variables):
        small = {"SEEDS": "0", "EPOCHS": "1", "FILTERS": "4"}
        path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
        command = [EXAMPLES / name, "data", "my vectors.txt", "my vectors.txt", "my runs"]
        environment = os.environ | path | small | variables
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    return run


def test_the_ensemble_tables_resume_but_never_mix_setups(script, tmp_path):
    first = script("ensemble.sh", SYSTEMS="without-polarity", CLASSES="3")
    assert first.returncode == 0, first.stderr
    for part in ("All tweets, 3 classes", "Fuzzy tweets, 3 classes", "| without-polarity", "| rule"):
        assert part in first.stdout
    (tmp_path / "my runs" / "without-polarity-seed0.fsent").unlink()
    assert script("ensemble.sh", SYSTEMS="without-polarity", CLASSES="3").stdout == first.stdout
    assert not list(tmp_path.glob("my runs/*.fsent"))
    assert "another setup" in script("ensemble.sh", EPOCHS="2").stderr


def test_the_dilated_tables_hold_the_systems_asked_for(script):
    done = script("dilated.sh", SYSTEMS="sgd")
    assert done.returncode == 0, done.stderr
    assert [line for line in done.stdout.splitlines() if line.startswith("## ")] == ["## Optimiser"]
    assert "| joined" in done.stdout
    assert "| sgd" in done.stdout
