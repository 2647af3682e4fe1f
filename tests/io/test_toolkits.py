import json
import pickle
import struct

import h5py
import kaldiio
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.io import savemat

from ipdf_core.common.errors import InputError
from ipdf_core.io import source
from ipdf_core.io.models.mixtures import load_gmm, load_subspace
from ipdf_core.io.source import Source
from ipdf_core.models.gmm import GMM
from tests.read_tables import read_utterances

RNG = np.random.default_rng(0)
TRUE = {
    "weights": np.arange(1, 13) / 78,
    "means": RNG.normal(size=(12, 3)),
    "variances": RNG.uniform(0.5, 2, (12, 3)),
}


@pytest.fixture(scope="module")
def toolkits(shared):
    folder = shared / "formats/toolkits"
    return folder, json.loads((folder / "expected.json").read_text())


def assert_is(gmm, true):
    for part in TRUE:
        assert_allclose(getattr(gmm, part), true[part], rtol=1e-5)


def values(path):
    return {utterance.id: utterance.values for utterance in read_utterances(path)}


@pytest.mark.parametrize(
    "name", ["kaldi_diag_gmm.txt", "kaldi_diag_gmm.dubm", "sidekit_mixture.h5", "bob_gmm.hdf5"]
)
def test_toolkits_models_by_content(toolkits, name):
    folder, true = toolkits
    assert_is(load_gmm(folder / name), true)
    assert_is(load_gmm(Source("upload", (folder / name).read_bytes())), true)


def test_legacy_bob_equals_current(shared):
    current = load_gmm(shared / "formats/models/bob/gmm_ML.hdf5")
    legacy = load_gmm(shared / "formats/models/bob/gmm_ML_legacy.hdf5")
    assert_is(legacy, {part: getattr(current, part) for part in TRUE})


def test_legacy_bob_orders_its_gaussians_by_number(tmp_path):
    with h5py.File(tmp_path / "ubm", "w") as out:
        out["m_weights"] = TRUE["weights"]
        for c in range(12):
            out[f"m_gaussians{c}/m_mean"] = TRUE["means"][c]
            out[f"m_gaussians{c}/m_variance"] = TRUE["variances"][c]
    assert_is(load_gmm(tmp_path / "ubm"), TRUE)


@pytest.mark.parametrize("compress", [False, True])
def test_msr_struct_of_any_name(tmp_path, compress):
    gmm = {"w": TRUE["weights"][None], "mu": TRUE["means"].T, "sigma": TRUE["variances"].T}
    savemat(tmp_path / "a.mat", {"anything": gmm}, do_compression=compress)
    assert_is(load_gmm(tmp_path / "a.mat"), TRUE)


def test_npz(tmp_path):
    np.savez_compressed(tmp_path / "a.npz", **TRUE)
    assert_is(load_gmm(str(tmp_path / "a.npz")), TRUE)
    np.savez(tmp_path / "a.npz", **TRUE | {"variances": np.log(TRUE["variances"])})
    with pytest.raises(InputError, match="variances must be positive"):
        load_gmm(tmp_path / "a.npz")


def test_subspaces_either_way_round_and_a_mismatch_names_both_sizes(tmp_path):
    u, v = RNG.normal(size=(36, 2)), RNG.normal(size=(36, 4))
    np.savez(tmp_path / "both.npz", U=u.T, V=v.reshape(12, 3, 4))
    assert_allclose(load_subspace(tmp_path / "both.npz", GMM(**TRUE), "U"), u)
    assert_allclose(load_subspace(tmp_path / "both.npz", GMM(**TRUE), "V"), v)
    np.save(tmp_path / "u.npy", u[:30])
    with pytest.raises(InputError, match=r"\(30, 2\).*12 x 3 = 36"):
        load_subspace(tmp_path / "u.npy", GMM(**TRUE), "U")


def test_toolkits_features_and_vectors(toolkits):
    folder, true = toolkits
    files = [*folder.glob("*.ark"), *folder.glob("*.scp")]
    assert len(files) == 11
    for path in files:
        expected, found = true["features" if "feats" in path.name else "vectors"], values(path)
        assert found.keys() == expected.keys()
        for name in expected:
            assert_allclose(
                found[name], expected[name], atol=0.05 if "compr" in path.name else 1e-5
            )


@pytest.mark.parametrize(
    "name", ["sidekit_statserver.h5", "bob_gmmstats_seg0.hdf5", "kaldi_gmm_accs.txt"]
)
def test_toolkits_statistics(toolkits, name):
    folder, true = toolkits
    counts, sums = (np.array(list(true[key].values())) for key in ("stat0", "stat1_uncentred"))
    found = list(read_utterances(folder / name))
    if "kaldi" in name:  # accumulated over all four segments
        counts, sums = counts.sum(0, keepdims=True), sums.sum(0, keepdims=True)
    if "sidekit" in name:
        assert [utterance.speaker for utterance in found] == true["segment_speakers"]
    assert_allclose([u.counts for u in found], counts[: len(found)], atol=1e-3)
    assert_allclose([u.values for u in found], sums[: len(found)], atol=1e-3)


def test_real_archives_and_htk(shared):
    folder = shared / "formats/features"
    for method in "35":
        packed, plain = (values(folder / f"kaldi/feat1_{c}{method}.ark") for c in ("c", "uc"))
        assert_allclose(np.vstack([*packed.values()]), np.vstack([*plain.values()]), atol=1e-4)
    vectors = dict(kaldiio.load_ark(str(folder / "kaldi/vec1_b.ark")))
    assert_allclose([*values(folder / "kaldi/vec1_b.ark").values()], [*vectors.values()])
    raw = np.fromfile(folder / "htk/file.htk", ">f4", offset=12).reshape(623, 39)
    assert_allclose(values(folder / "htk/file.htk")["file"], raw)


def test_compressed_htk_with_a_checksum(tmp_path):
    frames = RNG.normal(size=(9, 3))
    low, high = frames.min(0), frames.max(0)
    scale, offset = 2 * 32767 / (high - low), (high + low) * 32767 / (high - low)
    header = struct.pack(">iihh", 9 + 4, 100_000, 6, 6 | 0o2000 | 0o10000)
    parts = (scale.astype(">f4"), offset.astype(">f4"), (frames * scale - offset).astype(">i2"))
    (tmp_path / "u.mfc").write_bytes(header + b"".join(p.tobytes() for p in parts) + b"\1\2")
    assert_allclose(values(tmp_path / "u.mfc")["u"], frames, atol=2e-4)


def test_script_ranges_and_whole_numbers_in_text(tmp_path):
    (tmp_path / "a.ark").write_text("u [\n 1 2.5\n 3 4\n 5 6 ]\n")
    (tmp_path / "a.scp").write_text("part a.ark:2[0:1]\n")
    assert values(tmp_path / "a.scp")["part"].tolist() == [[1, 2.5], [3, 4]]


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_pickles_and_pipes_are_refused_and_not_run(tmp_path):
    trap = Trap(tmp_path / "ran")
    (tmp_path / "a.ark").write_bytes(b"u PKL" + pickle.dumps(trap))
    (tmp_path / "a.scp").write_text("u a.ark:2\n")
    (tmp_path / "a.pkl").write_bytes(pickle.dumps(trap))
    (tmp_path / "pipe.scp").write_text(f"u touch {trap.path} |\n")
    np.savez(tmp_path / "a.npz", u=np.array([trap]))
    for name in ("a.ark", "a.scp", "a.pkl", "a.npz", "pipe.scp"):
        with pytest.raises(InputError, match=r"pickles are never loaded|pipes are never run"):
            values(tmp_path / name)
    assert not trap.path.exists()


def test_an_uploaded_script_reaches_nothing_outside(tmp_path):
    (tmp_path / "private.ark").write_text("u [ 1 2 ]\n")
    (upload := tmp_path / "upload").mkdir()
    for target in ("../private.ark", tmp_path / "private.ark", "private.ark"):
        (upload / "a.scp").write_text(f"u {target}:2\n")
        with pytest.raises(InputError, match=r"outside the upload|no such file"):
            list(read_utterances(upload / "a.scp", within=upload))


@pytest.mark.parametrize("way", ["link", "storage", "virtual"])
def test_hdf5_may_not_point_to_other_files(tmp_path, way):
    with h5py.File(tmp_path / "a.h5", "w") as out:
        if way == "link":
            out["weights"] = h5py.ExternalLink(str(tmp_path / "other.h5"), "weights")
        elif way == "storage":
            out.create_dataset("weights", (2,), "f8", external=[(tmp_path / "other", 0, 16)])
        else:
            layout = h5py.VirtualLayout((2,), "f8")
            layout[:] = h5py.VirtualSource(str(tmp_path / "other.h5"), "weights", (2,))
            out.create_virtual_dataset("weights", layout)
    with pytest.raises(InputError, match="other files"):
        load_gmm(tmp_path / "a.h5")


def test_declared_sizes_are_checked_before_reading(tmp_path, monkeypatch):
    with h5py.File(tmp_path / "a.h5", "w") as out:
        out.create_dataset("means", (10**6, 10**6), "f8", chunks=(10, 10))
    savemat(tmp_path / "a.mat", {"w": np.zeros(10**5)}, do_compression=True)
    np.savez_compressed(tmp_path / "a.npz", w=np.zeros(10**5))
    monkeypatch.setattr(source, "MAX_BYTES", 10**5)
    for name in ("a.h5", "a.mat", "a.npz"):
        with pytest.raises(InputError, match="once unpacked"):
            load_gmm(tmp_path / name)
    (tmp_path / "a.ark").write_bytes(b"u \0BFM " + struct.pack("<bibi", 4, 2**30, 4, 2**30))
    with pytest.raises(InputError, match="not a whole Kaldi matrix"):
        values(tmp_path / "a.ark")


def test_a_file_cut_short_gets_a_message(toolkits):
    for name in ("kaldi_diag_gmm.dubm", "kaldi_diag_gmm.txt", "sidekit_mixture.h5"):
        data = (toolkits[0] / name).read_bytes()
        for size in np.linspace(0, len(data) - 30, 15).astype(int):
            with pytest.raises(InputError, match=r"^cut: "):
                load_gmm(Source("cut", data[:size]))
