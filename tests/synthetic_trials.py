"""Synthetic trials in which, as in speech, some speakers are harder than others."""

import numpy as np
import pandas as pd
from scipy.special import ndtr

from ipdf_core.evaluation.gaps import RATES, gap_interval, rate_of
from ipdf_core.evaluation.trials import ScoredTrials

# A target's variance is its speaker's and its own. A non-target's is each speaker's, the pair's
# and its own. Both add up to 1, so the population's error rates are known exactly.
SPEAKER, SIDE, PAIR = 0.4, 0.1, 0.3


def true_eer(separation):
    return ndtr(-separation / 2)


def true_min_dcf(separation):
    """At the sre06 costs, normalised."""
    threshold = separation / 2 + np.log(9.9) / separation
    return ndtr(threshold - separation) + 9.9 * ndtr(-threshold)


def synthetic(name="a", *, speakers=30, takes=4, separation=3.0, seed=0, noise_seed=0):
    """Every enrolment against every test. Systems with one `seed` share their speaker effects."""
    people, noise = np.random.default_rng(seed), np.random.default_rng([seed, noise_seed, 1])
    enroll, test = np.divmod(np.arange((speakers * takes) ** 2), speakers * takes)
    a, b = enroll // takes, test // takes
    own, side = people.normal(size=(2, speakers))
    pair = people.normal(size=(speakers, speakers))[np.minimum(a, b), np.maximum(a, b)]
    rest = noise.normal(size=len(a))
    targets = separation + SPEAKER**0.5 * own[a] + (1 - SPEAKER) ** 0.5 * rest
    nontargets = SIDE**0.5 * (side[a] + side[b]) + PAIR**0.5 * pair
    nontargets += (1 - 2 * SIDE - PAIR) ** 0.5 * rest

    def named(codes, prefix):
        return pd.Categorical.from_codes(codes, [f"{prefix}{n}" for n in range(codes.max() + 1)])

    table = {
        "enroll": named(enroll, "e"),
        "test": named(test, "t"),
        "score": np.where(a == b, targets, nontargets),
        "target": a == b,
        "enroll_speaker": named(a, "s"),
        "test_speaker": named(b, "s"),
        "room": named(test % 2, "room "),
    }
    return ScoredTrials(name, pd.DataFrame(table))


def grouped(speakers, by, seed, shift=0.5):
    """With a `group` whose "b" has targets `shift` lower and non-targets `shift` higher.

    It is that of the speakers, as age is, of whom a third are "b"; or that of the test recording,
    as its duration is, so that the groups share all their speakers.
    """
    table = synthetic(speakers=speakers, seed=seed).table
    codes = {side: table[side].cat.codes.to_numpy() for side in table.select_dtypes("category")}
    if by == "speaker":
        sides = [codes[f"{side}_speaker"] % 3 == 0 for side in ("enroll", "test")]
    else:
        sides = [codes["test"] % 2 == 0] * 2
    group = np.where(sides[0] == sides[1], sides[0], 2)
    table["score"] += shift * (group == 1) * np.where(table["target"], -1, 1)
    table["group"] = pd.Categorical.from_codes(group, ["a", "b", "mixed"])
    return ScoredTrials("a", table)


def true_gap(shift=0.5, separation=3.0):
    """Of "b" less "a" in `grouped`, for the EER and both rates at `separation` / 2."""
    return true_eer(separation - 2 * shift) - true_eer(separation)


def gap_intervals(result):
    """Of "b" less "a" in `grouped`, for each rate that groups are compared by."""
    groups = [(result.table["group"] == name).to_numpy() for name in "ba"]
    return [gap_interval(*(rate_of(result, rows, key, 1.5) for rows in groups)) for key in RATES]


def without(result, *columns):
    return ScoredTrials(result.name, result.table.drop(columns=list(columns)))


def anonymous(result):
    return without(result, "enroll_speaker", "test_speaker")


def bare(result):
    return without(anonymous(result), "enroll", "test")
