"""What is derived from an immutable object is kept on that object, and goes when it goes."""

from collections.abc import Callable, Hashable
from functools import lru_cache, wraps
from threading import Lock
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def memoised(size: int | None = None) -> Callable[[Function], Function]:
    """`cached_property` with arguments, for a method or a function of any first argument.

    The other arguments, but for a keyword `progress`, are the key. The last `size` results are
    kept. Each key has its own lock, so a thread waits only for the very result that it wants.
    """

    def decorate(function: Function) -> Function:
        name = f"{function.__module__}.{function.__qualname__}"

        @wraps(function)
        def call(owner: object, *arguments: Hashable, **named: Any) -> Any:
            memo = vars(owner).get(name) or vars(owner).setdefault(name, _Memo(size))
            key = {word: value for word, value in named.items() if word != "progress"}
            lock, found = memo.slot(*arguments, **key)
            with lock:
                if not found:
                    found.append(function(owner, *arguments, **named))
            return found[0]

        return cast(Function, call)

    return decorate


class _Memo:
    def __init__(self, size: int | None) -> None:
        self.size, self.slot = size, lru_cache(size)(lambda *_, **__: (Lock(), []))

    def __reduce__(self) -> tuple[type, tuple[int | None]]:
        return _Memo, (self.size,)  # a copy, or another process, starts empty
