"""What the dashboard opens on, and the results that the demos come with for it."""

from functools import lru_cache
from pathlib import Path

from ipdf_core.common.memo import Memo, file_state
from ipdf_core.common.progress import Progress, counting, silent
from ipdf_core.evaluation.bootstrap import resample
from ipdf_core.paper.costs import operations, size_of
from ipdf_core.paper.family import curve_of, plane
from ipdf_core.paper.findings import FINDINGS, TABLE_1, judgement_of
from ipdf_core.paper.survey import outline_of, pairs, sweeps
from ipdf_core.scoring.catalogue import FOR_EMBEDDINGS
from ipdf_core.scoring.system import System
from ipdf_core.stress.stored import has_channels
from ipdf_core.study.analysis import Analysis
from ipdf_core.study.computed import from_workspace
from ipdf_core.study.plots import Plots
from ipdf_core.study.study import Study
from ipdf_core.workspace.locations import DEMOS, FIRST_VISIT, HEADER
from ipdf_core.workspace.score_store import Summary, score_store, scores_key
from ipdf_core.workspace.shipped import Shipped
from ipdf_core.workspace.training.networks import NETWORK
from ipdf_core.workspace.workspace import Workspace

_FIRST_SYSTEMS = ("gm/nap/nap", "kl-kernel/nap/nap", "q/jfa/fa")
_FIRST_ON_CHANNELS = ("gm/nap/nap", "gm/none/none", "q/jfa/fa")  # to show what compensation buys
_QUICK = 2e11  # operations, which take a second or two
_FEW_TRIALS = 3_000_000  # likewise
_workspaces = Memo(6)


def load_workspace(folder: Path) -> Workspace:
    """One for all visitors, with all that is derived from it, until it is trained again."""
    return _workspaces.get((folder, file_state(folder / HEADER)), lambda: Workspace.open(folder))


def first_systems(workspace: Workspace) -> list[System]:
    """A network that was added to the workspace is among them."""
    for_gmm = _FIRST_ON_CHANNELS if has_channels(workspace) else _FIRST_SYSTEMS
    first = FOR_EMBEDDINGS[:2] if workspace.kind == "embeddings" else for_gmm
    return [*map(System, first), *network_systems(workspace)]


def network_systems(workspace: Workspace) -> list[System]:
    """The usual system on its network, if it has one."""
    return [System(FOR_EMBEDDINGS[0], on=NETWORK)] * (NETWORK in workspace.representations)


def warm_up() -> None:
    """Draw a first visit's plot unseen, which loads all that it needs."""
    workspace = load_workspace(DEMOS[FIRST_VISIT].folder)
    (study := Study()).extend(from_workspace(workspace, first_systems(workspace), timed=False))
    Plots(study.analysis).det().to_json()


def score_if_quick(workspace: Workspace, system: System, enroll_by: str) -> None:
    """Into the store, on the chance that it will be wanted."""
    if cost := operations(workspace, system):
        utterances, _ = size_of(workspace.trials(enroll_by))
        sides = utterances + 2 * len(workspace.representation(system.on).cohort.speakers)
        if sides * cost.utterance + (sides / 2) ** 2 * cost.trial < _QUICK:
            score_store().scored(workspace, system, enroll_by)


def resample_if_quick(analysis: Analysis) -> None:
    """Every verdict and interval rests on these draws, which stay with their trials."""
    if sum(len(result.table) for result in analysis.results) < _FEW_TRIALS:
        for result in analysis.results:
            resample(result)


def demo_results(progress: Progress = silent) -> Shipped:
    """Computed afresh: the scores that a first visit shows, and `demo_summaries` of each demo."""
    first = Workspace.open(FIRST_VISIT)
    scores = {
        scores_key(first, system, first.trials()): first.run(system).table["score"].to_numpy()
        for system in first_systems(first)
    }
    summaries = {}
    for name, demo in DEMOS.items():
        workspace = Workspace.open(name)
        run = lru_cache(2)(workspace.run)
        for wanted in counting(demo_summaries(workspace), demo.title, progress):
            if (key := wanted.key(workspace)) not in summaries:
                summaries[key] = wanted.of(*map(run, wanted.systems), *wanted.settings)
    return Shipped(scores, summaries)


def demo_summaries(workspace: Workspace) -> list[Summary]:
    """What Paper's tables and One family show, until a visitor changes a choice."""
    own = workspace.own
    listed = [*map(System, [*TABLE_1, *pairs(own.holds_vectors).to_numpy().flat])]
    for sweep in sweeps(own.model, own.nuisance_rank).values():
        listed += [each for name in sweep.systems for each in sweep.of(System(name))]
    family = plane(System("power/nap/nap")).values()
    return [
        *map(judgement_of, FINDINGS),
        *(outline_of(system) for system in listed if not system.method.plugins),
        *(wanted(system) for system in family for wanted in (outline_of, curve_of)),
    ]
