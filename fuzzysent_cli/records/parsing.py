"""From a block to a batch, setting aside the lines that cannot be used."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from fuzzysent_cli.records.blocks import Block
from fuzzysent_cli.records.fields import AmbiguousFieldError
from fuzzysent_cli.records.json_lines import MalformedError, parse_lines
from fuzzysent_cli.records.lifting import lift_work
from fuzzysent_cli.records.posts import plain_batch, posts_in
from fuzzysent_cli.records.source import Batch, RecordError, Source


class Fault(NamedTuple):
    where: str
    cause: str
    original: bytes
    skippable: bool = True


@dataclass
class Outcome[Result]:
    """What came of one block. No result is from after a fault that stops the run."""

    results: list[Result] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    posts: int = 0
    textless: int = 0
    events: int = 0
    textless_fields: list[str] = field(default_factory=list)


class _Parsed(NamedTuple):
    batch: Batch
    origins: Sequence[int]  # the position in the block of each record's line
    events: int
    faults: dict[int, Exception]


def _stops_the_run(error: Exception, source: Source) -> bool:
    return source.on_error == "stop" or isinstance(error, AmbiguousFieldError)


def _parse_span(block: Block, span: range, source: Source, need_text: bool) -> _Parsed:
    lifted = lift_work(block.data, len(span)) if source.lifts_work and len(span) == len(block.lines) else None
    if lifted and (batch := plain_batch(lifted[0], source)):
        batch.file, batch.lines, batch.lifted = block.file, block.lines, lifted[1]
        return _Parsed(batch, span, 0, {})
    values = parse_lines(block.json_lines[span.start : span.stop])
    if batch := plain_batch(values, source):
        batch.file, batch.lines = block.file, block.lines[span.start : span.stop]
        return _Parsed(batch, span, 0, {})

    batch = Batch([], [], block.file)
    origins: list[int] = []
    events = 0
    faults: dict[int, Exception] = {}
    for index, value in zip(span, values, strict=True):
        try:
            if isinstance(value, MalformedError):
                raise value
            posts = [] if value is None else posts_in(value, source, need_text)
        except (MalformedError, AmbiguousFieldError) as error:
            faults[index] = error.with_traceback(None)
            if _stops_the_run(error, source):
                break
            continue
        events += posts.count(None)
        for record, text in filter(None, posts):
            batch.records.append(record)
            batch.texts.append(text)
            origins.append(index)
    batch.lines = [block.lines[index] for index in origins]
    return _Parsed(batch, origins, events, faults)


def process_block[Result](
    block: Block, source: Source, work: Callable[[Batch], Result], need_text: bool = True
) -> Outcome[Result]:
    """Run `work` on the block's posts. A record that it refuses counts as a malformed line."""
    count = len(block.lines)
    outcome: Outcome[Result] = Outcome()
    faults: dict[int, Exception] = {index: MalformedError(cause) for index, cause in block.faults.items()}
    skipping = source.on_error == "skip"
    spans = [range(count if skipping else min(faults, default=count))]
    while spans:
        span = spans.pop()
        batch, origins, events, found = _parse_span(block, span, source, need_text)
        faults |= found
        if any(_stops_the_run(error, source) for error in found.values()):
            spans.clear()
        textless = batch.textless
        fields = list(batch.records[textless[0]]) if textless else []
        try:
            if batch.records:
                outcome.results.append(work(batch))
        except RecordError as error:
            # `work` may have changed the records, so the others are parsed anew. Halving what follows
            # keeps a block full of refusals from taking quadratic time.
            refused = origins[error.index]
            faults[refused] = MalformedError(error.cause)
            middle = (refused + 1 + span.stop) // 2
            after = [range(middle, span.stop), range(refused + 1, middle)] if skipping else []
            spans += filter(None, [*after, range(span.start, refused)])
            continue
        outcome.posts += len(origins)
        outcome.events += events
        outcome.textless += len(textless)
        outcome.textless_fields = outcome.textless_fields or fields

    for index, fault in sorted(faults.items()):
        where = f"{block.file}:{block.lines[index]}"
        original = block.originals[index] if block.originals else block.json_lines[index] + b"\n"
        outcome.faults.append(Fault(where, str(fault), original, not _stops_the_run(fault, source)))
    return outcome
