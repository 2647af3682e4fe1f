"""Processes, for work on many recordings.

Decoding returns to Python so often that threads wait for one another. The processes only compute,
so one that outlives a killed run cannot touch a workspace.
"""

import gc
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from pathlib import Path

from ipdf_core.common.errors import InputError
from ipdf_core.common.parallel import Item, Result, cores, in_threads, use_cores

_WORTH_PROCESSES = 512  # recordings; fewer are done before the processes have started
_IDLE_SECONDS = 10  # after which a process ends by itself, as it must if training was killed
_TOGETHER = 32  # short tasks that are sent at once
# Or glibc would give each recording's memory back, and fetch it anew for the next.
_MALLOC = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**27)}


def worth_processes(recordings: int) -> bool:
    return cores() > 1 and recordings >= _WORTH_PROCESSES


def for_recordings(function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """`in_threads`, or in processes where there are many. `function` takes a moment for each."""
    if not worth_processes(len(items)):
        yield from in_threads(function, items)
        return
    with processes() as pool:
        yield from pool.map(function, items, chunksize=_TOGETHER)


@contextmanager
def processes() -> Iterator[Executor]:
    """One for each core. They stay for the next stage, unless the working folder has changed."""
    import loky  # unlike multiprocessing, it never runs the user's script again

    start = {"initializer": _start, "initargs": (Path.cwd(),), "env": _MALLOC}
    try:
        yield loky.get_reusable_executor(cores(), timeout=_IDLE_SECONDS, **start)
    except loky.BrokenProcessPool as error:
        raise InputError(
            "A process that analysed the recordings was stopped, perhaps for lack of memory. Run "
            "this again to go on where it was."
        ) from error


def _start(folder: Path) -> None:
    os.chdir(folder)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to answer
    gc.set_threshold(20_000)
    use_cores(1)
