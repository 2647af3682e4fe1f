import numpy as np
import pandas as pd
import pytest

from ipdf_core.workspace.training.entry import train_imported
from ipdf_core.workspace.training.screening import Bounds
from tests.synthetic_embeddings import embeddings, speaker_of


def table_of(ids):
    return pd.DataFrame({"id": list(ids), "speaker": list(map(speaker_of, ids))})


@pytest.mark.slow
def test_a_wild_frame_is_reported_and_changes_nothing(tmp_path):
    rng = np.random.default_rng(0)
    voices = embeddings(range(12), 4, dimensions=4)
    clean = {name: 0.2 * voice + rng.normal(size=(150, 4)) for name, voice in voices.items()}
    spoilt = clean | {"id5/1.wav": np.insert(clean["id5/1.wav"], 70, 9999, axis=0)}
    expected, found = (
        train_imported(table_of(clean), frames.__getitem__, tmp_path / name)
        for name, frames in (("clean", clean), ("spoilt", spoilt))
    )
    (note,) = set(found.notes) - set(expected.notes)
    assert "1 frame is an outlier" in note
    assert "id5/1.wav" in note
    scores = [list(each.run("gm/nap/nap").table["score"]) for each in (found, expected)]
    assert scores[0] == pytest.approx(scores[1])


def test_a_wild_embedding_is_skipped_and_listed(tmp_path):
    vectors = embeddings(range(20), 4)
    vectors["id3/2.wav"][5] = -9999
    made = train_imported(table_of(vectors), np.stack([*vectors.values()]), tmp_path)
    assert list(made.skipped) == ["id3/2.wav"]
    expected = np.stack([vectors[name] for name in made.utterances["id"]])
    assert np.array_equal(made.own.data.values, expected)


def test_ordinary_heavy_tailed_and_sparse_data_lose_nothing():
    rng = np.random.default_rng(1)
    for frames in (rng.laplace(size=(20_000, 9)), 1.0 * (rng.random((20_000, 9)) < 0.001)):
        assert not Bounds.of(frames).outside(frames).any()
    assert not Bounds.of(rng.dirichlet(np.full(200, 0.01), 2000)).rare
