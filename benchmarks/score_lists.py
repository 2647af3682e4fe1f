"""Time and peak memory of `ipdf eval` on synthetic lists whose key is in another order.

python -m benchmarks.score_lists [FOLDER]

The peer is polars_eer.py. The commands take turns, and each is given its median run.
FOLDER is a checkout of another version, which is then timed on the same files.
"""

import json
import os
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv
from scipy.special import ndtr

from benchmarks.measure import IPDF, run

SIZES = (1_000_000, 10_000_000)
UTTERANCES, SPEAKERS = 150_000, 1_250  # about as many as VoxCeleb1
SEPARATION = 4.0
TURNS = 5
PEER = Path(__file__).with_name("polars_eer.py")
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


def measured(command: list, checkout: str) -> tuple[float, float, float, float]:
    """Seconds, processor time (which other work on the machine changes less), GB and the EER."""
    with chdir(checkout):
        before = sum(os.times()[2:4])
        seconds, memory, output = run(*command)
    return seconds, sum(os.times()[2:4]) - before, memory, json.loads(output)[0]["eer"]


def compare(folder: Path, checkouts: list[str]) -> None:
    scores, key = folder / "scores", folder / "key"
    ours = [*IPDF, "eval", scores, "--key", key, "--json"]
    commands = {"Polars": ([sys.executable, PEER, scores, key], ".")}
    commands |= {f"ipdf in {checkout}": (ours, checkout) for checkout in checkouts}
    turns = [[measured(*command) for command in commands.values()] for _ in range(TURNS)]
    medians = np.median(turns, axis=0)  # (commands, 4)
    for name, (seconds, busy, memory, eer) in zip(commands, medians, strict=True):
        # The peer takes the nearest point, where we interpolate.
        assert abs(eer - medians[0, 3]) < 2e-5, f"{name} and Polars disagree on the EER"
        print(
            f"{seconds:5.1f} s  {seconds / medians[0, 0]:.2f} of Polars'  busy {busy:5.1f} s  "
            f"peak {memory:.2f} GB  EER {eer:.3%}  {name}"
        )


def main() -> None:
    print(f"Synthetic scores whose true EER is {ndtr(-SEPARATION / 2):.2%}")
    for title, pattern in IDS.items():
        for lines in SIZES:
            with tempfile.TemporaryDirectory() as name:
                write_lists(Path(name), lines, pattern)
                size = sum(file.stat().st_size for file in Path(name).iterdir()) / 1e9
                print(f"{title}, {lines:,} lines, {size:.2f} GB")
                compare(Path(name), [".", *sys.argv[1:]])


if __name__ == "__main__":
    main()
