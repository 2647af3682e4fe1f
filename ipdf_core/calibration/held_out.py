"""Calibration and fusion that never see the trials on which they are judged."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement

import numpy as np
import pandas as pd

from ipdf_core.calibration.calibration import Calibration, Quality, inputs
from ipdf_core.calibration.logistic import Fusion, few_speakers, fit_fusion
from ipdf_core.calibration.pairing import paired, quantiles_of
from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.common.wording import counted
from ipdf_core.evaluation.alignment import common_trials, count_common, has_ids
from ipdf_core.evaluation.speakers import Speakers, linked_speakers, speakers_of, trials_naming
from ipdf_core.evaluation.trials import Leakage, ScoredTrials, session_warnings, weights_in

FOLDS = 5
_FEWEST_SPEAKERS = 4  # two are held out, and a non-target trial to fit on needs two more
_MOST_FITTED = 100_000  # trials of each class; more would hardly move a handful of weights


@dataclass(frozen=True, eq=False)
class Fused:
    """`calibration` is the one to use on new trials; `method` says how `result` was kept honest."""

    result: ScoredTrials
    calibration: Calibration
    method: str


def fit_calibration(
    results: Sequence[ScoredTrials], prior: float = 0.5, quality: Sequence[str] = ()
) -> Calibration:
    """On all the trials that these systems share, with their weights."""
    results = common_trials(results)
    first = results[0]
    qualities = tuple(Quality.seen_in(first.table, name) for name in quality)
    values = inputs([result.table for result in results], qualities)
    fusion = fit_fusion(values, first.table["target"], prior, weights=first.weights)
    return _calibration(results, qualities, prior, fusion)


def fuse_with(results: Sequence[ScoredTrials], calibration: Calibration, method: str) -> Fused:
    results = common_trials(results)
    ordered, warnings = paired(calibration, results)
    result = _scored(results, ordered([result.table for result in results]), ordered)
    if shared := trials_naming(results[0].table, calibration.speakers)[1]:
        leak = Leakage(
            f"Leakage: the calibration was fitted on {counted(len(shared), 'speaker')} of "
            f"{results[0].name}, such as {shared[0]!r}, which flatters it. Fit on other speakers."
        )
        warnings.insert(0, leak)
    return Fused(replace(result, warnings=(*warnings, *result.warnings)), calibration, method)


def fuse_on_development(
    results: Sequence[ScoredTrials],
    development: Sequence[ScoredTrials],
    prior: float = 0.5,
    quality: Sequence[str] = (),
) -> Fused:
    """Fit on each system's development list, and apply to `results`."""
    if len(results) != len(development):
        raise InputError("Give one development list for each system.")
    results, development = common_trials(results), common_trials(development)
    judged, fitted = results[0], development[0]
    if has_ids(judged) and has_ids(fitted):
        shared = count_common([judged, fitted])
    else:
        same = np.array_equal(judged.curve.nontargets, fitted.curve.nontargets)
        shared = len(judged.table) if same else 0
    if shared:
        raise InputError(
            f"{fitted.name} has {shared:,} of the trials of {judged.name}, so a fit on it "
            "would flatter the result. Use a list of other speakers, or cross-validate."
        )
    names = " and ".join(result.name for result in development)
    method = [f"Fitted on the {len(fitted.table):,} separate trials of {names}."]
    method += fit_warnings(fitted)
    return fuse_with(results, fit_calibration(development, prior, quality), " ".join(method))


def fuse_across_speakers(
    results: Sequence[ScoredTrials],
    prior: float = 0.5,
    fit_on: Array | None = None,
    quality: Sequence[str] = (),
) -> Fused:
    """Score each trial with weights fitted on trials in which neither of its speakers takes part.

    Speakers are dealt into folds, and there is one fit for each pair of folds. `fit_on`, (n,), is
    how much each common trial counts in the fits, which may be 0; all are scored.
    """
    results = common_trials(results)
    table = results[0].table
    qualities = tuple(Quality.seen_in(table, name) for name in quality)
    scores, target = inputs([r.table for r in results], qualities), table["target"].to_numpy()
    counts = weights_in(table) if fit_on is None else fit_on.astype(float)
    first, second, unit = _folds(results[0])
    sample = _sample(target, counts > 0)

    def fit(rows: Array) -> Fusion:
        if len(np.unique(target[rows])) < 2:
            raise _too_few(results[0], unit)
        return fit_fusion(scores[rows], target[rows], prior, weights=counts[rows])

    pair = np.minimum(first, second) * FOLDS + np.maximum(first, second)
    fused = np.empty(len(target))
    for held in combinations_with_replacement(range(FOLDS), 2):
        rows = np.flatnonzero(pair == held[0] * FOLDS + held[1])
        if len(rows):
            seen = sample[~np.isin(first[sample], held) & ~np.isin(second[sample], held)]
            fused[rows] = fit(seen)(scores[rows])
    method = f"Cross-validated over {FOLDS} folds of {unit}: no trial is scored by weights " + (
        "fitted on it, but speakers are unknown and may be on both sides."
        if unit == "trials"
        else "fitted on either of its own."
    )
    fitted = results if counts.all() else [result.where(counts > 0) for result in results]
    whole = _calibration(fitted, qualities, prior, fit(sample))
    method = " ".join([method, *fit_warnings(results[0])])
    return Fused(_scored(results, fused, whole), whole, method)


def fit_warnings(result: ScoredTrials) -> list[str]:
    """If the speakers with target trials, or those trials, are too few to fit on."""
    target, speakers = result.table["target"].to_numpy(), _both_sides(result)
    return few_speakers(len(np.unique(speakers.enroll[target])) if speakers else int(target.sum()))


def _calibration(
    fitted: Sequence[ScoredTrials], qualities: tuple[Quality, ...], prior: float, fusion: Fusion
) -> Calibration:
    """With what it must remember of the trials that it was fitted on."""
    systems, speakers = tuple(result.name for result in fitted), speakers_of(fitted[0])
    names = tuple(map(str, speakers.names)) if speakers else ()
    return Calibration(systems, qualities, prior, fusion, names, quantiles=quantiles_of(fitted))


def _scored(results: Sequence[ScoredTrials], scores: Array, whole: Calibration) -> ScoredTrials:
    """Spoofs are never fitted on, so the `whole` list's calibration may score them.

    What leaked into a system is also in whatever is made from it.
    """
    first, spoofs = results[0], None
    warnings: list[str] = [leak for result in results for leak in result.leaks]
    warnings += [text for result in results for text in session_warnings(result.warnings)]
    warnings += [each for quality in whole.qualities for each in quality.warnings(first.table)]
    if all(result.spoofs is not None for result in results):
        sides = common_trials([ScoredTrials(result.name, result.spoofs) for result in results])
        spoofs = sides[0].table.assign(score=whole([side.table for side in sides]))
    return ScoredTrials(
        f"{' + '.join(r.name for r in results)}, {'fused' if results[1:] else 'calibrated'}",
        first.table.assign(score=scores),
        warnings=tuple(dict.fromkeys(warnings)),
        spoofs=spoofs,
        unscored=_unscored(results),
        countermeasure=first.countermeasure,
    )


def _unscored(results: Sequence[ScoredTrials]) -> pd.DataFrame | None:
    """The trials that any of these systems left without a score."""
    tables = [result.unscored for result in results if result.unscored is not None]
    if len(tables) < 2:
        return next(iter(tables), None)
    every = pd.concat(tables).drop_duplicates(["enroll", "test"], ignore_index=True)
    return every.astype(dict.fromkeys(tables[0].select_dtypes("category"), "category"))


def _sample(target: Array, allowed: Array) -> Array:
    rng = np.random.default_rng(0)
    classes = np.flatnonzero(target & allowed), np.flatnonzero(~target & allowed)
    picks = [rng.choice(rows, min(len(rows), _MOST_FITTED), replace=False) for rows in classes]
    return np.sort(np.concatenate(picks))


def _folds(result: ScoredTrials) -> tuple[Array, Array, str]:
    """The fold of each trial's two sides, and what was dealt into folds."""
    rng, target = np.random.default_rng(0), result.table["target"].to_numpy()
    speakers = _both_sides(result)
    if speakers is None or speakers.test is None:
        fold = _deal(target, rng)
        return fold, fold, "trials"
    has_targets = np.bincount(speakers.enroll[target], minlength=len(speakers.names)) > 0
    if has_targets.sum() < _FEWEST_SPEAKERS:
        raise _too_few(result, speakers.unit)
    fold = _deal(has_targets, rng)
    return fold[speakers.enroll], fold[speakers.test], speakers.unit


def _both_sides(result: ScoredTrials) -> Speakers | None:
    speakers = speakers_of(result)
    if speakers and speakers.test is not None:
        return speakers
    return linked_speakers(result) if has_ids(result) else None


def _deal(scarce: Array, rng: np.random.Generator) -> Array:
    """A random fold for each item, with the scarce ones spread evenly."""
    order = np.concatenate([rng.permutation(np.flatnonzero(kind)) for kind in (scarce, ~scarce)])
    fold = np.empty(len(order), np.int8)
    fold[order] = np.arange(len(order)) % FOLDS
    return fold


def _too_few(result: ScoredTrials, unit: str) -> InputError:
    return InputError(
        f"{result.name} has too few {unit} to cross-validate: each fit needs target and "
        "non-target trials from outside the held-out folds. Fit on a separate list instead."
    )
