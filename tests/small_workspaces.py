"""Synthetic workspaces at the edges: one too small to calibrate, and one of embeddings."""

import numpy as np
import pandas as pd

from ipdf_core.io.corpora.corpus import read_corpus
from ipdf_core.workspace.training.entry import train, train_imported
from tests.synthetic_corpus import write_corpus


def tiny_workspace(folder, evaluated=2, takes=2):
    manifest = write_corpus(folder / "corpus", training=2, evaluated=evaluated, takes=takes)
    return train(read_corpus(manifest), folder / "workspace")


def embedding_workspace(folder):
    """30 speakers, and a strong nuisance along the first dimension."""
    rng = np.random.default_rng(0)
    vectors = rng.standard_normal((30, 16)).repeat(6, axis=0) + rng.normal(0, 0.3, (180, 16))
    vectors[:, 0] += rng.normal(0, 5, 180)
    names = [(f"e{row}", f"<b>{row // 6}") for row in range(180)]
    return train_imported(pd.DataFrame(names, columns=["id", "speaker"]), vectors, folder)
