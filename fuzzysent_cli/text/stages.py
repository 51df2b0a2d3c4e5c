"""The text stages under one set of settings. They are stateless: caches only save work."""

import zlib
from binascii import hexlify
from collections.abc import Sequence
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np

from fuzzysent_cli.records.work import STAMP_SIZE
from fuzzysent_cli.text.analysis import Analyser, Analysis
from fuzzysent_cli.text.cleaning import Cleaner
from fuzzysent_cli.text.lexicon import Lexicon
from fuzzysent_cli.text.settings import TextSettings

# Raise this when the same text and settings would give other working fields.
_STAGES_VERSION = 1


class TextStages:
    def __init__(self, settings: TextSettings, lexicon: Lexicon | None = None) -> None:
        self.settings = settings
        self.lexicon = lexicon or Lexicon(settings.lang)

    @cached_property
    def cleaner(self) -> Cleaner:
        if self.settings.lang == "vi":
            from fuzzysent_cli.text.vietnamese import VietnameseCleaner

            return VietnameseCleaner(self.settings, self.lexicon)
        return Cleaner(self.settings, self.lexicon)

    @cached_property
    def analyser(self) -> Analyser:
        entries = [(self.cleaner.term(term), value, kind) for term, value, kind in self.settings.lexicon]
        return Analyser(self.lexicon, [entry for entry in entries if entry[0]])

    @cached_property
    def _digest(self) -> int:
        settings = self.settings
        decisive = (_STAGES_VERSION, settings.lang, sorted(settings.steps), settings.drop, settings.lexicon)
        return zlib.crc32(ascii(decisive).encode(), self.lexicon.digest)

    def stamps(self, texts: Sequence[str]) -> np.ndarray:
        """A short mark of each text and of these settings, by which later stages trust earlier work."""
        sums = map(zlib.crc32, map(str.encode, texts), repeat(self._digest))
        return np.frombuffer(hexlify(np.fromiter(sums, ">u4", len(texts)).tobytes()), f"S{STAMP_SIZE}")

    def clean(self, texts: Sequence[str]) -> list[str]:
        return self.cleaner.tokens(texts).texts()

    def phrases(self, cleaned: Sequence[str]) -> list[list[dict[str, Any]]]:
        analysis = Analysis(self.analyser, self.cleaner.tokenize(cleaned))
        return analysis.phrases.listed(analysis.tokens)
