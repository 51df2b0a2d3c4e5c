"""The one reader behind every command."""

from collections.abc import Iterator

from fuzzysent_cli.records.blocks import BLOCK_LINES, Block, json_lines_blocks
from fuzzysent_cli.records.opening import as_utf8, display_name, read_chunks
from fuzzysent_cli.records.parsing import process_block
from fuzzysent_cli.records.source import Batch, Source
from fuzzysent_cli.records.tally import tallied


def read_batches(source: Source, *, need_text: bool = True) -> Iterator[Batch]:
    """The posts, as they arrive. What was left out is counted on stderr at the end."""
    blocks = read_blocks(source, need_text)
    outcomes = (process_block(block, source, lambda batch: batch, need_text) for block in blocks)
    return tallied(outcomes, source, need_text)


def read_blocks(source: Source, need_text: bool = True, size: int = BLOCK_LINES) -> Iterator[Block]:
    for path in source.paths or ("-",):
        file = display_name(path)
        yield from json_lines_blocks(file, as_utf8(file, read_chunks(path), source.encoding), size)
