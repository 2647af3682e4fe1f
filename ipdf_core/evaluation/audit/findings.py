"""What an audit gives."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ipdf_core.common.wording import counted

_NAMED = 3  # in a sentence; the rest are counted


@dataclass(frozen=True)
class Finding:
    """One thing that the headline hides, told in `sentence`.

    `kind` names the check. `value` is that of `measure`, which is "eer" or "min_dcf", for
    `system`, and `without` is its value without the defect, or None where there is none to
    give. `trials` counts the trials concerned, and `ids` names the speakers, groups or trials.
    `importance` is the log of the factor by which that value moves, and orders the findings.
    """

    sentence: str
    system: str
    value: float
    without: float | None = None
    measure: str = "eer"
    trials: int | None = None
    ids: tuple[str, ...] = ()
    importance: float = 0.0
    kind: str = ""

    def __str__(self) -> str:
        return self.sentence


@dataclass(frozen=True)
class Audit:
    """Findings, most important first. Loop over it, or print it.

    `unchecked` maps each check that could not be made to what the trials lack for it, so that an
    audit without findings is not taken for more than it is.
    """

    system: str
    findings: tuple[Finding, ...]
    checked: tuple[str, ...]
    unchecked: dict[str, str]

    @classmethod
    def of_all(cls, audits: Sequence["Audit"]) -> "Audit":
        """Several systems' as one. A check counts as made only if none of them lacked it."""
        findings = sorted((f for each in audits for f in each), key=lambda f: -f.importance)
        unchecked = {title: lack for each in audits for title, lack in each.unchecked.items()}
        checked = dict.fromkeys(t for each in audits for t in each.checked if t not in unchecked)
        systems = listed([each.system for each in audits])
        return cls(systems, tuple(findings), tuple(checked), unchecked)

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.findings)

    def __len__(self) -> int:
        return len(self.findings)

    def __getitem__(self, index: int) -> Finding:
        return self.findings[index]

    @property
    def summary(self) -> str:
        found = counted(len(self), "finding") if self.findings else "no findings"
        return f"{counted(len(self.checked), 'check')} of {self.system} gave {found}."

    @property
    def gaps(self) -> list[str]:
        """A sentence for each thing that the trials lack."""
        subjects: dict[str, list[str]] = {}
        for subject, lack in self.unchecked.items():
            subjects.setdefault(lack, []).append(subject)
        return [
            f"Not checked without {lack}: {'; '.join(names)}." for lack, names in subjects.items()
        ]

    def __str__(self) -> str:
        numbered = [f"{number}. {finding}" for number, finding in enumerate(self, 1)]
        return "\n".join([self.summary, *numbered, *self.gaps])


class Lacking(Exception):
    """A check cannot be made. The message names what it needs."""


def log_factor(before: float, after: float) -> float:
    """How far a rate moves. The offset keeps a move to or from zero finite."""
    return abs(math.log((after + 1e-4) / (before + 1e-4)))


def listed(names: Sequence[str]) -> str:
    """Such as "a, b, c and 4 more"."""
    shown = list(names[:_NAMED])
    if len(names) > _NAMED:
        shown.append(f"{len(names) - _NAMED:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))
