"""Rebuild both demos: `python -m ipdf_core.cli.rebuild_demo LIBRISPEECH_MANIFEST`."""

import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np

from ipdf_core.cli.console import progress_bars
from ipdf_core.common.arrays import blocks
from ipdf_core.io.corpora.corpus import read_corpus
from ipdf_core.scoring.model import SUBSPACES
from ipdf_core.scoring.trials.splits import SIMULATION, cohort_rows
from ipdf_core.workspace.blocks import write_compact_statistics
from ipdf_core.workspace.extractors import saved
from ipdf_core.workspace.files import write_array
from ipdf_core.workspace.headers import REPRESENTATION, read_header
from ipdf_core.workspace.locations import DEMOS
from ipdf_core.workspace.ratios import workspace_ratios
from ipdf_core.workspace.representation import model_path
from ipdf_core.workspace.training.copies import Degradation
from ipdf_core.workspace.training.entry import train
from ipdf_core.workspace.training.settings import TrainingSettings
from ipdf_core.workspace.workspace import Workspace
from ipdf_core.workspace.writer import complete

COMPONENTS = 128  # the most that leaves every trial within 25 MB
SETTINGS = {
    ":demo": TrainingSettings(COMPONENTS),
    ":channels": TrainingSettings(COMPONENTS, degradation=Degradation(copies=3, trials=True)),
}
CREDIT = "Computed from LibriSpeech (Panayotov, Chen, Povey and Khudanpur, 2015; CC BY 4.0)."


def write_compact(workspace: Workspace, out: Path, credit: str) -> None:
    """A small copy for sharing: no frames, no paths, and of the training set only the cohort."""
    own, table = workspace.own, workspace.utterances
    rows = np.union1d(cohort_rows(table), np.flatnonzero(table["split"] != "train"))
    shutil.copytree(workspace.folder / "model", out / "model")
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
    complete(out, without_paths, **{**header, "credit": credit, "skipped": {}, "untried": []})
    compact = Workspace.open(out).own
    workspace_ratios(compact, compact)


if __name__ == "__main__":
    corpus = read_corpus(Path(sys.argv[1]))
    for name, settings in SETTINGS.items():
        with tempfile.TemporaryDirectory() as scratch, progress_bars() as progress:
            full = train(corpus, Path(scratch), settings, progress)
            shutil.rmtree(DEMOS[name].folder, ignore_errors=True)
            write_compact(full, DEMOS[name].folder, CREDIT)
