"""Work that fills caches before a visitor of the dashboard asks for it."""

from ipdf_core.evaluation.bootstrap import resample
from ipdf_core.paper.costs import operations, size_of
from ipdf_core.scoring.products import Product
from ipdf_core.scoring.system import System
from ipdf_core.study.analysis import Analysis
from ipdf_core.study.computed import from_workspace
from ipdf_core.study.opening import first_systems, load_workspace
from ipdf_core.study.plots import Plots
from ipdf_core.study.study import Study
from ipdf_core.workspace.locations import DEMOS, FIRST_VISIT
from ipdf_core.workspace.score_store import score_store
from ipdf_core.workspace.workspace import Workspace

_QUICK = 2e11  # operations, which take a second or two
_FEW_TRIALS = 3_000_000  # likewise


def warm_up() -> None:
    """Draw a first visit's plot unseen, which loads all that it needs."""
    workspace = load_workspace(DEMOS[FIRST_VISIT].folder)
    (study := Study()).extend(from_workspace(workspace, first_systems(workspace), timed=False))
    Plots(study.analysis).det().to_json()


def score_if_quick(workspace: Workspace, system: System, enroll_by: str) -> None:
    """Into the store, on the chance that it will be wanted. Other methods train something first."""
    if isinstance(system.method, Product) and (cost := operations(workspace, system, enroll_by)):
        utterances, _ = size_of(workspace.trials(enroll_by))
        sides = utterances + 2 * len(workspace.representation(system.on).cohort.speakers)
        if sides * cost.utterance + (sides / 2) ** 2 * cost.trial < _QUICK:
            score_store().scored(workspace, system, enroll_by)


def resample_if_quick(analysis: Analysis) -> None:
    """Every verdict and interval rests on these draws, which stay with their trials."""
    if sum(len(result.table) for result in analysis.results) < _FEW_TRIALS:
        for result in analysis.results:
            resample(result)
