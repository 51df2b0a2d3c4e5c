"""Hand tasks to a Dask scheduler, and never wait for it in silence."""

import logging
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue

import dask
from dask.utils import parse_timedelta
from distributed import Client, Future, KilledWorker

from fuzzysent_cli.errors import FsentError, brief
from fuzzysent_cli.model.cluster.task import Result, Task, UnfitWorkerError
from fuzzysent_cli.records.notes import note

_RETRIES = 2
_POLL_SECONDS = 1


def _patience() -> float:
    return parse_timedelta(dask.config.get("distributed.comm.timeouts.connect"))


def _cause(error: BaseException) -> str:
    return brief(error.__cause__ or error) or type(error).__name__


@contextmanager
def connect(address: str) -> Iterator[Client]:
    # Dask logs a traceback for each fault, and those that matter are reported here in a line.
    logging.disable()
    warnings.filterwarnings("ignore", module="distributed")
    try:
        client = Client(address, set_as_default=False)
    except Exception as error:
        raise FsentError(
            f"cannot reach a Dask scheduler at {address} ({_cause(error)}); "
            "give the address that `dask scheduler` prints"
        ) from None
    try:
        yield client
    finally:
        with suppress(OSError):
            client.close(timeout=_patience())


def results(
    client: Client, work: Callable[[Task], Result], tasks: Sequence[Task]
) -> Iterator[tuple[Task, Result]]:
    """As they finish. Dask gives a dead worker's tasks to the others."""
    futures = client.map(work, tasks, key="fsent", pure=False, retries=_RETRIES)
    waiting = dict(zip(futures, tasks, strict=True))
    done: SimpleQueue[Future] = SimpleQueue()
    for future in waiting:
        future.add_done_callback(done.put)
    try:
        while waiting:
            future = _next_done(client, done)
            yield waiting.pop(future), _result(future)
    except (OSError, CancelledError) as error:
        raise FsentError(
            f"lost the scheduler ({_cause(error)}); start it, then run this again to carry on"
        ) from None


def _next_done(client: Client, done: SimpleQueue[Future]) -> Future:
    deadline = None
    while True:
        with suppress(Empty):
            return done.get(timeout=_POLL_SECONDS)
        if client.scheduler is None:
            raise ConnectionError("it closed the connection")
        if client.nthreads(callback_timeout=_patience()):
            deadline = None
        elif deadline is None:
            note(f"the scheduler has no workers; waiting up to {_patience():g} s for one")
            deadline = time.monotonic() + _patience()
        elif time.monotonic() > deadline:
            raise FsentError("no worker came; start one with `dask worker`, then run this again to carry on")


def _result(future: Future) -> Result:
    try:
        error = future.exception() if future.status == "error" else None
    except Exception as unreadable:
        error = unreadable
    if error is None:
        return future.result()
    if isinstance(error, UnfitWorkerError):
        raise error
    if isinstance(error.__cause__ or error, ImportError) or "deserializ" in str(error):
        raise FsentError(
            f"the cluster cannot load fsent ({_cause(error)}); "
            "install the same fsent and Python for the scheduler and every worker"
        )
    if isinstance(error, KilledWorker):
        return Result(error="every worker that took it died; check the workers' logs")
    return Result(
        error=str(error) if isinstance(error, FsentError) else f"failed on a worker: {_cause(error)}"
    )
