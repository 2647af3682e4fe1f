"""Time and peak memory of `ipdf eval` on synthetic lists whose key is in another order.

Usage: python benchmarks/score_lists.py
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv
from scipy.special import ndtr

SIZES = (1_000_000, 10_000_000)
UTTERANCES, SPEAKERS = 150_000, 1_250  # about as many as VoxCeleb1
SEPARATION = 4.0
IDS = {
    "short ids": "s{speaker}-{number}",
    "VoxCeleb ids": "id1{speaker:04}/{number:011}/00001.wav",
}


def write_lists(folder: Path, lines: int, pattern: str) -> None:
    rng = np.random.default_rng(0)
    enroll = np.arange(lines) % UTTERANCES
    turn = np.arange(lines) // UTTERANCES + 1  # no enrolment meets a test utterance twice
    target = rng.random(lines) < 0.05
    test = (enroll + turn * SPEAKERS + ~target * rng.integers(1, SPEAKERS, lines)) % UTTERANCES
    ids = pa.array([pattern.format(speaker=n % SPEAKERS, number=n) for n in range(UTTERANCES)])
    last = {
        "scores": pa.array(np.round(rng.normal(size=lines) + SEPARATION * target, 6)),
        "key": pa.array(["nontarget", "target"]).take(target.astype(np.int8)),
    }
    options = csv.WriteOptions(include_header=False, delimiter=" ", quoting_style="none")
    for name, column in last.items():
        order = rng.permutation(lines)
        columns = [ids.take(enroll[order]), ids.take(test[order]), column.take(order)]
        csv.write_csv(pa.table(columns, names=["e", "t", "v"]), folder / name, options)


def measure(folder: Path) -> tuple[float, float, float]:
    """Seconds and peak GB of the whole command, start-up included, and the EER that it gave."""
    command = [sys.executable, "-m", "ipdf_core", "eval", "scores", "--key", "key", "--json"]
    start = time.perf_counter()
    child = subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    output = child.stdout.read()
    usage = os.wait4(child.pid, 0)[2]
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e9, json.loads(output)[0]["eer"]


def main() -> None:
    print(f"Synthetic scores whose true EER is {ndtr(-SEPARATION / 2):.2%}")
    for title, pattern in IDS.items():
        for lines in SIZES:
            with tempfile.TemporaryDirectory() as name:
                # In another process: a child's peak memory starts from its parent's.
                with ProcessPoolExecutor(1) as writer:
                    writer.submit(write_lists, Path(name), lines, pattern).result()
                size = sum(file.stat().st_size for file in Path(name).iterdir()) / 1e9
                seconds, memory, eer = measure(Path(name))
            print(
                f"{title:13}{lines:>11,} lines  files {size:.2f} GB  {seconds:5.1f} s  "
                f"peak {memory:.2f} GB  EER {eer:.2%}"
            )


if __name__ == "__main__":
    main()
