"""From a block to a batch, setting aside the lines that cannot be used."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from fuzzysent_cli.records.blocks import Block
from fuzzysent_cli.records.fields import AmbiguousFieldError
from fuzzysent_cli.records.json_lines import MalformedError, parse_lines
from fuzzysent_cli.records.posts import plain_texts, posts_in
from fuzzysent_cli.records.source import Batch, RecordError, Source

Result = TypeVar("Result")


class Fault(NamedTuple):
    where: str
    cause: str
    original: bytes
    skippable: bool = True


@dataclass
class Outcome(Generic[Result]):
    """What came of one block. No result is from after a fault that stops the run."""

    results: list[Result] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    posts: int = 0
    textless: int = 0
    events: int = 0
    textless_fields: list[str] = field(default_factory=list)


def process_block(
    block: Block, source: Source, work: Callable[[Batch], Result], need_text: bool = True
) -> Outcome[Result]:
    """Run `work` on the block's posts. A record that it refuses counts as a malformed line."""
    lines = block.data.splitlines()
    outcome: Outcome[Result] = Outcome()
    faults: dict[int, Exception] = {index: MalformedError(cause) for index, cause in block.faults.items()}

    def stops(error: Exception) -> bool:
        return source.on_error == "stop" or isinstance(error, AmbiguousFieldError)

    def first_stop() -> int:
        return min((index for index, error in faults.items() if stops(error)), default=len(lines))

    spans = [range(first_stop())]
    while spans:
        span = spans.pop()
        batch = Batch([], [], block.file)
        part = lines[span.start : span.stop]
        values = parse_lines(part, block.data if len(part) == len(lines) else b"\n".join(part))
        events = 0
        if texts := plain_texts(values, source):
            batch.records, batch.texts = values, texts
            batch.lines = block.lines[span.start : span.stop]
            origins: range | list[int] = span
        else:
            origins = []
            for index, value in zip(span, values, strict=True):
                try:
                    if isinstance(value, MalformedError):
                        raise value
                    posts = [] if value is None else posts_in(value, source, need_text)
                except (MalformedError, AmbiguousFieldError) as error:
                    faults[index] = error.with_traceback(None)
                    if stops(error):
                        spans.clear()
                        break
                    continue
                for post in posts:
                    if post is None:
                        events += 1
                    else:
                        batch.records.append(post[0])
                        batch.texts.append(post[1])
                        origins.append(index)
            batch.lines = [block.lines[index] for index in origins]
        textless = batch.texts.count(None)
        fields = list(batch.records[batch.texts.index(None)]) if textless else []
        try:
            if batch.records:
                outcome.results.append(work(batch))
        except RecordError as error:
            # `work` may have changed the records, so parse the others anew. Halving what follows
            # keeps a block full of refusals from taking quadratic time.
            refused = origins[error.index]
            faults[refused] = MalformedError(error.cause)
            middle = (refused + 1 + span.stop) // 2
            after = (
                [] if source.on_error == "stop" else [range(middle, span.stop), range(refused + 1, middle)]
            )
            spans += filter(None, [*after, range(span.start, refused)])
            continue
        outcome.posts += len(origins)
        outcome.events += events
        outcome.textless += textless
        outcome.textless_fields = outcome.textless_fields or fields

    for index, fault in sorted(faults.items()):
        original = block.originals[index] if block.originals else lines[index] + b"\n"
        outcome.faults.append(
            Fault(f"{block.file}:{block.lines[index]}", str(fault), original, not stops(fault))
        )
    return outcome
