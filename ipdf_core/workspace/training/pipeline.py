"""The order of training. Each step leaves a file, and is skipped where that file exists."""

import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array, blocks
from ipdf_core.common.errors import InputError
from ipdf_core.common.progress import Progress
from ipdf_core.common.wording import counted
from ipdf_core.frontend.extractor import Extractor
from ipdf_core.models.statistics import RowSource
from ipdf_core.models.subspaces import train_nuisance, train_speaker
from ipdf_core.models.vectors import Vectors
from ipdf_core.scoring.model import AnyModel, Model, VectorModel
from ipdf_core.scoring.parameters import glds_diagonal, rank, utterance_diagonals
from ipdf_core.scoring.supervectors import adapt
from ipdf_core.scoring.trials.folds import can_hold_out, folds
from ipdf_core.scoring.trials.lists import DURATION, skipped_records
from ipdf_core.scoring.trials.representation import Representation
from ipdf_core.scoring.trials.splits import evenly, grouped, rows_of, with_splits
from ipdf_core.workspace.blocks import (
    BLOCK_SIZE,
    StoredBlocks,
    read_features,
    read_indices,
    write_statistics,
)
from ipdf_core.workspace.extractors import saved
from ipdf_core.workspace.files import map_array, write_array
from ipdf_core.workspace.headers import REPRESENTATION
from ipdf_core.workspace.locations import VECTORS
from ipdf_core.workspace.representation import model_path, read_ubm, write_ubm
from ipdf_core.workspace.training import stages
from ipdf_core.workspace.training.extraction import store_features
from ipdf_core.workspace.training.ranks import cross_validated_rank
from ipdf_core.workspace.training.screening import Bounds, Screen, check_usable
from ipdf_core.workspace.training.settings import (
    NUISANCE_RANK,
    SPEAKER_RANK,
    TrainingSettings,
    choose_components,
    choose_ranks,
)
from ipdf_core.workspace.writer import complete, tidy

_SAMPLE_VECTORS = 20_000


@dataclass
class Pipeline:
    """Fills one representation's folder: call one of the `from_` steps, and then `finish`."""

    folder: Path
    table: pd.DataFrame
    settings: TrainingSettings
    fingerprint: str
    progress: Progress
    notes: list[str] = field(default_factory=list)
    given: Model | None = None  # parts that are kept, not trained
    settled: bool = False  # the table is a finished workspace's, so its rows and splits stay
    skipped: dict[str, str] = field(default_factory=dict)  # utterance id: why
    folds: list[Representation] = field(default_factory=list)  # that chose the rank of U
    _untried: list[dict] = field(default_factory=list)  # the skipped rows that trials would have
    _sizes: list[int] = field(default_factory=list)  # of the blocks

    def __post_init__(self) -> None:
        self.folder = self.folder.resolve()  # workers have working folders of their own
        if self.given is not None:
            write_ubm(self.folder, self.given.ubm)

    def from_embeddings(self, vectors: Array) -> None:
        """(n, D), a row for each of the table's."""
        bounds = Bounds.of(evenly(vectors, _SAMPLE_VECTORS))
        wild = bounds.outside(vectors) & bounds.rare
        why = "Its vector is an outlier, far outside the range of the others."
        self._divide(dict.fromkeys(self.table["id"][wild], why))
        self._store(vectors[~wild])

    def from_statistics(self, statistics: RowSource) -> None:
        """A row for each of the table's, collected with the given UBM."""
        ubm = read_ubm(self.folder)
        self._divide({})
        for block, rows in enumerate(blocks(len(self.table), BLOCK_SIZE)):
            self.progress("Statistics", rows.start, len(self.table))
            part = statistics[rows]
            if not np.isfinite(adapt(ubm, part, 1).offsets).all() or not (part.counts >= 0).all():
                raise InputError(
                    "The statistics have negative counts or values that are not finite."
                )
            write_statistics(self.folder, block, part)
            self._sizes.append(len(part))
        self.progress("Statistics", len(self.table), len(self.table))

    def from_features(self, frames_of: Callable[[str], Array]) -> None:
        """`frames_of(id)` gives (T, D), which are finite."""
        screen = Screen(frames_of, self.table["id"].to_numpy())
        report = partial(self.progress, "Features")
        store_features([self.folder], lambda row: ([screen(row)], None), self.table, report, True)
        self.from_extracted()
        self.notes += screen.notes

    def from_extracted(self, are_vectors: bool = False) -> None:
        """From the features in the folder: a vector each, or frames for a UBM and statistics."""
        indices = read_indices(self.folder)
        self._sizes = [len(index["lengths"]) for index in indices]
        self._divide({name: why for index in indices for name, why in index["skipped"].items()})
        durations = pd.Series(
            [s for index in indices for s in index.get("durations", ())], dtype=float
        )
        if durations.count() == len(self.table) and not self.settled and DURATION not in self.table:
            self.table[DURATION] = durations
        if are_vectors:
            rows = (read_features(self.folder, block) for block in range(len(indices)))
            self._store(np.concatenate([np.concatenate(block) for block in rows if block]))
            return
        lengths = np.concatenate([index["lengths"] for index in indices]).astype(int)
        training = (self.table["split"] == "train").to_numpy()
        frames = stages.TrainingFrames(self.folder, self._sizes, lengths, training)
        if self.given is None:
            size = choose_components(self.settings.components, lengths[training].sum(), self.notes)
            if not model_path(self.folder, "variances").exists():
                write_ubm(self.folder, frames.train_ubm(size, self.settings.seed, self.progress))
        ubm = read_ubm(self.folder)
        self._once("glds_diagonal", lambda: glds_diagonal(ubm, frames.moments(ubm, squared=True)))
        stages.collect_statistics(self.folder, len(indices), self.progress)

    def finish(self, extractor: Extractor | None = None, for_tuning: bool = False) -> None:
        """The subspaces and diagonals, and then the representation's description."""
        given, data = self._stored()
        reference, rows = given.reference, rows_of(self.table, "train")
        used = self._subspaces(given, data)
        gaussian, fisher = utterance_diagonals(given, data, rows)
        self._once("gaussian_diagonal", lambda: gaussian)
        self._once("fisher_diagonal", lambda: fisher)
        # Where there were no frames to learn it from.
        self._once(
            "glds_diagonal", lambda: reference.weights.clip(1e-10)[:, None] * reference.variances
        )
        of_vectors = isinstance(given, VectorModel)
        layout = {} if of_vectors else {"blocks": self._sizes, "compact": False}
        REPRESENTATION.write(
            self.folder,
            complete=True,
            fingerprint=self.fingerprint,
            holds="vectors" if of_vectors else "statistics",
            extractor=extractor and saved(extractor),
            relevance=given.relevance,
            nuisance_rank=used,
            for_tuning=for_tuning,
            notes=self.notes if self.settled else [],
            **layout,
        )
        if of_vectors:
            shutil.rmtree(self.folder / "features", ignore_errors=True)  # checkpoints only
        tidy(self.folder)

    def complete_workspace(self, kind: str, left_out: Mapping[str, str]) -> None:
        """Make the folder a workspace, with the finished representation as its own."""
        header: dict[str, Any] = {
            "fingerprint": self.fingerprint,
            "kind": kind,
            "seed": self.settings.seed,
        }
        header |= {"untried": self._untried} if self._untried else {}
        skipped = {**self.skipped, **left_out}
        complete(self.folder, self.table, **header, credit="", notes=self.notes, skipped=skipped)

    def _store(self, vectors: Array) -> None:
        if not np.isfinite(vectors).all():
            raise InputError("The vectors have values that are not finite.")
        write_array(self.folder / VECTORS, vectors.astype(np.float32))

    def _stored(self) -> tuple[AnyModel, RowSource]:
        """The model so far, and the data that the earlier steps left."""
        if (self.folder / VECTORS).exists():
            vectors = Vectors.of(np.array(map_array(self.folder / VECTORS)))
            return VectorModel(vectors.values.shape[1]), vectors
        model = replace(
            self.given or Model(read_ubm(self.folder)), relevance=self.settings.relevance
        )
        return model, StoredBlocks(self.folder, self._sizes, model.ubm)

    def _subspaces(self, given: AnyModel, data: RowSource) -> int:
        """Train U and V, unless they are given. Returns the rank of U that systems use."""
        settings, speakers = self.settings, grouped(self.table, rows_of(self.table, "train"))
        u_rank, v_rank = choose_ranks(settings, speakers, given.size)
        repeated = counted(sum(len(rows) > 1 for rows in speakers), "training speaker")
        several = f"{repeated} with several utterances"
        every = counted(len(speakers), "training speaker")
        for name, letter, train, most, usual, learnt_from in (
            ("nuisance", "U", train_nuisance, u_rank, NUISANCE_RANK, several),
            ("speaker", "V", train_speaker, v_rank, SPEAKER_RANK, every),
        ):
            if (kept := getattr(given, name)) is not None:
                write_array(model_path(self.folder, name), kept)
                continue
            asked = getattr(settings, f"{name}_rank")
            learn = partial(train, given.reference, data, speakers, most, self.progress)
            found, wanted = rank(self._once(name, learn)), usual if asked is None else asked
            if found < wanted:
                self.notes.append(
                    f"{letter} has rank {found} rather than {wanted}, to suit {given.size:,} "
                    f"dimensions and {learnt_from}."
                )
        nuisance = np.array(map_array(model_path(self.folder, "nuisance")))
        if given.nuisance is not None or settings.nuisance_rank is not None or not nuisance.size:
            return rank(nuisance)
        model = replace(given, nuisance=nuisance, speaker=None)
        chosen, why = 1, "as there are too few training speakers to choose by"
        if can_hold_out(whole := Representation(model, self.table, data)):
            self.folds = folds(whole, progress=self.progress)
            chosen = cross_validated_rank(self.folds, self.progress)
            why = "as cross-validation on the training speakers chose"
        self.notes.append(f"Systems use {chosen} of the {rank(nuisance)} columns of U, {why}.")
        return chosen

    def _divide(self, skipped: dict[str, str]) -> None:
        """Give splits to the utterances that remain."""
        if self.settled:
            return
        self.skipped, first = skipped, next(iter(skipped.values()), "")
        usable = self.table[~self.table["id"].isin(list(skipped))]
        if usable.empty:
            raise InputError(f"No utterance can be used. {first}")
        try:
            if skipped:  # the whole table was checked before the work
                check_usable(self.table, self.settings.seed, frozenset(skipped))
        except InputError as error:
            count = counted(len(skipped), "utterance")
            raise InputError(f"Skipped {count}. The first: {first} {error}") from error
        lost = self.table[self.table["id"].isin(list(skipped))]
        self.table, notes = with_splits(usable, self.settings.seed)
        self._untried = skipped_records(lost, self.table)
        self.notes += [note for note in notes if note not in self.notes]

    def _once(self, name: str, compute: Callable[[], Array]) -> Array:
        path = model_path(self.folder, name)
        if not path.exists():
            write_array(path, compute().astype(np.float32))
        return map_array(path)
