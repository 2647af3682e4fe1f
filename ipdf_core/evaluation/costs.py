"""What a miss and a false alarm cost, and how likely a target is."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from numbers import Real

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError


@dataclass(frozen=True)
class Plan:
    """What an evaluation lays down besides priors and costs, in terms of its key's columns."""

    name: str = ""
    partitions: tuple[str, ...] = ()  # each combination of their values weighs the same
    track: tuple[str, str] | None = None  # only trials with this value in this column count
    checked: bool = True  # against the organisers' plan or scorer; else results do not bear `name`

    @property
    def label(self) -> str:
        return self.name if self.checked else "this cost"


@dataclass(frozen=True)
class Cost:
    """What errors cost in an application, which decides where its threshold belongs.

    `p_target` is the share of trials that are of one speaker. `c_miss` is the cost of rejecting
    such a trial, and `c_fa` that of a false alarm: accepting two speakers as one. The detection
    cost (DCF) is `c_miss p_target P_miss + c_fa (1 - p_target) P_fa`. With a tuple of priors, a
    DCF is the mean of each prior's own.

        evaluate(targets, nontargets, Cost(p_target=0.05, c_miss=10))
    """

    p_target: float | tuple[float, ...] = 0.01
    c_miss: float = 1.0
    c_fa: float = 1.0
    plan: Plan = field(default=Plan(), kw_only=True, repr=False)

    def __post_init__(self) -> None:
        if not all(isinstance(value, Real) for value in (*self.priors, self.c_miss, self.c_fa)):
            raise InputError(
                "A Cost takes numbers, as in Cost(0.01, c_miss=10). A preset's name needs no Cost."
            )
        if not self.priors or not all(0 < prior < 1 for prior in self.priors):
            raise InputError(
                f"The target prior is {self.p_target}. Give a fraction above 0 and below 1, "
                "such as 0.01."
            )
        if not all(0 < cost < math.inf for cost in (self.c_miss, self.c_fa)):
            raise InputError(
                f"A miss costs {self.c_miss:g} and a false alarm {self.c_fa:g}. "
                "Give two finite costs above 0."
            )

    @property
    def priors(self) -> tuple[float, ...]:
        return tuple(np.atleast_1d(self.p_target).tolist())

    @property
    def weights(self) -> Array:
        """What the miss rate and the false-alarm rate are multiplied by, (priors, 2)."""
        return np.array([(self.c_miss * p, self.c_fa * (1 - p)) for p in self.priors])

    @property
    def normalisers(self) -> Array:
        """The cost of accepting or of rejecting everything, whichever is less, (priors,)."""
        return self.weights.min(axis=1)

    @property
    def bayes_thresholds(self) -> Array:
        """Where log-likelihood ratios should be cut, (priors,)."""
        return np.log(self.weights[:, 1] / self.weights[:, 0])

    def at(self, miss: Array, false_alarm: Array) -> Array:
        """The raw cost of operating points, (...) -> (priors, ...)."""
        return np.stack([a * miss + b * false_alarm for a, b in self.weights])

    def least(self, miss: Array, false_alarm: Array, normalised: bool = True) -> Array:
        """The minDCF among operating points, (..., points) -> (...)."""
        least = np.moveaxis(self.at(miss, false_alarm).min(axis=-1), 0, -1)
        return np.mean(least / self.normalisers if normalised else least, axis=-1)

    def actual(self, miss: Array, false_alarm: Array) -> Array:
        """The actDCF, from the rates at the Bayes thresholds, (..., priors) -> (...)."""
        raw = self.weights[:, 0] * miss + self.weights[:, 1] * false_alarm
        return np.mean(raw / self.normalisers, axis=-1)

    @property
    def preset(self) -> str | None:
        return next((name for name, cost in PRESETS.items() if cost == self), None)

    @property
    def name(self) -> str:
        """What asks for it: the preset's, or else the numbers in short."""
        return self.preset or self.numbers

    @property
    def label(self) -> str:
        """What results call it. A challenge's name is a claim, so an unchecked one is withheld."""
        if self.plan.checked:
            return self.name
        return " by ".join(filter(None, [self.numbers, "+".join(self.plan.partitions)]))

    @property
    def caution(self) -> str | None:
        if self.label == self.name:
            return None
        return (
            f"The cost {self.label} is named by its settings, which have not been checked against "
            "the organisers' plan or scorer. Do not report it as their official figure."
        )

    @property
    def numbers(self) -> str:
        priors = "+".join(f"{prior:g}" for prior in self.priors)
        costs = f", miss {self.c_miss:g}, fa {self.c_fa:g}" * (not self.c_miss == self.c_fa == 1)
        return f"p {priors}{costs}"

    def __str__(self) -> str:
        priors = " and ".join(f"{prior:g}" for prior in self.priors)
        text = f"target prior {priors}, miss cost {self.c_miss:g}, false-alarm cost {self.c_fa:g}"
        return f"{text} ({self.preset})" if self.preset == self.label else text


_SRE16 = ("num_enroll_segs", "phone_num_match", "gender", "language")
_SRE18 = ("num_enroll_segs", "phone_num_match", "gender", "source_type")
_SRE24 = ("gender", "source_type_match", "language_match")
_SRE21 = (*_SRE24, "phone_num_match")
PRESETS = {
    "sre06": Cost(0.01, c_miss=10),
    "sre08": Cost(0.01, c_miss=10, plan=Plan("sre08", checked=False)),
    "sre10": Cost(0.001),
    "sre16": Cost((0.01, 0.005), plan=Plan("sre16", _SRE16, checked=False)),
    "sre18": Cost((0.01, 0.005), plan=Plan("sre18", _SRE18, ("data_source", "cmn2"))),
    "sre18-vast": Cost(0.05, plan=Plan("sre18-vast", track=("data_source", "vast"))),
    "sre19": Cost((0.01, 0.005), plan=Plan("sre19", _SRE18, checked=False)),
    "sre21": Cost(
        (0.01, 0.05), plan=Plan("sre21", _SRE21, ("num_enroll_segs", "1"), checked=False)
    ),
    "sre24": Cost((0.01, 0.005), plan=Plan("sre24", _SRE24, checked=False)),
    "sdsv": Cost(0.01, c_miss=10, plan=Plan("sdsv", checked=False)),
    "asvspoof5": Cost(0.95, c_fa=10, plan=Plan("asvspoof5")),
    "voxceleb": Cost(0.01),
    "voxsrc": Cost(0.05),
}
DEFAULT_COST = "sre06"


def as_costs(costs: Cost | str | Sequence[Cost | str]) -> tuple[Cost, ...]:
    """One cost or several, each once."""
    several = costs if isinstance(costs, list | tuple) and costs else [costs]
    return tuple(dict.fromkeys(map(as_cost, several)))  # type: ignore[arg-type]


def as_cost(cost: Cost | str) -> Cost:
    if isinstance(cost, Cost):
        return cost
    if not isinstance(cost, str):
        raise InputError(
            f"A cost is a preset's name or a Cost, not {cost!r}. For a target prior of 0.01, give "
            "Cost(0.01)."
        )
    if cost.lower() not in PRESETS:
        raise InputError(f"There is no cost named '{cost}'. Choose one of {', '.join(PRESETS)}.")
    return PRESETS[cost.lower()]
