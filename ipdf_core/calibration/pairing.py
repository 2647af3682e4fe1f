"""Which list each weight of a calibration belongs to: by name, or else by order and likeness.

A calibration keeps 25 quantiles of each system's target and non-target scores. A list is unlike its
system if Kolmogorov's distance to every mixture of the two is over 0.3, which is a shift of about
0.8 deviations, or if the lists fit clearly better in another order. Short lists are allowed more.
Unlike lists are refused, unless all the names match, when they get a warning.
"""

import re
from collections.abc import Sequence
from os.path import commonprefix
from pathlib import PurePath

import numpy as np

from ipdf_core.calibration.calibration import Calibration
from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.common.wording import counted
from ipdf_core.evaluation.curve import tamed
from ipdf_core.evaluation.trials import ScoredTrials

_LEVELS = (np.arange(25) + 0.5) / 25
_TARGET_SHARES = np.linspace(0, 1, 51)[:, None]
_UNLIKE = 0.3  # the distance of scores that have moved by 0.8 of their standard deviation
_CLEARLY_NEARER = 0.05
_CHANCE = 1.63  # over the root of n, the distance that a sample passes one time in 100


def quantiles_of(results: Sequence[ScoredTrials]) -> Array:
    """Of each system's non-target and target scores, (systems, 2, levels)."""
    classes = [(result.nontargets, result.targets) for result in results]
    return np.array([[np.quantile(tamed(each), _LEVELS) for each in both] for both in classes])


def paired(
    calibration: Calibration, results: Sequence[ScoredTrials]
) -> tuple[Calibration, list[str]]:
    """The calibration with its systems in the order of `results`, and any warnings."""
    names, fitted = [result.name for result in results], ", ".join(calibration.systems)
    if len(names) != len(calibration.systems):
        raise InputError(
            f"The calibration was fitted on {fitted}. Give "
            f"{counted(len(calibration.systems), 'list')} to apply it to."
        )
    places, named = _places(names, calibration.systems)
    calibration = calibration.reordered(places)
    pairs = [f"{name} for {own}" for name, own in zip(names, calibration.systems, strict=True)]
    mismatch = _mismatch(calibration, results)
    if named:
        return calibration, [f"{mismatch} The ratios may be far off."] if mismatch else []
    # One list and one weight can only go together, so they are refused only on evidence.
    if mismatch or (calibration.quantiles is None and len(names) > 1):
        cause = mismatch or "The calibration is of format 1, with no scores to compare lists with."
        raise InputError(
            f"{cause} The names do not say which list is which of {fitted}.",
            Remedy(
                "Give the lists those systems' names, or fit the calibration on these systems.",
                "Add the lists under those systems' names, or fit on these systems.",
            ),
        )
    taken = f"The names differ from the calibration's, so the order decides: {', '.join(pairs)}."
    return calibration, [taken] * (len(names) > 1 or calibration.quantiles is None)


def _places(names: Sequence[str], systems: Sequence[str]) -> tuple[list[int], bool]:
    """Each name's place in `systems`, and whether all have a namesake. The rest go in order."""
    free = dict(enumerate(_telling_parts(systems)))
    found: dict[int, int] = {}
    for at, part in enumerate(_telling_parts(names)):
        if namesakes := [place for place, own in free.items() if own == part]:
            found[at] = namesakes[0]
            del free[found[at]]
    rest = iter(free)
    return [found[at] if at in found else next(rest) for at in range(len(names))], not free


def _telling_parts(names: Sequence[str]) -> list[list[str]]:
    """Less the words with which all begin or end, so that old.dev is old.scores."""
    if len(names) == 1:
        return [[PurePath(names[0]).stem]]
    words = [re.findall(r"[^\W\d_]+|\d+", name.lower()) for name in names]
    for _ in ("beginning", "end"):
        shared = len(commonprefix(words))  # noqa: RUF071
        words = [each[shared:][::-1] for each in words]
    return words


def _mismatch(calibration: Calibration, results: Sequence[ScoredTrials]) -> str:
    """Why these may not be the systems that were fitted on; empty if nothing suggests it."""
    from scipy.optimize import linear_sum_assignment  # slow to import, and not always needed

    if calibration.quantiles is None:
        return ""
    scores = [np.sort(tamed(result.table["score"].to_numpy())) for result in results]
    distances = np.array([[_distance(s, own) for own in calibration.quantiles] for s in scores])
    own, chance = distances.diagonal(), _CHANCE / np.sqrt(max(len(scores[0]), 1))
    at = int(own.argmax())
    places, lists = linear_sum_assignment(distances.T)
    if own.sum() - distances[lists, places].sum() > _CLEARLY_NEARER + chance:
        better = (f"{results[n].name} for {calibration.systems[p]}" for p, n in enumerate(lists))
        return (
            "The lists' scores are unlike those that their weights were fitted on, and fit better "
            f"in another order: {', '.join(better)}."
        )
    if own[at] <= _UNLIKE + chance:
        return ""
    low, high = np.quantile(scores[at], _LEVELS[[0, -1]])
    fitted = calibration.quantiles[at]
    return (
        f"The scores of {results[at].name}, mostly {low:.3g} to {high:.3g}, are unlike those of "
        f"{calibration.systems[at]} that its weight was fitted on, mostly {fitted.min():.3g} to "
        f"{fitted.max():.3g}."
    )


def _distance(ordered: Array, quantiles: Array) -> float:
    """Kolmogorov's, to the nearest mixture of the two classes: new lists have no labels."""
    if not len(ordered):
        return 0.0
    at = np.append(quantiles, np.quantile(ordered, _LEVELS))
    seen, nontargets, targets = (
        np.searchsorted(each, at, "right") / len(each) for each in (ordered, *quantiles)
    )
    mixtures = nontargets + _TARGET_SHARES * (targets - nontargets)
    return float(np.abs(mixtures - seen).max(axis=1).min())
