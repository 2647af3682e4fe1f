"""The system named "tuned": a saved fusion of systems, some on front ends of their own."""

from dataclasses import asdict, dataclass
from pathlib import Path

from ipdf_core.errors import InputError
from ipdf_core.scoring.system import System
from ipdf_core.workspace.files import read_json, reading, write_json

OWN_VIEW = "own"  # the workspace's own front end and model


@dataclass(frozen=True)
class Term:
    view: str
    system: str
    weight: float


@dataclass(frozen=True)
class Tuned:
    """Its score, `bias + sum(weight * score)`, is a log-likelihood ratio."""

    terms: list[Term]
    bias: float
    held_out_eer: float  # on the trials that chose it, and so optimistic
    baseline_eer: float  # of gm/nap/nap on the same trials


def view_folder(workspace: Path, view: str) -> Path:
    """A view is a workspace of the same utterances under another front end."""
    return workspace if view == OWN_VIEW else workspace / "views" / view


def tuned_path(workspace: Path) -> Path:
    return workspace / "results" / "tuned.json"


def write_tuned(workspace: Path, tuned: Tuned) -> None:
    write_json(tuned_path(workspace), asdict(tuned))


def read_tuned(workspace: Path) -> Tuned:
    path = tuned_path(workspace)
    if not path.exists():
        raise InputError(
            "This workspace has no tuned system. Make it on a workspace of your own, with: "
            "ipdf tune WORKSPACE"
        )
    with reading(path):
        saved = read_json(path)
        terms = [Term(**term) for term in saved["terms"]]
        for term in terms:
            if not term.view.isidentifier() or System.parse(term.system).name == "tuned":
                raise ValueError(term)
        return Tuned(**{**saved, "terms": terms})
