import numpy as np
import pytest

from ipdf_core.common.errors import InputError
from ipdf_core.io.corpora.corpus import read_corpus
from ipdf_core.io.corpora.folders import speakers_in_names


def make(folder, files):
    for name, text in (files if isinstance(files, dict) else dict.fromkeys(files, "")).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def columns(corpus, *names):
    return corpus.table[list(names)].to_numpy().tolist()


@pytest.mark.parametrize(
    "text",
    [
        "path,speaker,sex,split\na/x 1.wav,007,f,train\nb/y.wav,NA,m,enroll\n",
        "My corpus;;;\n\nFile;Speaker ID;Gender;Split\na\\x 1.wav;007;Female;Train\n;;;\n"
        "b\\y.wav;NA;M;Enrol\n",
        'split\tsex\tspk\twav\ntrain\tF\t"007"\ta/x 1.wav\nenrollment\tmale\tNA\tb/y.wav',
    ],
)
def test_manifests_as_people_save_them(tmp_path, text):
    corpus = read_corpus(make(tmp_path, {"list": text, "README": "notes"}))
    assert columns(corpus, "id", "path", "speaker", "sex", "split") == [
        ["a/x_1", str(tmp_path / "a/x 1.wav"), "007", "f", "train"],
        ["b/y", str(tmp_path / "b/y.wav"), "NA", "m", "enroll"],
    ]


def test_segments_and_sides_of_one_file_get_ids_of_their_own(tmp_path):
    text = "path;label;channel;start;end;room\nc.sph;x;A;0;1,5;hall\nc.sph;y;B;0;;hall\n"
    table = read_corpus(make(tmp_path, {"m.csv": text}) / "m.csv").table
    assert table["id"].tolist() == ["c-0", "c-1"]
    assert table["speaker"].tolist() == ["x", "y"] and table["room"].tolist() == ["hall"] * 2
    np.testing.assert_array_equal(table[["channel", "end"]], [[0, 1.5], [1, np.nan]])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a.wav,x\nb.wav,y\n", "Start the file with a header"),
        ("path,sex\na.wav,m\n", "no speaker column"),
        ("path,speaker\na.wav,x\nb.wav,\n", "line 3: the speaker is empty"),
        ("path,speaker\na.wav,x\na.wav,y\n", "line 3: 'a' is also on line 2"),
        ("path,speaker,split\na.wav,x,spare\n", "line 2: the split is 'spare'"),
    ],
)
def test_bad_manifests(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read_corpus(make(tmp_path, {"m.csv": text}) / "m.csv")


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (["wrap/x/s/1.WAV", "wrap/y/t/1.wav", "__MACOSX/x/._1.wav"], ["x/s/1 x s", "y/t/1 y t"]),
        (["dev/19/7/19-7-0.flac", "other/26/4/26-4-0.flac"], ["19-7-0 19 7", "26-4-0 26 4"]),
        (
            ["dev/wav/id10001/v/1.wav", "test/wav/id10270/w/1.wav"],
            ["id10001/v/1 id10001 v", "id10270/w/1 id10270 w"],
        ),
        (["train/x/s/1.wav", "test/y/t/1.wav"], ["test/y/t/1 y t", "train/x/s/1 x s"]),
    ],
)
def test_speaker_folders(tmp_path, files, expected):
    corpus = read_corpus(make(tmp_path, files))
    assert [" ".join(row) for row in columns(corpus, "id", "speaker", "session")] == expected


def test_folders_too_deep_to_tell_the_speaker_are_refused(tmp_path):
    with pytest.raises(InputError, match="which folder"):
        read_corpus(make(tmp_path, ["a/b/c/1.wav", "d/e/f/1.wav"]))


def test_kaldi_data_folder(tmp_path):
    files = {
        "audio/call.sph": "",
        "data/dev/wav.scp": "c-A audio/call.sph\nc-B audio/call.sph\n",
        "data/dev/segments": "u1 c-A 0.5 2\nu2 c-B 3 4.5\n",
        "data/dev/utt2spk": "u1 x\nu2 y\n",
        "data/dev/spk2gender": "x f\n",
        "data/dev/reco2file_and_channel": "c-A call A\nc-B call B\n",
    }
    corpus = read_corpus(make(tmp_path, files) / "data/dev")
    assert columns(corpus, "id", "speaker", "session", "sex", "start", "end", "channel") == [
        ["u1", "x", "c-A", "f", 0.5, 2, 0],
        ["u2", "y", "c-B", "", 3, 4.5, 1],
    ]
    assert set(corpus.table["path"]) == {str(tmp_path / "audio/call.sph")}


def test_a_pipe_is_refused_and_not_run(tmp_path):
    make(tmp_path, {"wav.scp": f"u touch {tmp_path}/ran |\n", "utt2spk": "u x\n"})
    with pytest.raises(InputError, match="line 1: this is a shell pipe"):
        read_corpus(tmp_path)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("target", ["../private.wav", "{}/private.wav"])
@pytest.mark.parametrize("kind", ["manifest.csv", "wav.scp"])
def test_an_upload_reaches_nothing_outside_itself(tmp_path, target, kind):
    header = "speaker path\n" if kind == "manifest.csv" else ""
    make(tmp_path, {"private.wav": "", f"upload/{kind}": f"{header}u {target.format(tmp_path)}\n"})
    with pytest.raises(InputError, match="outside the upload"):
        read_corpus(tmp_path / "upload", within=tmp_path / "upload")


def test_a_flat_folder_takes_its_speakers_from_the_names(tmp_path):
    corpus = read_corpus(make(tmp_path, ["ann_1.wav", "ann_2.WAV", "Zoë (1).mp3", "Zoë (2).mp3"]))
    assert corpus.table["speaker"].tolist() == ["Zoë", "Zoë", "ann", "ann"]
    assert "from the file names" in corpus.warnings[0]


def test_an_uploaded_folder_names_speakers_by_its_subfolders():
    assert speakers_in_names(["all/ann/1.wav", "all/bob/monday/1.wav"]) == ["ann", "bob"]


def test_a_windows_path_is_not_taken_for_an_escape(tmp_path):
    (tmp_path / "list").write_text("path,speaker\naudio\\xdata\\a.wav,a\n")
    assert read_corpus(tmp_path / "list").table["id"].tolist() == ["audio/xdata/a"]
