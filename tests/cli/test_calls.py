"""No way in mixes a call, and each gives for a chosen side what that side alone gives."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile

import ipdf_core
from ipdf_core import InputError, Workspace
from ipdf_core.io.corpora.corpus import read_corpus
from ipdf_core.verifier.model import model_of
from ipdf_core.verifier.recordings import named
from ipdf_core.workspace.recordings import read_source
from tests.synthetic_calls import RATE, turns
from tests.synthetic_corpus import utterance
from tests.synthetic_networks import write_network

ASKED = "1 (left) and 2 (right)"


def write_call(path, first, second, take=0):
    samples = turns(utterance(first, take), utterance(second, take), None)
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, RATE)
    return soundfile.read(path)[0]


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, side in zip(("left.wav", "right.wav"), write_call("call.wav", 1, 2).T, strict=True):
        soundfile.write(name, side, RATE)
    write_network(Path("n.onnx"))


@pytest.fixture
def ask(ipdf):
    def answer(line):
        status, output, messages = ipdf(*line.split(), "--network", "n.onnx", "--json")
        assert status == 0, messages
        return json.loads(output)

    return answer


@pytest.mark.filterwarnings("ignore")
def test_compare_takes_one_side_of_each(ipdf, ask):
    status, output, messages = ipdf("compare", "call.wav", "left.wav", "--network", "n.onnx")
    assert (status, output) == (1, "") and ASKED in messages and "--channel 2" in messages
    strangers = ask("compare right.wav left.wav")["score"]
    assert ask("compare call.wav left.wav --channel 1")["score"] == pytest.approx(1) != strangers
    assert ask("compare call.wav left.wav --channel 2")["score"] == strangers
    assert ask("compare call.wav call.wav --channel 2,1")["score"] == strangers

    with pytest.raises(InputError, match="each side"):
        ipdf_core.compare("left.wav", "call.wav", network="n.onnx")
    verdict = ipdf_core.compare("call.wav", "call.wav", channel=(2, 1), network="n.onnx")
    assert verdict.score == strangers
    with pytest.raises(InputError, match="from 1"):
        ipdf_core.compare("call.wav", "left.wav", channel=0, network="n.onnx")


def test_identify_and_cluster_leave_out_a_call_that_has_no_side(ask):
    Path("both.csv").write_text("path,speaker,channel\ncall.wav,ann,A\ncall.wav,bob,B\n")
    (found,) = ask("identify call.wav --enroll both.csv --channel 2")
    assert found["ranking"][0] == {"speaker": "bob", "score": pytest.approx(1), "llr": None}

    Path("bare.csv").write_text("path,speaker\ncall.wav,ann\nleft.wav,ann\nright.wav,bob\n")
    for given in ("call.wav left.wav right.wav", "bare.csv"):
        mixed = ask(f"cluster {given} --speakers 2")
        assert len(mixed["recordings"]) == 2 and ASKED in "".join(mixed["warnings"])
        call, _, right = ask(f"cluster {given} --speakers 2 --channel 2")["recordings"]
        assert call["cluster"] == right["cluster"]


def test_every_kind_of_corpus_is_asked_about(ipdf, ask):
    Path("kaldi").mkdir()
    Path("kaldi/wav.scp").write_text("u call.wav\n")
    Path("kaldi/utt2spk").write_text("u ann\n")
    source = {"type": "file", "channels": [0, 1], "source": "call.wav"}
    stretch = {"id": "u", "start": 0, "duration": 99}
    said = [{**stretch, "channel": [0, 1], "speaker": "ann"}]
    cut = {**stretch, "supervisions": said, "recording": {"id": "r", "sources": [source]}}
    Path("cuts.jsonl").write_text(json.dumps(cut))
    Path("m.csv").write_text("path,speaker,channel\ncall.wav,ann,\n")
    ask("embed right.wav --out alone.npz")
    for corpus in ("call.wav", "kaldi", "cuts.jsonl", "m.csv"):
        assert ASKED in ipdf("embed", corpus, "--network", "n.onnx", "--out", "v.npz")[2]
        ask(f"embed {corpus} --out v.npz --channel 2")
        assert np.array_equal(np.load("v.npz")["vectors"], np.load("alone.npz")["vectors"])


@pytest.mark.parametrize(
    ("written", "read"), [("01", [0, 1]), ("12", [0, 1]), ("22", [1, 1]), ("BA", [1, 0])]
)
def test_a_manifest_counts_from_0_unless_it_cannot(written, read):
    rows = pd.DataFrame({"id": ["a", "b"], "path": "call.wav", "speaker": "ann"})
    rows.assign(channel=list(written)).to_csv("m.csv", index=False)
    assert read_corpus(Path("m.csv")).table["channel"].tolist() == read


def test_a_manifest_of_channel_1_alone_is_asked_about():
    Path("m.csv").write_text("path,speaker,channel\ncall.wav,ann,1\n")
    with pytest.raises(InputError, match="Write A for the first side"):
        read_corpus(Path("m.csv"))
    Path("m.csv").write_text("path,speaker,channel\nleft.wav,ann,1\n")
    assert read_corpus(Path("m.csv")).table["channel"].tolist() == [0]


def test_a_call_with_its_sides_swapped_is_no_duplicate(ipdf):
    soundfile.write("swapped.wav", soundfile.read("call.wav")[0][:, ::-1], RATE)
    Path("m.csv").write_text("path,speaker\ncall.wav,ann\nswapped.wav,bob\n")
    found = json.loads(ipdf("train", "m.csv", "--check", "--channel", 1, "--json")[1])
    assert [row["speaker"] for row in found["speakers"]] == ["ann", "bob"]


def test_a_workspace_keeps_the_side_that_it_was_trained_on(ipdf):
    calls = {
        f"s{who}/{take}": write_call(f"calls/s{who}/{take}.wav", 9 + who, who, take)
        for who, take in np.ndindex(4, 2)
    }
    status, _, messages = ipdf("train", "calls", "--out", "w")
    assert status == 1 and ASKED in messages and not Path("w").exists()
    assert ASKED in ipdf("train", "calls", "--check")[2]
    assert ASKED not in ipdf("train", "calls", "--check", "--channel", 2)[2]

    ipdf_core.train("calls", "w", components=2, channel=2)
    assert ipdf("relocate", "w", shutil.move("calls", "moved"))[0] == 0
    workspace = Workspace.open("w")
    for at, row in enumerate(workspace.utterances.to_dict("records")):
        for audio in (workspace.audio(at), read_source(row)):
            assert np.array_equal(audio.samples, calls[row["id"]][:, 1])
    known = workspace.utterances.query("split == 'train'").iloc[0]
    speakers = [named(model_of(workspace), known["path"], side).speaker for side in (0, 1)]
    assert speakers == [None, known["speaker"]]


def test_classify_asks_for_a_side(ipdf):
    for label, take in np.ndindex(2, 5):
        write_call(f"clips/c{label}/{take}.wav", 5, label, take)
    small = "--states", 1, "--mixtures", 1
    assert ASKED in ipdf("classify", "clips", *small)[2]
    assert ipdf("classify", "clips", *small, "--channel", 2, "--save", "c.npz")[0] == 0
    assert ASKED in ipdf("classify", "--apply", "c.npz", "clips/c1/0.wav")[2]
    labelled = ipdf("classify", "--apply", "c.npz", "clips/c1/0.wav", "--channel", 2, "--json")
    assert json.loads(labelled[1])[0]["base"] == "c1"
