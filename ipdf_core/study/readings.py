"""One sentence that reads a plot, for somebody who has not seen its kind before."""

from collections.abc import Mapping

from ipdf_core.paper.costs import UnitCost
from ipdf_core.study.analysis import Analysis

_PLAIN, _COMPENSATED = "/none/none", "/nap/nap"
_CHEAPER = 0.8  # a smaller saving may be the noise of a measurement


def det_reading(analysis: Analysis) -> str:
    """What compensation gains, if a system is there with and without it; or else the extremes."""
    start = "Lower left is better, and each dot is an equal error rate"
    if analysis.mismatch or analysis.test_sets[1:]:
        return f"{start}; but these systems were not given the same trials."
    rates = {result.name: f"{result.curve.eer:.1%}" for result in analysis.results}
    computed = [name for name in rates if analysis.entries[name].origin.run]
    for plain in computed:
        if _PLAIN in plain and (compensated := plain.replace(_PLAIN, _COMPENSATED)) in computed:
            return (
                f"{start}: compensation takes it from {rates[plain]} ({plain}) to "
                f"{rates[compensated]} ({compensated})."
            )
    ranked = sorted(rates, key=lambda name: analysis[name].curve.eer)
    ends = (f"{rates[name]} for {name}" for name in dict.fromkeys([ranked[0], ranked[-1]]))
    return f"{start}: {'from ' * (len(ranked) > 1)}{' to '.join(ends)}."


def cost_reading(analysis: Analysis, costs: Mapping[str, UnitCost], utterances: int) -> str:
    """The dearest system for an utterance, against the most accurate of those that cost less."""
    dear = max(costs, key=lambda name: costs[name].utterance, default="")
    ranked = (name for name in analysis.ranking() if name in costs)
    cheaper = (name for name in ranked if costs[name].utterance < _CHEAPER * costs[dear].utterance)
    if (cheap := next(cheaper, None)) is None:
        return "A line is flat while the utterances cost most, and rises as the trials take over."
    saved = costs[dear].utterance - costs[cheap].utterance
    reading = f"For an utterance, {cheap} costs {1 - saved / costs[dear].utterance:.0%} of {dear}"
    if (extra := costs[cheap].trial - costs[dear].trial) > 0:
        crossing = float(f"{utterances * saved / extra:.2g}")
        reading += f". It pays more for a trial, so the lines cross at {crossing:,.0f} trials"
    return f"{reading}. {analysis.sentence(cheap, dear, 'eer', None)}"
