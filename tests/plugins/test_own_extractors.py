"""Extractors that a user registers."""

import shutil

import numpy as np
import pytest

from ipdf_core import InputError, Workspace, train
from ipdf_core.common import processes
from ipdf_core.common.plugins import load_plugins
from ipdf_core.verifier.model import model_of
from ipdf_core.workspace.extractors import EXTRACTORS
from tests.conftest import forget_plugins

PLUGIN = """
from dataclasses import dataclass
import numpy as np
from ipdf_core import Extractor, InputError, register_extractor

MOST_FRAMES = 10_000

@register_extractor
@dataclass(frozen=True)
class Bands(Extractor):
    name, gives_vectors = "bands", True
    count: int = 8

    def __call__(self, audio):
        frames = audio.samples[: len(audio.samples) // 512 * 512].reshape(-1, 512)[:MOST_FRAMES]
        power = np.abs(np.fft.rfft(frames)[:, :128]) ** 2
        levels = np.log(power.reshape(len(frames), self.count, -1).mean(axis=2) + 1e-6)
        return levels.mean(axis=0) if self.gives_vectors else levels
"""
FRAMES = PLUGIN.replace('"bands", True', '"bands", False')


@pytest.fixture
def folder(trained, tmp_path):
    return shutil.copytree(trained.folder, tmp_path / "workspace")


@pytest.fixture
def add(folder, ipdf):
    def run(code, *more):
        (plugin := folder.with_name("mine.py")).write_text(code)
        return ipdf("train", folder, "--plugin", plugin, "--extractor", "bands", *more)

    return run


def test_its_representation_opens_and_scores_without_it(add, folder):
    assert add(PLUGIN)[0] == add(f"# the same\n{PLUGIN}")[0] == 0
    workspace = Workspace.open(folder)
    audio, bands = workspace.audio(3), workspace.representation("bands")
    assert bands.data[[3]].values[0] == pytest.approx(EXTRACTORS["bands"].code()(audio), abs=1e-4)
    assert bands.extract(audio).values == pytest.approx(bands.data[[3]].values, abs=1e-4)
    before = workspace.run("plda,on=bands")
    forget_plugins()
    after = (workspace := Workspace.open(folder)).run("plda,on=bands")
    assert after.table.equals(before.table) and after.warnings == before.warnings
    assert model_of(workspace).representation.name == "own"
    with pytest.raises(InputError, match="without the plug-in bands"):
        workspace.representation("bands").extract(audio)


@pytest.mark.parametrize("change", ["code", "file"])
def test_a_changed_one_never_meets_the_old_vectors(change, add, folder):
    """The fixed signal is too short to show the first change, and no digest shows the second."""
    np.save(scale := folder.with_name("scale.npy"), 1.0)
    reading = PLUGIN.replace("return levels.", f"return np.load({str(scale)!r}) * levels.")
    assert add(reading if change == "file" else PLUGIN)[0] == 0
    np.save(scale, 2.0)
    status, _, said = add(reading if change == "file" else PLUGIN.replace("10_000", "5_000"))
    assert status == 1 and "To replace it, delete" in said
    workspace = Workspace.open(folder)
    assert "before it was changed" in " ".join(workspace.run("plda,on=bands").warnings)
    with pytest.raises(InputError, match="bands has changed"):
        workspace.representation("bands").extract(workspace.audio(0))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("levels.mean(axis=0) if", "levels if", "bands: Its vector must have the shape (any,)"),
        ("mean(axis=0) if", "mean(axis=1) if", ".wav: The plug-in bands: Its vector must have"),
        ("+ 1e-6)", "* np.nan)", "bands: Its vector must hold only finite"),
        ("self.count,", "7,", "bands failed at mine.py, line 17: ValueError"),
        (
            "    power =",
            "    raise InputError('No.')#",
            ".wav is refused by the plug-in bands: No.",
        ),
        ("int = 8", "int", "bands failed: TypeError"),
        ("int = 8", "int = np.int8(8)", "not JSON serializable"),
        ('"bands", True', '"cepstra", True', "cannot be named 'cepstra'"),
        ('"bands", True', '"bands", None', "Bands needs a name, and gives_vectors"),
        ('"bands", True', '"other", True', "registered as 'bands'. Choose from other."),
    ],
)
def test_a_fault_gives_one_message(old, new, message, add, folder):
    status, _, said = add(PLUGIN.replace(old, new))
    assert status == 1 and message in said
    assert Workspace.open(folder).representations == ["own"]


@pytest.mark.slow
def test_the_library_takes_settings_and_sends_the_class_to_processes(
    manifest, folder, monkeypatch, tmp_path
):
    monkeypatch.setattr(processes, "_WORTH_PROCESSES", 1)
    monkeypatch.setattr(processes, "cores", lambda: 2)
    (tmp_path / "its_helper.py").write_text("FLOOR = 1e-6")
    code = "import its_helper" + FRAMES.replace("1e-6", "its_helper.FLOOR")
    (plugin := tmp_path / "mine.py").write_text(code)
    load_plugins([str(plugin)])
    own = EXTRACTORS["bands"].code(count=4)
    workspace = train(manifest, folder, extractor=own)
    (frames,) = workspace.representation("bands").frames(np.array([5]))
    assert frames == pytest.approx(own(workspace.audio(5)), abs=0.02)
    assert workspace.run("gm/nap/nap,on=bands").curve.eer < 0.4


@pytest.mark.slow
def test_one_that_cannot_go_to_a_process_says_so(add, monkeypatch):
    monkeypatch.setattr(processes, "_WORTH_PROCESSES", 1)
    monkeypatch.setattr(processes, "cores", lambda: 2)
    status, _, said = add(FRAMES + "import threading; Bands.lock = threading.Lock()")
    assert status == 1 and "must be copied to other processes" in said and "--jobs 1" in said


@pytest.mark.slow
def test_a_cluster_gets_the_class_but_needs_what_it_imports(add, folder):
    from distributed import LocalCluster

    with LocalCluster(n_workers=1, threads_per_worker=1, dashboard_address=None) as cluster:
        folder.with_name("only_here.py").write_text("FLOOR = 1e-6")
        code = "import only_here" + PLUGIN.replace("1e-6", "only_here.FLOOR")
        status, _, said = add(code, "--scheduler", cluster.scheduler_address)
        assert status == 1 and "on a worker that must have all that it imports" in said
        assert add(PLUGIN, "--scheduler", cluster.scheduler_address)[0] == 0
    assert Workspace.open(folder).representation("bands").model.size == 8
