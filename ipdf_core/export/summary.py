"""The table of error rates that commands, pages and reports all show."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from ipdf_core.evaluation.costs import Cost
from ipdf_core.evaluation.metrics import summarise
from ipdf_core.evaluation.trials import ScoredTrials


def summary_table(
    results: Sequence[ScoredTrials], cost: Cost, *, with_intervals: bool = False
) -> pd.DataFrame:
    """A row a system, in the units that the headings name."""
    return pd.DataFrame([_row(result, cost, with_intervals) for result in results])


def cost_note(cost: Cost) -> str:
    return (
        f"Costs: {cost}.\n"
        "minDCF and actDCF are normalised; DCF ×100 is the raw minimum, as in the IPDF paper."
    )


def interval_note(results: Sequence[ScoredTrials]) -> str:
    """Says what was resampled."""
    from ipdf_core.evaluation.bootstrap import LEVEL, resample

    draws = [resample(result) for result in results]
    note = f"Intervals are {LEVEL:.0%}, resampling {' or '.join(dict.fromkeys(map(str, draws)))}."
    if any("speakers" not in draw.unit for draw in draws):
        note += " Where speakers are unknown, intervals may be too narrow."
    return note


def _row(result: ScoredTrials, cost: Cost, with_intervals: bool) -> dict[str, Any]:
    metrics = summarise(result.curve, cost)
    eer, min_dcf = _interval_cells(result, cost) if with_intervals else ({}, {})
    return {
        "System": result.name,
        "EER %": 100 * metrics.eer,
        **eer,
        "minDCF": metrics.min_dcf,
        **min_dcf,
        "DCF ×100": 100 * metrics.min_dcf_raw,
        **({} if result.seconds is None else {"Seconds": result.seconds}),
        "Hull EER %": 100 * metrics.eer_rocch,
        "actDCF": metrics.act_dcf,
        "Cllr": metrics.cllr,
        "minCllr": metrics.min_cllr,
        "Targets": metrics.targets,
        "Non-targets": metrics.nontargets,
    }


def _interval_cells(result: ScoredTrials, cost: Cost) -> tuple[dict[str, str], dict[str, str]]:
    from ipdf_core.evaluation.intervals import intervals  # loads Numba, so only when asked

    eer = min_dcf = ""
    if found := intervals(result, cost):
        eer = f"{100 * found.eer[0]:.2f} to {100 * found.eer[1]:.2f}"
        min_dcf = f"{found.min_dcf[0]:.3f} to {found.min_dcf[1]:.3f}"
    return {"EER interval": eer}, {"minDCF interval": min_dcf}
