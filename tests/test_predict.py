import json
import random
from itertools import pairwise

import pytest
from samples import EXAMPLES, example_texts, jumble, predictions

from fuzzysent_cli.records.labels import FIVE, SCORES, polarity_of

TEXTS = example_texts("tweets.jsonl") + example_texts("labelled.jsonl") + jumble(200)


def piped(fsent, texts, *commands):
    run = None
    for command in commands:
        run = fsent(*command.split(), input=run.stdout if run else texts)
    return run


@pytest.fixture(scope="module")
def direct(fsent):
    return fsent("predict", input=TEXTS)


@pytest.mark.parametrize(
    "stages", ["clean", "clean featurize", "clean tag featurize", "featurize clean", "predict"]
)
def test_every_route_through_the_pipe_gives_the_same_records(fsent, direct, stages):
    run = piped(fsent, TEXTS, *stages.split(), "predict")
    assert (run.stdout, run.stderr) == (direct.stdout, "")


def test_a_prediction_owes_nothing_to_its_neighbours(fsent, direct):
    import fuzzysent_cli

    expected = dict(zip(TEXTS, predictions(direct), strict=True))
    shuffled = random.Random(0).choices(TEXTS, k=20_000)
    assert predictions(fsent("predict", "--jobs", 3, input=shuffled)) == [expected[text] for text in shuffled]
    model = fuzzysent_cli.load()
    assert [model.predict([text])[0].probs for text in TEXTS] == [expected[text]["probs"] for text in TEXTS]


def test_records_at_different_stages_can_be_mixed(fsent, direct):
    stages = [
        [{"text": text} for text in TEXTS],
        *(fsent(name, input=TEXTS).records for name in ("clean", "featurize")),
    ]
    mixed = [stages[number % 3][number] for number in range(len(TEXTS))]
    assert fsent("predict", input=mixed).stdout == direct.stdout


def test_the_fields_of_a_prediction_agree_whatever_the_classes(fsent, direct):
    three, two = (predictions(fsent("predict", "--classes", count, input=TEXTS)) for count in (3, 2))
    for five, of_three, of_two in zip(predictions(direct), three, two, strict=True):
        assert list(five["probs"]) == list(FIVE)
        assert five["score"] == of_three["score"] == of_two["score"]
        assert five["score"] == pytest.approx(
            sum(SCORES[label] * p for label, p in five["probs"].items()), abs=3e-4
        )
        assert (
            polarity_of(five["label"])
            == of_three["label"]
            == max(of_three["probs"], key=of_three["probs"].get)
        )
        assert (
            list(of_two["probs"]) == ["negative", "positive"] or of_two["label"] == five["label"] == "neutral"
        )
        for prediction in (five, of_three, of_two):
            assert prediction["confidence"] == prediction["probs"][prediction["label"]]
            assert sum(prediction["probs"].values()) == pytest.approx(1, abs=3e-4)
            assert all(round(p, 4) == p for p in prediction["probs"].values())


def test_all_five_labels_occur_on_the_sample(fsent):
    assert {p["label"] for p in predictions(fsent("predict", EXAMPLES / "tweets.jsonl"))} == set(FIVE)


def test_empty_missing_and_unreadable_texts(fsent):
    run = fsent(
        "predict", input=["", {"text": None}, "ужасный день 😀", "とても悪い映画でした", "a lovely день"]
    )
    empty, missing, russian, japanese, mostly_english = predictions(run)
    assert (empty["label"], empty["score"], missing) == ("neutral", 0, None)
    assert "1" in run.stderr
    assert all(p["unreadable"] and p["confidence"] < 0.4 for p in (russian, japanese))
    assert "unreadable" not in mostly_english


def test_stale_working_fields_are_recomputed_and_that_is_said_once(fsent):
    records = fsent("featurize", input=["lovely", "lovely too"]).records
    edited = fsent("predict", input=[record | {"text": "horrible"} for record in records])
    assert predictions(edited) == predictions(fsent("predict", input=["horrible"] * 2))
    assert edited.stderr.count("recomputing") == 1
    other_preset = piped(fsent, ["so good :( #fail"], "clean --preset paper", "predict")
    assert predictions(other_preset) == predictions(fsent("predict", input=["so good :( #fail"]))


@pytest.mark.parametrize(
    "damage",
    [
        {"pos": None},
        {"clean": 1},
        {"features": 7},
        {"features": {"polarity": []}},
        {"features": {"word_type": "??", "polarity": [], "scope": "00"}},
        {"features": {"word_type": "aé", "polarity": [], "scope": "0é"}},
        {"features": {"word_type": "aa", "polarity": [9, 0.5, 0.5], "scope": "00"}},
        {"features": {"word_type": "aa", "polarity": [1, 0.5], "scope": "00"}},
    ],
)
def test_damaged_working_fields_do_not_change_the_answer(fsent, damage):
    (record,) = fsent("featurize", input=["not good"]).records
    record["fsent"] |= damage
    assert predictions(fsent("predict", input=[record])) == predictions(fsent("predict", input=["not good"]))


def test_a_dropped_term_travels_with_the_record(fsent):
    run = piped(fsent, ["the Wonderful Company opened"], "clean --drop wonderful", "featurize", "predict")
    assert (predictions(run), run.stderr) == (predictions(fsent("predict", input=["the Company opened"])), "")


def test_a_users_own_prediction_is_never_overwritten(fsent):
    records = [{"text": "fine"}, {"text": "good", "prediction": "rain"}]
    refused = fsent("predict", input=records, status=1)
    assert len(refused.records) == 1
    assert ":2:" in refused.stderr and "--into" in refused.stderr
    moved = fsent("predict", "--into", "mood", input=records).records[1]
    assert (moved["prediction"], polarity_of(moved["mood"]["label"])) == ("rain", "positive")


def test_working_fields_stay_only_when_asked(fsent):
    assert "fsent" not in piped(fsent, ["good"], "featurize", "predict").records[0]
    assert (
        fsent("predict", "--keep", input=["good"]).records[0]["fsent"]
        == fsent("featurize", input=["good"]).records[0]["fsent"]
    )


def test_the_rule_orders_fuzzy_phrases(fsent):
    texts = [
        "it is extremely bad",
        "it is bad",
        "it is not good",
        "it is blue",
        "it is not bad",
        "it is good",
        "it is so good",
    ]
    scored = predictions(fsent("predict", input=texts, env={"FSENT_MODEL": "rule"}))
    assert all(prediction["model"].startswith("rule-") for prediction in scored)
    assert all(a["score"] < b["score"] for a, b in pairwise(scored))


def test_a_words_contribution_is_what_the_score_loses_without_it(fsent):
    (explained,) = predictions(fsent("predict", "--explain", input=["the soup was really awful"]))
    (without,) = predictions(fsent("predict", input=["the soup was really"]))
    words = explained["explanation"]["words"]
    assert min(words, key=lambda word: word["contribution"]) == {
        "word": "awful",
        "contribution": pytest.approx(explained["score"] - without["score"], abs=2e-4),
    }
    assert [phrase["type"] for phrase in explained["explanation"]["phrases"]] == ["intensified_negative"]


def test_every_word_of_a_long_text_is_explained(fsent):
    (explained,) = predictions(fsent("predict", "--explain", input=["good day " * 100]))
    assert len(explained["explanation"]["words"]) == 200


def test_arguments_as_a_table_stay_text(fsent):
    texts = ["[bold]lovely[/bold] \x1b[2J", "horrible"]
    assert [record["text"] for record in fsent("predict", "--text", *texts).records] == texts
    plain = fsent("predict", "--format", "table", "--text", *texts).text
    assert "[bold]lovely[/bold] \\x1b[2J" in plain and "\x1b" not in plain
    colour = {"FORCE_COLOR": "1", "TERM": "xterm", "NO_COLOR": ""}
    assert (
        "31mhorrible"
        in fsent("predict", "--format", "table", "--explain", "--text", "horrible", env=colour).text
    )


def test_info_describes_the_bundled_model(fsent):
    card = json.loads(fsent("info").stdout)
    assert card["id"] == predictions(fsent("predict", input=["x"]))[0]["model"]
    assert set(card["vectors"]) >= {"lexical", "word_type", "position", "polarity", "semantic"}


def test_the_text_field_is_still_known_after_predict(fsent):
    records = [{"text": "I love it", "note": "I hate it"}]
    (record,) = piped(fsent, records, "predict --text-field note --into first", "predict").records
    assert record["first"] == record["prediction"]


def test_a_scored_table_can_be_scored_again(fsent):
    first = fsent("predict", "--format", "csv", input=["@ann lovely", "=1+1 is dull", "'tis fine"]).stdout
    again = fsent("predict", "--from", "csv", input=first).records
    assert [record["text"] for record in again] == ["@ann lovely", "=1+1 is dull", "'tis fine"]
    assert not any("prediction.label" in record for record in again)


def test_an_empty_text_is_neutral_even_with_two_classes(fsent):
    rows = [{"text": "", "label": "positive"}, {"text": "awful", "label": "negative"}]
    run = fsent("predict", "--classes", 2, input=rows)
    assert [prediction["label"] for prediction in predictions(run)] == ["neutral", "negative"]
    assert fsent("evaluate", "--format", "json", input=run.stdout).records[0]["accuracy"] == 0.5
