"""Predictions for reading by eye: a line a post, written as they come."""

from collections.abc import Iterable
from typing import Any, BinaryIO

from rich.console import Console
from rich.text import Text

from fuzzysent_cli.evaluation.tables import LABEL_STYLES
from fuzzysent_cli.records.escaping import terminal_safe
from fuzzysent_cli.records.source import Batch
from fuzzysent_cli.records.writing import write_all

_HEADER = "{:<16} {:>6} {:>5}  "
_INDENT = len(_HEADER.format("", "", ""))
# Changes in `score` from which a word is tinted, and is bold as well.
_MATTERS, _DECIDES = 0.05, 0.2
_MOST_WORDS_NAMED = 5
_LEAST_ROOM = 20
_FLAGS = {"unreadable": "(in a script that the model cannot read)", "truncated": "(only the start was read)"}

# Pieces of text with their styles. Rich's own objects are slow to make, and only a terminal needs them.
Line = list[tuple[str, str]]
# What stands at the left, and the lines beside it.
Entry = tuple[Line, list[Line]]


def _tint(contribution: float) -> str:
    if abs(contribution) < _MATTERS:
        return ""
    return ("bold " if abs(contribution) >= _DECIDES else "") + ("green" if contribution > 0 else "red")


def _plain(line: Line) -> str:
    return "".join([text for text, _ in line])


def _explained(explanation: dict[str, Any]) -> list[Line]:
    words = [(terminal_safe(word["word"]), word["contribution"]) for word in explanation["words"]]
    lines = [[piece for word, value in words for piece in ((" ", ""), (word, _tint(value)))][1:]]
    # Named as well as tinted, for output that has no colour.
    decisive = sorted((pair for pair in words if _tint(pair[1])), key=lambda pair: -abs(pair[1]))
    if decisive:
        named = ", ".join(f"{word} {value:+.2f}" for word, value in decisive[:_MOST_WORDS_NAMED])
        lines.append([(f"words: {named}", "dim")])
    for phrase in explanation["phrases"]:
        described = f"{terminal_safe(phrase['text'])} ({phrase['type']}, {phrase['score']:+.2f})"
        lines.append([(f"phrase: {described}", "dim")])
    return lines


def _entry(post: str | None, prediction: dict[str, Any]) -> Entry:
    if post is None:
        return [("(no text)", "dim")], []
    label, score = terminal_safe(prediction["label"]), prediction["score"]
    figures = _HEADER.format(
        label, "" if score is None else f"{score:+z.2f}", f"{prediction['confidence']:.0%}"
    )
    lines = [[(terminal_safe(" ".join(post.split())), "")]]
    if "explanation" in prediction:
        explained = _explained(prediction["explanation"])
        # The words as the model read them, under the post if they differ from it.
        lines = explained if _plain(explained[0]) == _plain(lines[0]) else lines + explained
    lines += [[(note, "dim")] for flag, note in _FLAGS.items() if flag in prediction]
    return [(label, LABEL_STYLES.get(label, "")), (figures[len(label) :], "")], lines


class PostsTable:
    """A writer for `transform_stream`."""

    def __init__(self, output: BinaryIO, into: str) -> None:
        self._output, self._into = output, into
        self._console = Console(highlight=False, soft_wrap=True)
        self._header = self._rendered([([(_HEADER.format("label", "score", "conf.") + "text", "bold")], [])])

    def _rendered(self, entries: Iterable[Entry]) -> bytes:
        console, indent = self._console, "\n" + " " * _INDENT
        if not console.is_terminal:
            plain = (f"{_plain(lead)}{indent.join(map(_plain, lines))}\n" for lead, lines in entries)
            return "".join(plain).encode()
        room, shown = console.width - _INDENT, []
        for lead, lines in entries:
            texts = [Text.assemble(*line) for line in lines]
            if room >= _LEAST_ROOM:
                texts = [
                    part
                    for text in texts
                    for part in text.wrap(console, room, no_wrap=False, overflow="fold")
                ]
            shown.append(Text.assemble(*lead, Text(indent).join(texts)))
        with console.capture() as capture:
            console.print(*shown, sep="\n")
        return capture.get().encode()

    def prepare(self, batch: Batch) -> bytes:
        predictions = (record[self._into] for record in batch.blanks.fill_records(batch.records))
        return self._rendered(map(_entry, batch.texts, predictions, strict=True))

    def write(self, lines: bytes) -> None:
        write_all(self._output, self._header + lines)
        self._header = b""

    def finish(self) -> None:
        """Nothing is held back."""
