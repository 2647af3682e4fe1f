"""The manual's examples run, on synthetic files under the names that it uses."""

import ast
import re
import shlex
import shutil
from pathlib import Path

import h5py
import kaldiio
import numpy as np
import pandas as pd
import pytest

import ipdf_core
from ipdf_core.cli import _COMMANDS
from pages.widgets.common.shell import PAGES
from tests import synthetic_clips, synthetic_embeddings
from tests.synthetic_corpus import write_corpus
from tests.synthetic_networks import write_network
from tests.synthetic_trials import synthetic

ROOT = Path(__file__).parents[1]
DOCS = {
    path.name: path
    for path in [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
}
# A server and a cluster, which the browser and cluster tests start.
ELSEWHERE = re.compile(r"ipdf( app.*)?$|.*--scheduler")


def examples(name, language):
    return re.findall(rf"^```{language}\n(.*?)^```", DOCS[name].read_text(), re.M | re.S)


def commands(name):
    lines = [line for block in examples(name, "sh") for line in block.splitlines()]
    lines = [line.partition("#")[0].strip() for line in lines if line.startswith("ipdf")]
    return [line for line in lines if not ELSEWHERE.match(line)]


def write_score_lists(folder):
    for number, name in enumerate(("scores", "a/scores", "b/scores", "old.scores", "new.scores")):
        table = synthetic(speakers=8, noise_seed=number).table
        table["label"] = np.where(table["target"], "target", "nontarget")
        (folder / name).parent.mkdir(exist_ok=True)
        save(table[["enroll", "test", "score"]], folder / name)
    save(table[["enroll", "test", "label"]], folder / "trials")
    save(table[["enroll", "test", "score", "label"]], folder / "wespeaker.score")
    write_benchmark(folder, table)
    save(table["score"][table["target"]], folder / "genuine")
    save(table["score"][~table["target"]], folder / "impostor")


def write_benchmark(folder, table):
    """Two test sets, development lists, and tables of speakers and utterances."""
    trials = table[["enroll", "test", "label"]]
    save(trials[::2], folder / "easy.trials")
    save(trials[1::2], folder / "hard.trials")
    others = table.assign(**{side: "d" + table[side].astype(str) for side in ("enroll", "test")})
    save(others[["enroll", "test", "label"]], folder / "dev.trials")
    for name in ("old.dev", "new.dev"):
        save(others[["enroll", "test", "score"]], folder / name)
    ids = np.unique([each[["enroll", "test"]].astype(str) for each in (table, others)])
    rows = [f"{name},{2.5 + number % 7}" for number, name in enumerate(ids)]
    (folder / "durations.csv").write_text("\n".join(["id,duration", *rows]))
    rows = [f"{side}{n},{'fm'[n // 4 % 2]},{'xy'[n // 16]}" for side in "et" for n in range(32)]
    (folder / "speakers.csv").write_text("\n".join(["id,gender,accent", *rows]))


def save(table, path):
    table.to_csv(path, sep=" ", header=False, index=False)


def write_toolkit_files(folder, workspace):
    table, model = workspace.utterances, workspace.own.model
    ubm, statistics = model.ubm, workspace.own.data[:]
    frames = dict(zip(table["id"], workspace.own.frames(table.index), strict=True))
    (folder / "data/train").mkdir(parents=True)
    vectors = {name: values[:5].ravel() for name, values in frames.items()}
    for stem, arrays in (("data/train/feats", frames), ("xvector", vectors)):
        kaldiio.save_ark(f"{folder / stem}.ark", arrays, scp=f"{folder / stem}.scp")
        save(table[["id", "speaker"]], (folder / stem).with_name("utt2spk"))
    for name in ("final.dubm", "mixture.h5"):  # files are recognised by content
        with h5py.File(folder / name, "w") as file:
            file.update(w=ubm.weights, mu=ubm.means, invcov=1 / ubm.variances)
    with h5py.File(folder / "statserver.h5", "w") as file:
        file.update(segset=list(table["id"]), stat0=statistics.counts, stat1=statistics.sums)
    np.save(folder / "U.npy", model.nuisance)
    np.save(folder / "V.npy", model.speaker)


@pytest.fixture
def desk(tmp_path, monkeypatch, manifest, trained):
    """The working folder of a reader who has every file that the manual names."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IPDF_HOME", str(tmp_path / "home"))  # where a calibration is kept
    write_score_lists(tmp_path)
    write_toolkit_files(tmp_path, trained)
    synthetic_embeddings.write_recipe(tmp_path, dimensions=8)
    Path("kaldi").symlink_to(ROOT / "tests/scoring/embeddings/kaldi")
    for row in trained.utterances.itertuples():
        (folder := tmp_path / "recordings" / row.speaker).mkdir(parents=True, exist_ok=True)
        shutil.copy(row.path, folder)
    write_network(tmp_path / "model.onnx")
    Path("known").symlink_to("recordings")
    for take, name in enumerate(("a.wav", "b.wav", "unknown.wav")):
        shutil.copy(manifest.with_name(f"s00-{take}.wav"), name)
    shutil.copytree(manifest.parent, "reference/librispeech")
    Path("reference/fsdd/7").mkdir(parents=True)
    synthetic_clips.write_corpus(Path("reference/fsdd"))
    shutil.copy("reference/fsdd/ei/0-0.wav", "reference/fsdd/7/7_theo_0.flac")


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in DOCS if commands(name)])
def test_commands_run(name, desk, ipdf):
    for line in commands(name):
        status, _, messages = ipdf(
            *shlex.split(line.replace("$IPDF_REFERENCE_DATA", "reference"))[1:]
        )
        assert status == 0, f"{line}\n{messages}"


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", [n for n in DOCS if examples(n, "python") and n != "recordings.md"]
)
def test_python_examples_run(name, tmp_path, monkeypatch, trained, capsys):
    monkeypatch.chdir(tmp_path)
    Path("mine").symlink_to(trained.folder)
    for code in examples(name, "python"):
        exec(code, {})
        assert bool(capsys.readouterr().out) == ("print(" in code)


@pytest.mark.slow
@pytest.mark.parametrize("corpus", ["synthetic", "real"])
def test_the_paper_on_children_answers_its_question(corpus, request, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    if corpus == "real":
        Path("speechocean").symlink_to(request.getfixturevalue("shared") / "speechocean")
    else:
        table = pd.read_csv(file := write_corpus(Path("speechocean"), evaluated=14))
        table.assign(age=5 + table.index // 4 * 7 % 24).to_csv(file, index=False)
    (script,) = examples("recordings.md", "python")
    assert len(script.splitlines()) < 30
    exec(script, {})
    printed = capsys.readouterr().out
    verdicts = re.findall(r"by age, .*“under 18”.*95% interval (\S+) to (\S+), resampling", printed)
    assert len(verdicts) == 2 and all(float(low) < float(high) for low, high in verdicts)
    assert "under 18" in Path("age.tex").read_text() and Path("trend.pdf").stat().st_size
    if corpus == "real":
        assert "match the trials on age" in printed


@pytest.mark.parametrize("name", DOCS)
def test_links_lead_somewhere(name):
    for target, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", DOCS[name].read_text()):
        path = DOCS[name].parent / target if target else DOCS[name]
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


@pytest.mark.parametrize("name", DOCS)
def test_modules_that_the_manual_points_to_have_docstrings(name):
    for module in re.findall(r"`((?:ipdf_core|pages)(?:\.\w+)+)`", DOCS[name].read_text()):
        path = ROOT / module.replace(".", "/")
        path = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
        assert ast.get_docstring(ast.parse(path.read_text())), module


def test_the_public_surface_is_documented(ipdf):
    manual = "".join(path.read_text() for path in DOCS.values())
    flags = {
        flag for name in _COMMANDS for flag in re.findall(r"--[\w-]+", ipdf(name, "--help")[1])
    }
    surface = [
        *flags,
        *(f"`ipdf {name} " for name in _COMMANDS),
        *(f"| `{name}" for name in ipdf_core.__all__),
        *(f"| {title} | `/" for _, title, _ in PAGES),
    ]
    assert [name for name in surface if name not in manual] == []
