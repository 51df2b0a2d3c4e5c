"""The composed training sentences, and the benchmark that is held out from them."""

import json
import re
import shlex
import subprocess
import sys
import tomllib
from collections import defaultdict
from pathlib import Path
from statistics import mean

import emoji
import pytest
from conftest import COMMAND

ROOT = Path(__file__).parents[1]
VALUES = {"strong_negative": -1, "negative": -0.5, "neutral": 0, "positive": 0.5, "strong_positive": 1}
SPLITS = {
    name: tomllib.loads((ROOT / f"benchmarks/fuzzy/{name}.toml").read_text()) for name in ("dev", "test")
}
PLAIN_OR_NEGATED = r"(?:(?:it|this|that|the \w+) (?:is|was) ?)?(not |n't )?(good|bad)\.?"
ALWAYS_NEUTRAL = shlex.join(
    [
        sys.executable,
        "-c",
        """import sys\nfor _ in sys.stdin: print('{"prediction":{"label":"neutral","score":0}}')""",
    ]
)


def run(folder, *arguments, status=0):
    done = subprocess.run(
        [sys.executable, ROOT / folder, *map(str, arguments)], capture_output=True, encoding="utf-8"
    )
    assert done.returncode == status and "Traceback" not in done.stderr, done.stderr
    return done.stderr if status else done.stdout


def shares(output):
    return {name: float(share) for share, name in re.findall(r"^ +([\d.]+)%  (.+?)(?: \(|$)", output, re.M)}


def strength(row):
    return sum(VALUES[label] * share for label, share in row["prediction"]["probs"].items())


def plain_words(text):
    return " " + " ".join(re.findall(r"[a-z]+", re.sub("['’]", "", text.lower()))) + " "


def lexicon(name):
    return {
        line.split("\t")[0] for line in (ROOT / f"lexicons/en/{name}.tsv").read_text("utf-8").splitlines()
    }


@pytest.fixture(scope="module")
def rows():
    return [json.loads(line) for line in run("scripts/compose", "--rows", 30_000).splitlines()]


def test_the_seed_decides_the_rows(rows):
    same, other = (run("scripts/compose", "--rows", 50, "--seed", seed).splitlines() for seed in (0, 1))
    assert list(map(json.loads, same)) == rows[:50] != list(map(json.loads, other))


def test_rows_are_finished_sentences_with_distributions(rows):
    assert len(rows) == 30_000
    assert all(sum(row["prediction"]["probs"].values()) == pytest.approx(1, abs=1e-3) for row in rows)
    worded = [row["text"] for row in rows if row["kind"] != "emoticon"]
    assert [text for text in worded if not text or re.search(r"[][{}<>_=|\t]", text)] == []
    assert abs(mean(map(strength, rows))) < 0.06


def test_degrees_are_strictly_ordered_and_keep_their_sign(rows):
    triples = [
        [strength(row) for row in triple]
        for triple in zip(rows, rows[1:], rows[2:], strict=False)
        if [row["kind"] for row in triple] == ["plain", "diminished", "intensified"]
    ]
    assert len(triples) > 1000
    assert all(0 < less / plain < 1 < more / plain for plain, less, more in triples)


def test_negation_is_no_mirror(rows):
    found = defaultdict(list)
    for row in rows:
        if said := re.fullmatch(PLAIN_OR_NEGATED, row["text"].lower()):
            found[bool(said[1]), said[2]].append(strength(row))
    assert len(found) == 4
    bad, not_good, not_bad, good = (
        mean(found[key]) for key in ((False, "bad"), (True, "good"), (True, "bad"), (False, "good"))
    )
    assert bad < not_good < -0.3 and 0 < not_bad < 0.3 < good


def test_who_is_named_never_moves_a_neutral_target(rows):
    assert {round(strength(row), 2) for row in rows if row["kind"] in ("neutral", "named_neutral")} == {0}


def test_all_ten_phrase_types_and_most_emoji_occur(rows, fsent):
    tagged = fsent("tag", input=[row["text"] for row in rows[:6000]]).records
    assert len({phrase["type"] for record in tagged for phrase in record["fsent"]["phrases"]}) == 10
    used = {
        found["emoji"] for row in rows if row["kind"] == "emoji" for found in emoji.emoji_list(row["text"])
    }
    assert len(used) > 0.75 * len(lexicon("emoji"))


@pytest.mark.parametrize(("name", "other"), [("dev", "test"), ("test", "dev")])
def test_benchmark_is_held_out(rows, name, other):
    sources = [*(ROOT / "scripts/compose").glob("*.toml"), ROOT / f"benchmarks/fuzzy/{other}.toml"]
    seen = "|".join(
        map(plain_words, [*(path.read_text("utf-8") for path in sources), *(row["text"] for row in rows)])
    )
    split = SPLITS[name]
    terms = [term for listed in split["words"].values() for term in listed]
    terms += [part for full_name in split["words"]["names"] for part in full_name.split()]
    assert [term for term in terms if plain_words(term) in seen] == []
    # Every frame has a stretch of fixed wording that occurs nowhere else.
    for frame in (frame for listed in split["frames"].values() for frame in listed):
        stretches = [plain_words(stretch) for stretch in re.split(r"{\w+}", frame)]
        assert any(stretch.strip() and stretch not in seen for stretch in stretches), frame
    known = lexicon("sentiment") | lexicon("sentiwordnet")
    assert all(len(set(split["words"][side]) - known) >= 2 for side in ("positive", "negative"))


def test_benchmark_gives_a_constant_answer_its_known_shares():
    output = run("benchmarks/fuzzy", "--split", "test", "--command", ALWAYS_NEUTRAL, "--failures", 2)
    assert shares(output) == {"negation": 50, "degree": 0, "but": 0, "named": 100}
    assert output.count("\n" + " " * 12) == 6


def test_benchmark_credits_the_lexicon_rule_with_degree_order():
    output = run("benchmarks/fuzzy", "--command", shlex.join([*COMMAND, "predict", "-m", "rule"]))
    assert shares(output)["degree"] > 50


def test_checklist_mean_is_over_negation_tests_not_rows(tmp_path):
    cases = [("a", "Negation", ["neutral", "positive"])] * 3 + [
        ("b", "Negation", ["negative"]),
        ("c", "Other", ["neutral"]),
    ]
    path = tmp_path / "cases.jsonl"
    lines = (
        json.dumps({"text": "x", "test": test, "capability": of, "accept": accept})
        for test, of, accept in cases
    )
    path.write_text("\n".join(lines))
    found = shares(run("benchmarks/fuzzy", "--checklist", path, "--command", ALWAYS_NEUTRAL))
    assert found == {
        "Negation: a": 100,
        "Negation: b": 0,
        "Other: c": 100,
        "mean of the 2 Negation tests": 50,
    }


def test_benchmark_refuses_a_command_that_adds_no_prediction():
    assert "prediction.label" in run("benchmarks/fuzzy", "--command", "cat", status=1)
