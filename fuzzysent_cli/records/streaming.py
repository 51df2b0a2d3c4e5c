"""Read, transform and write, as the input arrives."""

import os
import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from itertools import chain
from typing import Any, BinaryIO

from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.records.blocks import BLOCK_LINES, Block
from fuzzysent_cli.records.opening import all_regular_files, widen_pipe
from fuzzysent_cli.records.parsing import Outcome, process_block
from fuzzysent_cli.records.reading import read_blocks
from fuzzysent_cli.records.source import Batch, Source
from fuzzysent_cli.records.tally import tallied
from fuzzysent_cli.records.writing import JsonLinesWriter

# A block this large means that input is waiting. A live stream's are smaller, and need no workers.
_BACKLOG_BYTES = 32 << 10


def transform_stream(
    source: Source,
    transform: Callable[[Batch], None],
    *,
    jobs: int = 1,
    format: str = "jsonl",
    into: str = "prediction",
    output: BinaryIO | None = None,
    batch_size: int = BLOCK_LINES,
    writer: Any = None,
) -> None:
    """Write each batch as `transform` leaves it, in order. It may run in forked workers.

    It must rewrite or drop the stages' working fields, which may reach it as `Batch.lifted`.
    """
    output, source = output or sys.stdout.buffer, replace(source, lifts_work=True)
    with suppress(OSError):
        widen_pipe(output.fileno())

    if format == "jsonl":
        writer = JsonLinesWriter(output)
    elif writer is None:
        from fuzzysent_cli.records.table_writing import TableWriter

        writer = TableWriter(
            output, "\t" if format == "tsv" else ",", live=not all_regular_files(source.paths), into=into
        )

    def transformed(batch: Batch) -> Any:
        transform(batch)
        return writer.prepare(batch)

    def work(block: Block) -> Outcome[Any]:
        return process_block(block, source, transformed)

    with closing(_outcomes(work, read_blocks(source, size=batch_size), jobs)) as outcomes:
        try:
            for prepared in tallied(outcomes, source, need_text=True):
                writer.write(prepared)
        except FsentError:
            writer.finish()  # the records before a fault still get out
            raise
    writer.finish()


def _outcomes(
    work: Callable[[Block], Outcome[Any]], blocks: Iterator[Block], jobs: int
) -> Generator[Outcome[Any]]:
    can_fork = jobs > 1 and hasattr(os, "fork")
    for number, block in enumerate(blocks):
        # The first block is done here, so that what it loads and caches is there for every worker.
        if can_fork and number and len(block.data) >= _BACKLOG_BYTES:
            from fuzzysent_cli.records.workers import map_in_workers

            yield from map_in_workers(work, chain([block], blocks), jobs)
            return
        yield work(block)
