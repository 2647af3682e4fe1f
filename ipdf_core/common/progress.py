"""How long jobs report: `progress(stage, done, total)`."""

from collections.abc import Callable, Iterable

Progress = Callable[[str, int, int], None]


def silent(stage: str, done: int, total: int) -> None:
    """Report nothing."""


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
