"""Which system is better: the one wording that commands, pages and reports share."""

from dataclasses import dataclass

from ipdf_core.evaluation.bootstrap import resample
from ipdf_core.evaluation.cautions import missing_note
from ipdf_core.evaluation.columns import measure_named
from ipdf_core.evaluation.intervals import compare, interval
from ipdf_core.evaluation.measures import Role, Setting
from ipdf_core.evaluation.trials import ScoredTrials


@dataclass(frozen=True)
class StudyVerdict:
    """The paired test of `system` against `rival`, or one system's own value.

    `difference` is the system's value less the rival's, so a negative one favours the system,
    and `interval` holds it with 95% confidence. `winner` is None where the trials cannot tell the
    two apart. Printing a verdict gives its `sentence`.

    A verdict on two `groups` of one system's trials has no rival. Its `difference` is the first
    group's rate less the second's, and its `winner` is the group with fewer errors. It has no
    `interval` if either has fewer than five speakers.
    """

    sentence: str
    system: str
    rival: str | None = None
    winner: str | None = None
    difference: float | None = None
    interval: tuple[float, float] | None = None
    groups: tuple[str, str] | None = None

    def __str__(self) -> str:
        return self.sentence


def verdict_on(
    system: ScoredTrials, rival: ScoredTrials | None, key: str, setting: Setting
) -> StudyVerdict:
    """By the one of `MEASURES` that `key` names."""
    measure = measure_named(key, with_draws=True)
    ends = [f"The cost is {setting.cost.label}." * measure.costed]
    if measure.role == Role.AT_THRESHOLD and key != "threshold":
        ends.append(f"It is at {setting.decision}.")
    ends.append(missing_note([system, *([rival] if rival else [])]))
    ending = "".join(f" {sentence}" for sentence in ends if sentence)
    if rival is not None:
        test = compare(system, rival, key, setting)
        found = test.winner, test.difference, test.interval
        return StudyVerdict(test.sentence + ending, system.name, rival.name, *found)
    value = measure.text(measure.of(system, setting))
    text = f"an EER of {value}" if key == "eer" else f"{measure.label} {value}"
    if around := interval(system, key, setting):
        low, high = map(measure.text, around)
        text += f" (95% interval {low} to {high}, resampling {resample(system)})"
    return StudyVerdict(f"{system.name} has {text}.{ending}", system.name)
