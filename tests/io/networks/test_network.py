import json
import shutil
import sys

import kaldi_native_fbank as knf
import kaldiio
import numpy as np
import pytest

from ipdf_core import InputError, Workspace
from ipdf_core.frontend.audio import Audio
from ipdf_core.io.audio.reading import read_audio
from ipdf_core.io.networks.front_ends import FrontEndChoice
from ipdf_core.io.networks.network import Network
from tests.synthetic_corpus import utterance
from tests.synthetic_networks import write_network

SPEECH = Audio(utterance(1, 0).astype(np.float32), 16_000)


def by_kaldi(samples, window, rate=16_000, filters=80):
    options = knf.FbankOptions()
    options.frame_opts.dither, options.frame_opts.window_type = 0, window
    options.frame_opts.samp_freq, options.mel_opts.num_bins = rate, filters
    bank = knf.OnlineFbank(options)
    bank.accept_waveform(rate, samples.tolist())
    frames = np.array([bank.get_frame(t) for t in range(bank.num_frames_ready)])
    frames -= frames.mean(axis=0)
    return np.append(np.abs(frames).mean(axis=0), frames.max(axis=0))


def test_a_real_network_gives_its_makers_vectors(shared):
    network = Network.open(shared / "network")
    for name, expected in json.loads((shared / "network/expected.json").read_text()).items():
        vector = network(read_audio(shared / name))
        # The expected vectors heard another Opus decoder, which moves the fourth digit.
        assert vector @ expected / np.linalg.norm(vector) / np.linalg.norm(expected) > 0.999


@pytest.mark.parametrize(
    ("model", "choice", "window", "scale"),
    [
        ({}, None, "hamming", 32768),
        ({"names": ("feature", "embedding")}, None, "povey", 1),
        ({"framework": "3d-speaker", "normalize_samples": "0"}, None, "povey", 32768),
        ({"names": ("x", "y"), "framework": "wespeaker"}, None, "hamming", 32768),
        ({"names": ("x", "y")}, "3d-speaker", "povey", 1),
    ],
)
def test_each_makers_front_end_is_kaldis(model, choice, window, scale, tmp_path):
    samples = np.append(SPEECH.samples, np.zeros(2000, np.float32))  # there the scale matters
    vector = Network.open(write_network(tmp_path / "m.onnx", **model), FrontEndChoice(choice))(
        Audio(samples, 16_000)
    )
    assert vector == pytest.approx(by_kaldi(samples * scale, window), abs=2e-3)


def test_the_rate_and_the_number_of_filters_are_the_models(tmp_path):
    network = Network.open(write_network(tmp_path / "m.onnx", filters=40, sample_rate="8000"))
    expected = by_kaldi(SPEECH.at_rate(8000).samples * 32768, "hamming", 8000, 40)
    assert network(SPEECH) == pytest.approx(expected, abs=2e-3)


def test_a_long_recording_is_the_mean_of_its_windows_that_have_sound(tmp_path):
    network = Network.open(write_network(tmp_path / "m.onnx"))
    first, second = (np.resize(utterance(n, 0), 25 * 16_000).astype(np.float32) for n in (1, 2))
    whole = network(Audio(np.concatenate([first, 0 * first, second]), 16_000))
    parts = [network(Audio(part, 16_000)) for part in (first, second)]
    assert whole == pytest.approx(np.mean(parts, axis=0))
    with pytest.raises(InputError, match=r"a\.wav is silent"):
        network.extract(Audio(0 * first, 16_000), "a.wav")


def test_what_cannot_be_run_says_why(tmp_path, monkeypatch):
    (tmp_path / "text.onnx").write_text("version https://git-lfs.github.com/spec/v1")
    for given, message in (
        (tmp_path / "text.onnx", "not an ONNX model"),
        (write_network(tmp_path / "frames.onnx", pooled=False), "not a speaker model"),
        (write_network(tmp_path / "who.onnx", names=("x", "y")), "--network-front-end"),
        (write_network(tmp_path / "nemo.onnx", framework="nemo"), "which front end"),
        (tmp_path, "4 ONNX files"),
        ("models/absent.onnx", "There is no network"),
    ):
        with pytest.raises(InputError, match=message):
            Network.open(given)
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(InputError, match=r"\.\[network\]"):
        Network.open(write_network(tmp_path / "new.onnx", filters=64))


def test_a_workspace_gains_a_network_and_notices_another(manifest, trained, tmp_path, ipdf):
    folder, model = shutil.copytree(trained.folder, tmp_path / "w"), tmp_path / "m.onnx"
    network = "--network", write_network(model, sample_rate=None), "--network-rate", 16_000
    printed = ipdf("train", manifest, "--out", folder, *network, "--json")
    assert json.loads(printed[1])["representations"] == ["own", "network"]
    assert Workspace.open(folder).run("cosine/nap/nap,on=network").curve.eer < 0.4

    for name in ("v.ark", "v.npz"):
        assert ipdf("embed", manifest, *network, "--out", tmp_path / name)[0] == 0
    stored = Workspace.open(folder).representation("network")
    archive = kaldiio.load_scp(str(tmp_path / "v.scp"))
    for vectors in (np.load(tmp_path / "v.npz")["vectors"], np.array([*archive.values()])):
        assert vectors == pytest.approx(stored.data.values)
    assert list(archive) == list(trained.utterances["id"])

    moved = model.rename(tmp_path / "moved.onnx")
    write_network(model, comment="another")
    with pytest.raises(InputError, match="is not the network"):
        stored.extract(SPEECH)
    assert "another network" in ipdf("train", folder, "--network", model)[2]
    assert ipdf("train", folder, "--network", moved)[0] == 0  # its rate is not asked for again
    assert Workspace.open(folder).representation("network").extract(SPEECH).values.shape == (1, 160)


def test_weights_are_read_from_beside_the_model_and_fingerprinted(tmp_path, monkeypatch):
    plain = Network.open(write_network(tmp_path / "plain.onnx"))(SPEECH)
    one, other = (write_network(tmp_path / str(gain) / "m.onnx", gain=gain) for gain in (2, 3))
    assert one.read_bytes() == other.read_bytes()
    monkeypatch.chdir(other.parent)
    network = Network.open(one)
    assert network(SPEECH) == pytest.approx(2 * plain)
    assert network != Network.open(other)

    shutil.copy("weights.bin", one.parent)
    with pytest.raises(InputError, match=r"weights\.bin, is not the network"):
        network(SPEECH)
    one.with_name("weights.bin").unlink()
    with pytest.raises(InputError, match=r"weights\.bin, which is not there"):
        Network.open(one)
    one.write_bytes(one.read_bytes().replace(b"weights.bin", b"../3/ab.bin"))
    with pytest.raises(InputError, match="outside its own folder"):
        Network.open(one)


WESPEAKER = "dataset_args:\n  resample_rate: 8000\n  fbank_args: {num_mel_bins: 40}\n"
SPEAKERLAB = """sample_rate: 8000
feature_extractor:
  obj: speakerlab.process.processor.FBank
  args: {n_mels: <n_mels>, sample_rate: <sample_rate>, mean_nor: True}
"""
MODELSCOPE = {
    "framework": "pytorch",
    "model": {"model_config": {"sample_rate": 8000, "fbank_dim": 40}},
}
TRANSFORMERS = {"feature_extractor_type": "WeSpeakerFeatureExtractor", "sampling_rate": 8000}


@pytest.mark.parametrize(
    ("name", "config", "window", "scale"),
    [
        ("onnx/config.yaml", WESPEAKER, "hamming", 32768),
        ("onnx/config.yaml", SPEAKERLAB, "povey", 1),
        ("onnx/configuration.json", json.dumps(MODELSCOPE), "povey", 1),
        ("preprocessor_config.json", json.dumps(TRANSFORMERS), "hamming", 32768),
    ],
)
def test_a_config_gives_the_maker_and_the_rate(name, config, window, scale, tmp_path):
    write_network(tmp_path / "onnx/m.onnx", ("x", "y"), filters=40, sample_rate=None)
    (tmp_path / name).write_text(config)
    expected = by_kaldi(SPEECH.at_rate(8000).samples * scale, window, 8000, 40)
    assert Network.open(tmp_path)(SPEECH) == pytest.approx(expected, abs=2e-3)


def test_no_front_end_is_guessed(tmp_path):
    model = write_network(tmp_path / "m.onnx", filters=40, sample_rate=None)
    for config, message in (
        ("sample_rate: 16000  # of some other program", "--network-rate"),
        (WESPEAKER + "  frontend: tfmel", "frontend as tfmel"),
        (WESPEAKER + "  cmvn: False", "cmvn as false"),
        (WESPEAKER.replace("40", "80"), "config of another model"),
        ("a: [", "is damaged"),
    ):
        (tmp_path / "config.yaml").write_text(config)
        with pytest.raises(InputError, match=message):
            Network.open(model)

    (tmp_path / "config.yaml").write_text(WESPEAKER)
    write_network(model, filters=40, sample_rate="16000")
    with pytest.raises(InputError, match=r"config\.yaml says 8000\. m\.onnx says 16000"):
        Network.open(model)
    assert Network.open(model, FrontEndChoice(rate=8000)).filterbank.rate == 8000
    with pytest.raises(InputError, match="in hertz"):
        FrontEndChoice(rate=16)
