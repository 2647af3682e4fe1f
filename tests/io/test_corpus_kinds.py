"""Corpora as toolkits, collectors and archivers leave them."""

import gzip
import json
import shutil

import numpy as np
import pytest
import soundfile

from ipdf_core.common.errors import InputError
from ipdf_core.io.corpora.corpus import read_corpus
from ipdf_core.io.source import UPLOAD
from ipdf_core.workspace.recordings import read_source
from tests.io.test_corpus import columns, make

RATE = 8000
RAMP = np.arange(3 * RATE) / (4 * RATE)  # each sample tells its own place


def record(path, samples=RAMP, rate=RATE):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, rate, "FLOAT", format="WAV")


def heard(corpus):
    return [read_source(row).samples for row in corpus.table.to_dict("records")]


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.mark.parametrize(
    "text",
    [
        "ID,duration,wav,start,stop,spk_id\nu,3.0,$data_root/a.wav,8000,20000,ann\n",
        '{"u": {"wav": {"file": "{data_root}/a.wav", "start": 8000, "stop": 20000}, "spk_id": 1}}',
        "path,speaker,start,end\na.wav,ann,8000,20000\n",
        "path,speaker,start_sample,end_sample\na.wav,ann,8000,20000\n",
        "path,speaker,Start (ms),End (ms)\na.wav,ann,1000,2500\n",
        "path,speaker,start,stop\na.wav,ann,1,2.5\n",
        "path,speaker,start,duration\na.wav,ann,1,1.5\n",
        lines({"audio_filepath": "a.wav", "offset": 1, "duration": 1.5, "label": "ann"}),
    ],
)
def test_a_stretch_in_any_unit(tmp_path, text):
    record(tmp_path / "a.wav")
    (samples,) = heard(read_corpus(make(tmp_path, {"list": text})))
    assert samples == pytest.approx(RAMP[8000:20000])


def test_sample_numbers_follow_each_file_s_own_rate(tmp_path):
    record(tmp_path / "a.wav")
    record(tmp_path / "b.wav", rate=16_000)
    text = "ID,wav,start,stop,spk_id\na,a.wav,4000,8000,x\nb,b.wav,4000,8000,y\nc,b.wav,0,0,y\n"
    a, b, whole = heard(read_corpus(make(tmp_path, {"train.csv": text})))
    assert a == pytest.approx(RAMP[4000:8000]) and b == pytest.approx(a)
    assert len(whole) == len(RAMP)


def test_times_that_fit_two_units_are_asked_about(tmp_path):
    record(tmp_path / "a.wav")
    with pytest.raises(InputError, match=r"line 2: a\.wav is far shorter.*start_ms.*start_sample"):
        read_corpus(make(tmp_path, {"m.csv": "path,speaker,start,end\na.wav,x,0,2500\n"}))


def test_common_voice(tmp_path):
    text = "client_id\tpath\tsentence\tup_votes\tdown_votes\tgender\tsegment\n"
    text += 'c1\ta.mp3\t"Stop," she said.\t2\t0\tfemale_feminine\t\nc2\tb.mp3\tGo.\t2\t0\t\t\n'
    make(tmp_path, {"validated.tsv": text, "clips/a.mp3": "", "clips/b.mp3": ""})
    assert columns(read_corpus(tmp_path), "id", "speaker", "sex", "path") == [
        ["a", "c1", "f", str(tmp_path / "clips/a.mp3")],
        ["b", "c2", "", str(tmp_path / "clips/b.mp3")],
    ]


def test_a_path_as_written_beats_its_namesakes(tmp_path):
    files = ["lists/a.wav", "lists/clips/a.wav", "a.wav", "audio/b.wav", "lists/b.wav"]
    make(make(tmp_path, files), {"lists/own": "path,speaker\na.wav,x\n"})
    make(tmp_path, {"lists/above": "path,speaker\naudio/b.wav,x\n"})
    assert columns(read_corpus(tmp_path / "lists/own"), "path") == [[f"{tmp_path}/lists/a.wav"]]
    assert columns(read_corpus(tmp_path / "lists/above"), "path") == [[f"{tmp_path}/audio/b.wav"]]


CALL = np.column_stack([RAMP, -RAMP / 2])


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"segments": "u c 1 2 1\n"}, CALL[8000:16000, 1]),
        ({"segments": "u c 0 -1 0\n"}, CALL[:, 0]),
        ({"wav.scp": "u call.wav\n", "reco2file_and_channel": "u call B\n"}, CALL[:, 1]),
        ({"wav.scp": "u call.wav\n", "reco2file_and_channel": "u call 1\n"}, CALL[:, 0]),
        ({"wav.scp": "u side.wav\n", "reco2file_and_channel": "u call B\n"}, RAMP),
    ],
)
def test_kaldi_s_sides_are_never_mixed(tmp_path, files, expected):
    record(tmp_path / "call.wav", CALL)
    record(tmp_path / "side.wav")
    make(tmp_path, {"wav.scp": "c call.wav\n", "utt2spk": "u x\n"} | files)
    assert heard(read_corpus(tmp_path))[0] == pytest.approx(expected)


RECORDING = {
    "id": "call",
    "sources": [{"type": "file", "channels": [0, 1], "source": "audio/call.wav"}],
    "sampling_rate": RATE,
}


def supervision(name, start, duration, channel):
    times = {"start": start, "duration": duration, "channel": channel}
    return {"id": name, "recording_id": "call", **times, "speaker": name, "gender": "f"}


def cut(recording=RECORDING):
    both = [supervision("a", -0.5, 1, 0), supervision("b", 0.5, 1, 1)]
    return {"id": "c", "start": 1, "duration": 1, "supervisions": both, "recording": recording}


@pytest.mark.parametrize(
    "given", ["", "x_cuts.jsonl.gz", "x_supervisions.json", "x_recordings.json"]
)
def test_lhotse(tmp_path, given):
    record(tmp_path / "audio/call.wav", CALL)
    pair = [supervision("a", 1, 0.5, 0), supervision("b", 1.5, 0.5, 1)]
    make(tmp_path, {"data/x_supervisions.json": json.dumps(pair, indent=2)})
    make(tmp_path, {"data/x_recordings.json": lines(RECORDING)})
    (tmp_path / "data/x_cuts.jsonl.gz").write_bytes(gzip.compress(lines(cut()).encode()))
    corpus = read_corpus(tmp_path / "data" / given)
    assert columns(corpus, "speaker", "session", "sex") == [["a", "call", "f"], ["b", "call", "f"]]
    a, b = heard(corpus)
    assert a == pytest.approx(CALL[8000:12000, 0]) and b == pytest.approx(CALL[12000:16000, 1])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (lines(cut(RECORDING | {"transforms": [{"name": "Speed"}]})), "changed by Speed"),
        (lines(cut()).replace('"file"', '"command"'), "line 1: its audio is of the type 'command'"),
        (lines(cut()).replace('"recording"', '"features"'), 'no "recording"'),
        (lines(supervision("a", 0, 1, 0)), "Put their recordings beside them"),
    ],
)
def test_what_lhotse_would_compute_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read_corpus(make(tmp_path, {"set.jsonl": text}))


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ("train/a/1.wav dev/b/1.wav test/c/1.wav", "b train, c test, a train"),
        ("train/a/1.wav dev/c/2.wav test/c/1.wav", "c test, c test, a train"),
        ("x/Train/a/1.wav x/val/b/1.wav", "a train, b test"),
        ("vox_dev/wav/a/s/1.wav vox_test/wav/b/s/1.wav", "a train, b test"),
        ("TRAIN/DR1/FCJF0/SA1.WAV TEST/DR1/MDAB0/SA1.WAV", "MDAB0 test, FCJF0 train"),
        ("README.txt audio/a/1.wav audio/b/1.wav", "a, b"),
        ("LICENSE docs/about.txt set/a/1.wav set/b/1.wav", "a, b"),
        ("README calls/a_1.wav calls/a_2.wav calls/b_1.wav calls/b_2.wav", "a, a, b, b"),
        ("female/a/1.wav male/b/1.wav", "a, b"),
        ("a/1.webm a/2.aac b/1.amr b/2.mp4", "a, a, b, b"),
        ("ann/1.wav ann/2.wav", "ann, ann"),
        ("ann/1.wav ann/monday/2.wav", "ann, ann"),
    ],
)
def test_the_speakers_of_a_tree(tmp_path, files, expected):
    table = read_corpus(make(tmp_path, files.split())).table
    assert ", ".join(table.filter(["speaker", "split"]).agg(" ".join, axis=1)) == expected


def test_splits_beside_another_folder_are_asked_about(tmp_path):
    with pytest.raises(InputError, match="look like splits, but 'noise'"):
        read_corpus(make(tmp_path, ["train/a/1.wav", "test/b/1.wav", "noise/1.wav"]))


def test_whatever_may_be_audio_is_listed_if_it_is_left_out(tmp_path):
    files = {"a/1.wav": "", "b/1.wav": "", "b/1.txt": "words", "b/2.raw": "\0", "loose.wav": ""}
    unknown, loose = read_corpus(make(tmp_path, files)).warnings
    assert "1 file not named as audio, such as 'b/2.raw'" in unknown and "'loose.wav'" in loose


def test_messages_name_the_upload_s_files_and_not_the_server_s(tmp_path):
    upload = make(tmp_path / f"{UPLOAD}123", {"notes": "", "a/1.wav": "x", "b/1.wav": ""})
    with pytest.raises(InputError, match=r"^a/1\.wav is damaged"):
        heard(read_corpus(upload, within=upload))
    shutil.rmtree(upload / "a"), shutil.rmtree(upload / "b")
    with pytest.raises(InputError, match=r"^The upload: it holds no recordings"):
        read_corpus(upload, within=upload)


@pytest.mark.slow
def test_the_speakers_are_shown_before_training_on_a_tar(tmp_path, manifest, ipdf):
    tar = shutil.make_archive(tmp_path / "set", "gztar", manifest.parent)
    listed = json.loads(ipdf("train", tar, "--check", "--json")[1])["speakers"]
    assert [speaker["utterances"] for speaker in listed] == [4] * 18
    status, _, messages = ipdf("train", tar, "--out", tmp_path / "ws", "--components", 2)
    assert status == 0 and messages.count("Looking for duplicates: 72/72") == 1
    said = [line for line in messages.splitlines() if not line.startswith("Looking for duplicates")]
    assert said[0].startswith("Found 72 utterances of 18 speakers: s00 (4), ")
    assert "Features" not in ipdf("train", tar, "--out", tmp_path / "ws", "--components", 2)[2]


@pytest.mark.parametrize(
    ("name", "utterances", "seconds"),
    [
        ("commonvoice_clips/validated.tsv", 12, None),
        ("nemo_manifest/train.json", 12, 1),
        ("speechbrain_csv/train.csv", 24, 1),
    ],
)
def test_manifests_from_the_field(shared, tmp_path, ipdf, name, utterances, seconds):
    path = shared / "formats/field" / name
    corpus = read_corpus(path)
    assert seconds is None or {len(samples) / RATE for samples in heard(corpus)} == {seconds}
    assert seconds or set(corpus.table["sex"]) == {"m", "f"}
    made = json.loads(ipdf("train", path, "--out", tmp_path, "--components", 4, "--json")[1])
    assert (made["utterances"], made["speakers"]) == (utterances, 6)


def test_kaldi_s_sides_from_the_field(shared):
    folder = shared / "formats/field"
    call, rate = soundfile.read(folder / "kaldi_segment_channel/call.wav")
    a, b = heard(read_corpus(folder / "kaldi_segment_channel"))
    assert a == pytest.approx(call[: 2 * rate, 0]) and b == pytest.approx(call[:, 1])
    (side,) = heard(read_corpus(folder / "kaldi_side_b"))
    assert side == pytest.approx(soundfile.read(folder / "kaldi_side_b/call.wav")[0][:, 1])


def test_an_accent_stored_apart_makes_no_second_speaker(tmp_path):
    (tmp_path / "m.csv").write_text("path,speaker\na.wav,Zo\u00eb\nb.wav,Zoe\u0308\n", "utf-8")
    assert read_corpus(tmp_path).table["speaker"].nunique() == 1


def test_sample_numbers_with_points_between_thousands_are_not_seconds(tmp_path):
    with pytest.raises(InputError, match="may mark thousands"):
        read_corpus(make(tmp_path, {"m": "ID;wav;start;stop;spk_id\nu;a.wav;0;8.000;x\n"}) / "m")
