import json
import random

import numpy as np
import pytest
from samples import work
from sklearn.feature_extraction.text import CountVectorizer

from fuzzysent_cli.text.tagger import TAGS

FIVE_VECTORS = ["lexical", "word_type", "position", "polarity", "semantic"]
VOCABULARY = ["red", "fox", "ran", "far", "sky", "old"]
CORPUS = [" ".join(random.Random(seed).choices(VOCABULARY, k=1 + seed % 10)) for seed in range(60)]


@pytest.fixture(scope="module")
def dense(fsent, tmp_path_factory):
    """The vectors of some texts, by a model whose longest training text has ten tokens."""
    folder = tmp_path_factory.mktemp("dense")
    (folder / "vectors.txt").write_text("red 1 0 0.5\nfox 0 1 -0.25\n")
    rows = [{"text": text, "label": "ab"[number % 2]} for number, text in enumerate(CORPUS)]
    changes = ["--set=epochs=1", "--set=dev_share=0", "--set=tune=false", "--set=filters=2"]
    fsent(
        "train", "--recipe=ensemble", "--vectors=vectors.txt", *changes, "-om.fsent", input=rows, cwd=folder
    )

    def features(*texts):
        run = fsent("featurize", "--dense", "-m", folder / "m.fsent", input=list(texts))
        return [{name: np.array(rows) for name, rows in vectors.items()} for vectors in work(run, "features")]

    return features


def test_the_papers_worked_examples(dense):
    good, bad = dense("I have a good phone .", "the phone is not very bad")
    assert list(good) == FIVE_VECTORS
    assert good["position"][3].tolist() == [-0.3, -0.2, -0.1, 0, 0.1, 0.2, 0, 0, 0, 0]
    assert good["polarity"].ravel().tolist() == [0, 0, 0, 0.6131, 0, 0]
    assert [TAGS[column] for column in good["word_type"].argmax(axis=1)] == [
        "PRP",
        "VBP",
        "DT",
        "JJ",
        "NN",
        ".",
    ]
    assert good["word_type"].sum() == 6
    negator, modifier, word = bad["polarity"].ravel()[3:]
    assert (negator, word) == (1, -0.6429)
    assert 0 < modifier <= 0.25


def test_a_negator_or_modifier_with_no_sentiment_word_in_reach_is_zero(dense):
    alone, far = dense("not very blue", "very one two three nice")
    assert not alone["polarity"].any()
    assert far["polarity"][0] == 0


def test_distances_in_a_longer_text_are_clipped(dense):
    (long,) = dense("fox " * 25)
    assert long["position"].shape == (25, 10)
    assert long["position"][-1].tolist() == [-1] * 10


def test_lexical_vector_agrees_with_scikit_learns_counts(dense):
    texts = ["red fox ran far red fox ran", "sky", "old sky", "unseen red red red"]
    counter = CountVectorizer(ngram_range=(1, 3)).fit(CORPUS + texts)
    idf = np.log(len(CORPUS) / (counter.transform(CORPUS).toarray() > 0).sum(axis=0).clip(1))
    for text, vectors in zip(texts, dense(*texts), strict=True):
        words = text.split()
        weights = counter.transform([text]).toarray()[0] / len(words) * idf
        spans = [
            [(at - back, at - back + size) for size in (1, 2, 3) for back in range(size)[::-1]]
            for at in range(len(words))
        ]
        expected = [
            [
                weights[counter.vocabulary_[" ".join(words[a:b])]] if a >= 0 and b <= len(words) else 0
                for a, b in row
            ]
            for row in spans
        ]
        np.testing.assert_allclose(vectors["lexical"], expected, atol=1e-4)


def test_an_unknown_word_has_a_vector_of_its_own_in_every_process(dense):
    (first,), (second,) = dense("Red zorp blick"), dense("blick zorp")
    assert first["semantic"][0].tolist() == [1, 0, 0.5]
    assert first["semantic"][1].tolist() == second["semantic"][1].tolist() != first["semantic"][2].tolist()


def test_npz_holds_the_dense_rows_of_every_record(fsent, tmp_path):
    records = ["not too bad", {"text": None}, "", "so good !!"]
    run = fsent("featurize", "--dense", "--npz", tmp_path / "v.npz", input=records)
    arrays = np.load(tmp_path / "v.npz")
    assert arrays["lengths"].tolist() == [3, 0, 0, 3]
    for name in FIVE_VECTORS:
        rows = run.records[0]["fsent"]["features"][name] + run.records[3]["fsent"]["features"][name]
        np.testing.assert_allclose(arrays[name], rows, atol=1e-4)
    assert "--force" in fsent("featurize", "--npz", tmp_path / "v.npz", input=records, status=1).stderr


def test_the_compact_form_is_small(fsent):
    (fields,) = [
        record["fsent"] for record in fsent("featurize", input=["the soup was not very good " * 3]).records
    ]
    assert len(json.dumps(fields["features"])) < 300
