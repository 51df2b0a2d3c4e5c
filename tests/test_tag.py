import random

import numpy as np
import pytest
from nltk.tag.perceptron import PerceptronTagger
from samples import example_texts, jumble, work

from fuzzysent_cli.text.lexicon import Lexicon
from fuzzysent_cli.text.phrases import FUZZY_TYPES
from fuzzysent_cli.text.tagger import AFFIX_FEATURES, START_TAGS, TAGS, WORD_FEATURES, Tagger


def nltk_on_shipped_weights():
    """NLTK's own code, with the shipped tables written back as its features."""
    ours, history = Tagger(Lexicon("en")), [*TAGS, *START_TAGS]
    rows = {}
    for affix, number in ours._affixes.items():
        rows |= {
            f"{name} {affix}": ours._weights[row]
            for name, row in zip(AFFIX_FEATURES, ours._affix_rows[number], strict=True)
        }
    for word, number in ours._words.items():
        for name, row in zip(WORD_FEATURES, ours._word_rows[number], strict=True):
            rows[f"{name} {word}"] = ours._weights[row] - rows.get(
                f"{name.replace('word', 'suffix')} {word[-3:]}", 0
            ) * (name in WORD_FEATURES[:2])
        after_tag = ours._rows_after_tag.reshape(-1, len(history))[number]
        rows |= {
            f"i-1 tag+i word {history[tag]} {word}": ours._weights[after_tag[tag]]
            for tag in np.flatnonzero(after_tag)
        }
    pairs = [f"i tag+i-2 tag {first} {second}" for first in history for second in history]
    rows |= dict(zip(pairs, ours._tag_pairs, strict=True))

    class Weights(dict):
        def __getitem__(self, name):
            return dict(zip(TAGS, super().__getitem__(name).tolist(), strict=False))

    tagger = PerceptronTagger(load=False)
    tagger.model.weights, tagger.model.classes = Weights(rows), set(TAGS)
    tagger.tagdict = {word: TAGS[tag] for word, tag in ours._fixed.items()}
    return tagger


def nltk_on_its_own_data():
    try:
        return PerceptronTagger()
    except LookupError:
        pytest.skip("NLTK's tagger data is not installed")


@pytest.mark.parametrize("oracle", [nltk_on_shipped_weights, nltk_on_its_own_data])
def test_tags_agree_with_nltk(fsent, oracle):
    tagger, generator = oracle(), random.Random(0)
    words = list(Lexicon("en").word_counts)[:20_000]
    texts = [*example_texts("labelled.jsonl"), *example_texts("tweets.jsonl"), *jumble(150)]
    texts += [" ".join(generator.choices(words, k=12)) for _ in range(250)]
    run = fsent("tag", input=texts)
    ours = [tag for tags in work(run, "pos") for tag in tags]
    theirs = [tag for tokens in work(run, "tokens") for _, tag in tagger.tag(tokens)]
    assert len(ours) > 5000
    assert np.mean([a == b for a, b in zip(ours, theirs, strict=True)]) >= 0.999


PHRASES = {
    "it is so good": [("so good", "intensified_positive")],
    "it is too bad": [("too bad", "intensified_negative")],
    "it is slightly good": [("slightly good", "diminished_positive")],
    "it is fairly bad": [("fairly bad", "diminished_negative")],
    "it is not so good": [("not so good", "negated_intensified_positive")],
    "it is not too bad": [("not too bad", "negated_intensified_negative")],
    "it is not slightly good": [("not slightly good", "negated_diminished_positive")],
    "it is not fairly bad": [("not fairly bad", "negated_diminished_negative")],
    "it is not good": [("not good", "negated_positive")],
    "it wasn't bad": [("wasn't bad", "negated_negative")],
    "it is a bit boring": [("a bit boring", "diminished_negative")],
    "it is kind of nice": [("kind of nice", "diminished_positive")],
    "it is boring as hell": [("boring as hell", "intensified_negative")],
    "a pretty town": [],
    "so pretty :)": [("so pretty", "intensified_positive")],
    "pretty messed up": [("pretty messed up", "diminished_negative")],
    "not today , lovely weather": [],
    "not red but lovely": [],
    "not one two three four five lovely": [],
    "no trains :(": [],
    "tea was nice , cake was not nice": [("not nice", "negated_positive")],
    "they said no": [],
    # A modifier does not reach into the next post.
    "it rained a": [],
    "bit boring": [],
}


def test_phrases_have_their_type_and_span(fsent):
    run = fsent("tag", input=list(PHRASES))
    found = [
        [(" ".join(tokens[slice(*phrase["span"])]), phrase["type"]) for phrase in phrases]
        for tokens, phrases in zip(work(run, "tokens"), work(run, "phrases"), strict=True)
    ]
    assert dict(zip(PHRASES, found, strict=True)) == PHRASES


def test_negation_is_no_mirror_and_degree_keeps_its_order(fsent):
    texts = ["very bad", "slightly bad", "not good", "not bad", "not too bad", "slightly good", "very good"]
    very_bad, bit_bad, not_good, not_bad, not_too_bad, bit_good, very_good = (
        phrases[0]["score"]
        for phrases in work(fsent("tag", input=[f"it is {text}" for text in texts]), "phrases")
    )
    assert very_bad < -0.6429 < bit_bad < 0 < bit_good < 0.6131 < very_good
    assert -0.6429 < not_good < 0 < not_too_bad <= not_bad < 0.25


def test_only_fuzzy_keeps_the_papers_eight_types(fsent):
    kept = [
        record["text"] for record in fsent("tag", "--only-fuzzy", input=[*PHRASES, {"text": None}]).records
    ]
    assert len(FUZZY_TYPES) == 8
    assert kept == [
        text for text, phrases in PHRASES.items() if any(kind in FUZZY_TYPES for _, kind in phrases)
    ]
