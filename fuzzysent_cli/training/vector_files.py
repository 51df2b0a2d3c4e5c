"""Read GloVe, word2vec and fastText files in one pass. Only the rows that a model will keep are parsed."""

import codecs
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import takewhile
from pathlib import Path

import numpy as np

from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.features.semantic import WordVectors
from fuzzysent_cli.records.notes import counted, note
from fuzzysent_cli.records.opening import BLOCK_BYTES, read_chunks
from fuzzysent_cli.training.fasttext_files import MAGIC, QuantizedError, read_fasttext
from fuzzysent_cli.training.vector_rows import MOST_WIDTH, ByteStream, RowChoice

_HEADER = re.compile(rb"\s*(\d{1,12})[ \t]+(\d{1,12})[ \t\r]*\n")
_NUMBER = re.compile(rb"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?")
_HEAD_BYTES, _HEAD_LINES = 1 << 20, 50


def _zipped_chunks(path: Path) -> Iterator[bytes]:
    """GloVe and fastText are published as zip files."""
    try:
        with zipfile.ZipFile(path) as archive:
            names = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name]
            if len(names) != 1:
                listed = ", ".join(names[:5])
                raise FsentError(f"{path} holds {len(names)} files ({listed}); unpack the one that you want")
            with archive.open(names[0]) as member:
                yield from iter(lambda: member.read(BLOCK_BYTES), b"")
    except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise FsentError(f"{path}: cannot unpack it ({error}); fetch it again, or unpack it") from None


def _text_widths(head: bytes) -> Counter[int]:
    """How many numbers follow the key, in each of the first lines that has any."""
    rows = (line.split()[1:] for line in head.split(b"\n", _HEAD_LINES)[:_HEAD_LINES])
    return Counter(filter(None, (len(list(takewhile(_NUMBER.fullmatch, reversed(row)))) for row in rows)))


def _parsed(numbers: bytes, width: int) -> np.ndarray | None:
    try:
        return np.array(numbers.split(), np.float64).reshape(width).clip(-1e30, 1e30).astype(np.float32)
    except ValueError:
        return None


def _read_text(stream: ByteStream, width: int, choice: RowChoice) -> None:
    for line in filter(None, map(bytes.strip, stream.lines())):
        # Bytes split on ASCII whitespace alone, so a key such as a no-break space stays in one piece.
        key, numbers, *_ = *line.split(None, 1), b""
        if numbers.count(b" ") != width - 1 and len(fields := numbers.split()) != width:
            is_phrase = len(fields) > width and not _NUMBER.fullmatch(fields[0])
            choice.refuse("whitespace in the key" if is_phrase else "another width")
        elif word := choice.consider(key):
            choice.add(word, _parsed(numbers, width))


def _read_binary(stream: ByteStream, count: int, width: int, choice: RowChoice) -> None:
    for _ in range(count):
        # The C tool ends each row with a newline, and gensim does not.
        key, numbers = stream.until(b" ").lstrip(b"\n"), stream.take(4 * width)
        if word := choice.consider(key):
            choice.add(word, np.frombuffer(numbers, "<f4"))


def _read(path: Path, choice: RowChoice) -> WordVectors:
    stream = ByteStream(_zipped_chunks(path) if path.suffix.lower() == ".zip" else read_chunks(str(path)))
    if stream.peek(len(MAGIC)) == MAGIC:
        return read_fasttext(stream, choice)
    if stream.peek(len(codecs.BOM_UTF8)) == codecs.BOM_UTF8:
        stream.take(len(codecs.BOM_UTF8))
    if header := _HEADER.match(stream.peek(_HEAD_BYTES)):
        stream.take(header.end())
    widths = _text_widths(stream.peek(_HEAD_BYTES))
    count, width = map(int, header.groups()) if header else (0, max(widths, key=widths.__getitem__))
    if not 0 < width <= MOST_WIDTH:
        raise ValueError
    if width in widths:
        _read_text(stream, width, choice)
    # Text of another width than its header's must not pass for binary.
    elif max(widths, default=0) > 2:
        raise ValueError
    else:
        _read_binary(stream, count, width, choice)
    if choice.seen < count:
        note(f"{path}: the header promises {count:,} rows, and there are {choice.seen:,}; is it cut short?")
    return choice.table(width)


def read_vector_file(path: Path, wanted: Collection[str], keep: int) -> WordVectors:
    """The wanted words and the file's first `keep` rows, in lower case. The rows left out are counted."""
    choice = RowChoice(wanted, keep)
    try:
        vectors = _read(path, choice)
        if 2 * choice.faults.total() >= choice.seen:
            raise ValueError
    except EOFError:
        raise FsentError(f"{path}: the vectors are cut short or damaged; fetch the file again") from None
    except QuantizedError:
        raise FsentError(f"{path}: a quantised fastText model is not read; give the .bin or .vec") from None
    except ValueError:
        raise FsentError(
            f"{path}: not a vector file, or damaged; give GloVe text, or word2vec or fastText text or binary"
        ) from None
    if choice.faults:
        causes = ", ".join(f"{count:,} with {cause}" for cause, count in choice.faults.most_common())
        note(f"{path}: left out {counted(choice.faults.total(), 'row')} of {choice.seen:,}: {causes}")
    return vectors
