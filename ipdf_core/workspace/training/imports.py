"""A workspace from another toolkit's features, statistics or embeddings."""

import re
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.common.progress import Progress, counting, silent
from ipdf_core.common.wording import counted
from ipdf_core.frontend.raw_cepstra import DELTA_ORDER, DELTA_WINDOW, as_kaldi_reads
from ipdf_core.io.corpora.kaldi_data import with_facts
from ipdf_core.io.models.embeddings import Labels, read_speakers
from ipdf_core.io.models.mixtures import load_gmm, load_subspace
from ipdf_core.io.models.utterance import Utterance
from ipdf_core.io.models.utterances import AS_EMBEDDINGS, Intake
from ipdf_core.io.source import Source, SourceLike, shown
from ipdf_core.io.tables.matching import find_ids
from ipdf_core.models.statistics import ChosenRows, Statistics
from ipdf_core.scoring.model import Model
from ipdf_core.workspace.training.entry import train_imported
from ipdf_core.workspace.workspace import Workspace

_GIVE_UBM = Remedy("Give that too, with --ubm.", "Give that too, as the UBM.")
_LABELS = "a Kaldi utt2spk, or a table with id and speaker columns"
_GIVE_LABELS = Remedy(f"Give labels with --labels: {_LABELS}.", f"Give labels too: {_LABELS}.")
_CROPS = "Every utterance has the same number of rows, which were taken for frames."
_GIVE_RAW = Remedy(
    "If they are Kaldi's raw cepstra, give --raw-cepstra, which adds the deltas.",
    "If they are Kaldi's raw cepstra, tick that box, which adds the deltas.",
)


@dataclass(frozen=True)
class Materials:
    data: Sequence[Path]  # files or folders of features, statistics or embeddings
    labels: SourceLike | None = None
    ubm: SourceLike | None = None
    nuisance: SourceLike | None = None
    speaker: SourceLike | None = None
    within: Path | None = None  # an upload's folder, which no script may leave
    kind: str | None = None  # "embeddings" or "features", where an utterance's matrix may be either
    raw_cepstra: bool = False  # as Kaldi's recipes store them, without deltas or mean removal
    delta_window: int | None = None  # otherwise the recipe's own, from beside the UBM


class _Spool:
    """Utterances' values in one scratch file, so that they need not fit in memory."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self.spans = file, dict[str, slice]()
        self.about: list[Mapping[str, str]] = []
        self.counts: list[Array | None] = []

    def add(self, utterance: Utterance) -> None:
        if utterance.id in self.spans:
            raise InputError(f"The utterance {utterance.id!r} is given twice. Give each file once.")
        start = self._file.tell() // 4
        self._file.write(utterance.values.astype(np.float32).tobytes())
        self.spans[utterance.id] = slice(start, start + utterance.values.size)
        self.about.append(utterance.about)
        self.counts.append(utterance.counts)

    def data(self, first: Utterance, rows: Array) -> Any:
        """Of these rows, as `train_imported` takes them. All are of the kind of `first`."""
        self._file.flush()
        values, shape = np.memmap(self._file, np.float32, "r"), first.values.shape
        if first.kind == "features":
            return lambda name: np.asarray(values[self.spans[name]]).reshape(-1, shape[-1])
        if first.kind == "embeddings":
            return values.reshape(-1, *shape)[rows]
        return ChosenRows(Statistics(np.array(self.counts), values.reshape(-1, *shape)), rows)


def import_workspace(
    given: Materials, out: Path, progress: Progress = silent
) -> tuple[Workspace, list[str]]:
    """What is given is kept and the rest is trained. Also returns any warnings."""
    model, labels = _given_model(given), _given_labels(given)
    intake = Intake(given.within, given.kind, prepare=_preparation(given, model))
    if model is None:
        intake.row_ids = labels.of_rows if labels else _no_ids
    with tempfile.TemporaryFile() as scratch:
        spool, first = _Spool(scratch), None
        for utterance in intake.read(counting(given.data, "Reading", progress)):
            if utterance.kind == "embeddings" and not utterance.values.any():
                intake.skipped[utterance.id] = "is all zeros"
                continue
            first = first or utterance
            _check_fit(utterance, first, model, given)
            spool.add(utterance)
        warnings = intake.warnings
        if first is None:
            names = ", ".join(shown(path, given.within) for path in given.data)
            nothing = f"{names}: no usable features, statistics or embeddings were found there."
            raise InputError(" ".join([nothing, *warnings]))
        table, rows = _labelled(spool, labels, intake, warnings)
        data = spool.data(first, rows)
        if model and first.kind == "statistics":
            warnings += _if_centred(data[:200], model)
        reasons = {name: f"{name} {why}." for name, why in intake.skipped.items()}
        # Utterances that all have as many rows may be crops. Say so, whether or not training works.
        assumed = first.kind == "features" and not (given.kind or given.ubm or given.raw_cepstra)
        crops = assumed and len({span.stop - span.start for span in spool.spans.values()}) == 1
        try:
            workspace = train_imported(table, data, out, model, progress=progress, left_out=reasons)
        except InputError as error:
            if crops:
                raise InputError(f"{error} {_CROPS}", AS_EMBEDDINGS) from error
            raise
    if crops:
        warnings.append(f"{_CROPS} {AS_EMBEDDINGS.page if given.within else AS_EMBEDDINGS.command}")
    return workspace, warnings


def _given_labels(given: Materials) -> Labels | None:
    """An utt2spk brings the spk2* and utt2* files of its folder."""
    beside = [(path if path.is_dir() else path.parent) / "utt2spk" for path in given.data]
    found = next(filter(Path.is_file, beside), None)
    if not (chosen := given.labels or (found and Source(shown(found, given.within), found))):
        return None
    labels, file = read_speakers(source := Source.of(chosen)), source.content
    if not (isinstance(file, Path) and file.name == "utt2spk"):
        return labels
    table, warnings = with_facts(labels.table, file.parent, given.within)
    return replace(labels, table=table, warnings=[*labels.warnings, *warnings])


def _no_ids(stack: str, rows: int) -> list[str]:
    raise InputError(f"Nothing says who speaks in the {rows:,} rows of {stack}.", _GIVE_LABELS)


def _preparation(given: Materials, model: Model | None) -> Callable[[Array], Array] | None:
    """Kaldi's steps, with as many orders of deltas as the UBM has."""
    if not given.raw_cepstra and given.delta_window is None:
        return None
    window = given.delta_window or _recipe_window(given.ubm)

    def prepared(cepstra: Array) -> Array:
        times = model.ubm.means.shape[1] / cepstra.shape[1] if model else 0
        order = int(times) - 1 if times in (1, 2, 3, 4) else DELTA_ORDER
        return as_kaldi_reads(cepstra, order, window)

    return prepared


def _recipe_window(ubm: SourceLike | None) -> int:
    """Kaldi leaves the options of add-deltas beside the UBM. Its own default is 2."""
    path = Source.of(ubm).content if ubm else None
    if not isinstance(path, Path) or not (options := path.with_name("delta_opts")).is_file():
        return DELTA_WINDOW
    found = re.search(rb"--delta-window=([1-9]\d?)", Source.of(options).head())
    return int(found[1]) if found else 2


def _given_model(materials: Materials) -> Model | None:
    if materials.ubm is None:
        if materials.nuisance or materials.speaker:
            raise InputError("U and V belong to a UBM.", _GIVE_UBM)
        return None
    ubm = load_gmm(materials.ubm)
    return Model(
        ubm,
        nuisance=load_subspace(materials.nuisance, ubm, "U") if materials.nuisance else None,
        speaker=load_subspace(materials.speaker, ubm, "V") if materials.speaker else None,
    )


def _check_fit(new: Utterance, first: Utterance, model: Model | None, given: Materials) -> None:
    part = slice(1, None) if new.kind == "features" else slice(None)  # any number of frames will do
    shape = new.values.shape[part]
    if (new.kind, shape) != (first.kind, first.values.shape[part]):
        raise InputError(
            f"{new.id!r} has {new.kind} of shape {new.values.shape}, but {first.id!r} has "
            f"{first.kind} of shape {first.values.shape}. Import one kind and size at a time."
        )
    if model is None or given.ubm is None:
        if new.kind == "statistics":
            raise InputError("Statistics need the UBM that they were collected with.", _GIVE_UBM)
    elif new.kind == "embeddings":
        raise InputError("These are embeddings, which need no UBM. Leave it out.")
    elif shape != model.ubm.means.shape[part]:
        components, dimensions = model.ubm.means.shape
        raise InputError(
            f"{new.id!r} has {new.kind} of {' x '.join(map(str, shape))} dimensions, but the UBM "
            f"{Source.of(given.ubm).name} has {components} components of {dimensions} dimensions. "
            "Give the UBM that was trained on these features.",
            _GIVE_RAW if new.kind == "features" and dimensions / shape[0] in (2, 3, 4) else None,
        )


def _labelled(
    spool: _Spool, labels: Labels | None, intake: Intake, warnings: list[str]
) -> tuple[pd.DataFrame, Array]:
    """The table of the utterances that have a speaker, and their rows in the spool."""
    ids = pd.Index(list(spool.spans))
    if labels is None:
        return _own_labels(ids, spool.about, warnings), np.arange(len(ids))
    table, notes = labels.table, labels.warnings
    known = pd.Index(table["id"])
    places = find_ids(ids, known)
    places = np.where(places < 0, find_ids(ids.str.replace(".*/", "", regex=True), known), places)
    rows = np.flatnonzero(places >= 0)
    if not rows.size:
        raise InputError(
            f"{labels.name}: none of its ids, such as {known[0]!r}, is an utterance, such as "
            f"{ids[0]!r}. Give the labels of these utterances."
        )
    warnings += notes
    if len(rows) < len(ids):
        example = ids[np.argmin(places)]
        warnings.append(
            f"Left out {counted(len(ids) - len(rows), 'unlabelled utterance')}, as {example!r}."
        )
    if (unused := known.delete(places[rows]).difference(list(intake.skipped), sort=False)).size:
        warnings.append(
            f"{labels.name}: {len(unused):,} of its ids have no data, as {unused[0]!r}."
        )
    table = table.iloc[places[rows]].drop(columns="path", errors="ignore")
    return table.assign(id=ids[rows].array).reset_index(drop=True), rows


def _own_labels(ids: pd.Index, about: list[Mapping[str, str]], warnings: list[str]) -> pd.DataFrame:
    """What the data or their folders say of each utterance."""
    if unknown := [
        name for name, facts in zip(ids, about, strict=True) if not facts.get("speaker")
    ]:
        cause = [*warnings, f"Nothing says who speaks in {unknown[0]!r}."]
        raise InputError(" ".join(cause), _GIVE_LABELS)
    table = pd.DataFrame(about).assign(id=ids).fillna("")
    tidied = read_speakers(Source("The data", table.to_json(orient="records").encode()))
    warnings += tidied.warnings
    return tidied.table.assign(id=ids)


def _if_centred(statistics: Statistics, model: Model) -> list[str]:
    """Uncentred sums lie near counts times means; centred ones lie near zero."""
    total = statistics.pooled()
    if np.linalg.norm(total.sums) >= 0.5 * np.linalg.norm(total.centred(model.ubm.means)):
        return []
    return ["The sums look centred already, so scores will be wrong. Export them uncentred."]
