"""Rebuild the demo: `python -m ipdf_core.workspace.demo LIBRISPEECH_MANIFEST`."""

import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np

from ipdf_core.arrays import blocks
from ipdf_core.formats.corpus import read_corpus
from ipdf_core.scoring.model import SUBSPACES
from ipdf_core.workspace.blocks import write_compact_statistics
from ipdf_core.workspace.calibration import calibration
from ipdf_core.workspace.files import write_array
from ipdf_core.workspace.locations import DEMO
from ipdf_core.workspace.settings import Settings
from ipdf_core.workspace.splits import cohort_rows
from ipdf_core.workspace.store import Workspace, model_path, read_header
from ipdf_core.workspace.training import train
from ipdf_core.workspace.writer import complete

COMPONENTS = 128  # the most that leaves every trial within 25 MB
CREDIT = "Computed from LibriSpeech (Panayotov, Chen, Povey and Khudanpur, 2015; CC BY 4.0)."


def write_compact(workspace: Workspace, out: Path, credit: str) -> None:
    """A small copy for sharing: no frames, no paths, and of the training set only the cohort."""
    experiment, table = workspace.experiment, workspace.utterances
    rows = np.union1d(cohort_rows(table), np.flatnonzero(table["split"] != "train"))
    calibration(workspace)
    for name in ("model", "results"):
        shutil.copytree(workspace.folder / name, out / name)
    for name in SUBSPACES:
        write_array(model_path(out, name), getattr(experiment.model, name).astype(np.float16))
    parts = blocks(len(rows), 512)
    for block, part in enumerate(parts):
        statistics = experiment.statistics[rows[part]]
        write_compact_statistics(out, block, statistics, experiment.model.ubm)

    header = read_header(workspace.folder)
    del header["complete"]
    header["notes"].append("Of the training utterances, only two of each session are included.")
    header.update(blocks=[part.stop - part.start for part in parts], compact=True, credit=credit)
    complete(out, table.iloc[rows].drop(columns="path"), **header)


if __name__ == "__main__":
    from ipdf_core.cli.console import progress_bars

    with tempfile.TemporaryDirectory() as scratch, progress_bars() as progress:
        full = train(read_corpus(Path(sys.argv[1])), Path(scratch), Settings(COMPONENTS), progress)
        shutil.rmtree(DEMO, ignore_errors=True)
        write_compact(full, DEMO, CREDIT)
