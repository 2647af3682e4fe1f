import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.metrics import calinski_harabasz_score

from ipdf_core.lessons.samples import first_pair, sample_rows
from ipdf_core.lessons.space import Picture, Space, nearest, spectra
from ipdf_core.models import layouts
from ipdf_core.scoring.model import Model
from ipdf_core.scoring.system import System
from tests.small_workspaces import embedding_workspace


@pytest.mark.parametrize("shape", [(10, 40), (40, 10)])
def test_pca_and_variances_agree_with_scikit_learn(shape):
    points = np.random.default_rng(0).normal(3, 1, shape)
    found = layouts.principal_axes(points, 3)(points)
    assert np.abs(found) == pytest.approx(np.abs(PCA(3).fit_transform(points)))
    speakers = np.arange(len(points)) % 3
    within, between = layouts.variances(points, speakers)
    assert within + between == pytest.approx(points.var(axis=0).sum())
    ratio = between / within * (len(points) - 3) / 2
    assert ratio == pytest.approx(calinski_harabasz_score(points, speakers))


def test_lda_finds_the_quiet_direction_that_separates():
    speakers = np.arange(200) % 2
    points = np.random.default_rng(0).normal(0, [3, 0.1], (200, 2)) + np.outer(speakers, [0, 2])
    loud, quiet = np.abs(layouts.discriminant_axes(points, speakers, 3).directions).ravel()
    assert quiet > 20 * loud


def test_distances_in_the_picture_are_the_comparisons_own(trained):
    rows = np.array([48, 49, 53, 60])  # four points fit in three dimensions
    statistics = trained.own.data[rows]
    scores = trained.own.model_for(System("gm/fa/fa")).score("gm/fa/fa", *[statistics] * 2)
    space = Space(trained.own, rows, "gm", "fa")
    points = space.picture("PCA", 3).coordinates
    expected = np.diag(scores) + np.diag(scores)[:, None] - 2 * scores
    assert np.square(points[:, None] - points).sum(axis=2) == pytest.approx(expected, abs=1e-3)
    assert space.scores() == pytest.approx(scores, abs=1e-4)
    assert nearest(scores, 0, 1).tolist() == [1]


def test_compensation_empties_u_and_gathers_each_speaker(tmp_path):
    workspace = embedding_workspace(tmp_path)
    rows = sample_rows(workspace.utterances, 8, 6)
    before, after = (Space(workspace.own, rows, "kl-kernel", c) for c in ("none", "nap"))
    assert before.picture("U", 2).coordinates[:, 0].all()
    assert not after.picture("U", 2).coordinates.any()
    assert after.picture("PCA", 2).shown[0] < before.picture("PCA", 2).shown[0] / 10
    assert not after.picture("LDA", 2).supervised
    training = np.flatnonzero(workspace.utterances["split"] == "train")
    assert Space(workspace.own, training, "gm", "none").picture("LDA", 2).supervised


def test_a_spectrum_worked_by_hand(trained):
    ubm = trained.own.model.ubm
    basis = np.eye(ubm.means.size, 2) * np.sqrt(ubm.variances[0, :2] / ubm.weights[0]) * [2, 3]
    assert spectra(Model(ubm, basis))["U"] == pytest.approx([9, 4], rel=1e-5)


def test_samples_are_unseen_and_nested(trained):
    table = trained.utterances
    few, more = sample_rows(table, 2, 3), sample_rows(table, 99, 3)
    assert (len(few), len(more)) == (6, 18)
    assert few.tolist() == more[:6].tolist()
    assert "train" not in set(table["split"].iloc[more])
    assert first_pair(table) == (48, 49)


def test_speakers_heard_through_several_channels_are_drawn_first():
    heard = {"a": "xxx", "b": "xyz", "c": "xxy", "d": "zyx"}
    rows = [(name, n, kind, "test") for name in heard for n, kind in enumerate(heard[name])]
    table = pd.DataFrame(rows, columns=["speaker", "session", "simulated_channel", "split"])
    for seed in range(4):
        drawn = table["speaker"][sample_rows(table, 4, 1, seed, across_channels=True)]
        assert "".join(drawn) in ("bdca", "dbca")


def test_the_share_between_groups_is_as_worked_by_hand():
    picture = Picture(np.array([[0.0, 0], [2, 0], [4, 0], [6, 0]]), (1, 4), (1, 4), False)
    assert picture.between([*"aabb"]) == pytest.approx(4 / 5)
    assert picture.between([*"abab"]) == pytest.approx(1 / 5)
