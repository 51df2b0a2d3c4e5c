"""What a run left out: stopping or skipping, the rejects file, and the closing counts."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.records.notes import counted, note
from fuzzysent_cli.records.parsing import Outcome
from fuzzysent_cli.records.source import Source

_FIELDS_SHOWN = 20


def no_text_error(fields: list[str], source: Source, subject: str = "no record has text") -> FsentError:
    named = f" in {source.text_field!r}" if source.text_field else ""
    seen = ", ".join(repr(name[:40]) for name in fields[:_FIELDS_SHOWN] if name != "fsent") or "none"
    more = ", ..." if len(fields) > _FIELDS_SHOWN else ""
    return FsentError(f"{subject}{named} (fields seen: {seen}{more}); name the right one with --text-field")


def tallied[Result](outcomes: Iterable[Outcome[Result]], source: Source, need_text: bool) -> Iterator[Result]:
    """The results in order, up to the first fault that stops the run."""
    posts = textless = events = skipped = 0
    first_skipped = ""
    fields: list[str] = []
    with ExitStack() as stack:
        rejects = stack.enter_context(Path(source.rejects).open("ab")) if source.rejects else None
        for outcome in outcomes:
            yield from outcome.results
            posts += outcome.posts
            textless += outcome.textless
            events += outcome.events
            fields = fields or outcome.textless_fields
            for fault in outcome.faults:
                if not fault.skippable:
                    raise FsentError(f"{fault.where}: {fault.cause}")
                skipped += bool(fault.cause)
                first_skipped = first_skipped or f"{fault.where}: {fault.cause}"
                if rejects:
                    rejects.write(fault.original)
            if rejects:
                rejects.flush()

    if skipped and not posts and not events:
        raise FsentError(f"no record could be read ({counted(skipped, 'line')} skipped); {first_skipped}")
    if skipped:
        kept = f", kept in {source.rejects}" if source.rejects else ""
        note(f"skipped {counted(skipped, 'malformed line')}{kept}; the first was {first_skipped}")
    if events:
        note(
            f"left out {counted(events, 'event')} that {'is not a post' if events == 1 else 'are not posts'}"
        )
    if need_text and textless:
        if textless == posts:
            raise no_text_error(fields, source)
        note(f"{textless:,} of {counted(posts, 'record')} had no text")
