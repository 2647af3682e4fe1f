"""How often the 95% intervals hold the truth on synthetic speakers, and what they take.

python -m benchmarks.intervals [--corpora 1000]
"""

import argparse
from itertools import product
from time import perf_counter

import numpy as np

from ipdf_core.evaluation.columns import MEASURES
from ipdf_core.evaluation.costs import PRESETS
from ipdf_core.evaluation.intervals import interval, paired_test
from ipdf_core.evaluation.measures import Setting
from ipdf_core.study.figures.scores import det_figure
from tests.synthetic_trials import (
    bare,
    gap_intervals,
    grouped,
    synthetic,
    true_eer,
    true_gap,
    true_min_dcf,
    without,
)

SEPARATION = 3.0
SRE06 = Setting(PRESETS["sre06"])


def outcomes(speakers, seed):
    """Whether each interval covers, then whether the paired test calls equal systems unequal."""
    a, b = (
        synthetic(name, speakers=speakers, separation=SEPARATION, seed=seed, noise_seed=number)
        for number, name in enumerate("ab")
    )
    found = [interval(result, "eer", SRE06) for result in (a, without(a, "test_speaker"), bare(a))]
    covered = [low <= true_eer(SEPARATION) <= high for low, high in found]
    low, high = interval(a, "min_dcf", SRE06)
    return *covered, low <= true_min_dcf(SEPARATION) <= high, paired_test(a, b).winner is not None


def coverage(corpora):
    print("speakers  EER by speaker  enrolment side  by trial  minDCF by speaker  false winners")
    for speakers in (10, 30, 60):
        shares = np.mean([outcomes(speakers, seed) for seed in range(corpora)], axis=0)
        print("{:8}  {:14.1%}  {:14.1%}  {:8.1%}  {:17.1%}  {:13.1%}".format(speakers, *shares))


def group_coverage(corpora):
    print("speakers  groups by   true gap     EER  misses  false alarms")
    for speakers, by, shift in product((15, 60), ("speaker", "recording"), (0, 0.5)):
        ends = np.array([gap_intervals(grouped(speakers, by, n, shift)) for n in range(corpora)])
        gap = true_gap(shift)
        shares = ((ends[..., 0] <= gap) & (gap <= ends[..., 1])).mean(axis=0)
        print("{:8}  {:10} {:9.1%}  {:6.1%}  {:6.1%}  {:12.1%}".format(speakers, by, gap, *shares))


def timing():
    det_figure([synthetic()], {"a": "#000000"}, bands=True)  # imports and compilation
    for speakers, takes in ((74, 7), (1054, 3)):
        result = synthetic(speakers=speakers, takes=takes)
        start = perf_counter()
        for key in ("eer", "min_dcf", "act_dcf", "cllr", "min_cllr"):
            MEASURES[key].of(result, SRE06)
        det_figure([result], {"a": "#000000"})
        drawn = perf_counter()
        for key in ("eer", "min_dcf"):
            interval(result, key, SRE06)
        print(
            f"{len(result.table):,} trials of {speakers:,} speakers: measures and DET "
            f"{drawn - start:.3f} s, intervals {perf_counter() - drawn:.3f} s"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--corpora", type=int, default=1000)
    corpora = parser.parse_args().corpora
    timing()
    coverage(corpora)
    group_coverage(corpora)
