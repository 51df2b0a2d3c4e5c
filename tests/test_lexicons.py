"""The shipped English lexicons keep to the format in lexicons/README.md."""

import re
from functools import cache
from itertools import combinations
from pathlib import Path

import emoji
import pytest

FOLDER = Path(__file__).parents[1] / "lexicons" / "en"
TERM = r"[^\sA-Z’]+( [^\sA-Z’]+){0,4}"
SCORE = r"-?(0\.\d\d|1\.00)"
PERCENT = r"([1-9]\d?|100)"
SIDE = "before|after|both"
# The fewest rows of each file, and a pattern for each column.
FORMATS = {
    "negators": (70, {"term": TERM, "weight": r"1|0\.[1-9]"}),
    "intensifiers": (130, {"term": TERM, "percent": PERCENT, "side": SIDE}),
    "diminishers": (55, {"term": TERM, "percent": f"-{PERCENT}", "side": SIDE}),
    "contrasts": (20, {"term": TERM, "weight": "-1|0|1"}),
    "sentiment": (2500, {"term": TERM, "score": SCORE}),
    "slang": (400, {"term": r"[^\sA-Z]+", "standard": r"[a-z']+( [a-z']+)*"}),
    "emoticons": (120, {"emoticon": r"\S+", "name": "[!-~]+"}),
    "emoji": (350, {"term": r":\S+:", "score": SCORE}),
    "stopwords": (100, {"term": "[a-z']+"}),
    "words": (38_000, {"word": "[a-z0-9']+", "count": r"[1-9]\d*"}),
    "sentiwordnet": (8000, {"word": "[a-z]+", "pos": "[anvr]", "score": r"-?(0\.\d{4}|1\.0000)"}),
    "lemmas": (8000, {"word": "[a-z']+", "lemma": "[a-z']+"}),
}
ROLES = ("negators", "intensifiers", "diminishers", "contrasts")


@cache
def lines(name):
    text = (FOLDER / f"{name}.tsv").read_text(encoding="utf-8")
    return [line.split("\t") for line in text.splitlines()]


@cache
def table(name):
    return {row[0]: row[-1] for row in lines(name)[1:]}


@pytest.mark.parametrize("name", FORMATS)
def test_file_is_well_formed(name):
    fewest, columns = FORMATS[name]
    header, *rows = lines(name)
    assert header == list(columns)
    assert len(rows) >= fewest
    row_pattern = re.compile("\t".join(f"({pattern})" for pattern in columns.values()))
    assert [row for row in rows if not row_pattern.fullmatch("\t".join(row))] == []
    keys = [tuple(row[: 2 if name == "sentiwordnet" else 1]) for row in rows]
    assert len(set(keys)) == len(keys)
    order = [-int(row[1]) for row in rows] if name == "words" else keys
    assert order == sorted(order)


@pytest.mark.parametrize(("first", "second"), list(combinations((*ROLES, "stopwords"), 2)))
def test_a_term_has_one_role(first, second):
    assert not table(first).keys() & table(second).keys()


def test_the_papers_values_show_through():
    assert ["good", "a", "0.6131"] in lines("sentiwordnet")
    assert ["bad", "a", "-0.6429"] in lines("sentiwordnet")
    assert not {"good", "bad", "phone"} & table("sentiment").keys()
    assert "phone" not in table("sentiwordnet")
    assert all(abs(float(score)) >= 0.25 for _, _, score in lines("sentiwordnet")[1:])


def test_no_idiom_hides_the_papers_fuzzy_phrases():
    phrases = {"so good", "fairly bad", "not too bad", "too bad", "not too", "not bad", "not good"}
    assert not any(phrases & table(name).keys() for name in (*ROLES, "sentiment"))


def test_modifiers_keep_taboadas_reference_points():
    percents = {row[0]: int(row[1]) for name in ("intensifiers", "diminishers") for row in lines(name)[1:]}
    terms = ("slightly", "somewhat", "pretty", "very", "extraordinarily", "the most")
    assert [percents[term] for term in terms] == [-50, -30, -10, 20, 50, 100]


def test_nothing_matched_after_slang_is_expanded_holds_slang():
    texts = [*table("slang").values(), *(term for name in (*ROLES, "sentiment") for term in table(name))]
    assert [text for text in texts if table("slang").keys() & text.split()] == []


def test_negative_contractions_are_found_without_their_apostrophe():
    contractions = [term for term in table("negators") if re.fullmatch(r"\w+n't", term)]
    assert len(contractions) >= 20
    assert [table("slang").get(term.replace("'", "")) for term in contractions] == contractions


def test_each_emoticon_group_has_its_own_row_and_a_score():
    for name in set(table("emoticons").values()):
        assert table("emoticons")[name] == name
        assert name.lower() in table("sentiment")


def test_emoji_names_exist():
    names = {entry["en"].lower() for entry in emoji.EMOJI_DATA.values()}
    assert [term for term in table("emoji") if term not in names or "skin_tone" in term] == []


def test_written_words_are_in_the_word_list():
    terms = {term for name in (*ROLES, "sentiment", "slang", "stopwords") for term in table(name)}
    assert {term for term in terms if term.isalpha()} <= table("words").keys()


def test_groups_of_people_and_names_carry_no_sentiment():
    words = """muslim jewish christian catholic atheist hindu black white asian mexican foreign gay
        lesbian queer straight transgender woman man feminine old young elderly disabled blind deaf
        autistic grace frank josh matt rob randy donna"""
    scores = table("sentiwordnet") | table("sentiment")
    assert [word for word in words.split() if float(scores.get(word, 0))] == []


def test_lemmas_avoid_wordnets_traps():
    lemmas = table("lemmas")
    expected = {"was": "be", "has": "have", "days": "day", "hoping": "hope", "children": "child"}
    assert {word: lemmas[word] for word in expected} == expected
    assert not {"less", "us", "news", "worse", "better", "best", "number", "boss"} & lemmas.keys()
