"""Split chunks, which is what stands between two spaces, into tokens."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache

import regex

from fuzzysent_cli.text.hashtags import HashtagSplitter
from fuzzysent_cli.text.lexicon import Lexicon
from fuzzysent_cli.text.repair import repair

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
      (\n)                                                                        # the end of a chunk
    | (\d++(?:[.,:/]\d++){1,8}+(?!\p{L}))                                         # 3.5, 10:30
    | ([#*0-9]\u20e3)                                                             # a keycap emoji
    | ([\p{L}\p{N}][\p{L}\p{N}\p{M}]*+(?:(?:['\u200c\u200d]|\*{1,3})[\p{L}\p{M}]++)*+) (?:[-_](?=\w))?
    | ([!?]++ | \.++ | @\w++ | \#\d*+\p{L}[\p{L}\p{N}\p{M}_]*+)
    | (\p{Regional_Indicator}{2} | \p{ExtPict}\p{EMod}?(?:\u200d\p{ExtPict}\p{EMod}?){0,9})
    | (?=[FIRSTS]) (EMOTICONS) (?:(?<=\))\)++ | (?<=\()\(++ | (?<=3)3++ | (?<=D)D++)?
      (?![\p{L}\p{N}])
    | ([^\s\p{Cf}\p{M}\p{EMod}]) \1*+
)"""
_HASHTAG = re.compile(r"#(?<!\S#)(\d*[^\W\d_]\S*)")
_TRAILING = '.,!?…"”'


class ChunkSplitter:
    def __init__(self, steps: frozenset[str], lexicon: Lexicon) -> None:
        self._steps = steps
        self._lexicon = lexicon
        self._emoticons = lexicon.mapping("emoticons")
        slang = lexicon.mapping("slang") if "slang" in steps else {}
        self._whole = {
            *self._emoticons,
            *(
                form
                for term in slang
                if not term.isalnum()
                for form in (term, term.upper(), term.capitalize())
            ),
        }
        self._ending = lru_cache(maxsize=256)(lambda ending: next(self._search([ending])))

    def split(self, chunks: list[str]) -> list[str]:
        """Each chunk's tokens, with spaces between them."""
        if "tokens" not in self._steps:
            return [" ".join(self._repaired(chunk).split()) for chunk in chunks]
        simple = [chunk if chunk.isalpha() and chunk.isascii() else self._simple(chunk) for chunk in chunks]
        searched = self._search(
            [chunk for chunk, tokens in zip(chunks, simple, strict=True) if tokens is None]
        )
        split = [next(searched) if tokens is None else tokens for tokens in simple]
        if "hashtags" in self._steps and "drop-hashtags" not in self._steps:
            # Loaded with the first post, or a live stream would stall at its first hashtag.
            hashtags = self._hashtags
            tagged = [index for index, tokens in enumerate(split) if "#" in tokens]
            pieces = _HASHTAG.split("\n".join([split[index] for index in tagged]))
            if len(pieces) > 1:
                pieces[1::2] = hashtags.split(pieces[1::2])
                for index, tokens in zip(tagged, "".join(pieces).split("\n"), strict=True):
                    split[index] = tokens
        return split

    def _simple(self, chunk: str) -> str | None:
        """The commonest kinds of chunk need no search for tokens."""
        if chunk in self._whole:
            return chunk
        stem = chunk.rstrip(_TRAILING)
        if stem.isascii():
            if stem.removeprefix("#").isalpha():
                return stem if stem == chunk else f"{stem} {self._ending(chunk[len(stem) :])}"
            if chunk[0] == "@" and chunk[1:].isidentifier() and "mentions" in self._steps:
                return MENTION
            if chunk[0] == "h" and "links" in self._steps and _LINK.fullmatch(chunk):
                return ""
        return None

    def _repaired(self, chunk: str) -> str:
        text = repair(chunk)
        if ("/" in text or "www." in text) and "links" in self._steps:
            text = _LINK.sub(" ", text)
        return _MENTION.sub(MENTION, text) if "@" in text and "mentions" in self._steps else text

    def _search(self, chunks: list[str]) -> Iterator[str]:
        """One search takes all the chunks, since starting one costs more than a chunk does."""
        texts = [self._repaired(chunk).replace("\n", " ") for chunk in chunks]
        found = " ".join(self._pattern.findall("\n".join(texts), concurrent=False)).split("\n")
        for text, tokens in zip(texts, found, strict=True):
            yield text if text in self._whole else tokens.strip(" ")

    @cached_property
    def _hashtags(self) -> HashtagSplitter:
        return HashtagSplitter(self._lexicon)

    @cached_property
    def _pattern(self) -> regex.Pattern[str]:
        # Those that begin like a word or with a bracket count only when they stand alone.
        faces = [face for face in self._emoticons if not face[0].isalnum() and face[0] not in "()[]"] or [
            ":)"
        ]
        pattern = _TOKEN.replace("FIRSTS", regex.escape("".join(sorted({face[0] for face in faces}))))
        longest_first = "|".join(map(regex.escape, sorted(faces, key=len, reverse=True)))
        return regex.compile(pattern.replace("EMOTICONS", longest_first), regex.VERBOSE)
