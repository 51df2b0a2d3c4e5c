"""Forked workers that keep the order of their blocks."""

import os
import pickle
import signal
import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, NoReturn, TypeVar

from fuzzysent_cli.errors import FsentError
from fuzzysent_cli.records.blocks import Block
from fuzzysent_cli.records.notes import hold_notes, note_once
from fuzzysent_cli.records.opening import widen_pipe

Result = TypeVar("Result")

# One block to work on and one waiting, so that a worker never idles and memory stays flat.
_BLOCKS_A_WORKER = 2


class _Worker:
    def __init__(self, work: Callable[[Block], Any], siblings: list["_Worker"]) -> None:
        task_reader, self.tasks = os.pipe()
        result_reader, result_writer = os.pipe()
        widen_pipe(self.tasks)
        widen_pipe(result_writer)
        self.results = os.fdopen(result_reader, "rb")
        self.pid: int | None = os.fork()
        if self.pid == 0:
            _serve(work, task_reader, result_writer, [*siblings, self])
        os.close(task_reader)
        os.close(result_writer)

    def send(self, block: Block) -> None:
        data = memoryview(pickle.dumps(block))
        with suppress(BrokenPipeError):  # `receive` reports the death, in its turn
            while data:
                data = data[os.write(self.tasks, data) :]

    def receive(self) -> Any:
        try:
            result, notes = pickle.load(self.results)
        except (EOFError, pickle.UnpicklingError):
            code = self.stop()
            cause = signal.strsignal(-code) if code < 0 else f"exit status {code}"
            raise FsentError(
                f"a worker process died ({cause}), so the output is incomplete; "
                "if memory ran out, use fewer --jobs"
            ) from None
        for message in notes:
            note_once(message)
        if isinstance(result, Exception):
            raise result
        return result

    def stop(self) -> int:
        pid, self.pid = self.pid, None
        self.results.close()
        if pid:
            with suppress(ProcessLookupError, ChildProcessError):
                os.kill(pid, signal.SIGKILL)
                return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        return 0


def _serve(work: Callable[[Block], Any], tasks: int, results: int, workers: list[_Worker]) -> NoReturn:
    """A worker's life. It ends when its pipes close, however the parent went."""
    try:
        for worker in workers:
            os.close(worker.tasks)
            worker.results.close()
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        notes = hold_notes()
        reader, writer = os.fdopen(tasks, "rb"), os.fdopen(results, "wb")
        while True:
            block = pickle.load(reader)
            try:
                result = work(block)
            except Exception as error:
                result = error
            pickle.dump((result, notes), writer)
            writer.flush()
            notes.clear()
    finally:
        os._exit(1)


def map_in_workers(
    work: Callable[[Block], Result], blocks: Iterator[Block], jobs: int
) -> Generator[Result, None, None]:
    """`map(work, blocks)` in other processes. A thread reads, so that no result waits for input."""
    workers: list[_Worker] = []
    with suppress(OSError):  # at the system's limit of processes, do with those there are
        while len(workers) < jobs:
            workers.append(_Worker(work, workers))
    if not workers:
        yield from map(work, blocks)
        return
    free: SimpleQueue[_Worker | None] = SimpleQueue()
    turns: SimpleQueue[_Worker | Exception | None] = SimpleQueue()

    def feed() -> None:
        try:
            for block in blocks:
                if (worker := free.get()) is None:
                    break
                turns.put(worker)
                worker.send(block)
        except Exception as error:
            turns.put(error)
        finally:
            for each in workers:
                os.close(each.tasks)
            turns.put(None)

    try:
        for worker in workers * _BLOCKS_A_WORKER:
            free.put(worker)
        threading.Thread(target=feed, daemon=True).start()
        while turn := turns.get():
            if isinstance(turn, Exception):
                raise turn
            result = turn.receive()
            free.put(turn)
            yield result
    finally:
        free.put(None)
        for worker in workers:
            worker.stop()
