"""What the benchmarks share."""

import subprocess
import sys
from time import perf_counter, process_time, sleep

IPDF = [sys.executable, "-m", "ipdf_core"]
# A child's peak memory starts from its parent's, so a small process stands between.
_METER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def best_of(repeats, *functions, clock=perf_counter):
    """Each function's least time and its answer. They take turns, to share any disturbance."""
    seconds, answers = [float("inf")] * len(functions), [None] * len(functions)
    for _ in range(repeats):
        for index, function in enumerate(functions):
            sleep(0.2)  # BLAS threads spin for a while after their last job
            started = clock()
            answers[index] = function()
            seconds[index] = min(seconds[index], clock() - started)
    return seconds, answers


def on_one_core(repeats, *functions):
    """`best_of` in CPU time, with one thread for each side, as most peers have no more."""
    from ipdf_core.common.parallel import use_cores

    use_cores(1)
    return best_of(repeats, *functions, clock=process_time)


def run_ipdf(*arguments):
    return run(*IPDF, *arguments)


def run(*words):
    """A command's seconds, its peak resident memory in GB (on Linux) and its output."""
    command = [sys.executable, "-c", _METER, *map(str, words)]
    printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    output, _, measured = printed.rstrip().rpartition("\n")
    seconds, kilobytes = measured.split()
    return float(seconds), int(kilobytes) * 1024 / 1e9, output
