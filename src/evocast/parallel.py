"""Spreads independent pieces of work over threads, or over processes where Python's lock would serialise them.

The fork pool is hand-written for its speed. On two cores, 1,000 exomes are clustered in 0.92 s by one thread, 0.73 s by
two threads, 1.75 s by joblib's processes, which import and load every kernel afresh, and 0.53 s by forked processes
(benchmarks/workers.py). Unlike those of the standard library's pools, its workers end when their parent is killed.
"""

import os
import signal
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_SECONDS_BETWEEN_REPORTS = 5
_MOST_DEFAULT_THREADS = 8
_MOST_CELLS_FORKED = 10_000_000  # each process would come to hold its own copy of much of larger data
_SHARES_A_WORKER = 24
_work: Callable[[slice], list[Any]]  # in a forked process
_listeners: list[Callable[[str], None]] = []


@contextmanager
def reporting_to(listener: Callable[[str], None]) -> Iterator[None]:
    """Within this, a long `forked_map` says every few seconds how far it has come."""
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.pop()


def ordered_map(function: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    """Like `map`, on threads. Only a few items are taken ahead, so a stream never piles up in memory."""
    if threads == 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[Result]] = deque()
        try:
            for item in items:
                pending.append(pool.submit(function, item))
                if len(pending) > 2 * threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)  # a stopped run waits only for what has begun


def forked_map(function: Callable[[Item], Result], items: Sequence[Item], threads: int, cells: int) -> Iterator[Result]:
    """As `ordered_map`, for work that is many short NumPy calls, on data of so many `cells`.

    `function` may run in a copy of this process, so it must change nothing, and its results must pickle.
    """
    shown = time.monotonic()
    for done, result in enumerate(_forked(function, items, threads, cells), start=1):
        if _listeners and time.monotonic() > shown + _SECONDS_BETWEEN_REPORTS:
            _listeners[-1](f"{done / len(items):.0%} done")
            shown = time.monotonic()
        yield result


def available_cores() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def default_threads() -> int:
    """What a command uses unless it is told otherwise. More would gain little, and each worker takes memory."""
    return min(available_cores(), _MOST_DEFAULT_THREADS)


def _forked(function: Callable[[Item], Result], items: Sequence[Item], threads: int, cells: int) -> Iterator[Result]:
    if threads == 1 or len(items) < 3 or cells > _MOST_CELLS_FORKED or sys.platform != "linux":
        yield from ordered_map(function, items, threads)
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    # The first item is done here, if that holds up little, so that the copies need not each load or compile kernels.
    first = int(len(items) > 2 * threads)
    yield from map(function, items[:first])
    step = len(items) // (threads * _SHARES_A_WORKER) + 1
    shares = [slice(start, start + step) for start in range(first, len(items), step)]
    lifeline = os.pipe()

    def work(share: slice) -> list[Result]:
        return list(map(function, items[share]))

    pool = ProcessPoolExecutor(min(threads, len(shares)), get_context("fork"), _start_worker, (work, *lifeline))
    try:
        with warnings.catch_warnings():
            # The only other threads are Arrow's pool, which renews itself after a fork, and a job's checksums of its
            # inputs, which share no lock with the work.
            warnings.filterwarnings("ignore", "This process .* is multi-threaded", DeprecationWarning)
            futures = [pool.submit(_do, share) for share in shares]
        for future in futures:
            yield from future.result()
        pool.shutdown()
    except BrokenExecutor:
        raise OSError("A worker was killed, most likely for want of memory. Lower --threads.") from None
    finally:
        for end in lifeline:
            os.close(end)
        pool.shutdown()


def _start_worker(work: Callable[[slice], list[Any]], watched: int, held: int) -> None:
    """A worker ends as soon as its parent lets go of the pipe, whether by an error or by being killed."""
    global _work
    _work = work
    os.close(held)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=lambda: os._exit(len(os.read(watched, 1))), daemon=True).start()


def _do(share: slice) -> list[Any]:
    return _work(share)
