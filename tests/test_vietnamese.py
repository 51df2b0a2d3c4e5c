"""Vietnamese through `clean`, `tag` and the rule, and the format of its lexicons."""

import random
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest

from fuzzysent_cli.text.vietnamese_spelling import place_tones

pytest.importorskip("underthesea_core")

FOLDER = Path(__file__).parents[1] / "lexicons" / "vi"
ROLES = ("negators", "intensifiers", "diminishers", "contrasts", "sentiment")
DICTIONARIES = ("slang", "acronyms", "loans")

CLEANED = {
    unicodedata.normalize("NFD", "Sản phẩm rất tốt"): "Sản_phẩm rất tốt",
    "pin khoẻ, ảnh nhoè, gía rẻ qúa": "pin khỏe , ảnh nhòe , giá_rẻ quá",
    "Ðẹp": "Đẹp",
    "may dep lam, nhan vien nhiet tinh": "máy đẹp lắm , nhân_viên nhiệt_tình",
    "hôm qua tôi rất that vong": "hôm_qua tôi rất thất_vọng",
    "ưu điểm: lưu nhanh, cứuuu": "ưu_điểm : lưu nhanh , cứu",
    "máy tinh xảo": "máy tinh_xảo",
    "tôi đã ăn kem": "tôi đã ăn kem",
    "k tốt": "không tốt",
    "note 8 k tốt": "note 8 không tốt",
    "98k, 150 k, 2 kg": "98k , 150k , 2kg",
    "đẹppp quáaaa, goood, okeee": "đẹp quá , tốt , ok",
    "sp ok, nv good": "sản_phẩm ok , nhân_viên tốt",
    "tốt:))) tệ:(( ^^ <3 😍": "tốt :D tệ :( ^_^ <3 :smiling_face_with_heart-eyes:",
    "sài rất tốt, hơi sơ sài": "xài rất tốt , hơi sơ_sài",
    "màng hình http://example.com/a": "màn_hình",
    "": "",
}

PHRASES = {
    "máy đẹp quá": [("đẹp quá", "intensified_positive")],
    "tốt lắm": [("tốt lắm", "intensified_positive")],
    "màn hình đẹp quá pin yếu": [("đẹp quá", "intensified_positive")],
    "pin quá tệ": [("quá tệ", "intensified_negative")],
    "hơi chậm": [("hơi chậm", "diminished_negative")],
    "ko hài lòng": [("không hài_lòng", "negated_positive")],
    "không tốt lắm": [("không tốt lắm", "negated_intensified_positive")],
    "không lag pin rất trâu": [("không lag", "negated_negative"), ("rất trâu", "intensified_positive")],
    "máy có tốt không? đẹp": [],
    "không khí trong lành": [],
}


def rows(name):
    return [
        line.split("\t") for line in (FOLDER / f"{name}.tsv").read_text(encoding="utf-8").splitlines()[1:]
    ]


def working(fsent, command, texts, *options):
    return [record["fsent"] for record in fsent(command, "--lang", "vi", *options, input=list(texts)).records]


def test_cleaning(fsent):
    assert [work["clean"] for work in working(fsent, "clean", CLEANED)] == list(CLEANED.values())


def test_steps_can_be_left_out(fsent):
    text = ["Sp của tôi k tốt :)) thất vọng"]
    [plain] = working(
        fsent, "clean", text, "--without", "slang", "--without", "emoticons", "--with", "syllables"
    )
    assert plain["clean"] == "Sp của tôi k tốt :)) thất vọng"
    [lean] = working(fsent, "clean", text, "--preset", "dilated")
    assert lean["clean"] == "sản_phẩm không tốt :d thất_vọng"


def test_words_are_undertheseas(fsent):
    from underthesea import word_tokenize

    texts = ["sinh viên đại học nghiên cứu khoa học", "chính phủ ban hành nghị định về kinh tế"]
    expected = [word_tokenize(text, format="text") for text in texts]
    assert all("_" in text for text in expected)
    assert [work["clean"] for work in working(fsent, "clean", texts)] == expected


def test_phrases(fsent):
    works = working(fsent, "tag", PHRASES)
    assert [[(p["text"], p["type"]) for p in work["phrases"]] for work in works] == list(PHRASES.values())
    assert {tag for work in works for tag in work["pos"]} == {"FW"}


def test_every_term_is_one_token_wherever_it_stands(fsent):
    terms = [row[0] for name in (*ROLES, "questions") for row in rows(name) if row[0][0].isalnum()]
    works = working(fsent, "clean", [f"chiếc bút {term.replace('_', ' ')} xanh" for term in terms])
    assert [term for term, work in zip(terms, works, strict=True) if term not in work["clean"].split()] == []


def test_the_rule_is_the_default_and_the_pipe_changes_nothing(fsent):
    texts = [
        "tốt",
        "không tốt lắm",
        "không tốt",
        "tệ",
        "máy này tốt không",
        "tốt không ạ",
        "",
        "rat hai long",
    ]
    direct = fsent("predict", "--lang", "vi", "--classes", "3", input=texts).records
    piped = fsent(
        "predict", "--classes", "3", input=fsent("clean", "--lang", "vi", input=texts).stdout
    ).records
    assert piped == direct
    predictions = [record["prediction"] for record in direct]
    assert predictions[0]["model"].startswith("rule-")
    assert [p["label"] for p in predictions] == ["positive", *["negative"] * 3, *["neutral"] * 3, "positive"]
    assert 0 > predictions[1]["score"] > predictions[2]["score"] > predictions[3]["score"]


def test_own_terms_match_in_any_spelling(fsent, tmp_path):
    lexicon = tmp_path / "own.tsv"
    lexicon.write_text(unicodedata.normalize("NFD", "hoà vốn\t-0.8\nk xịn\tdở\nsp\t0.5\n"), encoding="utf-8")
    texts = ["quá hòa vốn", "ko xịn", "rất sp", "Thuỷ Tiên tốt"]
    works = working(fsent, "tag", texts, "--lexicon", lexicon, "--drop", "thủy tiên")
    assert [work["clean"] for work in works] == ["quá hòa_vốn", "dở", "rất sp", "tốt"]
    assert [works[0]["phrases"][0]["type"], works[2]["phrases"][0]["type"]] == [
        "intensified_negative",
        "intensified_positive",
    ]


def test_odd_texts_clean_alike_in_any_order_and_form(fsent):
    generator = random.Random(0)
    pieces = ["không", "k", "tốt", "quá", "hoà", "98", "?", "_", ":)", "İ", "ß", "Ǆ", "好", "đẹp", "ạ"]
    pieces += ["sản", "phẩm", "\ufe0f", "\u0301", "a" * 90, "\n", "\0"]
    texts = [
        generator.choice([" ", ""]).join(generator.choices(pieces, k=generator.randrange(9)))
        for _ in range(300)
    ]
    texts.append("tốt đẹp " * 400)
    forward = working(fsent, "tag", [unicodedata.normalize("NFC", text) for text in texts])
    backward = working(fsent, "tag", [unicodedata.normalize("NFD", text) for text in reversed(texts)])
    assert [(w["clean"], w["phrases"]) for w in forward] == [
        (w["clean"], w["phrases"]) for w in backward[::-1]
    ]


def test_scoring_loads_no_torch():
    script = (
        "import sys, fuzzysent_cli.text.stages as stages\n"
        "stages.TextStages(stages.TextSettings('vi')).clean(['sản phẩm'])\n"
        "print(sorted({'torch', 'transformers', 'sklearn', 'underthesea'} & set(sys.modules)))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout.strip() == "['underthesea']"


def test_the_dictionaries_reach_the_papers_sizes():
    sizes = {"slang": 1030, "emoticons": 36, "acronyms": 89, "loans": 200}
    assert [name for name, size in sizes.items() if len(rows(name)) < size] == []


@pytest.mark.parametrize("names", [DICTIONARIES, ROLES, ("vocabulary",)])
def test_terms_are_normalised_and_listed_once(names):
    terms = [row[0] for name in names for row in rows(name)]
    assert len(set(terms)) == len(terms)
    assert [term for term in terms if term != place_tones(unicodedata.normalize("NFC", term.lower()))] == []
    assert all(len(set(map(len, rows(name)))) == 1 for name in names)
