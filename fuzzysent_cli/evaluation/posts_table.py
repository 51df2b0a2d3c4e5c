"""Predictions for reading by eye: a line a post, written as they come."""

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
_FLAGS = {"unreadable": "(in a script that the model cannot read)", "truncated": "(only the start was read)"}


def _tint(contribution: float) -> str:
    if abs(contribution) < _MATTERS:
        return ""
    return ("bold " if abs(contribution) >= _DECIDES else "") + ("green" if contribution > 0 else "red")


def _explained(explanation: dict[str, Any]) -> list[Text]:
    words = [(terminal_safe(word["word"]), word["contribution"]) for word in explanation["words"]]
    lines = [Text(" ").join(Text(word, _tint(value)) for word, value in words)]
    # Named as well as tinted, for output that has no colour.
    decisive = sorted((pair for pair in words if _tint(pair[1])), key=lambda pair: -abs(pair[1]))
    if decisive:
        lines.append(
            Text(
                "words: " + ", ".join(f"{w} {value:+.2f}" for w, value in decisive[:_MOST_WORDS_NAMED]), "dim"
            )
        )
    for phrase in explanation["phrases"]:
        lines.append(
            Text(f"phrase: {terminal_safe(phrase['text'])} ({phrase['type']}, {phrase['score']:+.2f})", "dim")
        )
    return lines


class PostsTable:
    """A writer for `transform_stream`."""

    def __init__(self, output: BinaryIO, into: str) -> None:
        self._output, self._into = output, into
        self._console = Console(highlight=False, soft_wrap=True)
        self._header = self._rendered([Text(_HEADER.format("label", "score", "conf.") + "text", "bold")])

    def _rendered(self, lines: list[Text]) -> bytes:
        if self._console.color_system is None:
            return "".join(f"{line.plain}\n" for line in lines).encode()
        with self._console.capture() as capture:
            self._console.print(*lines, sep="\n")
        return capture.get().encode()

    def _wrapped(self, lines: list[Text]) -> list[Text]:
        room = self._console.width - _INDENT
        if not self._console.is_terminal or room < 20:
            return lines
        return [
            part for line in lines for part in line.wrap(self._console, room, no_wrap=False, overflow="fold")
        ]

    def prepare(self, batch: Batch) -> bytes:
        lines = []
        for record, post in zip(batch.blanks.fill_records(batch.records), batch.texts, strict=True):
            if post is None:
                lines.append(Text("(no text)", "dim"))
                continue
            prediction = record[self._into]
            label, score = terminal_safe(prediction["label"]), prediction["score"]
            lead = Text(
                _HEADER.format(
                    label, "" if score is None else f"{score:+z.2f}", f"{prediction['confidence']:.0%}"
                )
            )
            lead.stylize(LABEL_STYLES.get(label, ""), 0, len(label))
            text = [Text(terminal_safe(" ".join(post.split())))]
            if "explanation" in prediction:
                explained = _explained(prediction["explanation"])
                # The words as the model read them, under the post if they differ from it.
                text = explained if explained[0].plain == text[0].plain else text + explained
            text += [Text(note, "dim") for flag, note in _FLAGS.items() if flag in prediction]
            first, *rest = self._wrapped(text)
            lines += [lead + first, *(Text(" " * _INDENT) + line for line in rest)]
        return self._rendered(lines)

    def write(self, lines: bytes) -> None:
        write_all(self._output, self._header + lines)
        self._header = b""

    def finish(self) -> None:
        """Nothing is held back."""
