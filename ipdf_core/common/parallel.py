"""Run one function over many blocks, a thread a core."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache
from itertools import chain, islice
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

_FEWEST_ROWS = 16
_thread = threading.local()
_lock = threading.Lock()
_limit = ExitStack()
_users = 0
_cores: int | None = None
# The counterpart of `in_threads` on a cluster, while one is in use.
cluster: ContextVar[Callable[..., Iterator[Any]] | None] = ContextVar("cluster", default=None)


def use_cores(count: int | None) -> None:
    """Limit this process to `count` cores; None is all of them."""
    global _cores
    _cores = count
    if count:
        import scipy.linalg  # noqa: F401  its BLAS can be limited only once it is loaded

        _controller().limit(limits=count, user_api="blas")


def cores() -> int:
    if _cores:
        return _cores
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def equal_share(length: int, most: int) -> int:
    """A size of blocks, `most` or fewer, that gives every core as many of `length` rows."""
    rounds = max(-(-length // (most * cores())), 1)
    return min(max(-(-length // (rounds * cores())), _FEWEST_ROWS), most)


def in_threads(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """`map` in order, with only a few results waiting at a time. Nested calls run serially."""
    rest = iter(items)
    first = list(islice(rest, 2))
    if len(first) < 2 or getattr(_thread, "is_worker", False):
        yield from map(function, chain(first, rest))
        return

    with _one_blas_thread():
        pool = ThreadPoolExecutor(cores())
        futures = (pool.submit(_as_worker, function, item) for item in chain(first, rest))
        try:
            yield from map(Future.result, read_ahead(futures, 2 * cores()))
        finally:
            pool.shutdown(cancel_futures=True)


def on_workers(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """`in_threads`, for work that may go to the `cluster`."""
    return (cluster.get() or in_threads)(function, items)


def read_ahead(items: Iterable[Item], count: int) -> Iterator[Item]:
    """`items`, each given only once `count` later ones have been taken."""
    waiting: deque[Item] = deque()
    for item in items:
        waiting.append(item)
        if len(waiting) > count:
            yield waiting.popleft()
    while waiting:
        yield waiting.popleft()


def for_each(function: Callable[[Item], object], items: Iterable[Item]) -> None:
    """`in_threads` for a function that writes its result in place."""
    deque(in_threads(function, items), maxlen=0)


def alone(function: Callable[[Item], Result], item: Item) -> Result:
    """Call `function` on one core, from a thread of somebody else's pool."""
    with _one_blas_thread():
        return _as_worker(function, item)


def _as_worker(function: Callable[[Item], Result], item: Item) -> Result:
    _thread.is_worker = True
    return function(item)


def _controller() -> ThreadpoolController:
    return _of_loaded_libraries("scipy.linalg" in sys.modules)  # SciPy has a BLAS of its own


@cache
def _of_loaded_libraries(with_scipy: bool) -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def _one_blas_thread() -> Iterator[None]:
    """A thread a block beats threaded BLAS. The limit is process-wide, so count its users."""
    global _users
    with _lock:
        if not _users:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()
