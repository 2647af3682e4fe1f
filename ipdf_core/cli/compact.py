"""A workspace small enough to ship, as the demo is."""

import shutil
from pathlib import Path

import numpy as np

from ipdf_core.common.arrays import blocks
from ipdf_core.scoring.model import SUBSPACES
from ipdf_core.scoring.trials.splits import SIMULATION, cohort_rows
from ipdf_core.verifier.ratios.fitting import channel_calibration
from ipdf_core.workspace.blocks import write_compact_statistics
from ipdf_core.workspace.extractors import saved
from ipdf_core.workspace.files import write_array
from ipdf_core.workspace.headers import REPRESENTATION, read_header
from ipdf_core.workspace.representation import model_path
from ipdf_core.workspace.workspace import Workspace
from ipdf_core.workspace.writer import complete


def write_compact(workspace: Workspace, out: Path, credit: str) -> None:
    """A small copy for sharing: no frames, no paths, and of the training set only the cohort.

    Its ratios are calibrated first, since that needs the training audio.
    """
    own, table = workspace.own, workspace.utterances
    rows = np.union1d(cohort_rows(table), np.flatnonzero(table["split"] != "train"))
    channel_calibration(workspace, own)
    for name in ("model", "results"):
        shutil.copytree(workspace.folder / name, out / name)
    for name in SUBSPACES:
        write_array(model_path(out, name), getattr(own.model, name).astype(np.float16))
    parts = blocks(len(rows), 512)
    for block, part in enumerate(parts):
        statistics = own.data[rows[part]]
        write_compact_statistics(out, block, statistics, own.model.ubm)

    REPRESENTATION.write(
        out,
        complete=True,
        fingerprint=workspace.fingerprint,
        holds="statistics",
        extractor=workspace.extractor and saved(workspace.extractor),
        relevance=own.model.relevance,
        nuisance_rank=own.nuisance_rank,
        for_tuning=False,
        notes=[],
        blocks=[part.stop - part.start for part in parts],
        compact=True,
    )
    header = read_header(workspace.folder)
    del header["complete"], header["version"]
    header["notes"].append("Of the training utterances, only two of each session are included.")
    without_paths = table.iloc[rows].drop(columns=["path", SIMULATION], errors="ignore")
    complete(out, without_paths, **{**header, "credit": credit, "skipped": {}})
