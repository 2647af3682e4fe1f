"""ipdf compare, identify and cluster."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr

from ipdf_core import Workspace, compare, evaluate
from ipdf_core.io.audio.reading import read_audio
from ipdf_core.io.networks.network import Network
from ipdf_core.workspace.ratios import RATIOS, workspace_ratios
from ipdf_core.workspace.training.networks import add_network
from tests.small_workspaces import embedding_workspace, tiny_workspace
from tests.synthetic_corpus import utterance
from tests.synthetic_networks import write_network
from tests.synthetic_sounds import sound


@pytest.fixture
def ask(ipdf, trained):
    def run(*arguments, workspace=trained):
        status, out, messages = ipdf(*arguments, "--workspace", workspace.folder, "--json")
        return json.loads(out) if status == 0 else messages

    return run


@pytest.fixture
def known(manifest, tmp_path):
    """Three speakers' folders."""
    for speaker in ("s12", "s15", "s16"):
        (tmp_path / "known" / speaker).mkdir(parents=True)
        for take in (0, 1):
            shutil.copy(manifest.parent / f"{speaker}-{take}.wav", tmp_path / "known" / speaker)
    return tmp_path / "known"


def numbers(result):
    return result["score"], result["llr"]


def test_a_file_scores_as_its_utterance_does_at_any_rate(ask, trained, manifest, tmp_path):
    by_id = ask("compare", "s12-0", "s12-1")
    assert list(by_id) == ["score", "llr", "sentence", "representation", "warnings"]
    by_file = ask("compare", manifest.parent / "s12-0.wav", "s12-1")
    assert numbers(by_file) == pytest.approx(numbers(by_id), abs=0.01)
    stereo = soxr.resample(utterance(12, 0), 16_000, 44_100)[:, None] * [1, 0.5]
    soundfile.write(tmp_path / "no extension", stereo, 44_100, "PCM_24", format="FLAC")
    resaved = ask("compare", tmp_path / "no extension", "s12-1", "--reference", trained.folder)
    assert numbers(resaved) == pytest.approx(numbers(by_id), rel=0.05)


def test_the_demo_withholds_a_ratio_for_a_scrap_of_speech_and_says_why(ipdf, tmp_path):
    soundfile.write(tmp_path / "scrap.wav", utterance(12, 0)[:6000], 16_000)
    status, out, messages = ipdf("compare", tmp_path / "scrap.wav", "1089-134686-0000")
    assert (status, out.count("forensic"), out.count("LLR")) == (0, 1, 0)
    assert "less speech than the calibration covers" in out
    assert "scrap.wav has only" in messages


@pytest.mark.parametrize("folder", ["trained", "released"])
def test_what_is_not_speech_gets_no_ratio_and_no_verdict(ipdf, trained, known, tmp_path, folder):
    released = shutil.copytree(Path(__file__).parents[1] / "workspace/format-1", tmp_path / "old")
    given = "--workspace", trained.folder if folder == "trained" else released, "--json"
    noise, tune = tmp_path / "noise.wav", tmp_path / "tune.wav"
    soundfile.write(noise, sound("pink noise that swells"), 16_000)
    soundfile.write(tune, sound("chords"), 16_000)
    for command in ("compare", "identify", "cluster"):
        status, out, messages = ipdf(command, noise, tune, *given)
        assert (status, out) == (1, "")
        assert "noise.wav has no speech" in messages
    grouped = json.loads(ipdf("cluster", known, tune, "--speakers", 3, *given)[1])
    assert len(grouped["recordings"]) == 6
    assert any("tune.wav has no speech" in warning for warning in grouped["warnings"])


def test_bad_input_is_named(ask, manifest, known, tmp_path):
    assert "absent is neither a file" in ask("compare", "absent", "s12-0")
    assert "manifest.csv is damaged" in ask("compare", manifest, "s12-0")
    assert "at least two" in ask("cluster", "s12-0")
    assert "1 to 2 speakers" in ask("cluster", "s12-0", "s12-1", "--speakers", 3)
    assert "Name the recordings" in ask("identify", "--enroll", known)
    assert "is a zip" in ask("cluster", shutil.make_archive(tmp_path / "all", "zip", known))
    (tmp_path / "empty").mkdir()
    assert "holds no recordings" in ask("cluster", tmp_path / "empty")


def test_identify_names_the_enrolled_and_rejects_a_stranger(ask, known, tmp_path):
    soundfile.write(longer := tmp_path / "new.wav", utterance(12, 2, syllables=40), 16_000)
    found = ask("identify", "s15-3", longer, "s14-1", "--enroll", known)
    assert [each["speaker"] for each in found[1:]] == ["s12", None]
    assert found[0]["ranking"][0]["speaker"] == "s15"  # too short to pass ln 3
    assert ask("identify", "s15-3", "--enroll", known, "--threshold", 0)[0]["speaker"] == "s15"
    assert [list(candidate) for candidate in found[0]["ranking"]] == [
        ["speaker", "score", "llr"]
    ] * 3
    measured = ask("identify")
    assert (measured["speakers"], measured["tests"], measured["cmc"][-1]) == (6, 18, 1)
    assert measured["cmc"][0] > 0.8


def test_cluster_needs_no_labels_and_survives_a_bad_file(ipdf, ask, trained, known, tmp_path):
    labelled = ask("cluster", known)
    assert (labelled["clusters"], labelled["purity"], labelled["coverage"]) == (3, 1, 1)
    for file in known.glob("*/*.wav"):
        shutil.copy(file, tmp_path)
    shutil.rmtree(known)
    (tmp_path / "bad.wav").write_text("not audio")
    (tmp_path / "notes.txt").write_text("Recorded on Monday")
    loose = ask("cluster", tmp_path)
    assert [each["cluster"] for each in loose["recordings"]] == [1, 1, 2, 2, 3, 3]
    assert loose["purity"] is None
    _, out, messages = ipdf("cluster", tmp_path, "--workspace", trained.folder)
    assert "6 recordings in 3" in out
    assert "Left out" in messages


def test_the_sessions_in_several_speakers_folders_are_not_taken_for_speakers(ask, known, tmp_path):
    for file in sorted(known.glob("*/*.wav")):
        os.renames(file, file.parent / f"day {file.stem[-1]}" / file.name)
    each = ask("cluster", *sorted(known.iterdir()))
    assert (each["clusters"], each["speakers"], each["purity"]) == (3, None, None)
    refusal = ask("enroll", *sorted(known.iterdir()), "--out", tmp_path / "voices")
    assert "could be speakers, or one" in refusal and not (tmp_path / "voices").exists()
    os.renames(known / "s12", known.with_name("more") / "s12")
    shutil.copytree(known / "s15", known.with_name("more") / "s15")
    assert ask("cluster", known, known.with_name("more"))["speakers"] == 3


def test_a_tiny_workspace_gives_scores_and_says_why_no_more(ipdf, ask, tmp_path):
    tiny = tiny_workspace(tmp_path)
    _, out, messages = ipdf("compare", "s02-0", "s02-0", "--workspace", tiny.folder, "--json")
    assert numbers(json.loads(out)) == (pytest.approx(1, abs=1e-5), None)
    assert "no likelihood ratio" in messages
    assert ask("identify", workspace=tiny)["strangers_rejected"] is None
    assert "--speakers" in ask("cluster", workspace=tiny)
    assert ask("cluster", "--speakers", 2, workspace=tiny)["clusters"] == 2


def test_embeddings_serve_by_id_and_refuse_audio(ask, manifest, tmp_path):
    workspace = embedding_workspace(tmp_path)
    assert ask("compare", "e0", "e1", workspace=workspace)["llr"] > 0
    assert ask("cluster", workspace=workspace)["purity"] > 0.8
    audio = manifest.parent / "s12-0.wav"
    assert "made from embeddings" in ask("compare", audio, "e1", workspace=workspace)


def test_a_flat_folder_enrols_by_name_and_a_small_model_warns(ipdf, manifest, trained, tmp_path):
    for speaker, name in (("s12", "ann"), ("s13", "bob")):
        shutil.copy(manifest.with_name(f"{speaker}-1.wav"), tmp_path / f"{name}_1.wav")
    given = ["s13-0", "--enroll", tmp_path, "--workspace", trained.folder, "--json"]
    _, out, messages = ipdf("identify", *given)
    assert json.loads(out)[0]["ranking"][0]["speaker"] == "bob"
    assert "from the file names: ann, bob" in messages
    assert "trained on only 12 speakers" in messages


def test_a_recording_against_itself_is_pointed_out(ipdf):
    assert "one recording" in ipdf("compare", *["1089-134686-0000"] * 2)[2]


@pytest.fixture
def network(tmp_path):
    return write_network(tmp_path / "model.onnx")


def test_a_network_alone_gives_the_cosine_and_no_ratio(ipdf, known, network):
    files = sorted(known.glob("*/*-0.wav"))
    a, b = (Network.open(network)(read_audio(file)) for file in files[:2])
    cosine = a @ b / np.linalg.norm(a) / np.linalg.norm(b)
    _, out, messages = ipdf("compare", *files[:2], "--network", network, "--json")
    assert numbers(json.loads(out)) == (pytest.approx(cosine, abs=1e-5), None)
    assert "the network model.onnx" in messages
    assert "no likelihood ratio" in messages
    with pytest.warns(UserWarning, match="has only"):
        verdict = compare(*files[:2], network=network)
    assert (verdict.score, verdict.llr) == (pytest.approx(cosine, abs=1e-5), None)

    alone = "--network", network, "--json"
    (found,) = json.loads(ipdf("identify", files[1], "--enroll", known, *alone)[1])
    assert (found["speaker"], found["outcome"]) == ("s15", "closest")
    assert json.loads(ipdf("cluster", known, "--speakers", 3, *alone)[1])["clusters"] == 3
    assert "Give --speakers" in ipdf("cluster", known, *alone)[2]
    assert "--enroll" in ipdf("identify", files[0], *alone)[2]
    assert "not both" in ipdf("compare", *files[:2], "--workspace", known, *alone)[2]


@pytest.mark.slow
def test_the_best_calibrated_representation_is_used_and_is_named(ipdf, trained, network, tmp_path):
    both = Workspace.open(shutil.copytree(trained.folder, tmp_path / "both"))
    add_network(both, Network.open(network))
    fitted = {
        name: workspace_ratios(both.representation(name), both.own) for name in both.representations
    }
    costs = {name: evaluate(*f.fitted(12)).cllr for name, f in fitted.items()}
    best, worst = sorted(costs, key=costs.get)
    given = "compare", "s12-0", "s12-1", "--workspace", both.folder, "--json"
    _, out, messages = ipdf(*given)
    assert json.loads(out)["representation"] == best
    assert f"Using {best!r}, the best calibrated of 2" in messages

    path = both.representation(best).folder / RATIOS
    record = json.loads(path.read_text())
    record["referenced"]["quantiles"][0].reverse()
    path.write_text(json.dumps(record))
    assert json.loads(ipdf(*given)[1])["representation"] == worst


def test_speakers_who_calibrated_the_workspace_are_reported(ask, trained):
    row = trained.utterances.query("split == 'train'").iloc[0]
    results = [
        ask("compare", row["id"], "s12-0"),
        ask("compare", row["path"], "s12-0"),
        ask("identify", row["id"])[0],
        ask("cluster", row["path"], "s12-0", "s12-1"),
    ]
    for result in results:
        (warning,) = [each for each in result["warnings"] if each.startswith("Leakage")]
        assert repr(row["speaker"]) in warning
    assert "Leakage" not in str(ask("compare", "s12-0", "s12-1"))


@pytest.mark.slow
def test_compare_leaves_the_slow_libraries_unloaded(manifest):
    files = [str(manifest.with_name(f"s12-{take}.wav")) for take in (0, 1)]
    command = [sys.executable, "-X", "importtime", "-m", "ipdf_core", "compare", *files]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert loaded & {"pandas", "numba", "scipy.optimize", "scipy.signal", "plotly"} == {"pandas"}
