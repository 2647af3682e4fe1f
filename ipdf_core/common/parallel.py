"""Run one function over many blocks, a thread a core."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from itertools import chain, islice
from typing import Any, Protocol, TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

_thread = threading.local()
_lock = threading.Lock()
_limit = ExitStack()
_users = 0
_cores: int | None = None


class Mapper(Protocol):
    """An ordered `map`: `in_threads`, or its counterpart on a cluster."""

    def __call__(
        self, function: Callable[[Any], Result], items: Iterable[Any]
    ) -> Iterator[Result]: ...


def use_cores(count: int | None) -> None:
    """Limit this process to `count` cores; None is all of them."""
    global _cores
    _cores = count
    if count:
        _controller().limit(limits=count, user_api="blas")


def cores() -> int:
    if _cores:
        return _cores
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def in_threads(
    function: Callable[[Item], Result], items: Iterable[Item], jobs: int | None = None
) -> Iterator[Result]:
    """`map` in order, with only a few results waiting at a time. Nested calls run serially."""
    jobs = jobs or cores()
    rest = iter(items)
    first = list(islice(rest, 2))
    if len(first) < 2 or getattr(_thread, "is_worker", False):
        yield from map(function, chain(first, rest))
        return

    with _one_blas_thread():
        pool = ThreadPoolExecutor(jobs)
        waiting: deque[Future[Result]] = deque()
        try:
            for item in chain(first, rest):
                waiting.append(pool.submit(_as_worker, function, item))
                if len(waiting) > 2 * jobs:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)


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


@cache
def _controller() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  SciPy has a BLAS of its own, seen only once it is loaded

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
