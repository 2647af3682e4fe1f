import pytest

from ipdf_core.common.errors import InputError
from ipdf_core.io.tables.metadata import joined, read_metadata
from tests.io.test_score_lists import file, load_scores

TRIALS = (
    "a/1.wav a/2.wav 0.9 1\na/1.wav b/1.wav 0.2 0\na/1.wav c/1.wav 0.1 0\nc/1.wav c/2.wav 0.8 1\n"
)
PEOPLE = "Speaker ID,Gender,Country\na,f,New Zealand\nb,f,UK\nc,m,UK\n"


def join(text, name="meta", trials=TRIALS):
    return joined(load_scores(file(trials)), read_metadata(file(text, name)))


@pytest.mark.parametrize(
    "text",
    [
        PEOPLE,
        PEOPLE.replace(",", "\t").replace("Speaker ID", "VoxCeleb1 ID"),
        "Our speakers\n\n" + PEOPLE.replace(",", ";") + ";;\n",
        "Gender,Who\nf,a\nf,b\nm,c\nm,c\nm,d\n",
        "path,Gender\na/1,f\na/2,f\nb/1,f\nc/1,m\nc/2,m\n",
    ],
)
def test_a_value_is_both_sides_or_mixed(text):
    result = join(text)
    assert result.table["Gender"].tolist() == ["f", "f", "mixed", "m"]
    assert result.table["enroll_Gender"].tolist() == ["f", "f", "f", "m"]
    assert all("for a title" in warning for warning in result.warnings)


def test_kaldis_tables_have_no_header():
    assert join("c m\na f\nb f\n", "spk2gender").table["gender"].tolist()[-1] == "m"
    trials = "u1 u2 0.9 1\nu1 u3 0.1 0\n"
    table = join("u1 x\nu2 x\nu3 y\n", "utt2spk", trials).table
    assert table["test_speaker"].tolist() == ["x", "y"]


def test_absent_ids_are_counted():
    result = join("id,sex\na,f\nb,f\n")
    assert result.table["sex"].tolist() == ["f", "f", "mixed", "unknown"]
    assert "2 trials" in result.warnings[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("id,sex\nx,f\ny,m\n", "none of its columns"), (PEOPLE + "a,m,UK\n", "'a' has two rows")],
)
def test_bad_tables_are_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        join(text)
