"""The hybrid recipe: its blocks and graphs against scikit-learn, and the whole through the command."""

import json
import os
import random
import subprocess
import sys
from collections import Counter
from math import log
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB

from fuzzysent_cli.features.document_bag import Reading
from fuzzysent_cli.features.document_evidence import READING
from fuzzysent_cli.features.document_vectors import MeanVector
from fuzzysent_cli.features.posts import Posts
from fuzzysent_cli.features.semantic import WordVectors
from fuzzysent_cli.model.trained import softmax
from fuzzysent_cli.text.settings import TextSettings
from fuzzysent_cli.text.stages import TextStages
from fuzzysent_cli.training.classifiers import CLASSIFIERS, classifier_logits, fit_classifier
from fuzzysent_cli.training.corpus import Corpus
from fuzzysent_cli.training.hybrid_bags import BagFitter
from fuzzysent_cli.training.hybrid_blocks import Blocks, _mean_vector
from fuzzysent_cli.training.hybrid_evidence import EvidenceFitter
from fuzzysent_cli.training.hybrid_terms import TermMatrix
from fuzzysent_cli.training.recipe import load_recipe

EXAMPLES = Path(__file__).parents[1] / "examples"
REVIEWS = EXAMPLES / "reviews-vi.jsonl"
BAGS = {"terms": 1000, "pick": "frequency", "unit_length": True, "leaning": 0.0}


def random_texts(count):
    generator = random.Random(0)
    words = ["red", "green", "blue", "cat", "dog", "tree", "good", "bad"]
    return [" ".join(generator.choices(words, k=generator.randint(1, 9))) for _ in range(count)]


def dense(entries, count, width):
    return csr_matrix((entries.values, (entries.rows, entries.columns)), (count, width)).toarray()


def bag_rows(texts, reading, settings=None, labels=None, text_settings=None):
    terms = TermMatrix(Corpus(TextStages(text_settings or TextSettings()), texts), reading)
    targets = np.eye(2)[labels or [row % 2 for row in range(len(texts))]]
    bag, [entries] = BagFitter(terms, BAGS | (settings or {}))(np.arange(len(texts)), targets)
    return dense(entries, len(texts), bag.width)


def test_a_bag_is_scikit_learns_tf_idf():
    texts = random_texts(60)
    ours = bag_rows(texts, Reading(3, True, False))
    theirs = TfidfVectorizer(ngram_range=(1, 3), sublinear_tf=True).fit_transform(texts).toarray()
    # The columns are in another order, which inner products do not show.
    assert ours.shape == theirs.shape
    np.testing.assert_allclose(ours @ ours.T, theirs @ theirs.T, atol=1e-6)


def test_the_papers_tf_idf_of_sentiment_words():
    texts = random_texts(30)
    ours = bag_rows(texts, Reading(1, True, False), {"unit_length": False, "pick": "lexicon"})
    frequencies = Counter(word for text in texts for word in set(text.split()))
    expected = [
        sorted(words.count(word) / len(words) * log(30 / frequencies[word]) for word in ("good", "bad"))
        for words in map(str.split, texts)
    ]
    np.testing.assert_allclose(np.sort(ours), expected, atol=1e-6)


def test_chi_squared_keeps_the_telling_term():
    ours = bag_rows(
        ["cat red", "cat red", "cat", "cat"],
        Reading(1, True, False),
        {"pick": "chi2", "terms": 1},
        [0, 0, 1, 1],
    )
    assert ours.ravel().tolist() == [1, 1, 0, 0]


def test_only_bow_base_has_the_dictionaries_and_both_obey_the_user():
    settings = TextSettings("vi", drop=("oppo",), lexicon=(("ổn áp", "tốt", "means"),))
    texts = ["không tốt", "oppo không ổn áp", "ko tốt"]
    plain, base = (bag_rows(texts, Reading(2, use, False), text_settings=settings) for use in (False, True))
    assert plain[0].tolist() == plain[1].tolist() != plain[2].tolist()
    assert base[0].tolist() == base[1].tolist() == base[2].tolist()


def test_the_evidence_is_scikit_learns_naive_bayes():
    texts = [*random_texts(80), "zebra red"]
    labels = [int(text.count("bad") > text.count("good")) for text in texts[:60]]
    posts = Posts(TextStages(TextSettings()), texts)
    terms = TermMatrix(Corpus(posts.stages, texts), READING)
    block, [fitted] = EvidenceFitter(terms, 1.0)(np.arange(60), np.eye(2)[labels])
    scored = dense(block.entries(posts), 81, block.width)
    np.testing.assert_allclose(dense(fitted, 81, block.width)[60:], scored[60:], atol=1e-9)

    counter = CountVectorizer(ngram_range=(1, 2)).fit(texts[:60])
    bayes = MultinomialNB(fit_prior=False).fit(counter.transform(texts[:60]).sign(), labels)
    odds = np.subtract(*bayes.predict_log_proba(counter.transform(texts)).T)
    lengths = [len(text.split()) for text in texts]
    np.testing.assert_allclose(
        scored[:, 0] / block.scale[0] + block.centre[0], odds / np.sqrt(lengths), atol=1e-5
    )


def test_a_training_rows_evidence_owes_nothing_to_its_own_label():
    texts = [f"word{number}" for number in range(50)] * 2
    terms = TermMatrix(Corpus(TextStages(TextSettings()), texts), READING)
    _, [entries] = EvidenceFitter(terms, 1.0)(np.arange(100), np.eye(2)[[0, 1] * 50])
    assert not len(entries.values)


def test_rows_fitted_in_batches_are_those_that_the_model_scores(monkeypatch):
    texts = [*random_texts(45), "", "zebra"]
    stages, job = TextStages(TextSettings()), SimpleNamespace(seed=0)
    task = SimpleNamespace(
        recipe=load_recipe("hybrid"), stages=stages, texts=texts, vectors=[], training_count=47, job=job
    )
    held = np.array([0, 1, 20, 21, 45, 46])
    rows = np.setdiff1d(np.arange(47), held)
    targets = np.eye(2)[[int("bad" in texts[row]) for row in rows]]
    _, at_once, _ = Blocks(task).fit(rows, targets, held)

    monkeypatch.setattr("fuzzysent_cli.training.corpus._TEXTS_A_BATCH", 7)
    inputs, learned, unseen = Blocks(task).fit(rows, targets, held)
    np.testing.assert_array_equal(learned.toarray(), at_once.toarray())
    scored = dense(inputs.entries(Posts(stages, texts)), 47, unseen.shape[1])
    np.testing.assert_allclose(unseen.toarray(), scored[held], atol=1e-9)


def test_the_mean_vector_is_centred_and_of_the_length_asked_for(monkeypatch):
    monkeypatch.setattr("fuzzysent_cli.training.corpus._TEXTS_A_BATCH", 7)
    texts, stages = [*random_texts(45), *["zebra"] * 15], TextStages(TextSettings())
    table = WordVectors.of(["cat", "dog", "good"], np.array([[1.0, 0], [0, 4], [2, 2]]))
    means = _mean_vector(table, Corpus(stages, texts), 60, 0.5).means(Posts(stages, texts))
    known = means[[not {"cat", "dog", "good"}.isdisjoint(text.split()) for text in texts]]
    np.testing.assert_allclose(known.mean(axis=0), 0, atol=1e-12)
    assert np.square(known).sum(axis=1).mean() == pytest.approx(0.25)
    assert _mean_vector(table, Corpus(stages, ["zebra"]), 1, 0.5).scale == 1


def test_means_that_are_all_equal_are_not_scaled():
    table = WordVectors.of(["cat", "dog", "good"], np.random.default_rng(0).normal(size=(3, 300)))
    corpus = Corpus(TextStages(TextSettings()), ["cat dog good"] * 2000)
    assert _mean_vector(table, corpus, 2000, 0.5).scale == 1


def test_the_mean_is_over_known_words():
    table = WordVectors.of(["cat", "dog"], np.array([[1.0, 0], [0, 4]]))
    texts = ["Cat dog dog zebra", "zebra", "cat_dog"]
    means = MeanVector(table, np.zeros(2), 1.0).means(Posts(TextStages(TextSettings()), texts, texts))
    np.testing.assert_allclose(means, [[1 / 3, 8 / 3], [0, 0], [0.5, 2]])


@pytest.mark.parametrize("name", CLASSIFIERS)
@pytest.mark.parametrize("present", [[0, 1], [0, 1, 2], [0, 3], [0, 2, 3, 4]])
def test_a_graph_gives_scikit_learns_labels(name, present):
    generator = np.random.default_rng(0)
    values = generator.normal(size=(500, 70)) * (generator.random((500, 70)) < generator.random((500, 1)))
    labels = np.take(
        present, (values[:, : len(present)] + generator.normal(size=(500, len(present)))).argmax(axis=1)
    )
    features, count = csr_matrix(values), max(present) + 1
    targets = np.eye(count)[labels[:250]] * generator.uniform(0.5, 2, (250, 1))
    classifier = fit_classifier(
        CLASSIFIERS[name], load_recipe("hybrid")[name], 0, 0.1, features[:250], targets
    )
    logits = classifier_logits(classifier, features, count)
    assert logits.argmax(axis=1).tolist() == classifier.predict(features).tolist()
    if name in ("logistic", "mlp"):
        np.testing.assert_allclose(softmax(logits)[:, present], classifier.predict_proba(features), atol=1e-9)
    if name == "adaboost":
        assert len(classifier.estimators_) > 1


@pytest.fixture(scope="module")
def trained(fsent, tmp_path_factory):
    path = tmp_path_factory.mktemp("hybrid") / "vi.fsent"
    return path, json.loads(fsent("train", "--lang", "vi", "-o", path, REVIEWS).stdout)


def test_vietnamese_trains_the_hybrid_on_every_row(fsent, trained, tmp_path):
    path, summary = trained
    rows = len(REVIEWS.read_bytes().splitlines())
    assert (summary["recipe"], summary["rows"], summary["dev"]["n"]) == ("hybrid", rows, rows)
    assert summary["dev"]["accuracy"] > 0.8
    again = tmp_path / "again.fsent"
    fsent("train", "-o", again, input=fsent("clean", "--lang", "vi", REVIEWS).stdout)
    assert again.read_bytes() == path.read_bytes()


def test_the_model_knows_its_language_and_a_post_stands_alone(fsent, trained):
    texts = ["sp rất tốt, pin trâu", "may te qua, that vong", "", "tốt " * 500, *random_texts(40)]
    together = fsent("predict", "-m", trained[0], input=texts).records
    assert [record["prediction"]["label"] for record in together[:2]] == ["positive", "negative"]
    piped = fsent("featurize", "--lang", "vi", input=texts[::-3]).stdout
    assert fsent("predict", "-m", trained[0], input=piped).records == together[::-3]
    assert "'vi'" in fsent("predict", "-m", trained[0], "--lang", "en", input=texts, status=1).stderr


def test_explanations_and_own_terms(fsent, trained, tmp_path):
    lexicon = tmp_path / "own.tsv"
    lexicon.write_text("bánh bèo\t-0.9\n", encoding="utf-8")
    options = ["--explain", "--lexicon", lexicon, "--drop", "tuyệt vời"]
    [record] = fsent("predict", "-m", trained[0], *options, input=["điện thoại bánh bèo tuyệt vời"]).records
    words = {word["word"]: word["contribution"] for word in record["prediction"]["explanation"]["words"]}
    assert list(words) == ["điện_thoại", "bánh_bèo"]
    assert record["prediction"]["label"] == "negative"
    assert words["bánh_bèo"] < -0.1


def test_unordered_labels_with_row_and_class_weights(fsent, tmp_path):
    rows = [{"text": f"my bag {n}", "label": "luggage"} for n in range(30)]
    rows += [{"text": f"my seat {n}", "label": "seating"} for n in range(6)]
    rows += [{"text": f"my bag {n}", "label": "food", "weight": 0} for n in range(90)]
    labels = []
    for power in (0, 1):
        model = tmp_path / f"{power}.fsent"
        options = ["--weight-field", "weight", "--set", f"class_weighting={power}", "--set", "blocks=bow"]
        fsent("train", "--recipe", "hybrid", *options, "-o", model, input=rows)
        labels.append(
            [r["prediction"] for r in fsent("predict", "-m", model, input=["bag", "seat", "my"]).records]
        )
    plain, balanced = labels
    assert [prediction["label"] for prediction in balanced[:2]] == ["luggage", "seating"]
    assert balanced[2]["probs"]["seating"] > plain[2]["probs"]["seating"]
    assert (plain[0]["probs"]["food"], plain[0]["score"]) == (0, None)


def test_five_labels_in_english_with_a_vector_file(fsent, tmp_path):
    (vectors := tmp_path / "vectors.txt").write_text("the 1 0 0\ngood 0 1 0\n")
    model, labelled = tmp_path / "en.fsent", EXAMPLES / "labelled.jsonl"
    fsent("train", "--recipe", "hybrid", "--vectors", vectors, "--dev", labelled, "-o", model, labelled)
    vectors.unlink()
    card = json.loads(fsent("info", model).stdout)
    assert (card["classes"], card["widths"][2:]) == (5, [3, 5, 25])
    assert card["dev"]["accuracy"] > 0.8


def test_two_rows_train_and_rows_with_no_words_do_not(fsent, tmp_path):
    rows = [{"text": "good", "label": "positive"}, {"text": "bad", "label": "negative"}]
    assert (
        json.loads(fsent("train", "--recipe", "hybrid", "-o", tmp_path / "a", input=rows).stdout)["dev"]
        is None
    )
    rows[1]["text"] = ""
    assert (
        "two classes"
        in fsent("train", "--recipe", "hybrid", "-o", tmp_path / "b", input=rows, status=1).stderr
    )


def test_the_papers_script(tmp_path):
    (tmp_path / "data").mkdir()
    for part in ("train", "dev", "test"):
        (tmp_path / "data" / f"{part}.jsonl").write_bytes(
            REVIEWS.read_bytes() + '{"text": "tạm", "label": "neutral"}\n'.encode()
        )
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "SEEDS": "0", "CLASSIFIERS": "logistic"}
    done = subprocess.run(
        [EXAMPLES / "hybrid.sh", "data"], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert all(f"| {name}" in done.stdout for name in ("logistic-bow", "logistic-word2vec", "default"))
    summary = json.loads((tmp_path / "hybrid-runs" / "logistic-all-seed0.summary.json").read_text())
    assert summary["labels"] == ["negative", "positive"]
