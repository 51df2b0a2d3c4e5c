import pytest
from samples import jumble, work

CASES = {
    "RT @ann: see https://example.com/a?b=1, then www.example.org": "@user : see , then",
    "(https://example.com/x)です": "( ) です",
    "salt &amp; pepper &amp;amp; more &lt;3": "salt & pepper & more <3",
    "R&D at AT&T": "R & D at AT & T",
    r"it\u2019s fine\u002c really \ud83d\ude0d": "it's fine , really :smiling_face_with_heart-eyes:",
    "isn’t isn`t isn´t isnʼt isnt": "isn't isn't isn't isn't isn't",
    "cafe\u0301 𝐛𝐨𝐥𝐝 ｗｉｄｅ": "café bold wide",
    "sooo goooood and cooool": "so good and cool",
    "thx u gr8": "thanks you great",
    "#BestDayEver #nevergiveup #NYC2025": "Best Day Ever never give up NYC 2025",
    "late😡😡": "late :enraged_face: :enraged_face:",
    "👍🏿 ❤️ ❤": ":thumbs_up: :red_heart: :red_heart:",
    "🙂\u200d\u200d 🏽": ":slightly_smiling_face:",
    "yay:-))) but oh :'(": "yay :) but oh :'(",
    "menu:pasta at 10:30 (cheap):": "menu : pasta at 10:30 ( cheap ) :",
    "expert boxer": "expert boxer",
    "order 91827364550192 is not-so-great!!!!!!": "order 91827364550192 is not so great !!!",
    "बहुत अच्छा": "बहुत अच्छा",
    "น้ำดี Привет مرحبا": "น้ำดี Привет مرحبا",
    "tooo late, dooom": "too late , doom",
    "No seats\nRude staff, not\nhappy": "No seats . Rude staff , not happy",
    "": "",
}


def test_default_cleaning(fsent):
    assert dict(zip(CASES, work(fsent("clean", input=list(CASES)), "clean"), strict=True)) == CASES


def test_paper_preset_drops_marks_and_corrects_spelling_but_no_name_or_negator(fsent):
    text = "RT @ann Kaleb said nope, the servise wasn't terible! :( #fail 😡"
    cleaned = work(fsent("clean", "--preset", "paper", input=[text]), "clean")
    assert cleaned == ["Kaleb said nope the service wasn't terrible :enraged_face:"]


def test_dilated_preset_keeps_negators_and_modifiers(fsent):
    run = fsent("clean", "--preset", "dilated", input=["@ann The 3 Flights were not very good"])
    assert work(run, "clean") == ["flight not very good"]


def test_query_terms_go_in_every_form_but_not_from_inside_words(fsent):
    run = fsent(
        "clean", "--drop", "acme", "--drop", "blue air", input=["@Acme #ACME Acme's Blue  Air #BlueAir acmes"]
    )
    assert work(run, "clean") == ["acmes"]


def test_steps_can_be_added_and_left_out(fsent):
    run = fsent("clean", "--with", "lowercase", "--without", "hashtags", input=["Big #GoodDay"])
    assert work(run, "clean") == ["big #GoodDay"]
    assert "unknown cleaning step" in fsent("clean", "--with", "polish", input=["x"], status=2).stderr


def test_a_text_cleans_the_same_in_any_company(fsent):
    texts = jumble(400)
    forward, backward = (work(fsent("clean", input=order), "clean") for order in (texts, texts[::-1]))
    assert forward == backward[::-1]
    assert all(cleaned == " ".join(cleaned.split()) for cleaned in forward)


@pytest.mark.parametrize("command", ["clean", "predict"])
def test_floods_at_the_length_limit_go_through(fsent, command):
    floods = [
        "😡",
        "!",
        "a",
        "#a",
        "a ",
        "\u0301\u0316",
        "a.",
        "1,",
        "1,1a",
        "@a",
        "http://",
        "&amp;",
        "not ",
        ":(",
        "ab'",
    ]
    texts = [(flood * 100_000)[:100_000] for flood in floods]
    assert [record["text"] for record in fsent(command, input=texts).records] == texts
