import kaldiio
import numpy as np
import pytest
from numpy.testing import assert_allclose

from ipdf_core.cli import main
from ipdf_core.common.errors import InputError
from ipdf_core.io.models.mixtures import load_gmm
from ipdf_core.models.gmm import GMM
from ipdf_core.paper.findings import TABLE_1
from ipdf_core.scoring.system import System
from ipdf_core.workspace.training.imports import Materials, import_workspace
from ipdf_core.workspace.workspace import Workspace

RNG = np.random.default_rng(0)
UBM = GMM(np.full(4, 0.25), 4 * RNG.normal(size=(4, 6)), np.ones((4, 6)))
IDS = [f"s{speaker}-{take}" for speaker in range(24) for take in range(4)]
SPEAKERS = [name.split("-")[0] for name in IDS]
VOICES = np.repeat(RNG.normal(size=(24, 4, 6)), 4, axis=0)
FRAMES = [np.tile(UBM.means + voice, (15, 1)) + RNG.normal(size=(60, 6)) for voice in VOICES]


@pytest.fixture
def files(tmp_path):
    """Synthetic speakers, saved as other toolkits would."""
    np.savez(tmp_path / "ubm.npz", weights=UBM.weights, means=UBM.means, variances=UBM.variances)
    (data := tmp_path / "data").mkdir()
    features = dict(zip(IDS, FRAMES, strict=True))
    kaldiio.save_ark(str(data / "raw.ark"), features, scp=str(data / "feats.scp"))
    (data / "utt2spk").write_text("".join(f"{i} {i.split('-')[0]}\n" for i in reversed(IDS)))
    stats = UBM.statistics(FRAMES)
    np.savez(
        tmp_path / "stats.npz", ids=IDS, speakers=SPEAKERS, counts=stats.counts, sums=stats.sums
    )
    return tmp_path


@pytest.mark.slow
def test_features_and_their_statistics_make_the_same_workspace(files):
    ubm = files / "ubm.npz"
    first, warnings = import_workspace(Materials([files / "data"], ubm=ubm), files / "a")
    second, more = import_workspace(Materials([files / "stats.npz"], ubm=ubm), files / "b")
    assert not warnings + more
    assert_allclose(load_gmm(files / "a").means, UBM.means)
    for name in TABLE_1:
        a, b = (workspace.run(System.parse(name, "none")) for workspace in (first, second))
        assert a.targets.mean() > a.nontargets.mean()
        if not name.startswith("glds"):  # whose diagonal needs the frames
            assert_allclose(a.targets, b.targets, rtol=1e-2, atol=1e-3)


def test_the_command_keeps_a_given_subspace(files):
    np.save(files / "u.npy", u := RNG.normal(size=(24, 2)))
    flags = [f"--ubm={files}/ubm.npz", f"--nuisance={files}/u.npy", f"--out={files}/out"]
    with pytest.raises(SystemExit, match="0"):
        main(["import", f"{files}/data/feats.scp", *flags])
    assert_allclose(Workspace.open(files / "out").own.model.nuisance, u, rtol=1e-6)


def test_embeddings_score_by_their_cosine_and_nap_removes_a_nuisance(files):
    vectors = VOICES.reshape(96, 24) + 8 * RNG.normal(size=(96, 1))
    kaldiio.save_ark(
        str(files / "x.ark"), dict(zip([*IDS, "stray"], [*vectors, vectors[0]], strict=True))
    )
    materials = Materials([files / "x.ark"], labels=files / "data/utt2spk")
    workspace, warnings = import_workspace(materials, files / "out")
    assert "1 unlabelled" in warnings[0]
    plain = workspace.run(System.parse("cosine/none/none", "none"))
    unit = dict(zip(IDS, vectors / np.linalg.norm(vectors, axis=1, keepdims=True), strict=True))
    expected = [unit[row.enroll] @ unit[row.test] for row in plain.table.itertuples()]
    assert_allclose(plain.table["score"], expected, atol=1e-5)
    assert workspace.run(System.parse("cosine/nap/nap", "s")).curve.eer < plain.curve.eer / 2


def test_a_mismatch_names_both_dimensions_and_writes_nothing(files):
    np.savez(files / "wide.npz", u=np.ones((5, 39)))
    with pytest.raises(InputError, match=r"39 dimensions.*ubm.npz has 4 components of 6"):
        import_workspace(Materials([files / "wide.npz"], ubm=files / "ubm.npz"), files / "out")
    with pytest.raises(InputError, match="need the UBM"):
        import_workspace(Materials([files / "stats.npz"]), files / "out")
    assert not (files / "out").exists()


def test_centred_statistics_get_a_warning(files):
    stats = UBM.statistics(FRAMES)
    np.savez(files / "c.npz", speakers=SPEAKERS, counts=stats.counts, sums=stats.centred(UBM.means))
    _, warnings = import_workspace(Materials([files / "c.npz"], ubm=files / "ubm.npz"), files / "o")
    assert "centred" in warnings[0]
