"""Splits lose nothing, keep their proportions, and keep copies on one side."""

import json
import random
import re
from collections import Counter

import pytest

from fuzzysent_cli.evaluation.splitting import assign_parts

LABELS = ["positive"] * 6 + ["Neg"] * 2 + ["negative", "neutral"]
ROWS = [{"id": n, "text": f"post {n}", "label": LABELS[n % 10], "user": {"id": n // 4}} for n in range(200)]


def read(folder):
    files = sorted(folder.rglob("*.jsonl"))
    return {
        str(file.relative_to(folder).with_suffix("")): [
            json.loads(line) for line in file.read_bytes().splitlines()
        ]
        for file in files
    }


def test_a_split_is_whole_stratified_and_seeded(fsent, tmp_path):
    described = fsent("split", "-o", tmp_path / "a", input=ROWS).records
    parts = read(tmp_path / "a")
    assert sorted((row for part in parts.values() for row in part), key=lambda row: row["id"]) == ROWS
    assert (
        [file["n"] for file in described]
        == [len(parts[name]) for name in ("train", "dev", "test")]
        == [160, 20, 20]
    )
    assert described[2]["labels"] == {"negative": 6, "neutral": 2, "positive": 12}
    fsent("split", "-o", tmp_path / "b", input=ROWS)
    fsent("split", "-o", tmp_path / "c", "--seed", "1", input=ROWS)
    assert read(tmp_path / "b") == parts != read(tmp_path / "c")


def test_folds_test_each_row_once_and_keep_groups_whole(fsent, tmp_path):
    fsent("split", "-o", tmp_path, "--folds", "5", "--group-by", "user.id", input=ROWS)
    parts = read(tmp_path)
    assert sorted(row["id"] for k in range(1, 6) for row in parts[f"fold-{k}/test"]) == list(range(200))
    for k in range(1, 6):
        train, test = parts[f"fold-{k}/train"], parts[f"fold-{k}/test"]
        assert len(train) + len(test) == 200
        assert 32 <= len(test) <= 48
        assert not {row["user"]["id"] for row in train} & {row["user"]["id"] for row in test}


def test_copies_and_retweets_stay_together(fsent, tmp_path):
    rows = []
    for n in range(30):
        text = f"Story {n}: the harbour bridge will stay closed until the engineers have finished their work"
        copies = [text.upper() + "!!", f"RT @news: {text} https://t.co/{n}", f"RT @news: {text[:70]}…"]
        copies += [f"Wow {n} RT @news: {text}"]
        rows += [{"id": f"s{n}", "story": n, "text": text}, *({"story": n, "text": copy} for copy in copies)]
        reference = {"type": "retweeted", "id": f"s{n}"}
        rows.append({"story": n, "text": f"RT @news: cut {n}", "referenced_tweets": [reference]})
    run = fsent("split", "-o", tmp_path, "--ratios", "1,1", input=rows)
    parts = read(tmp_path)
    assert (len(parts["train"]), len(parts["test"])) == (90, 90)
    assert not {row["story"] for row in parts["train"]} & {row["story"] for row in parts["test"]}
    assert "not stratified" in run.stderr


@pytest.mark.parametrize(
    "form", ["{} @ferries", "@news @ferries {}", ".@news {}", "{} via https://t.co/x @news"]
)
def test_a_mention_anywhere_leaves_a_copy_a_copy(fsent, tmp_path, form):
    rows = []
    for n in range(30):
        plain = re.sub(r"@\w+", "", form)
        rows += [{"story": n, "text": each.format(f"pier {n} is shut")} for each in (plain, form)]
    fsent("split", "-o", tmp_path, "--ratios", "1,1", input=rows)
    parts = read(tmp_path)
    assert not {row["story"] for row in parts["train"]} & {row["story"] for row in parts["test"]}


@pytest.mark.parametrize("seed", range(30))
def test_any_shares_are_met_and_no_part_is_empty(seed):
    chance = random.Random(seed)
    weights = [chance.randint(1, 9) for _ in range(chance.randint(2, 5))]
    shares = [weight / sum(weights) for weight in weights]
    count = chance.choice([5, 40, 300])
    labels = [str(chance.randrange(chance.choice([3, 200]))) for _ in range(count)]
    parts = assign_parts(labels, range(count), shares, seed)
    assert set(parts) == set(range(len(shares)))
    assert all(abs(size - count * shares[part]) <= 2 for part, size in Counter(parts).items())
    clusters = [*range(5), *(chance.randrange(count // 3 + 1) for _ in range(count - 5))]
    tied = assign_parts(labels, clusters, shares, seed)
    assert len(set(zip(clusters, tied, strict=True))) == len(set(clusters))
    assert set(tied) == set(parts)


def test_nothing_is_lost_or_left_to_overlap(fsent, tmp_path):
    fsent("split", "-o", tmp_path, input=ROWS)
    before = read(tmp_path)
    assert "--force" in fsent("split", "-o", tmp_path, "--seed", "1", input=ROWS, status=1).stderr
    assert (
        "also an input"
        in fsent("split", tmp_path / "train.jsonl", "-o", tmp_path, "--force", status=1).stderr
    )
    assert (
        "dev.jsonl"
        in fsent("split", "-o", tmp_path, "--ratios=70,30", "--force", input=ROWS, status=1).stderr
    )
    assert ":2:" in fsent("split", "-o", tmp_path, "--force", input='{"text":"a"}\n{oops\n', status=1).stderr
    assert read(tmp_path) == before


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        (["--ratios", "80,x"], 2, "80,10,10"),
        (["--ratios", "100,0,0"], 2, "80,10,10"),
        (["--ratios", "1,1", "--folds", "2"], 2, "--folds"),
        (["--group-by", "author"], 1, "'author'"),
        (["--group-by", "label", "--folds", "5"], 1, "4 groups"),
    ],
)
def test_impossible_requests_write_nothing(fsent, tmp_path, options, status, words):
    assert words in fsent("split", "-o", tmp_path / "out", *options, input=ROWS, status=status).stderr
    assert not list(tmp_path.iterdir())
