"""The best of 100,000 synthetic voiceprints for 100 queries, beside a NumPy script.

python -m benchmarks.voiceprints
"""

import tempfile
import timeit
import tracemalloc
from pathlib import Path

import numpy as np

from ipdf_core import Verifier


def script(known, asked):
    known, asked = (np.load(path)["vectors"] for path in (known, asked))
    known, asked = (each / np.linalg.norm(each, axis=1, keepdims=True) for each in (known, asked))
    cosines = asked @ known.T
    best = np.argpartition(cosines, -5)[:, -5:]
    return np.take_along_axis(best, np.argsort(-np.take_along_axis(cosines, best, 1)), 1)


def ours(voices, asked):
    found = Verifier.open(voices, warn=len).identify_all(asked)
    return np.array([ranking.speakers[:5] for ranking in found], int)


def main(folder):
    for name, count in (("known", 100_000), ("asked", 100), ("many", 2000)):
        vectors = np.random.default_rng(count).standard_normal((count, 192), np.float32)
        np.savez(folder / name, ids=np.arange(count).astype(str), vectors=vectors)
    known, asked, many, voices = (folder / n for n in ("known.npz", "asked.npz", "many.npz", "v"))
    verifier = Verifier(warn=len)
    verifier.enroll(None, known)
    verifier.save(voices)
    assert (ours(voices, asked) == script(known, asked)).all()
    runs = (lambda: ours(voices, asked), lambda: script(known, asked))
    seconds = [min(timeit.repeat(run, number=1, repeat=5)) for run in runs]
    print(f"{seconds[0]:.2f} s, which is {seconds[0] / seconds[1]:.1f} times the script's time")
    for queries in (asked, many):
        tracemalloc.start()
        count = len(ours(voices, queries))
        print(f"{count} queries: {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB at most")
        tracemalloc.stop()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
