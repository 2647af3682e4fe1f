"""Fill a workspace: from audio, features, statistics or embeddings.

Every table here has a row an utterance, with text columns `id` and `speaker`, and optionally
`session`, `sex`, `split` and conditions.
"""

import hashlib
import uuid
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array, blocks
from ipdf_core.common.parallel import Mapper, in_threads
from ipdf_core.common.progress import Progress, silent
from ipdf_core.frontend.cepstral import Cepstra
from ipdf_core.io.corpora.corpus import Corpus
from ipdf_core.io.corpora.sides import refuse_calls
from ipdf_core.models.statistics import RowSource
from ipdf_core.scoring.model import Model
from ipdf_core.scoring.trials.splits import with_splits
from ipdf_core.workspace.blocks import BLOCK_SIZE
from ipdf_core.workspace.training.copies import degraded
from ipdf_core.workspace.training.pipeline import Pipeline
from ipdf_core.workspace.training.provenance import forget_stale
from ipdf_core.workspace.training.screening import Screen
from ipdf_core.workspace.training.settings import TrainingSettings, choose_front_end
from ipdf_core.workspace.training.usable import check_usable
from ipdf_core.workspace.workspace import Workspace
from ipdf_core.workspace.writer import claimed

_DEFAULTS = TrainingSettings()


def train(
    corpus: Corpus,
    out: Path,
    settings: TrainingSettings = _DEFAULTS,
    progress: Progress = silent,
    mapper: Mapper = in_threads,
) -> Workspace:
    """Train on recordings. Called again after an interruption, it goes on where it was."""
    corpus = corpus.on_side(settings.channel).understood
    table, notes = corpus.table, list(corpus.warnings)
    repeats = {
        name: f"It is the same recording as {kept}." for name, kept in corpus.repeats.items()
    }
    check_usable(table, settings.seed)
    refuse_calls(table, progress)
    extractor = Cepstra(settings.front_end or choose_front_end(list(table["path"]), notes))
    fingerprint = _fingerprint(table, settings)
    if plan := settings.degradation:
        table, division = with_splits(table, settings.seed)
        table, notes = degraded(table, plan, settings.seed), [*notes, *division, *plan.notes]
        notes = list(dict.fromkeys(notes))
    with claimed(out, fingerprint) as unfinished:
        if unfinished:
            forget_stale(out, table, mapper, progress)
            job = Pipeline(out, table, settings, fingerprint, notes, progress, mapper)
            job.from_audio(extractor)
            job.finish(extractor)
            job.record_recordings(table)
            job.complete_workspace("audio", repeats)
    return Workspace.open(out)


def train_from_features(
    table: pd.DataFrame,
    frames_of: Callable[[str], Array],
    out: Path,
    given: Model | None = None,
    settings: TrainingSettings = _DEFAULTS,
    progress: Progress = silent,
) -> Workspace:
    """`frames_of(id)` gives (T, D). The UBM, U and V of `given` are kept, and the rest trained."""
    dimensions = None if given is None else given.ubm.means.shape[1]
    dimensions = dimensions or np.shape(frames_of(table["id"].iloc[0]))[-1]
    screen = Screen(frames_of, list(table["id"]), dimensions)
    check_usable(table, settings.seed)
    with claimed(out, fingerprint := uuid.uuid4().hex):
        job = Pipeline(out, table, settings, fingerprint, [], progress, given=given)
        job.from_frames(screen)
        job.notes += screen.notes
        job.finish()
        job.complete_workspace("features")
    return Workspace.open(out)


def train_from_statistics(
    table: pd.DataFrame,
    statistics: RowSource,
    out: Path,
    given: Model,
    settings: TrainingSettings = _DEFAULTS,
    progress: Progress = silent,
) -> Workspace:
    """A row of `statistics` for each row of `table`, collected with the UBM of `given`."""
    check_usable(table, settings.seed)
    with claimed(out, fingerprint := uuid.uuid4().hex):
        job = Pipeline(out, table, settings, fingerprint, [], progress, given=given)
        job.from_statistics(statistics[block] for block in blocks(len(table), BLOCK_SIZE))
        job.finish()
        job.complete_workspace("statistics")
    return Workspace.open(out)


def train_from_embeddings(
    table: pd.DataFrame,
    vectors: Array,
    out: Path,
    settings: TrainingSettings = _DEFAULTS,
    progress: Progress = silent,
) -> Workspace:
    """A row of `vectors` (n, D) for each row of `table`."""
    check_usable(table, settings.seed)
    with claimed(out, fingerprint := uuid.uuid4().hex):
        job = Pipeline(out, table, settings, fingerprint, [], progress)
        job.from_vectors(vectors)
        job.finish()
        job.complete_workspace("embeddings")
    return Workspace.open(out)


def _fingerprint(table: pd.DataFrame, settings: TrainingSettings) -> str:
    # Stored workspaces were hashed with this text, and the same command must still find its own.
    chosen = f"{settings}{settings.degradation or ''}".removeprefix("Training")
    digest = hashlib.sha256(f"{chosen}{table.to_csv(index=False)}".encode())
    for name in table["path"].unique():
        if (path := Path(name)).is_file():
            status = path.stat()
            digest.update(f"{name} {status.st_size} {status.st_mtime_ns}".encode())
    return digest.hexdigest()[:32]
