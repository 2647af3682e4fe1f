import numpy as np
import pytest
from scipy.linalg import subspace_angles
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from ipdf_core import InputError
from ipdf_core.models.plda import discriminants, nuisance_directions, train_plda


@pytest.fixture
def labelled():
    """Synthetic: speakers differ along three axes, and sessions most along the last."""
    rng = np.random.default_rng(0)
    speakers = np.concatenate([np.arange(40), rng.integers(0, 40, 600)])
    voices = rng.normal(size=(40, 6)) * [4, 3, 2, 0, 0, 0]
    return 5 + voices[speakers] + rng.normal(size=(640, 6)) * [1, 1, 1, 1, 1, 3], speakers


def test_lda_agrees_with_scikit_learn(labelled):
    theirs = LinearDiscriminantAnalysis(solver="eigen", shrinkage=0.01).fit(*labelled).scalings_
    assert subspace_angles(discriminants(*labelled)[:, :3], theirs[:, :3]).max() < 0.01


def test_nap_finds_the_session_axis_and_not_the_speakers(labelled):
    assert abs(nuisance_directions(*labelled)[5, 0]) > 0.99


@pytest.mark.parametrize("train", [train_plda, discriminants, nuisance_directions])
def test_one_utterance_a_speaker_is_refused(train, labelled):
    vectors, speakers = labelled
    with pytest.raises(InputError, match="0 of the 40 training speakers"):
        train(vectors[:40], speakers[:40])
