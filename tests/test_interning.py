import random

import numpy as np
from samples import jumble

from fuzzysent_cli.features.semantic import SubwordVectors
from fuzzysent_cli.text import tokens
from fuzzysent_cli.text.interning import Interner, PrefixTable, Spans
from fuzzysent_cli.text.joining import Joiner
from fuzzysent_cli.text.settings import TextSettings
from fuzzysent_cli.text.stages import TextStages


def random_words(generator, count, longest):
    return ["".join(generator.choices("abé", k=generator.randint(1, longest))) for _ in range(count)]


def test_numbers_agree_with_a_plain_list():
    generator, interner, seen = random.Random(0), Interner(), [None]
    for _ in range(30):
        texts = [" \n".join(random_words(generator, generator.randrange(30), 20)) for _ in range(40)]
        numbers, counts, new = interner.intern(texts)
        seen += new
        assert [seen[number] for number in numbers] == " ".join(texts).split()
        assert counts.tolist() == [len(text.split()) for text in texts]
    assert len(set(seen)) == len(seen)


def test_joining_agrees_with_str_join():
    generator, joiner, strings = random.Random(2), Joiner(separator=","), [None]
    for _ in range(30):
        joiner.add(new := random_words(generator, generator.randint(1, 20), 40))
        strings += new
        texts = [generator.choices(range(1, len(strings)), k=generator.randrange(6)) for _ in range(40)]
        numbers, lengths = np.array([n for text in texts for n in text]), np.array(list(map(len, texts)))
        expected = "".join(",".join(strings[number] for number in text) + "\n" for text in texts)
        assert joiner.lines(numbers, lengths).decode() == expected


def test_prefixes_agree_with_a_dict():
    generator = random.Random(1)
    known = {word.encode(): value for value, word in enumerate(set(random_words(generator, 300, 8)), 1)}
    table = PrefixTable([word.decode() for word in known], np.array(list(known.values())), 0)
    words = random_words(generator, 200, 14)
    spans = Spans.of(words)
    for word, row in zip(
        map(str.encode, words), table.look_up(spans, spans.starts, spans.sizes), strict=True
    ):
        assert row.tolist() == [known.get(word[:size], 0) * (size <= len(word)) for size in range(1, 17)]


def test_a_word_is_its_own_row_or_its_longest_pieces():
    names = ["un", " believ", " able", " a", "red", "heart", "a" * 20, "a" * 3, " " + "a" * 16, ":fire:"]
    vectors = SubwordVectors.of(names, np.zeros((len(names), 2)))
    expected = {
        "UNBELIEVABLE": ["un", " believ", " able"],
        "A" * 20: ["a" * 20],
        "a" * 21: ["aaa", " " + "a" * 16, " a", " a"],
        ":fire:": [":fire:"],
        ":big_red_heart:": ["red", "heart"],
        "other": [],
    }
    found = [[names[row - 1] for row in rows if row] for rows in vectors.pieces(list(expected))]
    assert found == list(expected.values())


def test_emptying_the_caches_changes_nothing(monkeypatch):
    texts = jumble(200)
    expected = TextStages(TextSettings()).clean(texts)
    monkeypatch.setattr(tokens, "MOST_WORDS", 10)
    stages = TextStages(TextSettings())
    assert [text for start in range(0, 200, 7) for text in stages.clean(texts[start : start + 7])] == expected
