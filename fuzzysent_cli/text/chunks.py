"""Clean chunks: what stands between two spaces."""

import re
from functools import cached_property, lru_cache

import regex

from fuzzysent_cli.text.emoji_names import emoji_names
from fuzzysent_cli.text.hashtags import HashtagSplitter
from fuzzysent_cli.text.lexicon import Lexicon
from fuzzysent_cli.text.repair import repair
from fuzzysent_cli.text.settings import PRESETS, TextSettings
from fuzzysent_cli.text.spelling import Speller

MENTION = "@user"

_URL_CHARACTER = r"[A-Za-z0-9\-._~:/?#@!$&*+,;=%]"
_LINK = re.compile(
    rf"(?:(?i:https?)://|(?<![A-Za-z0-9])(?:www\.|(?:pic\.twitter\.com|t\.co|bit\.ly|youtu\.be)/))"
    rf"(?:{_URL_CHARACTER}|\(\w{{1,80}}\))*(?<![.,!?;:])"
)
_MENTION = re.compile(
    r"(?<![A-Za-z0-9_])@[A-Za-z0-9_]++(?:(?:@[\w-]++)?(?:\.[a-z0-9-]++)*\.(?:social|com|org|net)\b)?"
)
# Each branch captures a token, and may swallow what trails it.
_TOKEN = r"""(?|
      (\d++(?:[.,:/]\d++)++(?!\p{L}))                                             # 3.5, 10:30
    | ([#*0-9]\u20e3)                                                             # a keycap emoji
    | ([\p{L}\p{N}][\p{L}\p{N}\p{M}]*+(?:(?:['\u200c\u200d]|\*{1,3})[\p{L}\p{M}]++)*+) (?:[-_](?=\w))?
    | ([!?]++ | \.++ | @\w++ | \#\d*+\p{L}[\p{L}\p{N}\p{M}_]*+)
    | (\p{Regional_Indicator}{2}
       | \p{Extended_Pictographic}\p{Emoji_Modifier}?(?:\u200d\p{Extended_Pictographic}\p{Emoji_Modifier}?){0,9})
    | (EMOTICONS) (?:(?<=\))\)++ | (?<=\()\(++ | (?<=3)3++ | (?<=D)D++)? (?![\p{L}\p{N}])
    | ([^\s\p{Cf}\p{M}\p{Emoji_Modifier}]) \1*+
)"""
_PICTURE = regex.compile(r"\p{Extended_Pictographic}|\p{Regional_Indicator}|.\u20e3")
_HASHTAG = re.compile(r"(?<!\S)#(\w\S*) ")
_TRIPLE = re.compile(r"(.)\1\1")
_TRAILING = '.,!?…"”'


class ChunkCleaner:
    def __init__(self, settings: TextSettings, lexicon: Lexicon) -> None:
        self._steps = settings.steps if "tokens" in settings.steps else settings.steps & PRESETS["light"]
        self._unstretches = "stretch" in self._steps
        self._known = lru_cache(maxsize=16_384)(self._token)
        self._short = lru_cache(maxsize=256)(self._split)
        self._lexicon = lexicon
        self._speller = Speller(lexicon)
        self._hashtags = HashtagSplitter(lexicon)
        self._emoticons = lexicon.mapping("emoticons") if "tokens" in self._steps else {}
        self._slang = lexicon.mapping("slang") if "slang" in self._steps else {}
        for term, _, _ in settings.lexicon:
            self._slang.pop(term.lower(), None)
        self._lemmas = lexicon.mapping("lemmas") if "lemmas" in self._steps else {}
        self._rewrites_words = not self._steps.isdisjoint(
            {"spelling", "lowercase", "lemmas", "drop-stopwords"}
        )

    def clean(self, chunks: list[str]) -> list[str]:
        """Each chunk's tokens, each followed by a space."""
        cleaned = list(map(self._chunk, chunks))
        tagged = (
            [row for row, tokens in enumerate(cleaned) if "#" in tokens] if "hashtags" in self._steps else []
        )
        pieces = _HASHTAG.split("\n".join([cleaned[row] for row in tagged]))
        if len(pieces) > 1:
            pieces[1::2] = [
                "".join(map(self._known, words.split())) for words in self._hashtags.split(pieces[1::2])
            ]
            for row, tokens in zip(tagged, "".join(pieces).split("\n"), strict=True):
                cleaned[row] = tokens
        return cleaned

    def _chunk(self, chunk: str) -> str:
        """Hashtags stay whole here. The commonest kinds of chunk are tried first."""
        if chunk in self._emoticons:
            return self._emoticon(chunk)
        stem = chunk.rstrip(_TRAILING) if "tokens" in self._steps else chunk
        if stem.isascii():
            if stem.isalpha() or (stem[:1] == "#" and stem[1:].isalpha()):
                cleaned = self._hashtag(stem) if stem[0] == "#" else self._word(stem)
                return cleaned if stem == chunk else cleaned + self._short(chunk[len(stem) :])
            if chunk[0] == "@" and chunk[1:].isidentifier() and "mentions" in self._steps:
                return self._token(MENTION)
            if chunk[0] == "h" and "links" in self._steps and _LINK.fullmatch(chunk):
                return ""
            if stem.lower() in self._slang:
                return self._word(stem) + self._short(chunk[len(stem) :])
        return self._split(chunk)

    def _split(self, chunk: str) -> str:
        text = repair(chunk)
        if "links" in self._steps and ("/" in text or "www." in text):
            text = _LINK.sub(" ", text)
        if "mentions" in self._steps and "@" in text:
            text = _MENTION.sub(MENTION, text)
        if "tokens" not in self._steps:
            return "".join(f"{word} " for word in text.split())
        if text in self._emoticons:
            return self._emoticon(text)
        return "".join(
            [
                self._known(token) if len(token) < 40 else self._token(token)
                for token in self._pattern.findall(text)
            ]
        )

    @cached_property
    def _pattern(self) -> "regex.Pattern[str]":
        # Those that begin like a word or with a bracket count only when they stand alone.
        attachable = [face for face in self._emoticons if not face[0].isalnum() and face[0] not in "()[]"]
        emoticons = "|".join(map(regex.escape, sorted(attachable, key=len, reverse=True))) or "(?!)"
        return regex.compile(_TOKEN.replace("EMOTICONS", emoticons), regex.VERBOSE)

    def _token(self, token: str) -> str:
        steps, first = self._steps, token[0]
        if token in self._emoticons:
            return self._emoticon(token)
        if not token.isascii() and _PICTURE.match(token):
            return f"{emoji_names(token) if 'emoji' in steps else token} "
        if first.isdigit() and token[-1].isdigit():
            return "" if "drop-numbers" in steps else f"{token} "
        if first.isalnum():
            return self._word(token)
        if first == "#" and len(token) > 1:
            return self._hashtag(token)
        if first == "@" and len(token) > 1:
            return "" if "drop-mentions" in steps else f"{token} "
        if "drop-punctuation" in steps:
            return ""
        return "... " if token.startswith("..") else f"{token[:3]} "

    def _hashtag(self, hashtag: str) -> str:
        return "" if "drop-hashtags" in self._steps else hashtag + " "

    def _emoticon(self, face: str) -> str:
        if "drop-punctuation" in self._steps:
            return ""
        return f"{self._emoticons[face] if 'emoticons' in self._steps else face} "

    def _word(self, word: str) -> str:
        if word == "RT" and "retweets" in self._steps:
            return ""
        lowered = word.lower()
        if self._unstretches and _TRIPLE.search(lowered):
            word = self._speller.unstretch(word)
            lowered = word.lower()
        word = self._slang.get(lowered, word)
        if self._rewrites_words:
            return "".join(f"{part} " for part in map(self._rewrite, word.split()) if part)
        return word + " "

    def _rewrite(self, word: str) -> str:
        if "spelling" in self._steps:
            word = self._speller.correct(word)
        lowered = word.lower()
        if lowered not in self._lexicon.function_words:
            if "drop-stopwords" in self._steps and lowered in self._lexicon.stopwords:
                return ""
            word = self._lemmas.get(lowered, word)
        return word.lower() if "lowercase" in self._steps else word
