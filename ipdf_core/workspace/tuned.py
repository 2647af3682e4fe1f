"""The system named "tuned": a saved fusion of systems, on any representations."""

from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.scoring.fusions import Fusion
from ipdf_core.scoring.system import System
from ipdf_core.workspace.files import read_json, reading, write_json


@dataclass(frozen=True)
class Term:
    view: str  # the representation
    system: str
    weight: float

    @property
    def parsed(self) -> System:
        """In this file, a text without a normalisation stands for ZT-norm."""
        return replace(System.parse(self.system, "zt"), on=self.view)


@dataclass(frozen=True)
class Tuned:
    """Its score, `bias + sum(weight * score)`, is a log-likelihood ratio."""

    terms: list[Term]
    bias: float
    held_out_eer: float  # on the trials that chose it, and so optimistic
    baseline_eer: float  # of gm/nap/nap on the same trials
    tried: list[str] = field(default_factory=list)  # added representations, other than its views
    left_out: list[str] = field(default_factory=list)  # views for which a recording was missing


def tuned_path(workspace: Path) -> Path:
    return workspace / "results" / "tuned.json"


def write_tuned(workspace: Path, tuned: Tuned) -> None:
    write_json(tuned_path(workspace), asdict(tuned))


def read_tuned(workspace: Path) -> Tuned:
    path = tuned_path(workspace)
    if not path.exists():
        raise InputError(
            "This workspace has no tuned system.",
            Remedy(
                "Make it on a workspace of your own, with: ipdf tune WORKSPACE",
                "It is made from a terminal, on a workspace of your own: ipdf tune WORKSPACE",
            ),
        )
    with reading(path):
        saved = read_json(path)
        terms = [Term(**term) for term in saved["terms"]]
        for term in terms:
            # Tuning chooses neither, and the store could not tell when a plug-in here changed.
            if isinstance(method := term.parsed.method, Fusion) or method.plugins:
                raise ValueError(term)
        return Tuned(**{**saved, "terms": terms})
