"""A workspace's own likelihood ratios, fitted on held-out training speakers and kept with it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from ipdf_core.calibration.ratios import Ratios, closeness, fit_ratios, trials_among
from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.common.memo import memoised
from ipdf_core.common.progress import Progress, silent
from ipdf_core.frontend.cepstra import HOP_SECONDS
from ipdf_core.models.statistics import ChosenRows
from ipdf_core.scoring.trials.cosine import Cosine
from ipdf_core.scoring.trials.folds import folds
from ipdf_core.scoring.trials.representation import Representation
from ipdf_core.scoring.trials.splits import cohort_rows, evenly, grouped, rows_of
from ipdf_core.workspace.blocks import StoredBlocks
from ipdf_core.workspace.files import read_json, reading, write_json
from ipdf_core.workspace.representation import StoredRepresentation

RATIOS = "results/ratios.json"
_POOLED = (slice(1), slice(1, 2), slice(2, 3), slice(3), slice(9))  # utterances of a half
_MOST_SPEAKERS, _REFERENCE = 80, 40  # of a fold
_MOST_SHIFT = 0.4  # of a long recording's squared length


@memoised()
def workspace_ratios(
    representation: StoredRepresentation, own: Representation, *, progress: Progress = silent
) -> Ratios:
    """Training saves them. An earlier release's workspace gets them here, from its statistics."""
    return _stored(representation, own, progress)


def calibrate(
    representation: StoredRepresentation,
    own: Representation,
    progress: Progress,
    held_out: Sequence[Representation] = (),
) -> None:
    """`held_out` are its folds, if training has made them already."""
    with suppress(InputError):  # too few speakers, as whoever asks for a ratio is told
        _stored(representation, own, progress, held_out)


def _stored(
    whole: StoredRepresentation,
    own: Representation,
    progress: Progress,
    held_out: Sequence[Representation] = (),
) -> Ratios:
    if (path := whole.folder / RATIOS).exists():
        with reading(path):
            return Ratios.of_record(read_json(path))
    held_out = held_out or folds(whole, progress=progress)
    as_used = partial(replace, nuisance_rank=whole.nuisance_rank, extractor=whole.extractor)
    parts = [_trials(as_used(fold), own) for fold in held_out]
    trials = pd.concat(parts, ignore_index=True).assign(weight=1.0)
    ratios = fit_ratios(trials, pd.concat([trials, _shifted(trials)], ignore_index=True))
    with suppress(OSError):  # a read-only workspace is fitted again next time
        write_json(path, ratios.record())
    return ratios


def seconds_of(own: Representation, rows: Array) -> Array:
    """Of speech in a workspace's utterances, (n,); NaN where it has only vectors."""
    if not isinstance(own.data, StoredBlocks):
        return np.full(len(rows), np.nan)
    return own.data.lengths()[rows] * HOP_SECONDS


def _trials(fold: Representation, own: Representation) -> pd.DataFrame:
    """Among its held-out speakers, with its training speakers as the reference."""
    table, cosine, clips, groups, data = fold.utterances, Cosine(fold), [], [], []
    for rows in grouped(table, np.flatnonzero(table["split"] != "train"))[:_MOST_SPEAKERS]:
        halves, first = pd.factorize(table["session"].iloc[rows])[0] % 2, table.iloc[rows[0]]
        pooled: list[Array] = []
        for half in (0, 1):
            pools = dict.fromkeys(tuple(rows[halves == half][part]) for part in _POOLED)
            pooled += (of_half := [np.array(pool) for pool in pools if pool])
            clips += [(first["speaker"], first.get("sex", ""), half)] * len(of_half)
        used = np.unique(np.concatenate(pooled))  # each is read once
        data.append(fold.data[used].pooled([used.searchsorted(pool) for pool in pooled]))
        groups += pooled
    points, lengths = cosine.points(data[0].joined(data))
    others = ChosenRows(fold.data, evenly(cohort_rows(table), _REFERENCE))
    cosines, training = points @ cosine.points(others)[0].T, rows_of(own.utterances, "train")
    seconds = [seconds_of(own, training[rows]).sum() for rows in groups]
    near = closeness(cosines, np.ones(cosines.shape, bool), points.shape[1])
    facts = np.column_stack([seconds, np.zeros(len(near)), lengths, near])
    return trials_among(pd.DataFrame(clips, columns=["speaker", "sex", "half"]), points, facts)


def _shifted(trials: pd.DataFrame) -> pd.DataFrame:
    """As if a channel that the workspace lacks had added one vector to both sides of each."""
    squares = trials["length"] ** 2
    shift = np.random.default_rng(0).uniform(0, _MOST_SHIFT, len(trials)) * squares.quantile(0.1)
    lengths = np.sqrt(squares + shift) if squares.std() else trials["length"]  # of vectors, unknown
    return trials.assign(
        cosine=(trials["cosine"] * squares + shift) / (squares + shift), length=lengths
    )
