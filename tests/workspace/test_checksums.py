import hashlib
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ipdf_core import InputError, Workspace
from ipdf_core.cli.rebuild_demo import write_compact
from ipdf_core.common.progress import silent
from ipdf_core.workspace import files
from ipdf_core.workspace.training.representations import add_views
from tests.small_workspaces import embedding_workspace


@pytest.fixture
def folder(trained, tmp_path):
    return shutil.copytree(trained.folder, tmp_path / "w")


def zero_half(path):
    content = path.read_bytes()
    path.write_bytes(content[: len(content) // 2].ljust(len(content), b"\0"))


def assert_noticed(path, folder, system):
    with pytest.raises(InputError, match=re.escape(f"{path} is damaged or was edited")):
        Workspace.open(folder).run(system)


@pytest.mark.parametrize(
    "name",
    [
        "statistics/00000.sums.npy",
        "statistics/00000.counts.npy",
        "statistics/00000.crc.npy",
        "model/variances.npy",
        "model/nuisance.npy",
        "features/00000.npy",
        "representation.sha256",
    ],
)
def test_a_damaged_file_is_named(folder, name):
    zero_half(folder / name)
    assert_noticed(folder / name, folder, "gmm-ubm")


def test_an_edited_table_is_noticed(folder):
    table = pd.read_parquet(folder / "utterances.parquet")
    table[::-1].to_parquet(folder / "utterances.parquet", index=False)
    assert_noticed(folder / "utterances.parquet", folder, "gm/nap/nap")


@pytest.mark.slow
def test_added_compact_and_vector_representations_are_covered(folder, tmp_path):
    write_compact(Workspace.open(folder), tmp_path / "compact", "")
    add_views(Workspace.open(folder), ["linear"], silent)
    view = Workspace.open(folder).representation("linear")
    vectors = embedding_workspace(tmp_path / "vectors").folder
    for path, workspace, system in [
        (view.folder / "statistics/00000.sums.npy", folder, "gm/nap/nap,on=linear"),
        (tmp_path / "compact/statistics/00000.codes.npy", tmp_path / "compact", "gm/nap/nap"),
        (vectors / "vectors.npy", vectors, "cosine/none/none"),
    ]:
        Workspace.open(workspace).run(system)
        zero_half(path)
        assert_noticed(path, workspace, system)


def test_only_what_is_read_is_checked_and_only_once(folder, trained, monkeypatch):
    hashed, digest = [], files.digest
    monkeypatch.setattr(files, "digest", lambda path: hashed.append(path) or digest(path))
    zero_half(folder / "statistics/00000.sums.npy")
    statistics = Workspace.open(folder).own.data
    for _ in range(2):
        assert np.array_equal(statistics[[3, 1]].sums, trained.own.data[[3, 1]].sums)
    assert len(hashed) == len(set(hashed))
    assert not [path for path in hashed if "sums" in path.name or "features" in path.parts]


def test_the_listing_is_that_of_sha256sum(folder):
    expected = hashlib.sha256((folder / "model/nuisance.npy").read_bytes()).hexdigest()
    assert f"{expected}  model/nuisance.npy\n" in (folder / "representation.sha256").read_text()


def test_the_fingerprint_follows_the_content_and_not_the_place(folder, trained):
    assert Workspace.open(folder).fingerprint == trained.fingerprint
    description = folder / "representation.json"
    description.write_text(json.dumps(json.loads(description.read_text()) | {"relevance": 4}))
    assert Workspace.open(folder).fingerprint != trained.fingerprint


def test_a_stored_workspace_keeps_its_checksums_fingerprint_and_move(tmp_path):
    """Never rebuild it: it stands for what users have stored. Its talkers are synthetic."""
    folder = shutil.copytree(Path(__file__).with_name("format-2-checksums"), tmp_path / "w")
    workspace = Workspace.open(folder)
    assert workspace.fingerprint == "acf01c5cd5b568ae25f2658cfa5e8a88"
    assert Path(workspace.utterances["path"][0]).parts[-2:] == ("moved", "s00-0.wav")
    zero_half(path := folder / "representations/linear/statistics/00000.sums.npy")
    assert_noticed(path, folder, "gm/nap/nap,on=linear")
