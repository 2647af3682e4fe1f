"""Add a representation to a finished workspace. Nothing that the workspace has is rewritten."""

import hashlib
import re
import shutil
from collections.abc import Iterable, Mapping
from contextlib import ExitStack

from ipdf_core.common.errors import InputError
from ipdf_core.common.progress import Progress, silent, within
from ipdf_core.frontend.extractor import Extractor
from ipdf_core.scoring.system import OWN
from ipdf_core.workspace.headers import REPRESENTATION
from ipdf_core.workspace.locations import ADDED
from ipdf_core.workspace.representation import StoredRepresentation
from ipdf_core.workspace.training.extraction import extract_recordings
from ipdf_core.workspace.training.originals import check_extracted, check_recordings
from ipdf_core.workspace.training.pipeline import Pipeline
from ipdf_core.workspace.training.provenance import forget_stale
from ipdf_core.workspace.training.settings import DEFAULTS, TrainingSettings
from ipdf_core.workspace.workspace import Workspace
from ipdf_core.workspace.writer import claimed, refuse_demo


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


def _check(workspace: Workspace, names: Iterable[str]) -> None:
    refuse_demo(workspace.folder)
    for name in names:
        if name == OWN or not re.fullmatch(r"[a-z][a-z0-9_]*", name):
            raise InputError(
                f"A representation cannot be named {name!r}. Use small letters, digits and _."
            )
    if "path" not in workspace.utterances:
        raise InputError(
            f"{workspace.folder} does not name its recordings, so they cannot be analysed again. "
            "Use a workspace that was trained on recordings."
        )
