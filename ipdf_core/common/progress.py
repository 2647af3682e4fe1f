"""How long jobs report: `progress(stage, done, total)`."""

from collections.abc import Callable, Iterable, Iterator
from operator import length_hint
from typing import TypeVar

Progress = Callable[[str, int, int], None]
Item = TypeVar("Item")


def silent(stage: str, done: int, total: int) -> None:
    """Report nothing."""


def counting(
    items: Iterable[Item], stage: str, progress: Progress, total: int | None = None
) -> Iterator[Item]:
    """`items`, reporting how many are done. One that has no length needs its `total`."""
    total = length_hint(items) if total is None else total
    progress(stage, 0, total)
    for done, item in enumerate(items, 1):
        yield item
        progress(stage, done, total)


def follow(
    results: Iterable[object], pending: int, total: int, report: Callable[[int, int], None]
) -> None:
    """Wait for the `pending` results that remain of `total`, and report each."""
    report(total - pending, total)
    for done, _ in enumerate(results, total - pending + 1):
        report(done, total)


def within(part: str, progress: Progress) -> Progress:
    """Progress whose stages are named as belonging to `part` of a longer job."""
    return lambda stage, done, total: progress(f"{part}: {stage}", done, total)
