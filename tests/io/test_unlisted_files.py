"""Recordings, lists and tables in forms that no extension or fixed layout announces."""

import io
import json

import numpy as np
import pandas as pd
import pytest
import soundfile

from ipdf_core.common.errors import InputError
from ipdf_core.io.corpora.corpus import corpus_for, read_corpus
from ipdf_core.io.corpora.unlabelled import read_recordings
from ipdf_core.io.source import Source
from tests.read_tables import read_lists, read_utterances


def sound(level=0.5, kind="WAV"):
    soundfile.write(buffer := io.BytesIO(), np.full(800, level), 8000, format=kind)
    return buffer.getvalue()


def pairs(corpus):
    return " ".join(corpus.table["id"] + ":" + corpus.table["speaker"])


def test_whatever_decodes_is_a_recording(tmp_path):
    files = {"a/1.qta": sound(kind="FLAC"), "a/2": sound(), "a/2.txt": b"Hi.", "b/1.wav": sound()}
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    assert pairs(read_corpus(tmp_path)) == "a/1:a a/2:a b/1:b"
    assert read_recordings(tmp_path / "a").table["id"].tolist() == ["1", "2"]


@pytest.mark.parametrize(
    ("cell", "ids"),
    [
        (lambda n: {"bytes": sound(n / 8), "path": f"x/{n}.wav"}, "x_3 x_4 x_1 x_2"),
        (lambda n: {"bytes": sound(n / 8), "path": "../a.wav"}, "_a 2__a 3__a 4__a"),
        (lambda n: sound(n / 8), "1 2 3 4"),
    ],
)
def test_recordings_inside_parquet(tmp_path, cell, ids):
    (tmp_path / "set").mkdir()
    for split, takes in {"train": (1, 2), "test": (3, 4)}.items():
        rows = pd.DataFrame({"audio": list(map(cell, takes)), "speaker_id": takes})
        rows.to_parquet(tmp_path / f"set/{split}-00000-of-00001.parquet")
    table = corpus_for(tmp_path / "w", tmp_path / "set").table
    assert " ".join(table["id"]) == ids and " ".join(table["split"]) == "test test train train"
    assert [f"{soundfile.read(path)[0][0] * 8:.0f}" for path in table["path"]] == list("3412")
    assert table["speaker"].tolist() == list("3412")
    one = corpus_for(tmp_path / "w", tmp_path / "set/train-00000-of-00001.parquet").table
    assert len(one) == 2 and "split" not in one


@pytest.mark.parametrize("line", ["{0}.wav {1}", "{1}\t{0}.flac", "{0}.qta,{1}"])
def test_a_list_with_no_header(tmp_path, line):
    (tmp_path / "list").write_text("\n".join(map(line.format, "abcd", "7788")))
    assert pairs(read_corpus(tmp_path / "list")) == "a:7 b:7 c:8 d:8"


@pytest.mark.parametrize("beside", ["mmff", "wxyz", ["1.5", "1.5", "2.5", "3"]])
def test_what_cannot_be_speakers_is_asked_about(tmp_path, beside):
    (tmp_path / "list").write_text("\n".join(map("{}.wav {}".format, "abcd", beside)))
    with pytest.raises(InputError, match="no speaker column"):
        read_corpus(tmp_path / "list")


@pytest.mark.parametrize("form", [{}, {"indent": 2}])
def test_lhotse_in_any_order_of_keys(tmp_path, form):
    stretch = {"id": "u", "start": 0, "duration": 1, "custom": {"words": "la " * 3000}}
    recording = {"id": "r", "sources": [{"type": "file", "channels": [0], "source": "a.wav"}]}
    cut = stretch | {"supervisions": [stretch | {"speaker": "ann"}], "recording": recording}
    (tmp_path / "cuts.json").write_text(json.dumps([cut], sort_keys=True, **form), "utf-8-sig")
    assert pairs(read_corpus(tmp_path)) == "u:ann"


@pytest.mark.parametrize("more", [{}, {"duration": [1.5, 2], "offset": [0, 0]}, {"duration": None}])
def test_a_key_with_both_recordings_in_one_field(more):
    trials = [("a", "b", 1), ("a", "c", 0), ("c", "d", 1), ("d", "b", 0)]
    key = [{"audio_filepath": [f"{a}.wav", f"{b}.wav"], **more, "label": n} for a, b, n in trials]
    scores = "".join(f"{a}.wav {b}.wav {at}.5\n" for at, (a, b, _) in enumerate(trials))
    (loaded,) = read_lists(
        [Source("scores", scores.encode())], Source("key", "\n".join(map(json.dumps, key)).encode())
    )
    assert (list(loaded.trials.targets), list(loaded.trials.nontargets)) == ([0.5, 2.5], [1.5, 3.5])


VECTORS = np.random.default_rng(0).normal(size=(6, 4)).round(4)


@pytest.mark.parametrize(
    "change",
    [
        lambda t: pd.concat([t, t.sum().to_frame("Summe").T]),
        lambda t: pd.concat([t, t.agg(["mean", "std"]).round(3)]),
        lambda t: pd.concat([t, t.count().to_frame("Total").T]),
        lambda t: pd.DataFrame(np.c_[1:7, t], t.index),
        lambda t: t.set_axis(list("abcd"), axis=1).assign(row=np.arange(6.0)),
    ],
)
def test_totals_and_row_numbers_are_not_data(tmp_path, change):
    table = pd.DataFrame(VECTORS, [f"u{n}" for n in range(6)])
    change(table).to_csv(tmp_path / "vectors.csv", index_label="id")
    found = {each.id: each.values for each in read_utterances(tmp_path / "vectors.csv")}
    assert list(found) == list(table.index)
    assert np.array(list(found.values())) == pytest.approx(VECTORS)
