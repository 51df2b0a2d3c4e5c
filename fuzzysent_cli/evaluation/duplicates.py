"""Finds the posts that must stay on one side of a split: copies, retweets, and members of one group."""

import re
from bisect import bisect_left
from collections.abc import Hashable, Iterable

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from fuzzysent_cli.records.source import Batch, Record, field_value
from fuzzysent_cli.text.chunks import MENTION
from fuzzysent_cli.text.settings import TextSettings
from fuzzysent_cli.text.stages import TextStages

_QUOTED = re.compile(r"\bRT\b[ :]*@\w+:?(.+)", re.DOTALL | re.IGNORECASE)
_CUT_SHORT = re.compile(r"(?<!\S)\S*\s?(?:…|\.\.\.)\s*(?:https?://\S+)?\s*$")
_NOT_WORDS = re.compile(r"[\W_]+")
_ORIGINAL_IDS = ("retweeted_status.id_str", "retweeted_status.id", "reblog.id")
# A shorter beginning is shared by posts that have nothing to do with each other.
_SHORTEST_BEGINNING = 40


def _original_ids(record: Record) -> Iterable[object]:
    yield from filter(None, (field_value(record, path) for path in _ORIGINAL_IDS))
    references = record.get("referenced_tweets")
    for reference in references if isinstance(references, list) else ():
        if isinstance(reference, dict) and reference.get("type") == "retweeted":
            yield reference.get("id")


class Ties:
    """Posts that share a key are tied, and so are the posts tied to those."""

    def __init__(self, lang: str) -> None:
        self._stages = TextStages(TextSettings(lang=lang))
        self._count = 0
        self._first_with: dict[Hashable, int] = {}
        self._ties: list[tuple[int, int]] = []
        self._beginnings: list[tuple[int, str]] = []
        self._ids: dict[str, int] = {}

    def _keys(self, texts: list[str]) -> list[str]:
        """The letters and digits alone, without links, mentions or case; failing that, the text itself."""
        # Spaces go first, since a match costs far more than `replace` does.
        joined = (cleaned.replace(MENTION, "").replace(" ", "") for cleaned in self._stages.clean(texts))
        keys = (_NOT_WORDS.sub("", text).casefold() for text in joined)
        return [key or text.strip() for key, text in zip(keys, texts, strict=True)]

    def _tie(self, row: int, key: Hashable) -> None:
        if (first := self._first_with.setdefault(key, row)) != row:
            self._ties.append((row, first))

    def add(self, batch: Batch, groups: list[list[str]]) -> None:
        texts = list(enumerate((text or "" for text in batch.texts), self._count))
        texts += [(row, quoted[1]) for row, text in texts if (quoted := _QUOTED.search(text))]
        for (row, _), key in zip(texts, self._keys([text for _, text in texts]), strict=True):
            if key:
                self._tie(row, key)
        cut = [
            (row, text[:-200] + end[0])
            for row, text in texts
            if ("…" in text or "..." in text) and (end := _CUT_SHORT.subn("", text[-200:], 1))[1]
        ]
        self._beginnings += zip((row for row, _ in cut), self._keys([text for _, text in cut]), strict=True)
        for row, (record, names) in enumerate(zip(batch.records, groups, strict=True), self._count):
            for name in names:
                self._tie(row, ("group", name))
            for original in _original_ids(record):
                self._tie(row, ("original", str(original)))
            if (own := record.get("id_str") or record.get("id")) is not None:
                self._ids.setdefault(str(own), row)
        self._count += len(batch.records)

    def clusters(self) -> NDArray:
        """A number for each post, shared by those that are tied."""
        ties, first_with = list(self._ties), self._first_with
        ties += [
            (row, first_with["original", own])
            for own, row in self._ids.items()
            if ("original", own) in first_with
        ]
        keys = sorted(key for key in first_with if isinstance(key, str))
        tied_beginnings: dict[str, int] = {}
        for row, beginning in self._beginnings:
            if len(beginning) >= _SHORTEST_BEGINNING:
                ties.append((row, first := tied_beginnings.setdefault(beginning, row)))
                at = bisect_left(keys, beginning)
                while first == row and at < len(keys) and keys[at].startswith(beginning):
                    ties.append((row, first_with[keys[at]]))
                    at += 1
        ends = np.array(ties, int).reshape(-1, 2).T
        graph = coo_array((np.ones(len(ties), bool), tuple(ends)), (self._count, self._count))
        return connected_components(graph, directed=False)[1]
