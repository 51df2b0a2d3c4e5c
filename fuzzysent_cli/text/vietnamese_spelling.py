"""Vietnamese spelling: where the tone mark goes, stretched syllables, and diacritics left out."""

import re
import unicodedata
from collections.abc import Container, Sequence
from functools import lru_cache

from fuzzysent_cli.text.phrasebook import Phrasebook

LONGEST_SYLLABLE = 7
_TONE = re.compile("[\u0300\u0301\u0303\u0309\u0323]")
_MARKS = "\u0300-\u036f"
_SYLLABLE = re.compile(r"(qu|gi(?=[aăâeêoôơuư])|[b-dđghk-np-tvx]*)([aăâeêioôơuưy]{1,3})([cghmnpt]*)", re.I)
_LETTERS = re.compile(r"[^\W\d_]+")
# "ưu" is two letters, though it decomposes to the same one twice.
_REPEAT = re.compile(rf"(?!u\u031b)([^\W\d_])([{_MARKS}]*)(?:\1([{_MARKS}]*))+", re.I)
_STRETCH = re.compile(r"([^\W\d_])\1\1+", re.I)
# Icelandic eth looks the same, and some keyboards give it.
_ETH = str.maketrans("Ðð", "Đđ")
_BARE = dict.fromkeys(range(0x300, 0x370)) | str.maketrans("Đđ", "Dd")
_LONGEST_WORD = 40
# About three syllables in four have a diacritic, where the writer types them at all.
_MOST_ACCENTED_SHARE = 0.15


@lru_cache(maxsize=20_000)
def _place_tone(word: str) -> str:
    decomposed = unicodedata.normalize("NFD", word)
    tones = _TONE.findall(decomposed)
    syllable = _SYLLABLE.fullmatch(unicodedata.normalize("NFC", _TONE.sub("", decomposed)))
    if len(tones) != 1 or not syllable:
        return word
    onset, vowels, coda = syllable.groups()
    marked = [index for index, vowel in enumerate(vowels) if not vowel.isascii()]
    end = marked[-1] + 1 if marked else len(vowels) if coda else (len(vowels) + 1) // 2
    return unicodedata.normalize("NFC", onset + vowels[:end] + tones[0] + vowels[end:] + coda)


def place_tones(text: str) -> str:
    """NFC text with each tone mark in its traditional place: "hoà" is "hòa", and "qúa" is "quá"."""
    return _LETTERS.sub(
        lambda word: _place_tone(word[0]) if len(word[0]) <= LONGEST_SYLLABLE else word[0],
        text.translate(_ETH),
    )


@lru_cache(maxsize=20_000)
def bare(word: str) -> str:
    return unicodedata.normalize("NFD", word).translate(_BARE)


def unstretch(word: str, known: Container[str]) -> str:
    """Vietnamese doubles no letter, so "quáaa" is "quá". English words do, so "goood" is "good"."""
    if not word.isalpha() or len(word) > _LONGEST_WORD:
        return _STRETCH.sub(r"\1\1", word)
    single = _REPEAT.sub(lambda run: run[1] + (run[2] or run[3]), unicodedata.normalize("NFD", word))
    single, double = place_tones(unicodedata.normalize("NFC", single)), _STRETCH.sub(r"\1\1", word)
    for candidate in (word, double, single):
        if candidate.lower() in known:
            return candidate
    return single if not word.isascii() and _SYLLABLE.fullmatch(bare(single)) else double


def lacks_diacritics(tokens: list[str]) -> bool:
    words = [token for token in tokens if token.isalpha()]
    return sum(not word.isascii() for word in words) <= _MOST_ACCENTED_SHARE * len(words)


class Diacritics:
    """Puts back diacritics by a list of terms. Of those that look the same without them, the first wins."""

    def __init__(self, syllables: Sequence[str], terms: Sequence[str]) -> None:
        self._syllables = {bare(syllable): syllable for syllable in reversed(syllables)}
        compounds = [term for term in reversed(terms) if " " in term]
        self._bare = Phrasebook({bare(term): term for term in compounds})
        self._whole = Phrasebook({term: term for term in compounds if not term.isascii()})

    def restore(self, tokens: list[str], guess: bool) -> list[str]:
        """Several syllables seldom spell another term. One alone often does, so it needs `guess`."""
        lowered = [token.lower() for token in tokens]
        restored = [self._syllables.get(word, word) for word in lowered] if guess else list(lowered)
        for start, end, term in self._bare.find([word if word.isascii() else bare(word) for word in lowered]):
            pairs = zip(lowered[start:end], term.split(), strict=True)
            if all(typed in (meant, bare(meant)) for typed, meant in pairs):
                restored[start:end] = term.split()
        # A term that was typed in full stays: "máy tinh xảo" holds no "máy tính".
        for start, end, _ in self._whole.find(lowered):
            restored[start:end] = lowered[start:end]
        return [
            token if new == old else new for token, old, new in zip(tokens, lowered, restored, strict=True)
        ]
