"""Vietnamese cleaning: the shared steps, then the dictionaries, diacritics and word segmentation."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from fuzzysent_cli.text.cleaning import Cleaner
from fuzzysent_cli.text.lexicon import Lexicon
from fuzzysent_cli.text.phrasebook import Phrasebook
from fuzzysent_cli.text.repair import repair
from fuzzysent_cli.text.segmenting import JOINER, Segmenter
from fuzzysent_cli.text.settings import TextSettings
from fuzzysent_cli.text.tokens import Tokens
from fuzzysent_cli.text.vietnamese_spelling import Diacritics, lacks_diacritics, place_tones, unstretch

# The fourth dictionary is the emoticons, which the shared steps apply.
_DICTIONARIES = ("slang", "acronyms", "loans")
# Each list of terms, and its number of columns.
_TERM_LISTS = {
    "negators": 2,
    "intensifiers": 3,
    "diminishers": 3,
    "contrasts": 2,
    "questions": 1,
    "sentiment": 2,
}
# These go by syllable or by English word frequency in the shared cleaner.
_OWN_STEPS = ("stretch", "slang", "spelling", "lowercase", "drop-stopwords")
# "k" and "kg" are "not", except after a quantity. A small number or a year names a model: "note 8 k tốt".
_QUANTITY = re.compile(
    r"(?<!\S)((?:[2-9]\d|\d{3}|\d+[.,]\d+)(?= k )|\d+(?:[.,]\d+)?(?= (?:kg|kb|ms|bit) )) (?=[kmb])", re.I
)
_DOUBLE = re.compile(r"([^\W\d_])\1|[^\0-\x7f][aeiouy]$", re.I)


def _normalize(text: str) -> str:
    return place_tones(repair(text))


def _terms(lexicon: Lexicon, name: str, columns: int) -> list[str]:
    return [term.replace(JOINER, " ") for term in lexicon.columns(name, columns)[0]]


class VietnameseCleaner(Cleaner):
    def __init__(self, settings: TextSettings, lexicon: Lexicon) -> None:
        shared = replace(
            settings,
            without_steps=(*settings.without_steps, *_OWN_STEPS),
            drop=tuple(map(_normalize, settings.drop)),
            lexicon=(),
        )
        super().__init__(shared, lexicon)
        self._steps = steps = settings.steps
        self._stopwords = lexicon.stopwords if "drop-stopwords" in steps else frozenset()

        standard = {term: words for name in _DICTIONARIES for term, words in lexicon.mapping(name).items()}
        terms = [term for name, columns in _TERM_LISTS.items() for term in _terms(lexicon, name, columns)]
        common = _terms(lexicon, "vocabulary", 1)
        typed = [" ".join(self._typed(term)) for term, _, _ in settings.lexicon]
        known = {
            word for term in (*standard, *standard.values(), *terms, *common, *typed) for word in term.split()
        }
        self._unstretch = lru_cache(maxsize=20_000)(lambda word: unstretch(word, known))
        # What the user defines is not slang.
        self._standard = Phrasebook(standard | {term: term for term in typed if term and " " not in term})
        self._diacritics = Diacritics([word for word in common if " " not in word], [*typed, *common, *terms])

        entries = [(self._syllables(term), value, kind) for term, value, kind in settings.lexicon]
        self._own_meanings = Phrasebook(
            {term: self._syllables(value) for term, value, kind in entries if term and kind == "means"}
        )
        own_terms = [term for term, _, kind in entries if term and kind != "means"]
        is_segmented = "tokens" in steps and "syllables" not in steps
        self._join = Segmenter([*terms, *own_terms]).segment if is_segmented else " ".join

    def _typed(self, term: str) -> list[str]:
        return super().term(_normalize(term)).split()

    def _syllables(self, term: str) -> str:
        return " ".join(self._standardize(self._typed(term), guess=False))

    def term(self, term: str) -> str:
        return self._syllables(term).replace(" ", JOINER)

    def _standardize(self, tokens: list[str], guess: bool) -> list[str]:
        if "stretch" in self._steps:
            tokens = [self._unstretch(token) if _DOUBLE.search(token) else token for token in tokens]
        if "slang" in self._steps:
            tokens = self._diacritics.restore(self._standard.replace(tokens), guess)
        return tokens

    def _finish(self, shared: str) -> str:
        tokens = _QUANTITY.sub(r"\1", shared + " ").split()
        cleaned = self._join(self._own_meanings.replace(self._standardize(tokens, lacks_diacritics(tokens))))
        if self._stopwords:
            cleaned = " ".join(word for word in cleaned.split() if word.lower() not in self._stopwords)
        return cleaned.lower() if "lowercase" in self._steps else cleaned

    def tokens(self, texts: Sequence[str]) -> Tokens:
        tokens = super().tokens(list(map(_normalize, texts)))
        if "tokens" not in self._steps:
            return tokens
        return self.tokenize([self._finish(text) for text in tokens.texts()])
