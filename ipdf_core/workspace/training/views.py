"""The same recordings under other front ends. Their errors differ, so their fusion gains."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ipdf_core.common.errors import InputError
from ipdf_core.common.progress import Progress
from ipdf_core.frontend.cepstral import Cepstra
from ipdf_core.scoring.parameters import rank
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


def out_of_reach(workspace: Workspace) -> list[str]:
    """The views that cannot be made now, as a recording is missing."""
    lacking = _lacking(workspace)
    return lacking if lacking and missing_recordings(workspace) else []


def _lacking(workspace: Workspace) -> list[str]:
    has_views = workspace.front_end is not None and "path" in workspace.utterances
    return [name for name in _VIEWS if has_views and name not in workspace.representations]


def check_names(names: Iterable[str]) -> None:
    if unknown := [name for name in names if name not in _VIEWS]:
        raise InputError(f"There is no view {unknown[0]!r}. Choose from {', '.join(_VIEWS)}.")


def views_for_tuning(workspace: Workspace, progress: Progress) -> list[str]:
    """Train the views that can be made. Gives the names of all representations, the views last."""
    if not out_of_reach(workspace):
        add_views(workspace, _lacking(workspace), progress, for_tuning=True)
    present = workspace.representations
    return [name for name in present if name not in _VIEWS] + [n for n in _VIEWS if n in present]


def add_views(
    workspace: Workspace, names: Iterable[str], progress: Progress, for_tuning: bool = False
) -> None:
    """Those that it lacks, for systems to name with `on`."""
    if not (new := [name for name in names if name not in workspace.representations]):
        return
    assert workspace.front_end is not None
    model = workspace.own.model
    settings = TrainingSettings(components=model.shape[0], relevance=model.relevance)
    if for_tuning:  # it tries every rank of U itself, and no system of its search uses V
        settings = replace(settings, nuisance_rank=rank(model.nuisance), speaker_rank=0)
    extractors = {name: Cepstra(replace(workspace.front_end, **_VIEWS[name])) for name in new}
    add_representations(workspace, extractors, settings, progress, for_tuning, keep_features=False)
