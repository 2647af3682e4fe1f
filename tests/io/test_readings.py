"""A reading can be seen, corrected and saved, for every kind of table."""

import json

import pytest

from ipdf_core import InputError, Reading, Study, reading_of
from ipdf_core.io.models.embeddings import read_speakers
from ipdf_core.io.source import Source
from tests.io.test_score_lists import KEY, SCORES, written
from tests.read_tables import read_trial_list
from tests.stored_tables import as_workbook


@pytest.fixture
def save(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return write


def test_a_question_is_answered_once_for_every_command(save, ipdf):
    save("both", written("{e} {t} 0.{n}1 {s} {w}"))
    status, shown, question = ipdf("read", "both", "--save")
    assert status and "column 3 ('0.11') or column 4 ('2.5')" in question
    names = [line.split()[2] for line in shown.splitlines()[2:7]]
    assert names == ["enroll", "test", "?", "?", "label"]
    assert ipdf("read", "both", "--columns", "enroll,test,-,score,label", "--save")[0] == 0
    _, output, account = ipdf("eval", "both", "--json")
    assert json.loads(output)[0]["eer"] > 0
    assert "following both.reading" in account
    flags = ipdf("eval", "both", "--columns", "enroll,test,score,-,label", "--json")[1]
    assert json.loads(flags)[0]["eer"] == 0


def test_a_saved_proposal_reads_as_the_proposal_did(save):
    header = "enroll,test,score,type,target,weight,class\n"
    name = save("list", written("{e},{t},{s},{t},{n},heavy,x", header))
    before, after = Study(), Study()
    before.add(name)
    reading_of(name).save("list.reading")
    after.add(name)
    assert Reading.open("list.reading") == reading_of(name)
    assert after.entries[0].result.table.equals(before.entries[0].result.table)
    assert "type" in after.entries[0].result.conditions


def test_a_saved_reading_refuses_a_table_whose_titles_have_changed(save):
    reading_of(save("list", written("{e},{t},{s},{n}", "a,b,score,label\n"))).save("list.reading")
    save("list", written("{e},{t},{n},{s}", "a,b,label,score\n"))
    with pytest.raises(InputError, match="made for the titles a, b, score, label, but it has a,"):
        Study().add("list")


def test_a_correction_has_what_rests_on_it_proposed_again():
    reading = Reading(sheet="a", separator="tabs", header=1, columns="score,label", scale="ln")
    assert reading.but(header=2) == Reading(sheet="a", separator="tabs", header=2, scale="ln")
    assert reading.but(sheet="a", scale="ratio").columns == ("score", "label")


def test_labels_trials_and_manifests_follow_a_saved_reading(save, ipdf):
    ipdf("read", save("spk", "ann u1\nann u2\n"), "--as=labels", "--columns=speaker,id", "--save")
    assert read_speakers(Source.of("spk")).table["id"].tolist() == ["u1", "u2"]
    ipdf("read", save("pairs", "t e\nu e\n"), "--as=trials", "--columns=test,enroll", "--save")
    assert read_trial_list("pairs")["test"].tolist() == ["t", "u"]
    save("corpus", "wer,datei\nann,1.wav\nbob,2.wav\n")
    assert ipdf("read", "corpus", "--as=manifest")[0] == 1
    ipdf("read", "corpus", "--as=manifest", "--header=1", "--columns=speaker,path", "--save")
    assert reading_of("corpus", "manifest").columns == ("speaker", "path")


def test_python_takes_a_reading_of_a_key_and_of_metadata(save):
    keys = [line.split() for line in KEY.splitlines()]
    study = Study()
    study.add(
        save("scores", SCORES),
        key=save("keys", as_workbook(dev=keys[:2], eval=keys)),
        key_reading=Reading(sheet="eval"),
    )
    table = save("rooms", "t1 hall\nt2 hall\n007 hall\n7 car\nNA car\nZoë car\n")
    study.add_metadata(table, Reading(header=0, columns="id,room"))
    assert study.entries[0].result.table["room"].tolist() == ["hall"] * 2 + ["mixed"] * 4


def test_a_study_takes_every_system_of_a_file(save):
    study = Study()
    study.add(save("two", written("{e},{t},{s},{n}.5,{n}", "a,b,cos,plda,label\n")), name="dev")
    assert study.names == ["dev: cos", "dev: plda"]


def test_saving_a_reading_never_replaces_a_table(save, tmp_path):
    with pytest.raises(InputError, match="key exists"):
        Reading(header=0).save(save("key", KEY))
    assert (tmp_path / "key").read_text() == KEY


@pytest.mark.parametrize(
    "text", ["[1]", "{", '{"header": -1}', '{"colour": 1}', '{"scale": "dB"}', '{"columns": 3}']
)
def test_a_bad_saved_reading_is_named(save, text):
    save("key.reading", text)
    with pytest.raises(InputError, match=r"^key\.reading: "):
        reading_of(save("key", KEY), "key")
