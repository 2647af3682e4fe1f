"""The files that a command has been given or has read, which it must not write over."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

_open_records: list[set[Path]] = []


@contextmanager
def recording_inputs(given: Iterable[Path] = ()) -> Iterator[None]:
    """Until it ends, files that any thread reads are inputs too, as are a script's archives."""
    _open_records.append(set(given))
    try:
        yield
    finally:
        _open_records.pop()


def note_input(path: Path) -> None:
    if _open_records:
        _open_records[-1].add(path)


def recorded_inputs() -> list[Path]:
    return [path for record in _open_records for path in list(record)]
