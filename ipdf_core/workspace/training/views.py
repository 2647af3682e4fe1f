"""The same recordings under other front ends. Their errors differ, so their fusion gains."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ipdf_core.common.errors import InputError
from ipdf_core.common.parallel import Mapper, in_threads
from ipdf_core.common.progress import Progress
from ipdf_core.frontend.cepstral import Cepstra
from ipdf_core.scoring.parameters import rank
from ipdf_core.workspace.representation import StoredRepresentation
from ipdf_core.workspace.training.originals import missing_recordings
from ipdf_core.workspace.training.representations import add_representations
from ipdf_core.workspace.training.settings import TrainingSettings
from ipdf_core.workspace.workspace import Workspace

# What each changes in the workspace's own front end.
_VIEWS: dict[str, dict[str, Any]] = {
    "unnormalised": {"normalise": "none"},
    "linear": {"scale": "linear", "normalise": "mean"},
    "with_pauses": {"vad": False, "normalise": "mean"},
}


def view_names(workspace: Workspace) -> list[str]:
    """The workspace's representations, and those that can be made if its recordings are at hand."""
    present, absent = workspace.representations, out_of_reach(workspace)
    views = [n for n in _VIEWS if n in present or (_has_views(workspace) and n not in absent)]
    return [*(name for name in present if name not in _VIEWS), *views]


def out_of_reach(workspace: Workspace) -> list[str]:
    """The views that cannot be made now, as a recording is missing."""
    if not _has_views(workspace) or not missing_recordings(workspace):
        return []
    return [name for name in _VIEWS if name not in workspace.representations]


def _has_views(workspace: Workspace) -> bool:
    return workspace.front_end is not None and "path" in workspace.utterances


def check_names(names: Iterable[str]) -> None:
    if unknown := [name for name in names if name not in _VIEWS]:
        raise InputError(f"There is no view {unknown[0]!r}. Choose from {', '.join(_VIEWS)}.")


def add_views_for_tuning(workspace: Workspace, progress: Progress) -> None:
    """Train those of `view_names` that the workspace lacks."""
    if missing := [name for name in view_names(workspace) if name not in workspace.representations]:
        # Tuning tries every rank of U itself, and no system of its search uses V.
        most = rank(workspace.own.model.nuisance)
        ranks = TrainingSettings(nuisance_rank=most, speaker_rank=0)
        _train(workspace, missing, ranks, progress, in_threads, for_tuning=True)


def add_view(
    workspace: Workspace, name: str, progress: Progress, mapper: Mapper
) -> StoredRepresentation:
    """A view that stays, for systems to name with `on`."""
    if name not in workspace.representations:
        _train(workspace, [name], TrainingSettings(), progress, mapper, for_tuning=False)
    return workspace.representation(name)


def _train(
    workspace: Workspace,
    names: list[str],
    ranks: TrainingSettings,
    progress: Progress,
    mapper: Mapper,
    for_tuning: bool,
) -> None:
    assert workspace.front_end is not None
    model = workspace.own.model
    settings = replace(ranks, components=model.shape[0], relevance=model.relevance)
    extractors = {name: Cepstra(replace(workspace.front_end, **_VIEWS[name])) for name in names}
    add_representations(
        workspace, extractors, settings, progress, mapper, for_tuning, keep_features=False
    )
