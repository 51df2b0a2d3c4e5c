"""Label spellings, which `evaluate`, `split`, `summarize` and `train` share."""

import pytest

from fuzzysent_cli.errors import UsageError
from fuzzysent_cli.records.labels import LabelReader


@pytest.mark.parametrize(
    ("label", "spellings"),
    [
        ("strong_negative", ["Very Negative", "STRONG-NEGATIVE", "extremely  negative", "VeryNeg"]),
        ("negative", ["neg", " Negative ", "__label__negative", "somewhat negative", "Tiêu cực"]),
        ("neutral", ["NEU", "objective-OR-neutral"]),
        ("positive", ["pos", "POSITIVE"]),
        ("strong_positive", ["very_positive", "Strongly positive"]),
        (None, [None, "", "  ", float("nan")]),
        ("4", [4, 4.0, "4", " 4.00"]),
        ("40", [40, "40.0"]),
        ("-1", [-1, "-1"]),
        ("Sport news", ["Sport news", "sport_news", "SPORT-NEWS"]),
    ],
)
def test_spellings_agree(label, spellings):
    reader = LabelReader()
    assert [reader.read(spelling) for spelling in spellings] == [label] * len(spellings)


def test_mapping_as_pairs_or_as_a_list():
    assert list(map(LabelReader("-1=neg, 4 = Very Positive").read, [-1.0, "4", 2])) == [
        "negative",
        "strong_positive",
        "2",
    ]
    assert list(map(LabelReader("negative,neutral,spam").read, [0, 1, 2])) == ["negative", "neutral", "spam"]
    assert list(map(LabelReader("true=pos,1=neg").read, [True, 1])) == ["positive", "negative"]


@pytest.mark.parametrize("mapping", ["", "0=", "=pos", "0=neg,pos", "0=neg,0.0=pos", "neg,,pos"])
def test_faulty_mappings_are_usage_errors(mapping):
    with pytest.raises(UsageError, match="--labels"):
        LabelReader(mapping)
