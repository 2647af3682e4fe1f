"""A manifest in a folder or a zip gives the right speakers, or a true message."""

import shutil
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from ipdf_core import InputError, Reading
from ipdf_core.io.corpora.corpus import look_at, read_corpus, table_of

FILES, SPEAKERS = ["x/1.wav", "x/2.wav", "x/3.wav", "x/4.wav"], ["Ann", "Ann", "Bo", "Bo"]


def folder_with(tmp_path, header, files=FILES, values=SPEAKERS):
    folder = tmp_path / "class"
    for file in files:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).touch()
    rows = map(",".join, zip(files, values, strict=True))
    (folder / "list.csv").write_text("\n".join([header, *rows]))
    return folder


def zip_of(folder):
    return Path(shutil.make_archive(folder, "zip", folder.parent, folder.name))


@pytest.mark.parametrize(
    "header", ["path,student", "filename,name", "Recording,Speaker", "Class B,autumn\nclip,Person"]
)
def test_usual_titles_need_no_help(tmp_path, header):
    corpus = look_at(zip_of(folder_with(tmp_path, header)))
    assert corpus.table["speaker"].tolist() == SPEAKERS


@pytest.mark.parametrize("header", ["path,code", "Datei,Wer"])
def test_other_titles_are_asked_about_and_stay_titles_once_named(tmp_path, header):
    folder = folder_with(tmp_path, header)
    with pytest.raises(InputError, match=r"list\.csv: no speaker column is named among .*Unpack"):
        look_at(zip_of(folder))
    assert table_of(tmp_path / "class") == folder / "list.csv"
    named = read_corpus(folder, reading=Reading(columns="path,speaker"))
    assert named.table["speaker"].tolist() == SPEAKERS


def test_transcripts_beside_speaker_folders_are_passed_over_aloud(tmp_path):
    files = [f"{speaker}/{take}.wav" for take, speaker in enumerate(SPEAKERS)]
    corpus = read_corpus(folder_with(tmp_path, "file,text", files, ["yes", "no"] * 2))
    assert corpus.table["speaker"].tolist() == SPEAKERS
    assert "list.csv lists recordings but has no speaker column" in corpus.warnings[0]


def test_a_name_does_not_displace_a_label(tmp_path):
    folder = folder_with(tmp_path, "path,label,name", values=[f"{s},z" for s in SPEAKERS])
    assert read_corpus(folder).table["speaker"].tolist() == SPEAKERS


def test_a_manifest_that_cannot_be_read_is_named(tmp_path):
    folder = folder_with(tmp_path, "```\npath,speaker", [f"wavs/{n}.wav" for n in range(4)])
    with pytest.raises(InputError, match=r"list\.csv: this is text between lines of ```"):
        read_corpus(folder)


def _form(archive):
    import streamlit as st

    from ipdf_core.io.source import Source
    from pages.widgets.data.speakers import speakers_found

    st.session_state["reading"] = speakers_found([Source("class.zip", archive)], "Upload")


def test_the_page_draws_the_control_for_a_manifest_in_a_zip(tmp_path):
    archive = zip_of(folder_with(tmp_path, "path,code")).read_bytes()
    app = AppTest.from_function(_form, args=[archive], default_timeout=30).run()
    assert app.toggle[0].label in app.warning[0].value
    app.toggle[0].set_value(True).run()
    next(box for box in app.selectbox if box.label == "code").select("speaker").run()
    assert any("4 utterances of 2 speakers" in line.value for line in app.markdown)
    assert app.session_state["reading"].columns == ("path", "speaker")
