"""The plane of comparisons whose weight is `lambda_x^a lambda_y^b w^(1-a-b) / S`."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from itertools import product

import numpy as np
import pandas as pd

from ipdf_core.evaluation.trials import WEIGHT, ScoredTrials
from ipdf_core.paper.survey import Condition, within
from ipdf_core.scoring.system import System
from ipdf_core.workspace.score_store import Summary

Point = tuple[float, float]  # a and b
STEP = 1 / 8
POWERS = tuple(np.arange(0, 1 + STEP, STEP).tolist())
# The paper's comparisons. It learns a diagonal for glds, which here is the UBM's `w S`.
NAMED: dict[str, Point] = {"gm": (0.5, 0.5), "kl-kernel": (0, 0), "q": (0, 1), "glds": (1, 1)}
IDENTICAL = ("gm", "kl-kernel", "q")  # to the power comparison at their points
_THRESHOLDS = 40  # from each class, beside those of the convex hull


def plane(system: System) -> dict[Point, System]:
    """A `power` system at each point: the named ones first, and then from coarse to fine."""
    grid = sorted(product(POWERS, POWERS), key=lambda p: max(Fraction(x).denominator for x in p))
    return {point: at(system, point) for point in [*NAMED.values(), *grid]}


def at(system: System, point: Point) -> System:
    return replace(system, a=point[0], b=point[1])


def curve_of(system: System, condition: Condition | None = None) -> Summary:
    return Summary(thinned, (system,), (condition,))


def thinned(result: ScoredTrials, condition: Condition | None) -> dict[str, list[float]]:
    """Some thresholds, and how many of each class score from each up to the next.

    They are chosen so that the EER, and the minDCF at any cost, stay exact.
    """
    curve = within(result, condition).curve
    crossing = np.argmax(curve.miss >= curve.false_alarm)
    edges = np.union1d(curve.grid(_THRESHOLDS), curve.thresholds[crossing - 1 : crossing + 1])
    misses, false_alarms = curve.errors_at(edges)
    return {
        "scores": edges[:-1].tolist(),
        "targets": np.diff(misses).tolist(),
        "nontargets": (-np.diff(false_alarms)).tolist(),
    }


def as_trials(name: str, curve: Mapping[str, list[float]]) -> ScoredTrials:
    """A `thinned` curve as weighted trials, which any plot takes."""
    scores, counts = curve["scores"], [*curve["targets"], *curve["nontargets"]]
    target = np.repeat([True, False], len(scores))
    return ScoredTrials(name, pd.DataFrame({"score": scores * 2, "target": target, WEIGHT: counts}))


def reading(errors: Mapping[Point, float], unit: str) -> str:
    """Where the paper's choice lies between the lowest and the highest of a whole map."""
    ends = (pick(errors, key=errors.__getitem__) for pick in (min, max))
    low, high = (f"{errors[a, b]:.2f} (a = {a:g}, b = {b:g})" for a, b in ends)
    if np.ptp([*errors.values()]) < 0.005:
        return (
            f"The {unit} is {errors[NAMED['gm']]:.2f} at every point, so the powers do not matter."
        )
    own = f"The paper's geometric mean has {errors[NAMED['gm']]:.2f}"
    return f"{own}, on a map whose {unit} runs from {low} to {high}."
