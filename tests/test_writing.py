"""CSV output, escaping, and outputs that must not harm a file."""

import csv
import io
import json
import os
import subprocess
from pathlib import Path

import pytest
from conftest import COMMAND, as_bytes

from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.records.escaping import terminal_safe, terminal_safe_json
from fuzzysent_cli.records.writing import atomic_output

RECORDS = [
    {"id": "007", "text": None, "place": None},
    {"id": "-3", "text": "=1+1 is\rnot funny", "place": {"name": "Hue"}},
    {"id": "x", "text": "@you lovely", "late": [1, "a"]},
]


def table(run, separator=","):
    return list(csv.DictReader(io.StringIO(run.text, newline=""), delimiter=separator))


def test_csv_from_a_file_has_a_column_for_every_field(fsent, tmp_path):
    (tmp_path / "a.jsonl").write_bytes(as_bytes(RECORDS))
    rows = table(fsent("predict", "-m", "rule", "--format", "csv", tmp_path / "a.jsonl"))
    assert list(rows[0])[:5] == ["id", "text", "place.name", "late", "prediction.label"]
    assert [row["id"] for row in rows] == ["007", "-3", "x"]
    assert [row["text"] for row in rows] == ["", "'=1+1 is\rnot funny", "'@you lovely"]
    assert [bool(row["prediction.probs.negative"]) for row in rows] == [False, True, True]
    assert json.loads(rows[2]["late"]) == [1, "a"]


def test_tsv_from_a_pipe_keeps_late_fields_in_its_last_column(fsent):
    rows = table(fsent("predict", "-m", "rule", "--format", "tsv", input=RECORDS), "\t")
    assert [bool(row["prediction.label"]) for row in rows] == [False, True, True]
    assert list(json.loads(rows[2]["other_fields"])) == ["late"]


def test_csv_rows_before_a_fault_get_out(fsent, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text":"fine"}\n{\n')
    run = fsent("predict", "-m", "rule", "--format", "csv", tmp_path / "a.jsonl", status=1)
    assert [row["text"] for row in table(run)] == ["fine"]


def test_terminal_escapes_are_shown_not_obeyed():
    text = "a\x1b[2J\x9b\u202e\né😀"
    assert terminal_safe(text) == "a\\x1b[2J\\x9b\\u202e\\né😀"
    escaped = terminal_safe_json(json.dumps(text, ensure_ascii=False).encode()).decode()
    assert escaped.isprintable()
    assert json.loads(escaped) == text


def test_no_command_writes_to_its_own_input(fsent, tmp_path):
    (path := tmp_path / "a.jsonl").write_bytes(before := as_bytes(["fine"]))
    os.link(path, tmp_path / "alias")
    assert "--rejects" in fsent("clean", path, "--rejects", tmp_path / "alias", status=1).stderr
    with path.open("ab") as appended:
        assert (
            subprocess.run([*COMMAND, "clean", path], stdout=appended, stderr=subprocess.PIPE).returncode == 1
        )
    with pytest.raises(FsentError, match="also an input"), atomic_output(path, force=True, inputs=[path]):
        pass
    assert path.read_bytes() == before


def test_a_file_is_replaced_whole_or_not_at_all(tmp_path):
    (path := tmp_path / "model").write_bytes(b"old")
    path.chmod(0o600)
    with pytest.raises(FsentError, match="--force"), atomic_output(path):
        pass
    with pytest.raises(KeyboardInterrupt), atomic_output(path, force=True) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]
    with atomic_output(path, force=True) as file:
        file.write(b"new")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"new", 0o600)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_full_disk_is_one_line(unbuffered):
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run(
            [*COMMAND, "clean"],
            input=as_bytes(["fine"]),
            stdout=full,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
        )
    assert done.returncode == 1
    assert done.stderr.count(b"\n") == 1
    assert b"No space left" in done.stderr


def test_csv_from_a_pipe_has_columns_for_a_late_prediction_and_its_flags(fsent):
    notes = [{"note": None}, {"note": "good"}, {"note": "это просто ужасно"}]
    rows = table(fsent("predict", "--text-field", "note", "--format", "csv", input=notes))
    assert [bool(row["prediction.label"]) for row in rows] == [False, True, True]
    assert [row["prediction.unreadable"] for row in rows] == ["", "", "true"]


def test_our_csv_still_knows_its_text_and_keeps_a_column_added_to_it(fsent, tmp_path):
    notes = [{"note": "awful", "text": "lovely", "prediction.checked": "yes"}]
    first = fsent("predict", "--text-field", "note", "--format", "csv", input=notes)
    (tmp_path / "a.csv").write_bytes(first.stdout)
    [before], [after] = table(first), table(fsent("predict", "--format", "csv", tmp_path / "a.csv"))
    assert after["prediction.score"] == before["prediction.score"]
    assert after["prediction.checked"] == "yes"


def test_columns_that_only_look_like_ours_are_kept(fsent):
    own = {"text": "hi", "prediction.label": "spam", "prediction.confidence": 1, "prediction.model": "m"}
    [record] = fsent("predict", input=[own]).records
    assert record.items() > own.items()
    assert "--into" in fsent("predict", "--format", "csv", input=[own], status=1).stderr


def test_arrays_do_not_replace_the_lexicon(fsent, tmp_path):
    (words := tmp_path / "words.csv").write_text("sick,awesome\n")
    run = fsent("featurize", "--lexicon", words, "--npz", words, "--force", input=["sick"], status=1)
    assert "also an input" in run.stderr
