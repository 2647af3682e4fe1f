"""A workspace's zip opens again, and in a class it neither shows nor follows a server's path."""

import io
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ipdf_core import InputError, Workspace
from ipdf_core.io.audio.reading import read_audio
from ipdf_core.io.corpora.corpus import read_corpus
from ipdf_core.io.networks.network import Network
from ipdf_core.io.source import Source
from ipdf_core.study.library import WORKSPACES, Library, zipped
from ipdf_core.workspace.headers import WORKSPACE
from ipdf_core.workspace.training.copies import Degradation
from ipdf_core.workspace.training.entry import train
from ipdf_core.workspace.training.networks import add_network
from ipdf_core.workspace.training.settings import TrainingSettings
from tests.synthetic_corpus import write_corpus
from tests.synthetic_networks import write_network

STORED = Path(__file__).parents[1] / "workspace"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """With paths in its ids, notes, skipped files, simulated channels, network and a side file."""
    root = tmp_path_factory.mktemp("server") / "top secret"
    manifest = write_corpus(root, training=2, evaluated=2, takes=2)
    table = pd.read_csv(manifest)[["path", "speaker", "split"]].assign(sex="?")
    table.loc[len(table)] = ["gone.wav", "s00", "train", "?"]
    table.assign(path=f"{root}/" + table["path"]).to_csv(manifest, index=False)
    settings = TrainingSettings(components=2, degradation=Degradation(1, channels=("noise",)))
    workspace = train(read_corpus(manifest), root / "w", settings)
    add_network(workspace, Network.open(write_network(root / "n.onnx")))
    (workspace.folder / "notes.txt").write_text(str(root))
    return workspace


def same_scores(ours, theirs, system="gm/none/none,norm=none"):
    return np.array_equal(ours.run(system).table["score"], theirs.run(system).table["score"])


def test_a_private_zip_holds_no_path_and_gives_the_same_scores(made, tmp_path):
    data = zipped(made.folder, private=True)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for name in archive.namelist():
            content = archive.read(name)
            if name.endswith(".parquet"):
                content = pd.read_parquet(io.BytesIO(content)).to_csv().encode()
            assert b"secret" not in content, name
    opened = Workspace.open(Library(tmp_path).receive(Source("w.zip", data), trusted=True))
    assert same_scores(opened, made)
    assert same_scores(opened, made, "cosine/none/none,norm=none,on=network")
    assert opened.skipped["gone"].startswith("gone.wav")
    assert Workspace.open(made.folder).audio(0) is not None


def test_only_the_owners_zip_reaches_recordings_and_networks(made, tmp_path):
    archive, library = Source("w.zip", zipped(made.folder)), Library(tmp_path)
    owners, visitors = (Workspace.open(library.receive(archive, t)) for t in (True, False))
    audio = read_audio(Path(made.utterances["path"][0]))
    assert owners.audio(0) is not None and len(owners.representation("network").extract(audio))
    assert visitors.audio(0) is None and "simulation" not in visitors.utterances
    with pytest.raises(InputError, match="shared without its network"):
        visitors.representation("network").extract(audio)


@pytest.mark.parametrize("name", ["format-1", "format-2", "format-2-checksums"])
def test_every_stored_format_is_received(name, tmp_path):
    folder = Library(tmp_path).receive(Source("w.zip", zipped(STORED / name)))
    assert same_scores(Workspace.open(folder), Workspace.open(STORED / name))
    assert not any("path" in pd.read_parquet(file) for file in folder.rglob("*.parquet"))


def test_a_damaged_workspace_is_refused_by_its_own_name(made, tmp_path):
    copy = shutil.copytree(made.folder, tmp_path / "w")
    (copy / "model/means.npy").write_bytes((copy / "model/variances.npy").read_bytes())
    library = Library(tmp_path / "home")
    with pytest.raises(InputError, match=r"^w\.zip/model/means\.npy is damaged"):
        library.receive(Source("w.zip", zipped(copy)))
    assert library.items(WORKSPACES) == []


def test_a_training_that_was_cut_short_is_listed_as_unfinished(tmp_path):
    library = Library(tmp_path)
    library.new_folder(WORKSPACES, "unpacking")
    WORKSPACE.write(library.new_folder(WORKSPACES, "training"), complete=False, fingerprint="")
    library.enter(STORED / "format-2")
    found = {item.title: item.finished for item in library.items(WORKSPACES)}
    assert found == {"unpacking": False, "training": False, "format-2": True}
