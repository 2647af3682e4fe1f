"""Where a system fails: at which thresholds, for which speakers, and on which trials."""

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.memo import memoised
from ipdf_core.evaluation import thresholds
from ipdf_core.evaluation.costs import Cost
from ipdf_core.evaluation.curve import tamed
from ipdf_core.evaluation.speakers import speakers_of
from ipdf_core.evaluation.trials import ScoredTrials, weights_in


def usual_thresholds(result: ScoredTrials, cost: Cost) -> pd.DataFrame:
    """The errors at each of the usual operating points."""
    curve = result.curve
    points = {"EER": thresholds.at_equal_error(curve)}
    for prior, point in zip(cost.priors, thresholds.at_least_cost(curve, cost), strict=True):
        points[f"minDCF at prior {prior:g}"] = point
    for rate in (0.01, 0.001):
        points[f"False alarms ≤ {100 * rate:g}%"] = thresholds.at_false_alarm_rate(curve, rate)
    return pd.DataFrame(
        {
            "Operating point": name,
            "Threshold": thresholds.shortest(curve, point.threshold),
            "Miss %": 100 * point.miss_rate,
            "False alarm %": 100 * point.false_alarm_rate,
            "Misses": point.misses,
            "False alarms": point.false_alarms,
            "DCF": point.dcf(cost),
        }
        for name, point in points.items()
    )


@memoised()
def by_speaker(result: ScoredTrials) -> pd.DataFrame | None:
    """Each speaker's mean scores, and errors at the EER point, with the most errors first.

    A non-target trial counts for both its speakers. None if the list has no ids.
    """
    speakers = speakers_of(result)
    if speakers is None:
        return None
    score, target = result.table["score"].to_numpy(), result.table["target"].to_numpy()
    accepted = score >= thresholds.at_equal_error(result.curve).threshold
    score, weights = tamed(score), weights_in(result.table)
    sides = [(speakers.enroll, ~target)]
    if speakers.test is not None:
        sides.append((speakers.test, ~target & (speakers.test != speakers.enroll)))

    def totals(who: Array, rows: Array, wrong: Array) -> Array:
        """Trials, weighted scores, errors and weights, each summed, (4, speakers)."""
        who, size, weight = who[rows].astype(np.intp), len(speakers.names), weights[rows]
        summed = (None, weight * score[rows], wrong[rows], weight)
        return np.array([np.bincount(who, values, size) for values in summed])

    own = totals(speakers.enroll, target, ~accepted)
    others = np.sum([totals(who, rows, accepted) for who, rows in sides], axis=0)
    with np.errstate(invalid="ignore"):  # a speaker may have trials of one kind only
        columns = {
            "Speaker" if "speakers" in speakers.unit else "Enrolment id": speakers.names,
            "Misses": own[2].astype(int),
            "Targets": own[0].astype(int),
            "False alarms": others[2].astype(int),
            "Non-targets": others[0].astype(int),
            "Mean target score": own[1] / own[3],
            "Mean non-target score": others[1] / others[3],
        }
    ranking = ["Misses", "False alarms"]
    return pd.DataFrame(columns).sort_values(ranking, ascending=False, ignore_index=True)


@memoised(size=4)
def worst_trials(result: ScoredTrials, target: bool, count: int = 20) -> pd.DataFrame:
    """The lowest-scoring targets or the highest-scoring non-targets, worst first."""
    sign, ordered = (1, result.curve.targets) if target else (-1, result.curve.nontargets[::-1])
    table, edge = result.table, ordered[:count][-1]
    score = sign * table["score"].to_numpy()
    rows = np.flatnonzero((table["target"].to_numpy() == target) & (score <= sign * edge))
    worst = table.iloc[rows[np.argsort(score[rows], kind="stable")[:count]]].drop(columns="target")
    # As plain text, so that twenty rows do not carry every id of the list with them.
    text = dict.fromkeys(worst.select_dtypes("category"), object)
    return worst.astype(text).reset_index(drop=True)
