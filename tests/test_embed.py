"""`fsent embed`, with gensim reading what it writes."""

import random

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors

TOPICS = (["flight", "airport", "pilot", "runway", "luggage"], ["soup", "dinner", "waiter", "menu", "salad"])


@pytest.fixture(scope="module")
def posts():
    generator = random.Random(0)
    return [" ".join(generator.choices(TOPICS[n % 2], k=8)).title() for n in range(2000)]


def test_vectors_learn_which_words_go_together(fsent, posts, tmp_path):
    run = fsent("embed", "--width", 16, "-o", tmp_path / "v.vec", input=[*posts, "rare", {"text": None}])
    vectors = KeyedVectors.load_word2vec_format(str(tmp_path / "v.vec"))
    assert vectors.vectors.shape == (10, 16)
    for topic in TOPICS:
        assert {word for word, _ in vectors.most_similar(topic[0], topn=4)} == set(topic[1:])
    [summary] = run.records
    assert (summary["words"], summary["tokens"], summary["coverage"]) == (10, 16_001, 0.9999)


def test_a_seed_gives_the_same_vectors_in_any_process_and_format(fsent, posts, tmp_path):
    def embed(name, seed, hash_seed):
        fsent("embed", "--seed", seed, "-o", tmp_path / name, input=posts, env={"PYTHONHASHSEED": hash_seed})
        return KeyedVectors.load_word2vec_format(str(tmp_path / name), binary=".bin" in name).vectors

    first = embed("a.txt.xz", 1, "1")
    np.testing.assert_array_equal(first, embed("b.bin.gz", 1, "2"))
    assert not np.allclose(first, embed("c.bin", 2, "1"))


def test_a_fasttext_binary_knows_misspelt_words(fsent, posts, tmp_path):
    fsent("embed", "--kind", "fasttext", "--width", 16, "-o", tmp_path / "v.bin", input=posts)
    vectors = load_facebook_vectors(str(tmp_path / "v.bin"))
    assert vectors.most_similar("airportt")[0][0] in TOPICS[0]
    assert vectors.most_similar("dinnner")[0][0] in TOPICS[1]
    assert (tmp_path / "v.bin").stat().st_size < 1 << 20


def test_the_tokens_are_those_that_the_pipe_asked_for(fsent, tmp_path):
    rows = [{"body": "@sam The flights on United were 2 hours LATE http://t.co/x"}]
    cleaned = fsent("clean", "--preset", "dilated", "--drop", "united", "--text-field", "body", input=rows)
    run = fsent(
        "embed", "--kind", "fasttext", "--min-count", 1, "-o", tmp_path / "v.vec", input=cleaned.stdout
    )
    words = KeyedVectors.load_word2vec_format(str(tmp_path / "v.vec")).index_to_key
    assert set(words) == set(cleaned.records[0]["fsent"]["clean"].split())
    assert not {"the", "united", "2", "flights"} & set(words)
    assert "whole words only" in run.stderr


def test_no_file_is_lost_or_left_half_written(fsent, tmp_path):
    posts, old = tmp_path / "posts.txt", tmp_path / "old.vec"
    posts.write_text("too few words\n")
    old.write_text("kept")
    assert "also an input" in fsent("embed", posts, "-o", posts, "--force", status=1).stderr
    assert "--force" in fsent("embed", posts, "-o", old, status=1).stderr
    assert "no word occurs 10 times" in fsent("embed", posts, "-o", old, "--force", status=1).stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {
        "posts.txt": "too few words\n",
        "old.vec": "kept",
    }


def test_empty_input_writes_nothing(fsent, tmp_path):
    run = fsent("embed", "-o", tmp_path / "v.txt")
    assert (run.text, list(tmp_path.iterdir())) == ("", [])
    assert "not written" in run.stderr


@pytest.mark.parametrize("command", [["embed"], ["train", "--recipe=hybrid"]])
def test_without_gensim_the_message_says_how_to_get_it(fsent, tmp_path, command):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['gensim'] = None")
    rows = [{"text": "good day", "label": "positive"}, {"text": "bad day", "label": "negative"}]
    run = fsent(*command, "-o", tmp_path / "out.txt", input=rows, env={"PYTHONPATH": str(tmp_path)}, status=1)
    assert "scripts/install_gensim.sh" in run.stderr
