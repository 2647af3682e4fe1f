"""Hugging Face names, against a stand-in for the hub on this computer."""

import hashlib
import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from huggingface_hub import constants, hf_api

from ipdf_core import InputError
from ipdf_core.frontend.audio import Audio
from ipdf_core.io.networks.network import Network
from ipdf_core.workspace.extractors import restored, saved
from tests.synthetic_corpus import utterance
from tests.synthetic_networks import write_network

SPEECH = Audio(utterance(1, 0), 16_000)
OLD, NEW = "a" * 40, "b" * 40


class Hub(BaseHTTPRequestHandler):
    """Serves the model a/b from a folder for each commit. The last is the branch main."""

    def do_HEAD(self):
        self.server.asked.append(self.path)
        _, listing, rest = self.path.partition("?")[0].partition("/tree/")
        revision, _, file = (rest or self.path.partition("/resolve/")[2]).partition("/")
        commit = max(self.server.folder.glob(revision.replace("main", "*")))
        files = [path.relative_to(commit).as_posix() for path in commit.rglob("*.*")]
        listed = [{"type": "file", "path": name, "size": 1, "oid": "1"} for name in files]
        self.body = json.dumps(listed).encode() if listing else (commit / file).read_bytes()
        self.send_response(200)
        self.send_header("ETag", hashlib.sha256(self.body).hexdigest())
        self.send_header("X-Repo-Commit", commit.name)
        self.send_header("Content-Length", len(self.body))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.body)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.folder, server.asked = tmp_path / "served", []
        address = f"http://127.0.0.1:{server.server_port}"
        files = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(hf_api.api, "endpoint", address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", files)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HOME", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_a_name_is_looked_up_once_and_keeps_its_weights(hub):
    write_network(hub.folder / OLD / "onnx/m.onnx", gain=2, sample_rate=None)
    config = "dataset_args: {resample_rate: 8000, fbank_args: {num_mel_bins: 80}}"
    (hub.folder / OLD / "config.yaml").write_text(config)
    first = Network.open("a/b")
    assert (first.source, first.filterbank.rate) == (f"a/b@{OLD}/onnx/m.onnx", 8000)
    vector = first(SPEECH)

    shutil.copytree(hub.folder / OLD, hub.folder / NEW)
    write_network(hub.folder / NEW / "onnx/m.onnx", gain=4, sample_rate=None)
    assert Network.open(f"a/b@{NEW}")(SPEECH) == pytest.approx(2 * vector)
    hub.asked.clear()
    for name in ("a/b", "a/b/onnx/m.onnx", first.source):
        assert Network.open(name) == first
    np.testing.assert_array_equal(restored(saved(first))(SPEECH), vector)
    assert hub.asked == []

    shutil.rmtree(constants.HF_HUB_CACHE)
    with pytest.raises(InputError, match=f"--network {first.source}"):
        first(SPEECH)
    assert Network.open(first.source) == first


def test_an_ambiguous_name_never_means_the_file_that_is_cached(hub, monkeypatch):
    for name in ("model", "model_q4"):
        write_network(hub.folder / OLD / f"{name}.onnx", comment=name)
    small = Network.open("a/b/model_q4.onnx")
    with pytest.raises(InputError, match=r"2 ONNX files: model\.onnx, model_q4\.onnx"):
        Network.open("a/b")
    with pytest.raises(InputError, match=r"has no file other\.onnx"):
        Network.open("a/b/other.onnx")

    # As if another program had filled the cache, and the hub were out of reach.
    shutil.rmtree(constants.HF_ASSETS_CACHE)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match=f"downloaded before: {small.source}"):
        Network.open("a/b")
    assert Network.open("a/b/model_q4.onnx") == Network.open(small.source) == small
