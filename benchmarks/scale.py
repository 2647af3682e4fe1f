"""Time and peak memory as the job grows tenfold. It needs about 12 GB of temporary disk.

python -m benchmarks.scale training MANIFEST
python -m benchmarks.scale scoring
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import run_ipdf
from ipdf_core.io.corpora.corpus import read_corpus
from ipdf_core.paper.timing import random_model, random_statistics
from ipdf_core.workspace.training.entry import train_imported


def training(manifest):
    """Each repeat of the corpus counts as new speakers. The ranks stay as they are at 1x."""
    table = read_corpus(Path(manifest)).table
    for times in (1, 10):
        copies = [
            table.assign(
                **{name: table[name] + f"_{copy}" for name in ("id", "speaker", "session")}
            )
            for copy in range(times)
        ]
        with tempfile.TemporaryDirectory() as folder:
            pd.concat(copies).to_csv(f"{folder}/manifest.csv", index=False)
            command = ["train", f"{folder}/manifest.csv", "--out", f"{folder}/w"]
            seconds, memory, _ = run_ipdf(*command, "--speaker-rank", 105)
        print(f"Training at {times}x: {seconds:.0f} s, {memory:.2f} GB", flush=True)


class SyntheticStatistics:
    def __init__(self, ubm):
        self.ubm = ubm

    def __getitem__(self, rows):
        return random_statistics(
            np.random.default_rng(rows.start), self.ubm, rows.stop - rows.start
        )


def scoring():
    """Random trials among synthetic statistics of the paper's size, with a cohort of 1,000."""
    rng = np.random.default_rng(0)
    model = random_model(rng)
    for utterances, trials in ((2000, 1_000_000), (20_000, 10_000_000)):
        side, ids = utterances // 2, [f"u{number}" for number in range(utterances + 1000)]
        split = np.repeat(["enroll", "test", "train"], [side, side, 1000])
        table = pd.DataFrame({"id": ids, "speaker": ids, "split": split})
        rows, columns = np.divmod(rng.choice(side**2, trials, replace=False), side)
        pairs = {
            "enroll": pd.Categorical.from_codes(rows, ids),
            "test": pd.Categorical.from_codes(side + columns, ids),
        }
        with tempfile.TemporaryDirectory() as folder:
            train_imported(table, SyntheticStatistics(model.ubm), Path(folder, "w"), model)
            pd.DataFrame(pairs).to_csv(f"{folder}/trials", sep=" ", header=False, index=False)
            command = ["score", f"{folder}/w", "--system", "gm/nap/nap", "--norm", "zt"]
            command += ["--trials", f"{folder}/trials", "--out", f"{folder}/scores"]
            seconds, memory, _ = run_ipdf(*command)
        print(f"{trials:,} trials, {utterances:,} utterances: {seconds:.1f} s, {memory:.2f} GB")


if __name__ == "__main__":
    {"training": training, "scoring": scoring}[sys.argv[1]](*sys.argv[2:])
