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
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain
from typing import Any, TypeVar

Item = TypeVar("Item")
Gathered = TypeVar("Gathered")
Result = TypeVar("Result")

_SECONDS_BETWEEN_REPORTS = 5
_MOST_DEFAULT_THREADS = 8
_MOST_CELLS_FORKED = 10_000_000  # schedulers count a copy's memory in full, although most of it is shared
_SHARES_A_WORKER = 24
_BATCH = 50  # items that are sent to a worker at once
_CAN_FORK = sys.platform == "linux"
_early: list[tuple[Executor, ExitStack]] = []  # the pool of `early_workers`, and what ends it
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
        try:
            yield from _in_order(pool, function, items, threads)
        finally:
            pool.shutdown(cancel_futures=True)  # a stopped run waits only for what has begun


def forked_map(function: Callable[[Item], Result], items: Sequence[Item], threads: int, cells: int) -> Iterator[Result]:
    """As `ordered_map`, for work that is many short NumPy calls, on data of so many `cells`.

    `function` may run in a copy of this process, so it must change nothing, and its results must pickle.
    """
    if threads == 1 or len(items) < 3 or cells > _MOST_CELLS_FORKED or not _CAN_FORK:
        return _with_progress(ordered_map(function, items, threads), len(items))
    return _with_progress(_forked(function, items, threads), len(items))


@contextmanager
def early_workers(threads: int) -> Iterator[None]:
    """Fork workers for the next `gathered_map` now. Large data that are read afterwards are then no part of them."""
    with ExitStack() as stack:
        if threads > 1 and _CAN_FORK:
            _early.append((stack.enter_context(_processes(threads, list)), stack))
            stack.callback(_early.clear)
        yield


def gathered_map(
    function: Callable[[Gathered], Result],
    gather: Callable[[Item], Gathered],
    items: Sequence[Item],
    threads: int,
    cells: int,
) -> Iterator[Result]:
    """As `forked_map` of `function(gather(item))`. Any `early_workers` are sent `function` and what was gathered."""
    if not _early:
        yield from forked_map(lambda item: function(gather(item)), items, threads, cells)
        return
    pool, stack = _early.pop()
    batches = (list(map(gather, items[start : start + _BATCH])) for start in range(0, len(items), _BATCH))
    with stack:
        results = _in_order(pool, partial(_of_each, function), batches, threads)
        yield from _with_progress(chain.from_iterable(results), len(items))


def available_cores() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def default_threads() -> int:
    """What a command uses unless it is told otherwise. More would gain little, and each worker takes memory."""
    return min(available_cores(), _MOST_DEFAULT_THREADS)


def _in_order(pool: Executor, function: Callable[[Item], Result], items: Iterable[Item], size: int) -> Iterator[Result]:
    pending: deque[Future[Result]] = deque()
    for item in items:
        pending.append(pool.submit(function, item))
        if len(pending) > 2 * size:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def _with_progress(results: Iterator[Result], count: int) -> Iterator[Result]:
    shown = time.monotonic()
    for done, result in enumerate(results, start=1):
        if _listeners and time.monotonic() > shown + _SECONDS_BETWEEN_REPORTS:
            _listeners[-1](f"{done / count:.0%} done")
            shown = time.monotonic()
        yield result


def _forked(function: Callable[[Item], Result], items: Sequence[Item], threads: int) -> Iterator[Result]:
    # The first item is done here, if that holds up little, so that the copies need not each load or compile kernels.
    first = int(len(items) > _SHARES_A_WORKER * threads)
    yield from map(function, items[:first])
    step = len(items) // (threads * _SHARES_A_WORKER) + 1
    shares = [slice(start, start + step) for start in range(first, len(items), step)]
    with _processes(min(threads, len(shares)), lambda share: _of_each(function, items[share])) as pool:
        for future in [pool.submit(_do, share) for share in shares]:
            yield from future.result()


@contextmanager
def _processes(count: int, work: Callable[[Any], list[Any]]) -> Iterator[Executor]:
    """Copies of this process as it is now, in which `_do` calls `work`."""
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    lifeline = os.pipe()
    pool = ProcessPoolExecutor(count, get_context("fork"), _start_worker, (work, *lifeline))
    try:
        with warnings.catch_warnings():
            # The only other threads are Arrow's pool, which renews itself after a fork, and a job's checksums of its
            # inputs, which share no lock with the work.
            warnings.filterwarnings("ignore", "This process .* is multi-threaded", DeprecationWarning)
            pool.submit(int)  # the first task starts all the workers
        yield pool
        pool.shutdown()
    except BrokenExecutor:
        raise OSError("A worker was killed, most likely for want of memory. Lower --threads.") from None
    finally:
        for end in lifeline:
            os.close(end)
        pool.shutdown()


def _of_each(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    return list(map(function, items))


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
