"""Which results the demos come with, and computing them."""

from functools import lru_cache

from ipdf_core.common.progress import Progress, counting, silent
from ipdf_core.paper.family import curve_of, plane
from ipdf_core.paper.findings import FINDINGS, TABLE_1, judgement_of
from ipdf_core.paper.survey import outline_of, pairs, sweeps
from ipdf_core.scoring.system import System
from ipdf_core.study.opening import first_systems
from ipdf_core.workspace.locations import DEMOS, FIRST_VISIT
from ipdf_core.workspace.score_store import Summary, scores_key
from ipdf_core.workspace.shipped import Shipped
from ipdf_core.workspace.workspace import Workspace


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
