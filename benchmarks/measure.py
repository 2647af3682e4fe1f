"""What the benchmarks share."""

import os
import subprocess
from time import perf_counter


def best_of(repeats, *functions):
    """Each function's least time and its answer. They take turns, to share any disturbance."""
    seconds, answers = [float("inf")] * len(functions), [None] * len(functions)
    for _ in range(repeats):
        for index, function in enumerate(functions):
            started = perf_counter()
            answers[index] = function()
            seconds[index] = min(seconds[index], perf_counter() - started)
    return seconds, answers


def time_and_memory(command):
    """A command's seconds and its peak resident memory in GB (as Linux reports it)."""
    started = perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, f"{command} failed"
    return perf_counter() - started, usage.ru_maxrss * 1024 / 1e9
