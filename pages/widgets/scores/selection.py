"""What every tab of the Scores page is given, and the controls that say what its tables show."""

from dataclasses import dataclass

from ipdf_core.evaluation.columns import MEASURES
from ipdf_core.evaluation.thresholds import Decision
from ipdf_core.evaluation.trials import ScoredTrials
from ipdf_core.study.analysis import Analysis
from ipdf_core.study.plots import Plots
from pages.widgets.common import controls, session

_POINTS = {"The EER point": "eer", "The minDCF point": "min_dcf"}
_RATE, _GIVEN = "A false-alarm rate", "A given threshold"


@dataclass(frozen=True)
class Selection:
    analysis: Analysis
    system: str  # the one that single-system tabs show
    rival: str | None

    @property
    def result(self) -> ScoredTrials:
        return self.analysis[self.system]

    @property
    def pair(self) -> list[str]:
        return [self.system, self.rival] if self.rival else [self.system]

    @property
    def plots(self) -> Plots:
        return Plots(self.analysis, session.colours(self.analysis.names))


def measures_picker(key: str = "figures") -> tuple[str, ...]:
    keys = {measure.label: key for key, measure in MEASURES.items() if not measure.is_count}
    chosen = controls.several("Measures", keys, key, placeholder="The usual ones")
    return tuple(keys[label] for label in chosen)


def decision_picker(optional: bool = True) -> Decision | None:
    """Where it is not `optional`, the placeholder is the EER point, which a table then uses."""
    ways = [*_POINTS, _RATE, _GIVEN]
    blank = "No threshold" if optional else ways[0]
    way = controls.optional("Errors at", ways, "errors_at", blank, width=210)
    if way == _RATE:
        rate = controls.number("False alarms (%)", "at_rate", 0.0, 100.0, 1.0, step=0.1, width=140)
        return Decision(false_alarm=rate / 100)
    if way == _GIVEN:
        number = controls.number("Threshold", "at_value", None, None, 0.0, width=140)
        return Decision(number)
    return Decision(_POINTS[way]) if way else None
