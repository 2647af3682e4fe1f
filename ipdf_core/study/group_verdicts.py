"""Which group of one system's trials fares worse: the wording, and the values for its rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from ipdf_core.common.errors import InputError
from ipdf_core.common.memo import memoised
from ipdf_core.evaluation.audit.findings import listed
from ipdf_core.evaluation.bootstrap import LEVEL
from ipdf_core.evaluation.cautions import missing_note
from ipdf_core.evaluation.columns import MEASURES
from ipdf_core.evaluation.conditions import MIXED, UNKNOWN, title_of
from ipdf_core.evaluation.gaps import RATES, Rate, gap_interval, rate_of
from ipdf_core.evaluation.groups import BLANK, split
from ipdf_core.evaluation.intervals import FEWEST_UNITS
from ipdf_core.evaluation.measures import Setting
from ipdf_core.evaluation.trials import ScoredTrials
from ipdf_core.study.verdicts import StudyVerdict

Pair = tuple[str, str]  # of groups' labels


@dataclass(frozen=True, eq=False)
class Contest:
    """One system's groups, by one rate. Its intervals hold for all its pairs at once."""

    result: ScoredTrials
    subject: str  # the conditions, in words
    key: str
    setting: Setting
    rates: dict[str, Rate]  # by label

    @property
    def entrants(self) -> list[str]:
        """The lowest rate first. Groups with too few speakers come in only for want of others."""
        every = sorted(self.rates, key=lambda label: self.rates[label].value)
        testable = [label for label in every if self.rates[label].testable]
        return testable if testable[1:] else every

    @property
    def pairs(self) -> list[Pair]:
        """Each with its higher rate first."""
        return [(high, low) for low, high in combinations(self.entrants, 2)]

    @memoised()
    def gap(self, a: str, b: str) -> tuple[float, tuple[float, float] | None]:
        """`a` less `b`, and the interval of that. Bonferroni's rule shares out the 5%."""
        first, second, alpha = self.rates[a], self.rates[b], (1 - LEVEL) / max(len(self.pairs), 1)
        return first.value - second.value, gap_interval(first, second, alpha)

    @property
    def clearest(self) -> Pair:
        if not self.pairs:
            raise InputError(
                f"{self.result.name}: fewer than two groups by {self.subject} have the trials for "
                "this rate, so none can be compared."
            )
        return max(self.pairs, key=self._clarity)

    def verdict(self, named: Sequence[str] = ()) -> StudyVerdict:
        """On the clearest pair. `named` gives the order in which its difference is taken."""
        first, second = named or self.clearest
        winner = self.clearest[1] if self._differ(self.clearest) else None
        sentence, gap = " ".join([self.claim, *self.method]), self.gap(first, second)
        return StudyVerdict(sentence, self.result.name, None, winner, *gap, (first, second))

    @property
    def claim(self) -> str:
        pair = self.clearest
        words = (
            "{} fares worse than {}"
            if self._differ(pair)
            else "these trials cannot tell {} from {}"
        )
        claim = words.format(*map(_quoted, pair))
        others = [each for each in self.pairs if each != pair and self._differ(each)]
        also = [" than ".join(map(_quoted, each)) for each in others]
        ending = f" Also clearly worse: {listed(also)}." if also else ""
        return f"For {self.result.name} by {self.subject}, {claim}: {self._evidence(pair)}{ending}"

    @property
    def method(self) -> list[str]:
        """What was compared, in sentences that several systems may share."""
        entrants, rate = self.entrants, self.rates[self.entrants[0]]
        few = [_quoted(label) for label in self.rates if label not in entrants]
        sentences = [
            self.key != "eer"
            and f"The rates are at {self.setting.decision}, set on all the trials.",
            entrants[2:]
            and rate.testable
            and f"The pair shown is the clearest of the {len(self.pairs):,} among {len(entrants)} "
            "groups, and its interval is widened to hold for all of them at once.",
            few and f"Too few speakers to be compared: {listed(few)}.",
            "speaker" not in rate.unit
            and "Speakers are unknown, so the interval may be too narrow.",
            missing_note([self.result]),
        ]
        return [str(sentence) for sentence in sentences if sentence]

    def _differ(self, pair: Pair) -> bool:
        ends = self.gap(*pair)[1]
        return bool(ends and ends[0] > 0)

    def _clarity(self, pair: Pair) -> float:
        """The gap, in lengths of its interval's lower arm."""
        gap, ends = self.gap(*pair)
        return gap / max(gap - ends[0], 1e-12) if ends else gap

    def _evidence(self, pair: Pair) -> str:
        measure, (gap, ends) = MEASURES[self.key], self.gap(*pair)
        a, b = (self.rates[label] for label in pair)
        name = measure.label if self.key == "eer" else f"{measure.label.lower()} rate"
        text = f"{name} {a.value:.2%} against {b.value:.2%}, a gap of {100 * gap:.2f} points"
        counts = f"{a.units:,} and {b.units:,}"
        if ends is None:
            return (
                f"{text}, but a test needs {FEWEST_UNITS} {a.unit} in each and they have {counts}."
            )
        low, high = (100 * end for end in ends)
        drawn = "trials" if a.unit == "trials" else f"{counts} {a.unit}"
        return f"{text} ({LEVEL:.0%} interval {low:.2f} to {high:.2f}, resampling {drawn})."


def _quoted(label: str) -> str:
    return f"“{label}”"


@memoised(size=16)
def contest(
    result: ScoredTrials,
    by: tuple[str, ...],
    key: str,
    setting: Setting,
    named: tuple[str, ...] = (),
) -> Contest:
    """Among the groups `named`, or else among all whose values are known and not mixed."""
    if key not in RATES:
        raise InputError(f"Groups are not compared by {key!r}. Choose from {', '.join(RATES)}.")
    groups = {group.label: group for group in split(result, by)[0]}
    subject = " and ".join(title_of(name, result.conditions) for name in by)
    if named and (len(named) != 2 or len({*named} & {*groups}) != 2):
        known = ", ".join(map(repr, groups)) or "none"
        raise InputError(f"Name two groups of {result.name} by {subject}. It has {known}.")
    vague = {MIXED, UNKNOWN, BLANK}
    labels = named or [label for label, g in groups.items() if vague.isdisjoint(g.values.values())]
    threshold = setting.point(result).threshold
    rates = {n: rate_of(result, groups[n].inside(result.table), key, threshold) for n in labels}
    return Contest(result, subject, key, setting, {n: rate for n, rate in rates.items() if rate})
