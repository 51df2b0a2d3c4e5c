import pytest
from samples import predictions, work


@pytest.mark.parametrize(
    "content",
    [
        "sick\tawesome\nred tape\tnonsense\n",
        "\ufeffTerm;Value\r\n\r\nSick ; awesome\r\n;\r\nred tape;nonsense",
        'term,means\n"sick",awesome\nred tape,nonsense,means\n',
    ],
)
def test_a_term_reads_as_the_word_that_it_means(fsent, tmp_path, content):
    (tmp_path / "words.csv").write_text(content, encoding="utf-8", newline="")
    ours = fsent("predict", "--lexicon", tmp_path / "words.csv", input=["that was siiick", "more Red tape"])
    assert predictions(ours) == predictions(fsent("predict", input=["that was awesome", "more nonsense"]))


@pytest.mark.parametrize("model", [[], ["-m", "rule"]])
def test_a_score_changes_the_answer_without_training(fsent, tmp_path, model):
    (tmp_path / "words.tsv").write_text("zorp\t0.8\nwicked\t0,8\nlegend\t-0.8\n")
    texts = ["that was zorp", "that was wicked", "he is a legend", "that was not zorp"]
    run = fsent("predict", *model, "--classes", 3, "--lexicon", tmp_path / "words.tsv", input=texts)
    assert [prediction["label"] for prediction in predictions(run)] == [
        "positive",
        "positive",
        "negative",
        "negative",
    ]


def test_negators_and_modifiers_can_be_added(fsent, tmp_path):
    (tmp_path / "words.tsv").write_text("nae\t1\tnegator\nwee\t-40\tdiminisher\n")
    (phrases,) = work(fsent("tag", "--lexicon", tmp_path / "words.tsv", input=["nae wee nice"]), "phrases")
    assert [phrase["type"] for phrase in phrases] == ["negated_diminished_positive"]


@pytest.mark.parametrize("padding", [0, 500])
def test_a_lexicon_travels_down_the_pipe(fsent, tmp_path, padding):
    lexicon = tmp_path / "words.tsv"
    lexicon.write_text("zorp\t-0.9\n" + "".join(f"word{number}\t0.1\n" for number in range(padding)))
    cleaned = fsent("clean", "--lexicon", lexicon, input=["so zorp"]).stdout
    assert len(cleaned) < 400
    later = fsent("predict", input=fsent("featurize", input=cleaned).stdout)
    assert (later.stdout, later.stderr) == (
        fsent("predict", "--lexicon", lexicon, input=["so zorp"]).stdout,
        "",
    )
    if padding:
        lexicon.write_text("a secret line")
        message = fsent("predict", input=cleaned, status=1).stderr
        assert "has changed" in message and "secret" not in message


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("zorp\t3", "from -1 to 1"),
        ("zorp", "expected"),
        ("#zorp\t1", "hashtags"),
        ("0.5\tzorp", "swap"),
        ("a\t1\tverb", "kind"),
    ],
)
def test_a_bad_row_is_named(fsent, tmp_path, row, cause):
    (tmp_path / "words.tsv").write_text(f"fine\t0.1\n{row}\n")
    message = fsent("predict", "--lexicon", tmp_path / "words.tsv", input=["x"], status=1).stderr
    assert "words.tsv:2" in message and cause in message


def test_a_later_entry_overrides_an_earlier_one(fsent, tmp_path):
    (tmp_path / "first.tsv").write_text("zorp\tawesome\n")
    (tmp_path / "second.tsv").write_text("zorp\t-9e-1\n")
    cleaned = fsent("clean", "--lexicon", tmp_path / "first.tsv", input=["this is zorp"]).stdout
    assert (
        predictions(fsent("predict", "--lexicon", tmp_path / "second.tsv", input=cleaned))[0]["score"] < -0.3
    )


def test_a_first_term_that_could_be_a_heading_is_kept(fsent, tmp_path):
    (tmp_path / "words.csv").write_text("value,-0.9\n")
    run = fsent("predict", "-m", "rule", "--lexicon", tmp_path / "words.csv", input=["value"])
    assert predictions(run)[0]["label"].endswith("negative")
