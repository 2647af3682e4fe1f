"""EER, hull and minDCF of synthetic scores, against llreval.

python -m benchmarks.error_rates [--scores 10000000]
"""

import argparse
from functools import partial

import numpy as np
from llreval.pav_rocch import PAV, ROCCH
from scipy.special import logit

from benchmarks.measure import best_of
from ipdf_core.evaluation.metrics import error_rates


def ours(targets, nontargets):
    rates = error_rates(targets, nontargets, "voxceleb")
    return rates.eer_rocch, rates.min_dcf_raw


def llreval(scores, labels):
    hull = ROCCH(PAV(scores, labels))
    return hull.EER(), hull.Bayes_error_rate(logit(0.01))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--scores", type=int, default=10_000_000)
    count = parser.parse_args().scores
    rng = np.random.default_rng(0)
    for share in (0.01, 0.5):
        size = int(share * count)
        targets, nontargets = rng.normal(3.5, 1, size), rng.normal(0, 1, count - size)
        # Each gets the scores in the form that it takes, made outside the timing.
        labelled = np.append(targets, nontargets), (np.arange(count) < size).astype(int)
        (our_time, their_time), (answer, expected) = best_of(
            3, partial(ours, targets, nontargets), partial(llreval, *labelled)
        )
        np.testing.assert_allclose(answer, expected, rtol=1e-6)
        print(
            f"{count:,} scores, {share:.0%} targets: ours {our_time:.3f} s, "
            f"llreval {their_time:.3f} s, {their_time / our_time:.1f}x; the answers agree"
        )


if __name__ == "__main__":
    main()
