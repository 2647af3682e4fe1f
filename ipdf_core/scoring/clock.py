"""A clock for compute times, which stands still while any thread waits for a start-up."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

_stopped = 0.0


def now() -> float:
    """Seconds, of which only differences mean anything."""
    return time.perf_counter() - _stopped


@contextmanager
def stopped() -> Iterator[None]:
    global _stopped
    reading = now()
    try:
        yield
    finally:
        _stopped = time.perf_counter() - reading
