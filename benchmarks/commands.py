"""Whole commands on a corpus, beside the same commands of another version.

python -m benchmarks.commands MANIFEST CHECKOUT [table compare tune]

CHECKOUT is a folder that holds the other version. Each side trains a workspace of its own, and
starts with an empty cache. With `tune`, this takes as long as ten trainings.
"""

import os
import shutil
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import run_ipdf
from ipdf_core.io.corpora.corpus import read_corpus


def side_by_side(title, sides, arguments, repeats=1, afresh=False):
    """`sides` has a scratch folder for each checkout. The least of the times counts."""
    runs = {checkout: [] for checkout in sides}
    for _ in range(repeats):
        for checkout, scratch in sides.items():
            os.environ["IPDF_HOME"] = scratch
            if afresh:
                shutil.rmtree(Path(scratch, "cache"), ignore_errors=True)
            with chdir(checkout):
                runs[checkout].append(run_ipdf(*arguments(Path(scratch, "workspace")))[:2])
    (ours, our_peak), (theirs, their_peak) = map(min, runs.values())
    print(
        f"{title}: {ours:.3g} s, {our_peak:.2f} GB; the other {theirs:.3g} s, {their_peak:.2f} GB; "
        f"{theirs / ours:.2f}x as fast",
        flush=True,
    )


def main(manifest, checkout, *chosen):
    manifest, chosen = Path(manifest).resolve(), chosen or ("table", "compare")
    pair = read_corpus(manifest).table["path"].iloc[[0, -1]]
    with TemporaryDirectory() as ours, TemporaryDirectory() as theirs:
        sides = {Path.cwd(): ours, Path(checkout).resolve(): theirs}
        side_by_side("train", sides, lambda folder: ("train", manifest, "--out", folder))
        if "table" in chosen:
            for title, afresh in (("table", True), ("table, again", False)):
                side_by_side(title, sides, lambda folder: ("table", folder), 3, afresh)
        if "compare" in chosen:
            side_by_side("compare", sides, lambda _: ("compare", *pair), repeats=30)
        if "tune" in chosen:
            side_by_side("tune", sides, lambda folder: ("tune", folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
