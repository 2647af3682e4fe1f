"""Add a representation to a finished workspace. Nothing that the workspace has is rewritten."""

import hashlib
import re
import shutil
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from ipdf_core.common.errors import InputError
from ipdf_core.common.progress import Progress, silent, within
from ipdf_core.frontend.extractor import Extractor
from ipdf_core.frontend.features import Cepstra
from ipdf_core.scoring.parameters import rank
from ipdf_core.scoring.system import OWN
from ipdf_core.workspace.extractors import FromPlugin, guarded
from ipdf_core.workspace.headers import REPRESENTATION
from ipdf_core.workspace.locations import ADDED
from ipdf_core.workspace.ratios import calibrate
from ipdf_core.workspace.representation import StoredRepresentation
from ipdf_core.workspace.training.extraction import extract_recordings
from ipdf_core.workspace.training.originals import (
    check_extracted,
    check_recordings,
    forget_stale,
    missing_recordings,
)
from ipdf_core.workspace.training.pipeline import Pipeline
from ipdf_core.workspace.training.settings import DEFAULTS, TrainingSettings
from ipdf_core.workspace.workspace import Workspace
from ipdf_core.workspace.writer import claimed, refuse_demo

# What each changes in the workspace's own front end.
_VIEWS: dict[str, dict[str, Any]] = {
    "unnormalised": {"normalise": "none"},
    "linear": {"scale": "linear", "normalise": "mean"},
    "with_pauses": {"vad": False, "normalise": "mean"},
}


def add_representation(
    workspace: Workspace,
    name: str,
    extractor: Extractor,
    settings: TrainingSettings = DEFAULTS,
    progress: Progress = silent,
) -> StoredRepresentation:
    """Analyse every utterance again with `extractor`. Called again, it goes on where it was."""
    add_representations(workspace, {name: extractor}, settings, progress)
    return workspace.representation(name)


def add_plugin(
    workspace: Workspace, extractor: FromPlugin, progress: Progress = silent
) -> StoredRepresentation:
    """Under the plug-in's name. Frames get a GMM of the size of the workspace's own."""
    if extractor.name not in workspace.representations:
        settings = TrainingSettings(components=workspace.own.model.shape[0])
        settings = DEFAULTS if extractor.gives_vectors else settings
        return add_representation(workspace, extractor.name, extractor, settings, progress)
    present = workspace.representation(extractor.name)
    old = present.extractor
    if not (isinstance(old, FromPlugin) and old.at_hand and old.settings() == extractor.settings()):
        raise InputError(
            f"{workspace.folder} has a representation {extractor.name} already, which "
            f"{extractor.label} did not make as it is now. To replace it, delete {present.folder} "
            "first."
        )
    return present


def add_representations(
    workspace: Workspace,
    extractors: Mapping[str, Extractor],
    settings: TrainingSettings,
    progress: Progress,
    for_tuning: bool = False,
    keep_features: bool = True,
) -> None:
    """Several, by their names, from one decoding of the recordings."""
    _check(workspace, extractors)
    extractors = {name: guarded(extractor) for name, extractor in extractors.items()}
    check_recordings(workspace, progress)
    table, jobs = workspace.utterances, []
    with ExitStack() as claims:
        for name, extractor in extractors.items():
            folder = workspace.folder / ADDED / name
            request = f"{workspace.fingerprint} {extractor!r} {settings}"
            fingerprint = hashlib.sha256(request.encode()).hexdigest()[:32]
            if claims.enter_context(claimed(folder, fingerprint, REPRESENTATION)):
                forget_stale(folder, table, progress)
                report = within(name, progress) if len(extractors) > 1 else progress
                job = Pipeline(folder, table, settings, fingerprint, report, settled=True)
                jobs.append((job, extractor))
        if outlets := {job.folder: extractor for job, extractor in jobs}:
            extract_recordings(outlets, table, progress, skipping=False)
        for job, extractor in jobs:
            job.from_extracted(extractor.gives_vectors)
            check_extracted(workspace.own, job.folder)
            job.finish(extractor, for_tuning)
            if not keep_features:
                shutil.rmtree(job.folder / "features")
    made = {job.folder.name: job.folds for job, _ in jobs}
    for name in () if for_tuning else extractors:
        calibrate(workspace.representation(name), workspace.own, progress, made.get(name, ()))


def _check(workspace: Workspace, names: Iterable[str]) -> None:
    refuse_demo(workspace.folder)
    for name in names:
        if name == OWN or not re.fullmatch(r"[a-z][a-z0-9_-]*", name):
            raise InputError(
                f"A representation cannot be named {name!r}. Use small letters, digits, - and _."
            )
    if "path" not in workspace.utterances:
        raise InputError(
            f"{workspace.folder} does not name its recordings, so they cannot be analysed again. "
            "Use a workspace that was trained on recordings."
        )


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
