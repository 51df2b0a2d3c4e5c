"""Forked workers that keep the order of their blocks."""

import os
import pickle
import signal
import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, BinaryIO, NoReturn

from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.records.blocks import Block
from fuzzysent_cli.records.notes import hold_notes, note_once
from fuzzysent_cli.records.opening import widen_pipe

# A block's result or error, and the notes that came of it.
Answer = tuple[Any, list[str]]
Slot = SimpleQueue[Answer]

# The blocks under way or waiting: enough that no stage of a pipe idles, and so few that memory stays flat.
_BLOCKS_A_WORKER, _SPARE_BLOCKS = 2, 4
# A worker yields to the process that feeds it, or each new block would wait out a time slice.
_NICENESS = 3


def _send(message: Block | Answer, pipe: BinaryIO) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


class _Worker:
    def __init__(self, work: Callable[[Block], Any], siblings: list[_Worker]) -> None:
        task_reader, task_writer = os.pipe()
        result_reader, result_writer = os.pipe()
        widen_pipe(task_writer)
        widen_pipe(result_writer)
        self.tasks, self.results = os.fdopen(task_writer, "wb"), os.fdopen(result_reader, "rb")
        self.pid: int | None = os.fork()
        if self.pid == 0:
            _serve(work, task_reader, result_writer, [*siblings, self])
        os.close(task_reader)
        os.close(result_writer)

    def _ask(self, block: Block) -> Answer:
        try:
            _send(block, self.tasks)
            return pickle.load(self.results)
        except OSError, EOFError, pickle.UnpicklingError:
            code = self.stop()
            cause = signal.strsignal(-code) if code < 0 else f"exit status {code}"
            remedy = "if memory ran out, use fewer --jobs"
            return FsentError(f"a worker process died ({cause}), so the output is incomplete; {remedy}"), []
        except Exception as error:
            return error, []

    def attend(self, tasks: SimpleQueue[tuple[Block, Slot] | None]) -> None:
        while task := tasks.get():
            block, slot = task
            slot.put(self._ask(block))
        self.close()

    def close(self) -> None:
        self.results.close()
        with suppress(BrokenPipeError):
            self.tasks.close()

    def stop(self) -> int:
        pid, self.pid = self.pid, None
        if pid:
            with suppress(ProcessLookupError, ChildProcessError):
                os.kill(pid, signal.SIGKILL)
                return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        return 0


def _serve(work: Callable[[Block], Any], tasks: int, results: int, workers: list[_Worker]) -> NoReturn:
    """A worker's life. It ends when its pipes close, however the parent went."""
    try:
        for worker in workers:
            worker.close()
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        with suppress(OSError):
            os.nice(_NICENESS)
        notes = hold_notes()
        reader, writer = os.fdopen(tasks, "rb"), os.fdopen(results, "wb")
        while True:
            block = pickle.load(reader)
            try:
                result = work(block)
            except Exception as error:
                result = error
            _send((result, notes), writer)
            notes.clear()
    finally:
        os._exit(1)


def _started(target: Callable[..., None], *arguments: Any) -> bool:
    with suppress(RuntimeError):  # the limit of processes counts threads too
        threading.Thread(target=target, args=arguments, daemon=True).start()
        return True
    return False


def map_in_workers[Result](
    work: Callable[[Block], Result], blocks: Iterator[Block], jobs: int
) -> Generator[Result]:
    """`map(work, blocks)` in other processes. Threads read and send, so that no result waits for input."""
    workers: list[_Worker] = []
    with suppress(OSError):  # at the system's limit of processes, do with those there are
        while len(workers) < jobs:
            workers.append(_Worker(work, workers))
    # The blocks that wait for a worker, and a slot for each block's answer, in order.
    tasks: SimpleQueue[tuple[Block, Slot] | None] = SimpleQueue()
    turns: SimpleQueue[Slot | None] = SimpleQueue()
    room: SimpleQueue[bool] = SimpleQueue()
    for _ in range(_BLOCKS_A_WORKER * len(workers) + _SPARE_BLOCKS):
        room.put(True)

    def feed() -> None:
        try:
            for block in blocks:
                if not room.get():
                    break
                turns.put(slot := Slot())
                tasks.put((block, slot))
        except Exception as error:
            turns.put(slot := Slot())
            slot.put((error, []))
        finally:
            turns.put(None)

    try:
        if not (workers and all(_started(worker.attend, tasks) for worker in workers) and _started(feed)):
            yield from map(work, blocks)
            return
        while turn := turns.get():
            result, notes = turn.get()
            for message in notes:
                note_once(message)
            if isinstance(result, Exception):
                raise result
            room.put(True)
            yield result
    finally:
        room.put(False)
        for worker in workers:
            tasks.put(None)
            worker.stop()
