"""The order of training. Each step leaves a file, and is skipped where that file exists."""

import shutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array, blocks
from ipdf_core.common.errors import InputError
from ipdf_core.common.parallel import Mapper, in_threads
from ipdf_core.common.progress import Progress
from ipdf_core.common.wording import counted
from ipdf_core.frontend.extractor import Extractor
from ipdf_core.models.outliers import Bounds
from ipdf_core.models.statistics import RowSource, Statistics
from ipdf_core.models.subspaces import train_nuisance, train_speaker
from ipdf_core.models.vectors import Vectors
from ipdf_core.scoring.diagonals import glds_diagonal, utterance_diagonals
from ipdf_core.scoring.model import AnyModel, Model, VectorModel
from ipdf_core.scoring.parameters import rank
from ipdf_core.scoring.supervectors import adapt
from ipdf_core.scoring.trials.representation import Representation
from ipdf_core.scoring.trials.splits import evenly, grouped, rows_of, with_splits
from ipdf_core.workspace.blocks import (
    BLOCK_SIZE,
    StoredBlocks,
    features_path,
    read_features,
    write_statistics,
)
from ipdf_core.workspace.extractors import saved
from ipdf_core.workspace.files import map_array, read_json, replacing, write_array
from ipdf_core.workspace.headers import REPRESENTATION
from ipdf_core.workspace.locations import RECORDINGS, VECTORS
from ipdf_core.workspace.recordings import Row
from ipdf_core.workspace.representation import model_path, read_ubm, write_ubm
from ipdf_core.workspace.training import stages
from ipdf_core.workspace.training.extraction import extract_recordings, store_features
from ipdf_core.workspace.training.provenance import extracted_checksums
from ipdf_core.workspace.training.ranks import cross_validated_rank
from ipdf_core.workspace.training.settings import (
    NUISANCE_RANK,
    SPEAKER_RANK,
    TrainingSettings,
    choose_components,
    choose_ranks,
)
from ipdf_core.workspace.training.usable import check_usable
from ipdf_core.workspace.writer import complete, tidy

_SAMPLE_VECTORS = 20_000


@dataclass
class Pipeline:
    """Fills one representation's folder: call one of the `from_` steps, and then `finish`."""

    folder: Path
    table: pd.DataFrame
    settings: TrainingSettings
    fingerprint: str
    notes: list[str]
    progress: Progress
    mapper: Mapper = in_threads
    given: Model | None = None  # parts that are kept, not trained
    settled: bool = False  # the table is a finished workspace's, so its rows and splits stay
    _sizes: list[int] = field(default_factory=list)
    _skipped: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.folder = self.folder.resolve()  # workers have working folders of their own
        if self.given is not None:
            write_ubm(self.folder, self.given.ubm)

    def from_audio(self, extractor: Extractor) -> None:
        skipping = not self.settled
        extract_recordings(
            {self.folder: extractor}, self.table, self.mapper, self.progress, skipping
        )
        lengths = self._lengths()
        if not extractor.gives_vectors:
            self._from_features(lengths)
            return
        rows = (read_features(self.folder, block) for block in range(len(self._sizes)))
        self._store(np.concatenate([np.concatenate(block) for block in rows if block]))

    def from_vectors(self, vectors: Array) -> None:
        """(n, D), a row for each of the table's."""
        bounds = Bounds.of(vectors[evenly(np.arange(len(vectors)), _SAMPLE_VECTORS)])
        wild = bounds.outside(vectors) & bounds.rare
        for name in self.table["id"][wild]:
            self._skipped[name] = "Its vector is an outlier, far outside the range of the others."
        self._divide()
        self._store(vectors[~wild])

    def from_frames(self, frames_of: Callable[[Row], Array]) -> None:
        report = partial(self.progress, "Features")
        store_features(
            [self.folder], lambda row: [frames_of(row)], self.table, self.mapper, report, True
        )
        self._from_features(self._lengths())

    def _from_features(self, lengths: Array) -> None:
        """The UBM and statistics."""
        lengths[self.table["split"] != "train"] = 0
        by_block = np.split(lengths, np.cumsum(self._sizes))[:-1]
        frames = stages.TrainingFrames(self.folder, by_block, self.mapper)
        if self.given is None:
            components = choose_components(self.settings.components, lengths.sum(), self.notes)
            if not model_path(self.folder, "variances").exists():
                ubm = frames.train_ubm(components, self.settings.seed, self.progress)
                write_ubm(self.folder, ubm)
        ubm = read_ubm(self.folder)

        def gamma() -> Array:
            moments, count = frames.moments(ubm, squared_posteriors=True)
            return glds_diagonal(ubm, moments.squares, count)

        self._once("glds_diagonal", gamma)
        stages.collect_statistics(self.folder, len(self._sizes), self.mapper, self.progress)

    def from_statistics(self, parts: Iterable[Statistics]) -> None:
        ubm = read_ubm(self.folder)
        self._divide()
        for block, part in enumerate(parts):
            self.progress("Statistics", sum(self._sizes), len(self.table))
            if not np.isfinite(adapt(ubm, part, 1).offsets).all() or not (part.counts >= 0).all():
                raise InputError(
                    "The statistics have negative counts or values that are not finite."
                )
            write_statistics(self.folder, block, part)
            self._sizes.append(len(part))
        self.progress("Statistics", len(self.table), len(self.table))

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

    def record_recordings(self, given: pd.DataFrame) -> None:
        """Store the checksums of what was read of the `given` table, for later work to check."""
        read, used = extracted_checksums(self.folder), given["id"].isin(self.table["id"])
        checksums = [read[row] for row, kept in enumerate(used) if kept]
        with replacing(self.folder / RECORDINGS) as file:
            pd.DataFrame({"sha256": checksums}).to_parquet(file, index=False)

    def complete_workspace(self, kind: str, left_out: dict[str, str] | None = None) -> None:
        """Make the folder a workspace, with the finished representation as its own."""
        complete(
            self.folder,
            self.table,
            fingerprint=self.fingerprint,
            kind=kind,
            seed=self.settings.seed,
            credit="",
            notes=self.notes,
            skipped=self._skipped | (left_out or {}),
        )

    def _lengths(self) -> Array:
        """Take note of the stored features, and give each kept utterance's number of frames."""
        count = len(blocks(len(self.table), BLOCK_SIZE))
        indices = [read_json(features_path(self.folder, b, "json")) for b in range(count)]
        self._sizes = [len(index["lengths"]) for index in indices]
        self._skipped = {name: why for index in indices for name, why in index["skipped"].items()}
        self._divide()
        return np.concatenate([index["lengths"] for index in indices]).astype(int)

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
        speakers = grouped(self.table, rows_of(self.table, "train"))
        u_rank, v_rank = choose_ranks(self.settings, speakers, given.size)
        for name, subspace in (("nuisance", given.nuisance), ("speaker", given.speaker)):
            if subspace is not None:
                write_array(model_path(self.folder, name), subspace)
        nuisance = self._once(
            "nuisance",
            lambda: train_nuisance(given.reference, data, speakers, u_rank, self.progress),
        )
        speaker = self._once(
            "speaker",
            lambda: train_speaker(given.reference, data, speakers, v_rank, self.progress),
        )
        self._explain_ranks(given, speakers, rank(nuisance), rank(speaker))
        if given.nuisance is not None or self.settings.nuisance_rank is not None:
            return rank(nuisance)
        return self._chosen_rank(replace(given, nuisance=np.array(nuisance), speaker=None), data)

    def _chosen_rank(self, model: AnyModel, data: RowSource) -> int:
        if not (most := rank(model.nuisance)):
            return 0
        chosen = cross_validated_rank(Representation(model, self.table, data), self.progress)
        why = "as cross-validation on the training speakers chose"
        if chosen is None:
            chosen, why = 1, "as there are too few training speakers to choose by"
        self.notes.append(f"Systems use {chosen} of the {most} columns of U, {why}.")
        return chosen

    def _divide(self) -> None:
        if self.settled:
            return
        usable = self.table[~self.table["id"].isin(list(self._skipped))]
        if usable.empty:
            raise InputError(f"No utterance can be used. {next(iter(self._skipped.values()), '')}")
        try:
            if self._skipped:  # the whole table was checked before the work
                check_usable(self.table, self.settings.seed, frozenset(self._skipped))
        except InputError as error:
            first = next(iter(self._skipped.values()))
            lost = f"Skipped {counted(len(self._skipped), 'utterance')}. The first: {first}"
            raise InputError(f"{lost} {error}") from error
        self.table, notes = with_splits(usable, self.settings.seed)
        self.notes += [note for note in notes if note not in self.notes]

    def _once(self, name: str, compute: Callable[[], Array]) -> Array:
        path = model_path(self.folder, name)
        if not path.exists():
            write_array(path, compute().astype(np.float32))
        return map_array(path)

    def _explain_ranks(self, given: AnyModel, speakers: list[Array], u: int, v: int) -> None:
        repeated = counted(sum(len(rows) > 1 for rows in speakers), "training speaker")
        several = f"{repeated} with several utterances"
        every = counted(len(speakers), "training speaker")
        for name, kept, found, asked, usual, teachers in (
            ("U", given.nuisance, u, self.settings.nuisance_rank, NUISANCE_RANK, several),
            ("V", given.speaker, v, self.settings.speaker_rank, SPEAKER_RANK, every),
        ):
            if kept is None and found < (wanted := usual if asked is None else asked):
                self.notes.append(
                    f"{name} has rank {found} rather than {wanted}, to suit {given.size:,} "
                    f"dimensions and {teachers}."
                )
