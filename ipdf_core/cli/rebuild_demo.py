"""Rebuild both demos: `python -m ipdf_core.cli.rebuild_demo LIBRISPEECH_MANIFEST`."""

import shutil
import sys
import tempfile
from pathlib import Path

from ipdf_core.cli.compact import write_compact
from ipdf_core.cli.console import progress_bars
from ipdf_core.io.corpora.corpus import read_corpus
from ipdf_core.workspace.locations import DEMOS
from ipdf_core.workspace.training.copies import Degradation
from ipdf_core.workspace.training.entry import train
from ipdf_core.workspace.training.settings import TrainingSettings

COMPONENTS = 128  # the most that leaves every trial within 25 MB
SETTINGS = {
    ":demo": TrainingSettings(COMPONENTS),
    ":channels": TrainingSettings(COMPONENTS, degradation=Degradation(copies=3, trials=True)),
}
CREDIT = "Computed from LibriSpeech (Panayotov, Chen, Povey and Khudanpur, 2015; CC BY 4.0)."

if __name__ == "__main__":
    corpus = read_corpus(Path(sys.argv[1]))
    for name, settings in SETTINGS.items():
        with tempfile.TemporaryDirectory() as scratch, progress_bars() as progress:
            full = train(corpus, Path(scratch), settings, progress)
            shutil.rmtree(DEMOS[name].folder, ignore_errors=True)
            write_compact(full, DEMOS[name].folder, CREDIT)
