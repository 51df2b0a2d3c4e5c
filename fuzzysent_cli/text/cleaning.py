"""Cleaning. Posts repeat their words, so each distinct chunk between spaces is cleaned only once."""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import islice

import regex

from fuzzysent_cli.text.emoji_names import emoji_names
from fuzzysent_cli.text.lexicon import Lexicon
from fuzzysent_cli.text.repair import repair
from fuzzysent_cli.text.settings import TextSettings
from fuzzysent_cli.text.spelling import STRETCH, Speller

MENTION = "@user"
_CACHE_SIZE = 120_000
_LONGEST_CACHED = 60

_URL_CHARACTER = r"[A-Za-z0-9\-._~:/?#@!$&*+,;=%]"
_LINK = re.compile(
    rf"(?:(?i:https?)://|(?<![A-Za-z0-9])(?:www\.|(?:pic\.twitter\.com|t\.co|bit\.ly|youtu\.be)/))"
    rf"(?:{_URL_CHARACTER}|\(\w{{1,80}}\))*(?<![.,!?;:])"
)
_MENTION = re.compile(
    r"(?<![A-Za-z0-9_])@[A-Za-z0-9_]++(?:(?:@[\w-]++)?(?:\.[a-z0-9-]++)*\.(?:social|com|org|net)\b)?"
)
_TOKEN = r"""
      (?P<number>\d++(?:[.,:/]\d++)++(?!\p{L}))
    | (?P<picture>[#*0-9]\u20e3 | \p{Regional_Indicator}{2}
        | \p{Extended_Pictographic}\p{Emoji_Modifier}?(?:\u200d\p{Extended_Pictographic}\p{Emoji_Modifier}?){0,9})
    | (?P<word>[\p{L}\p{N}][\p{L}\p{N}\p{M}]*+(?:(?:['\u200c\u200d]|\*{1,3})[\p{L}\p{M}]++)*+)[-_]?
    | (?P<mention>@\w++)
    | \#(?P<hashtag>\d*+\p{L}[\p{L}\p{N}\p{M}_]*+)
    | (?P<emoticon>EMOTICONS)(?:(?<=\))\)++|(?<=\()\(++|(?<=3)3++|(?<=D)D++)?(?![\p{L}\p{N}])
    | (?P<marks>[!?]++|\.++)
    | (?P<symbol>[^\s\p{Cf}\p{M}\p{Emoji_Modifier}])(?P=symbol)*+
"""


class _ChunkCache(dict[str, str]):
    """Maps a chunk to its tokens, each followed by a space, and computes what it lacks."""

    def __init__(self, settings: TextSettings, lexicon: Lexicon) -> None:
        self._steps = settings.steps
        self._lexicon = lexicon
        self._speller = Speller(lexicon)
        self._emoticons = lexicon.mapping("emoticons")
        self._slang = lexicon.mapping("slang") if "slang" in self._steps else {}
        for term, _, _ in settings.lexicon:
            self._slang.pop(term.lower(), None)
        self._lemmas = lexicon.mapping("lemmas") if "lemmas" in self._steps else {}
        self._rewrites_words = not self._steps.isdisjoint(
            {"spelling", "lowercase", "lemmas", "drop-stopwords"}
        )

    def __missing__(self, chunk: str) -> str:
        # Links and mentions seldom repeat, so they would only crowd the cache.
        if chunk[0] == "h" and "links" in self._steps and _LINK.fullmatch(chunk):
            return ""
        if chunk[0] == "@" and "mentions" in self._steps and chunk[1:].isidentifier() and chunk.isascii():
            return self[MENTION + " "]
        tokens = self._tokens(chunk)
        cleaned = tokens + " " if tokens else ""
        if len(chunk) <= _LONGEST_CACHED:
            self[chunk] = cleaned
        return cleaned

    def trim(self) -> None:
        # The oldest entries stay, since common words come early.
        if len(self) > _CACHE_SIZE:
            for chunk in list(islice(self, _CACHE_SIZE // 2, None)):
                del self[chunk]

    def _tokens(self, chunk: str) -> str:
        steps = self._steps
        if chunk == "RT" and "retweets" in steps:
            return ""
        if "tokens" in steps:
            if chunk in self._emoticons:
                return self._emoticon(chunk)
            if chunk.isascii():
                if chunk.isalpha() or chunk.lower() in self._slang:
                    return self._word(chunk)
                stem = chunk.rstrip(".,!?")
                if stem and stem != chunk:
                    return (self[stem] + self[chunk[len(stem) :]]).rstrip()
        text = repair(chunk)
        if "links" in steps and ("/" in text or "www." in text):
            text = _LINK.sub(" ", text)
        if "mentions" in steps and "@" in text:
            text = _MENTION.sub(MENTION, text)
        if "tokens" not in steps:
            return " ".join(text.split())
        if text != chunk and text in self._emoticons:
            return self._emoticon(text)
        return " ".join(filter(None, map(self._token, self._pattern.finditer(text))))

    @cached_property
    def _pattern(self) -> "regex.Pattern[str]":
        # Those that begin like a word or close a bracket count only when they stand alone.
        attachable = [face for face in self._emoticons if not face[0].isalnum() and face[0] not in "()[]"]
        emoticons = "|".join(map(regex.escape, sorted(attachable, key=len, reverse=True))) or "(?!)"
        return regex.compile(_TOKEN.replace("EMOTICONS", emoticons), regex.VERBOSE)

    def _token(self, match: "regex.Match[str]") -> str:
        kind, steps = match.lastgroup or "", self._steps
        token = match[kind]
        if kind == "word" and not token.isdigit():
            return self._word(token)
        if kind in ("word", "number"):
            return "" if "drop-numbers" in steps else token
        if kind == "hashtag":
            if "drop-hashtags" in steps:
                return ""
            if "hashtags" not in steps:
                return "#" + token
            return " ".join(filter(None, map(self._word, self._speller.split_hashtag(token))))
        if kind == "picture":
            return emoji_names(token) if "emoji" in steps else token
        if kind == "mention":
            return "" if "drop-mentions" in steps else token
        if kind == "emoticon":
            return self._emoticon(token)
        if "drop-punctuation" in steps:
            return ""
        return "..." if token.startswith("..") else token[:3]

    def _emoticon(self, face: str) -> str:
        if "drop-punctuation" in self._steps:
            return ""
        return self._emoticons[face] if "emoticons" in self._steps else face

    def _word(self, word: str) -> str:
        if "stretch" in self._steps and STRETCH.search(word):
            word = self._speller.unstretch(word)
        word = self._slang.get(word.lower(), word)
        if self._rewrites_words:
            return " ".join(filter(None, map(self._rewrite, word.split())))
        return word

    def _rewrite(self, word: str) -> str:
        if "spelling" in self._steps:
            word = self._speller.correct(word)
        lowered = word.lower()
        if lowered not in self._lexicon.function_words:
            if "drop-stopwords" in self._steps and lowered in self._lexicon.stopwords:
                return ""
            word = self._lemmas.get(lowered, word)
        return word.lower() if "lowercase" in self._steps else word


class Cleaner:
    def __init__(self, settings: TextSettings, lexicon: Lexicon) -> None:
        self._chunks = _ChunkCache(settings, lexicon)
        terms = sorted(filter(None, (repair(term).strip() for term in settings.drop)), key=len, reverse=True)
        query = "|".join(r"\s+".join(map(re.escape, term.split())) for term in terms)
        self._query = (
            re.compile(rf"(?<![\w/])[#@]?(?:{query})(?:'s)?(?![\w']\w|\w)", re.IGNORECASE) if terms else None
        )
        meanings = [(term, value) for term, value, kind in settings.lexicon if kind == "means"]
        self._meanings = {tuple(self.term(term).split()): self.term(value) for term, value in meanings}
        self._longest_meaning = max(map(len, self._meanings), default=0)

    def term(self, term: str) -> str:
        """A lexicon's term as it stands in cleaned text."""
        return "".join(map(self._chunks.__getitem__, term.split())).strip().lower()

    def clean(self, texts: Iterable[str]) -> list[str]:
        self._chunks.trim()
        if self._query:
            texts = [self._query.sub(" ", repair(text)) for text in texts]
        tokens_of, join = self._chunks.__getitem__, "".join
        cleaned = [join(map(tokens_of, text.split()))[:-1] for text in texts]
        return list(map(self._apply_meanings, cleaned)) if self._meanings else cleaned

    def _apply_meanings(self, cleaned: str) -> str:
        tokens, lowered = cleaned.split(), cleaned.lower().split()
        for size in range(self._longest_meaning, 0, -1):
            for start, term in enumerate(zip(*(lowered[offset:] for offset in range(size)), strict=False)):
                if term in self._meanings and all(lowered[start : start + size]):
                    tokens[start : start + size] = [self._meanings[term]] + [""] * (size - 1)
                    lowered[start : start + size] = [""] * size
        return " ".join(filter(None, tokens))
