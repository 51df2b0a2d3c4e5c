"""Counts, intervals, periods and typical words."""

from collections import Counter

import numpy as np
import pytest
from predictions import made_up
from scipy import stats

from fuzzysent_cli.evaluation import typical_words
from fuzzysent_cli.records.labels import FIVE


@pytest.fixture
def summary(fsent):
    return lambda rows, *options: fsent("summarize", "--format", "json", *options, input=rows).records


def posts(label, *texts, **fields):
    return [{"text": text, "prediction": {"label": label}, **fields} for text in texts]


def timed(*times):
    return [{"created_at": time, "prediction": "positive"} for time in times]


def terms(row, side):
    return [term["term"] for term in row["typical"][side]]


def test_figures_agree_with_scipy(summary):
    rows = [row | {"user": {"tier": row["id"] % 2}} for row in made_up(80)]
    groups = summary([*rows, {"user": {"tier": 1}, "prediction": None}], "--by", "user.tier")
    assert [(group["group"], group["n"], group["unpredicted"]) for group in groups] == [
        ("0", 40, 0),
        ("1", 40, 1),
    ]
    for tier, group in enumerate(groups):
        answers = [row["prediction"] for row in rows[tier::2]]
        counts, scores = Counter(a["label"] for a in answers), [a["score"] for a in answers]
        assert group["counts"] == {label: counts[label] for label in FIVE}
        assert group["polarity"]["counts"]["negative"] == counts["negative"] + counts["strong_negative"]
        wilson = stats.binomtest(counts["neutral"], 40).proportion_ci(method="wilson")
        assert group["intervals"]["neutral"] == pytest.approx(list(wilson), abs=1e-4)
        assert group["mean_score"] == pytest.approx(np.mean(scores), abs=1e-4)
        interval = stats.ttest_1samp(scores, 0).confidence_interval()
        assert group["score_interval"] == pytest.approx(list(interval), abs=1e-4)


def test_every_form_of_one_moment_falls_in_one_hour(summary):
    epoch = 1539202764
    iso = [
        "2018-10-10T20:19:24Z",
        "2018-10-10T22:19:24.5+02:00",
        "2018-10-10 20:19",
        "2018-10-10 13:19:24 -0700",
    ]
    twitter = ["Wed Oct 10 20:19:24 +0000 2018", "Wed Oct 10 13:19:24 PDT 2018", "2018-10-10 20:19:24 UTC"]
    numbers = [epoch, epoch + 0.5, str(epoch), epoch * 10**3, epoch * 10**6, epoch * 10**9]
    numbers += [20181010201924, "201810102019"]
    groups = summary(timed(*iso, *twitter, *numbers, None), "--every", "hour")
    assert [(group["period"], group["n"]) for group in groups] == [("2018-10-10T20:00+00:00", 15), (None, 1)]


@pytest.mark.parametrize(
    ("options", "periods"),
    [
        (["day"], ["2024-10-27", "2024-10-31"]),
        (["day", "--timezone", "Europe/Paris"], ["2024-10-27", "2024-11-01"]),
        (["week"], ["2024-10-21", "2024-10-28"]),
        (["month", "--timezone", "Europe/Paris"], ["2024-10-01", "2024-11-01"]),
        (
            ["hour", "--timezone", "Europe/Paris"],
            ["2024-10-27T02:00+02:00", "2024-10-27T02:00+01:00", "2024-11-01T00:00+01:00"],
        ),
    ],
)
def test_periods_follow_the_zone_and_its_clock_change(summary, options, periods):
    rows = timed("2024-10-31T23:30Z", "2024-10-27T01:30Z", "2024-10-27T00:30Z")
    assert [group["period"] for group in summary(rows, "--every", *options)] == periods


@pytest.mark.parametrize(
    ("rows", "options", "words"),
    [
        (timed("2024-01-01", "03/04/2024"), ["--every", "day"], [":2:", "'03/04/2024'"]),
        (timed("Jan 5 2024 3:00 PM"), ["--every", "hour"], [":1:", "ISO 8601"]),
        (timed(12), ["--every", "day"], [":1:", "ISO 8601"]),
        (posts("positive", "a"), ["--every", "day"], ["--time-field", "'text'"]),
        (posts("positive", "a"), ["--by", "topic"], ["'topic'"]),
        (["just text"], [], ["fsent predict"]),
        ([{"prediction": {"label": "NEGATIVE", "score": 0.99}}], [], ["prediction.label"]),
    ],
)
def test_errors_name_the_cause(fsent, rows, options, words):
    run = fsent("summarize", *options, input=rows, status=1)
    assert all(word in run.stderr for word in words), run.stderr


def test_empty_input_gives_nothing(fsent):
    assert fsent("summarize").stdout == b""


def test_typical_words(summary):
    things = ["tea", "bus", "app", "film"]
    rows = posts("negative", *(f"the {thing} today is not good" for thing in things), day="mon")
    rows += posts(
        "strong_negative", *(f"customer service lost my {thing} today" for thing in things), day="tue"
    )
    rows += posts("positive", *(f"a good {thing} today" for thing in things), day="mon")
    rows += posts("positive", *(f"RT @u{number}: giveaway today" for number in range(30)), day="mon")
    [overall] = summary(rows)
    assert "not good" in terms(overall, "negative")
    assert "customer service" in terms(overall, "negative")
    assert not {"good", "customer", "today", "the"} & set(terms(overall, "negative"))
    assert terms(overall, "positive") == ["good"]
    monday, _ = summary(rows, "--by", "day")
    assert terms(monday, "negative")[0] == "not good"
    assert "customer service" not in terms(monday, "negative")


def test_common_words_outlast_the_memory_bound(monkeypatch):
    monkeypatch.setattr(typical_words, "_MOST_COUNTS", 200)
    words = typical_words.TypicalWords("en")
    for batch in range(10):
        texts = [f"{word} , x{batch}y{number}" for number in range(50) for word in ("delay", "sunshine")]
        words.add(texts, ["negative", "positive"] * 50, [[]] * 100)
    assert words.most_typical(typical_words.EVERYWHERE, "negative", 5) == [{"term": "delay", "posts": 500}]


def test_bars_and_plots_for_sentiment_and_for_other_classes(fsent, tmp_path):
    pytest.importorskip("matplotlib")
    for classes in (FIVE, ("news", "sport")):
        rows = [
            row | {"date": f"2024-01-0{1 + row['id'] % 3 * 2}", "k": row["id"] % 2}
            for row in made_up(40, classes=classes)
        ]
        run = fsent(
            "summarize", "--every", "day", "--by", "k", "--plot", tmp_path / "p.png", "--force", input=rows
        )
        assert "█" in run.text
        assert run.text.count("2024-01-05") >= 2
        assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")


def test_a_time_format_says_whether_the_day_comes_first(fsent):
    rows = [{"text": "x", "date": "05.03.2025 18:54", "prediction": {"label": "neutral", "score": 0}}]
    assert "--time-format" in fsent("summarize", "--every", "day", input=rows, status=1).stderr
    options = ["--every", "day", "--time-format", "%d.%m.%Y %H:%M", "--format", "json", "--words", 0]
    assert "2025-03-05" in fsent("summarize", *options, input=rows).text
