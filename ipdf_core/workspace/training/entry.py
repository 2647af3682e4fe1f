"""Fill a workspace: from audio, features, statistics or embeddings.

Every table here has a row an utterance, with text columns `id` and `speaker`, and optionally
`session`, `sex`, `split` and conditions.
"""

import hashlib
import uuid
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.progress import Progress, silent
from ipdf_core.frontend.features import Cepstra
from ipdf_core.io.corpora.corpus import Corpus
from ipdf_core.io.corpora.sides import refuse_calls
from ipdf_core.models.statistics import RowSource
from ipdf_core.scoring.model import Model
from ipdf_core.scoring.trials.splits import with_splits
from ipdf_core.workspace.ratios import calibrate
from ipdf_core.workspace.training.copies import degraded
from ipdf_core.workspace.training.extraction import extract_recordings
from ipdf_core.workspace.training.originals import forget_stale, record_checksums
from ipdf_core.workspace.training.pipeline import Pipeline
from ipdf_core.workspace.training.screening import check_usable
from ipdf_core.workspace.training.settings import DEFAULTS, TrainingSettings, choose_front_end
from ipdf_core.workspace.workspace import Workspace
from ipdf_core.workspace.writer import claimed


def train(
    corpus: Corpus, out: Path, settings: TrainingSettings = DEFAULTS, progress: Progress = silent
) -> Workspace:
    """Train on recordings. Called again after an interruption, it goes on where it was."""
    corpus = corpus.on_side(settings.channel).understood(progress=progress)
    table, notes = corpus.table, list(corpus.warnings)
    repeats = {
        name: f"It is the same recording as {kept}." for name, kept in corpus.repeats.items()
    }
    check_usable(table, settings.seed)
    refuse_calls(corpus.possible_calls, progress)
    extractor = Cepstra(settings.front_end or choose_front_end(list(table["path"]), notes))
    fingerprint = _fingerprint(table, settings)
    if plan := settings.degradation:
        table, division = with_splits(table, settings.seed)
        table, notes = degraded(table, plan, settings.seed), [*notes, *division, *plan.notes]
        notes = list(dict.fromkeys(notes))
    job = Pipeline(out, table, settings, fingerprint, progress, notes)
    with claimed(out, fingerprint) as unfinished:
        if unfinished:
            forget_stale(out, table, progress)
            extract_recordings({out: extractor}, table, progress, skipping=True)
            job.from_extracted()
            job.finish(extractor)
            record_checksums(out, np.flatnonzero(table["id"].isin(job.table["id"])))
            job.complete_workspace("audio", repeats)
    return _calibrated(job)


def train_imported(
    table: pd.DataFrame,
    data: Array | RowSource | Callable[[str], Array],
    out: Path,
    given: Model | None = None,
    settings: TrainingSettings = DEFAULTS,
    progress: Progress = silent,
    left_out: Mapping[str, str] | None = None,
) -> Workspace:
    """`data` is embeddings (n, D), statistics under the `given` UBM, or gives an id's frames.

    The UBM, U and V of `given` are kept, and the rest trained. `left_out` says why ids are absent.
    """
    check_usable(table, settings.seed)
    with claimed(out, fingerprint := uuid.uuid4().hex):
        job = Pipeline(out, table, settings, fingerprint, progress, given=given)
        if isinstance(data, np.ndarray):
            kind = "embeddings"
            job.from_embeddings(data)
        elif callable(data):
            kind = "features"
            job.from_features(data)
        else:
            kind = "statistics"
            job.from_statistics(data)
        job.finish()
        job.complete_workspace(kind, left_out or {})
    return _calibrated(job)


def _calibrated(job: Pipeline) -> Workspace:
    workspace = Workspace.open(job.folder)
    calibrate(workspace.own, workspace.own, job.progress, job.folds)
    return workspace


def _fingerprint(table: pd.DataFrame, settings: TrainingSettings) -> str:
    # Stored workspaces were hashed with this text, and the same command must still find its own.
    chosen = f"{settings}{settings.degradation or ''}".removeprefix("Training")
    digest = hashlib.sha256(f"{chosen}{table.to_csv(index=False)}".encode())
    for name in table["path"].unique():
        if (path := Path(name)).is_file():
            status = path.stat()
            digest.update(f"{name} {status.st_size} {status.st_mtime_ns}".encode())
    return digest.hexdigest()[:32]
