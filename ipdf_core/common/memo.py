"""What is derived from an immutable object is kept on that object, and goes when it goes."""

from collections.abc import Callable, Hashable
from functools import lru_cache, partial, wraps
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar, cast

Value = TypeVar("Value")
Function = TypeVar("Function", bound=Callable[..., Any])


class Memo:
    """The last `size` values. Each key has a lock, so a thread waits only for what it wants."""

    def __init__(self, size: int | None = None) -> None:
        self._size, self._slot = size, lru_cache(size)(lambda key: (Lock(), list[Any]()))

    def __reduce__(self) -> tuple[type, tuple[int | None]]:
        return Memo, (self._size,)  # a copy, or another process, starts empty

    def get(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        lock, found = self._slot(key)
        with lock:
            if not found:
                found.append(compute())
        return found[0]


def memoised(size: int | None = None) -> Callable[[Function], Function]:
    """`cached_property` with arguments, for a method or a function of any first argument.

    The other arguments, but for a keyword `progress`, are the key of a `Memo` on the first.
    """

    def decorate(function: Function) -> Function:
        name = f"{function.__module__}.{function.__qualname__}"

        @wraps(function)
        def call(owner: object, *arguments: Hashable, **named: Any) -> Any:
            memo = vars(owner).get(name) or vars(owner).setdefault(name, Memo(size))
            key = arguments, tuple(pair for pair in named.items() if pair[0] != "progress")
            return memo.get(key, partial(function, owner, *arguments, **named))

        return cast(Function, call)

    return decorate


def file_state(path: Path) -> Hashable:
    """A key for what is derived from a file: it changes when the file does. None if it has gone."""
    try:
        now = path.stat()
    except (OSError, ValueError):
        return None
    return now.st_ino, now.st_size, now.st_mtime_ns, now.st_ctime_ns
