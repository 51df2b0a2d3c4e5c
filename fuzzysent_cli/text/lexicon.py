"""A language's word lists, from the package or from a model file, each parsed when first needed."""

import zlib
from collections.abc import Mapping
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path


@cache
def _shipped_files(lang: str) -> dict[str, bytes]:
    root = Path(import_module("fuzzysent_cli.lexicons").__path__[0])
    # Emoji have the same names, and so the same scores, in every language.
    paths = [*sorted((root / lang).glob("*.*")), root / "en" / "emoji.tsv"]
    return {path.name: path.read_bytes() for path in dict.fromkeys(paths)}


class Lexicon:
    def __init__(self, lang: str, files: Mapping[str, bytes] | None = None) -> None:
        self.lang = lang
        self.files = _shipped_files(lang) if files is None else files

    @cached_property
    def digest(self) -> int:
        digest = 0
        for name in sorted(self.files):
            digest = zlib.crc32(self.files[name], digest)
        return digest

    def columns(self, name: str, count: int) -> list[list[str]]:
        """The columns of NAME.tsv below its header; empty ones if the language has no such list."""
        lines = self.files.get(f"{name}.tsv", b"").decode().splitlines()[1:]
        cells = "\t".join(lines).split("\t") if lines else []
        return [cells[column::count] for column in range(count)]

    def mapping(self, name: str) -> dict[str, str]:
        return dict(zip(*self.columns(name, 2), strict=True))

    @cached_property
    def word_counts(self) -> dict[str, int]:
        words, counts = self.columns("words", 2)
        return dict(zip(words, map(int, counts), strict=True))

    @cached_property
    def negators(self) -> frozenset[str]:
        return frozenset(self.columns("negators", 2)[0])

    @cached_property
    def stopwords(self) -> frozenset[str]:
        return frozenset(self.columns("stopwords", 1)[0])

    @cached_property
    def function_words(self) -> frozenset[str]:
        """The negators, modifiers and contrasts: cleaning must leave these standing."""
        terms = [*self.negators, *self.columns("contrasts", 2)[0]]
        terms += self.columns("intensifiers", 3)[0] + self.columns("diminishers", 3)[0]
        return frozenset(terms)
