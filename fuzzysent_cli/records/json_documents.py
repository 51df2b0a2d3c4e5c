"""JSON that is not one record a line: an array of any size, indented objects, or the X archive's script."""

import codecs
import json
import re
from collections.abc import Iterator
from itertools import chain

from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.records.blocks import Row
from fuzzysent_cli.records.limits import LINE_TOO_LONG, MAX_LINE_BYTES, NESTED_TOO_DEEP

ARCHIVE_START = rb"\s*window\.YTD\.[\w.]{1,80} ?="
DOCUMENT_START = rb"\s*(\[\s*[{\]]|[\[{][ \t]*[\r\n])|" + ARCHIVE_START
_START_BYTES = 200

_BETWEEN_VALUES = re.compile(r"[\s,;\ufeff]*")
_SCANNER = json.JSONDecoder(parse_int=len)  # only a value's end is wanted; this takes any number of digits


def document_head(chunks: Iterator[bytes]) -> bytes:
    """Enough of the start to tell a document from JSON Lines, without waiting past one record."""
    head = b""
    for chunk in chunks:
        head += chunk
        start = head.lstrip()
        if len(start) >= _START_BYTES or len(head) > MAX_LINE_BYTES or b"\n" in start:
            break
    return head


def document_rows(file: str, head: bytes, chunks: Iterator[bytes]) -> Iterator[Row | None]:
    """Each top-level value, or each item of a top-level array, as one line."""
    pieces = codecs.iterdecode(
        chain([re.sub(b"^" + ARCHIVE_START, b"", head)], chunks), "utf-8", "surrogateescape"
    )
    text, position, line = "", 0, 1
    in_array = False
    for piece in chain(pieces, [None]):
        text, position = text[position:] + (piece or ""), 0
        while True:
            start = _BETWEEN_VALUES.match(text, position).end()  # type: ignore[union-attr]
            line += text.count("\n", position, start)
            position = start
            if start == len(text):
                break
            if text[start] == ("]" if in_array else "["):
                in_array = not in_array
                position += 1
                continue
            end = _value_end(file, line, text, start, is_last=piece is None)
            if end is None:
                break
            original = text[start:end].encode(errors="surrogateescape")
            value = original.replace(b"\n", b" ").replace(b"\r", b" ")
            if len(value) > MAX_LINE_BYTES:
                raise FsentError(f"{file}:{line}: {LINE_TOO_LONG}")
            yield Row(
                line, b'{"text":%s}' % value if in_array and value[:1] == b'"' else value, value + b"\n"
            )
            line += original.count(b"\n")
            position = end
        yield None
    if in_array:
        raise FsentError(
            f"{file}:{line}: the JSON array is cut short, with no closing ]; fetch the file again"
        )


def _value_end(file: str, line: int, text: str, start: int, is_last: bool) -> int | None:
    """Where the value at `start` ends, or None if more input may complete it."""
    try:
        end = _SCANNER.raw_decode(text, start)[1]
    except RecursionError:
        raise FsentError(f"{file}:{line}: {NESTED_TOO_DEEP}") from None
    except json.JSONDecodeError as error:
        may_go_on = "Unterminated" in error.msg or len(text) - error.pos <= len("-Infinity")
        if may_go_on and len(text) - start > MAX_LINE_BYTES:
            raise FsentError(f"{file}:{line}: {LINE_TOO_LONG}") from None
        if may_go_on and not is_last:
            return None
        line += text.count("\n", start, error.pos)
        raise FsentError(
            f"{file}:{line}: not valid JSON ({error.msg.removesuffix(' at')}); mend it"
        ) from None
    may_go_on = text[end - 1].isdigit() and end + 2 >= len(text)
    return None if may_go_on and not is_last else end
