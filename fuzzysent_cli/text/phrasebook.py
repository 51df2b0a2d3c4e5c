"""Find or replace terms of one or more tokens in a text."""

from collections.abc import Iterator, Mapping


class Phrasebook:
    """Terms are in lower case, with a space between tokens. The leftmost, longest one wins."""

    def __init__(self, entries: Mapping[str, str]) -> None:
        self._entries = entries
        self._longest: dict[str, int] = {}
        for first, *rest in map(str.split, entries):
            self._longest[first] = max(self._longest.get(first, 0), 1 + len(rest))

    def find(self, lowered: list[str]) -> Iterator[tuple[int, int, str]]:
        """The start, end and entry of each term."""
        taken = 0
        for start, first in enumerate(lowered):
            if start >= taken and first in self._longest:
                for end in range(min(start + self._longest[first], len(lowered)), start, -1):
                    if (entry := self._entries.get(" ".join(lowered[start:end]))) is not None:
                        yield start, end, entry
                        taken = end
                        break

    def replace(self, tokens: list[str]) -> list[str]:
        replaced, taken = [], 0
        for start, end, entry in self.find([token.lower() for token in tokens]):
            replaced += tokens[taken:start] + entry.split()
            taken = end
        return replaced + tokens[taken:]
