"""What every command shares: tables and JSON on standard output, the rest on standard error."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

from ipdf_core.common.progress import Progress

if TYPE_CHECKING:
    import pandas as pd


def _printable(text: str) -> str:
    """Ids come from users' files, and must not steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def note(message: str) -> None:
    print(_printable(message), file=sys.stderr)


def warn(messages: Iterable[str]) -> None:
    for message in messages:
        note(f"Warning: {message}")


def print_text(text: str) -> None:
    print(_printable(text))


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]], caption: str = "") -> None:
    """The first column is set left and the others right. Cells are text, never markup."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for position, title in enumerate(header):
        table.add_column(Text(_printable(title)), justify="right" if position else "left")
    for row in rows:
        table.add_row(*(Text(_printable(cell)) for cell in row))
    # Wide enough that no value is ever cut short; the table takes only what it needs.
    Console(width=1000).print(table)
    if caption:
        print_text(caption)


def print_frame(table: "pd.DataFrame", caption: str = "") -> None:
    print_table(list(table.columns), table.astype(str).to_numpy().tolist(), caption)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A bar for each stage on a terminal; elsewhere, a line for each tenth of a stage."""
    if not sys.stderr.isatty():
        tenths: dict[str, int] = {}

        def log(stage: str, done: int, total: int) -> None:
            tenth = 10 * done // max(total, 1)
            if tenths.get(stage) != tenth:
                tenths[stage] = tenth
                note(f"{stage}: {done}/{total}")

        yield log
        return

    with ExitStack() as stack:
        # Rich is slow to load, so a command that has no stage to show goes without it.
        bars = cache(lambda: stack.enter_context(_bars()))
        task = cache(lambda stage: bars().add_task(stage))
        yield lambda stage, done, total: bars().update(task(stage), completed=done, total=total)


def _bars() -> Any:
    import rich.console
    import rich.progress

    return rich.progress.Progress(
        rich.progress.TextColumn("{task.description}", markup=False),
        rich.progress.BarColumn(),
        rich.progress.MofNCompleteColumn(),
        rich.progress.TimeRemainingColumn(elapsed_when_finished=True),
        console=rich.console.Console(stderr=True),
        redirect_stdout=False,
    )
