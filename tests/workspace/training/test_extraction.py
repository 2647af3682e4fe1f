import os
import shutil

import numpy as np
import pytest

from ipdf_core import InputError
from ipdf_core.common import processes
from ipdf_core.common.progress import silent
from ipdf_core.frontend.features import Cepstra, FrontEnd
from ipdf_core.io.corpora.corpus import read_corpus
from ipdf_core.workspace.blocks import features_path, read_features
from ipdf_core.workspace.files import read_json
from ipdf_core.workspace.recordings import read_utterance
from ipdf_core.workspace.training import extraction


@pytest.fixture
def _in_processes(monkeypatch):
    monkeypatch.setattr(processes, "_WORTH_PROCESSES", 1)
    monkeypatch.setattr(processes, "cores", lambda: 2)


@pytest.mark.slow
@pytest.mark.usefixtures("_in_processes")
def test_processes_give_each_front_end_its_own_frames_and_list_a_bad_file(manifest, tmp_path):
    table = read_corpus(manifest).table.head(5)
    table.loc[4, "path"] = str(shutil.copy(manifest, tmp_path / "text.wav"))
    extractors = {tmp_path / scale: Cepstra(FrontEnd(scale=scale)) for scale in ("mel", "linear")}
    for folder in extractors:
        folder.mkdir()
    extraction.extract_recordings(extractors, table, silent, skipping=True)
    for folder, extractor in extractors.items():
        rows = table.head(4).to_dict("records")
        for row, frames in zip(rows, read_features(folder, 0), strict=True):
            np.testing.assert_allclose(frames, extractor(read_utterance(row)), atol=1e-4)
        (why,) = read_json(features_path(folder, 0, "json"))["skipped"].values()
        assert "text.wav is damaged" in why


@pytest.mark.slow
@pytest.mark.usefixtures("_in_processes")
def test_a_process_that_dies_ends_the_stage_and_skips_nothing(manifest, tmp_path):
    class Fatal(Cepstra):
        def __call__(self, audio):
            os._exit(1)

    table = read_corpus(manifest).table.head(2)
    with pytest.raises(InputError, match="was stopped"):
        extraction.extract_recordings({tmp_path: Fatal(FrontEnd())}, table, silent, True)
    assert not features_path(tmp_path, 0, "json").exists()


@pytest.mark.slow
@pytest.mark.usefixtures("_in_processes")
def test_processes_keep_the_order_and_follow_the_working_folder(tmp_path, monkeypatch):
    names = [str(number) for number in range(70)]
    for folder in (tmp_path / "a", tmp_path / "b"):
        folder.mkdir()
        monkeypatch.chdir(folder)
        found = processes.for_recordings(os.path.abspath, names)
        assert list(found) == [str(folder / name) for name in names]
