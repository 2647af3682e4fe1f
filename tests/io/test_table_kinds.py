"""The kinds of score lists and keys that people have, each with an input of our own."""

import gzip
import io
import json
import shlex
import zipfile
from functools import partial

import numpy as np
import pandas as pd
import pytest

from ipdf_core.common.errors import InputError
from ipdf_core.io.tables.metadata import joined, read_metadata
from ipdf_core.io.tables.reading import Reading, told
from ipdf_core.study.export.scores import write_lines
from tests.io.test_score_lists import (
    CLEAN,
    KEY,
    SCORES,
    TRIALS,
    file,
    load_scores,
    rows,
    written,
)
from tests.read_tables import read_lists
from tests.stored_tables import as_json, as_json_lines, as_parquet, as_text, as_workbook

FIELD = (
    "appended_rerun bob_attack_csv cm_labelled cm_protocol_key espnet_joined_ids "
    "forensic_ab_header ids_with_spaces infinite_llr log10_llr numpy_savetxt pandas_default_header "
    "plain_lr repeated_key_row score_matrix sre18_equalised sre21_three_ids systems_in_columns "
    "systems_in_rows target_pairs_key three_class_labels two_number_columns"
)
TITLED = [["enroll", "test", "score", "label"], *map(list, TRIALS)]


@pytest.mark.parametrize("name", FIELD.split())
def test_field_cases(name, shared, ipdf, monkeypatch):
    case = json.loads((shared / "formats/field/cases.json").read_text())[name]
    monkeypatch.chdir(shared / "formats/field" / name)
    words, expected = shlex.split(case["command"])[1:], case["expect"]
    if name == "target_pairs_key":
        assert "add --key-targets-only" in ipdf(*words)[2]
        words.append("--key-targets-only")
    status, output, messages = ipdf(*words, "--json")
    if "refuses" in expected:
        assert status and " ".join(expected["refuses"].split()[2:]) in messages
        return
    found = {row["name"]: row for row in json.loads(output)}
    systems = {key: value for key, value in expected.items() if isinstance(value, dict)}
    for system, figures in (systems or dict.fromkeys(found, expected)).items():
        tolerance = 5e-4 if name == "sre18_equalised" else 1e-4  # it gives three places
        assert {key: found[system][key] for key in figures} == pytest.approx(figures, abs=tolerance)


STORES = {
    "workbook": as_workbook,
    "workbook with notes": lambda t: as_workbook(notes=[["Run 3"]], run=[["Results"], [], *t]),
    "text opened in Excel": lambda t: as_workbook([[" ".join(map(str, row))] for row in t]),
    "JSON lines": as_json_lines,
    "JSON lines with comments": lambda t: b"// run 3\n" + as_json_lines(t) + b"# the end",
    "JSON lines in UTF-16": lambda t: as_json_lines(t).decode().encode("utf-16"),
    "gzipped JSON lines": lambda t: gzip.compress(as_json_lines(t)),
    **{f"JSON {o}": partial(as_json, orient=o) for o in ("records", "columns", "split", "table")},
    "Parquet": as_parquet,
}


@pytest.mark.parametrize("store", STORES.values(), ids=STORES)
def test_every_way_of_storing_gives_the_clean_result(store):
    result = load_scores(file(store(TITLED)))
    assert (rows(result), result.warnings) == (sorted(TRIALS), ())


def test_a_workbook_with_two_tables_asks_for_the_sheet():
    book = file(as_workbook(dev=TITLED[:3], eval=TITLED))
    with pytest.raises(InputError, match=r"'dev' or 'eval'.*--sheet"):
        load_scores(book)
    assert rows(load_scores(told(book, sheet="eval"))) == sorted(TRIALS)


def zipped(text):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("scores", text)
    return data.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (as_json_lines(TITLED) + b'{"enroll": "a",\n', "line 8 is not valid JSON"),
        (b'{"eer": 0.02, "system": "ours, \\"new\\""}', "no column clearly says|no score column"),
        (as_parquet(TITLED)[:-20], "Parquet file is damaged"),
        (as_workbook(TITLED)[:-40], "damaged or cut short"),
        (zipped(CLEAN), "not a workbook"),
        (b"\x80\x04\x95pickled", "a pickle"),
        (b"```json\n" + as_json_lines(TITLED) + b"```", "between lines of ```"),
        ("score,label\n0.5,gleich\n0.25,anders\n", "holds 'gleich', 'anders'.*--labels"),
        (",a_1,a_2,b_1\na_1,9,2.5,1\nb_1,1,0.5,9\nTotal,10,3,10\n", "'Total' does not begin"),
        ("prob target\n0.5 target\n0.25 nontarget\n", "line 1: .* --header"),
    ],
    ids=range(10),
)
def test_a_refusal_names_the_file_and_the_true_cause(content, cause):
    with pytest.raises(InputError, match=f"^mine.*({cause})"):
        load_scores(file(content, "mine"))


def test_a_backslash_and_x_in_a_path_is_only_text():
    result = load_scores(file("audio\\xdata\\1 audio\\xab 1.5 target\nb c 0.5 nontarget\n"))
    assert (result.table["test"][0], result.warnings) == ("audio\\xab", ())


def systems(text, key=None, **options):
    found = read_lists([file(text)], key and file(key), **options)
    return {each.trials.name: sorted(each.trials.targets) for each in found}


def test_systems_in_columns():
    text = written("{e};{t};{c};{n},5;{w}", "a;b;ecapa;x-vector;truth\n")
    assert systems(text) == {"ecapa": [0.25, 1.5, 2.5], "x-vector": [1.5] * 3}


@pytest.mark.parametrize("title", ["system", "run"])
@pytest.mark.parametrize("keyed", [False, True])
def test_systems_in_rows(title, keyed):
    text = written("old,{e},{t},{s},{w}", f"{title},enroll,test,score,label\n")
    text += written("new,{e},{t},{n}.5,{w}")
    assert systems(text, KEY if keyed else None) == {"new": [1.5] * 3, "old": [0.25, 1.5, 2.5]}


def test_trials_repeated_under_conditions_are_one_system():
    text = written("{e},{t},{s},{w},clean", "enroll,test,score,label,noise\n")
    result = load_scores(file(text + written("{e},{t},{n}.5,{w},babble")))
    assert (len(result.table), result.conditions) == (12, ["noise"])


def test_a_second_run_in_the_same_file_is_refused():
    for key in (None, file(KEY)):
        with pytest.raises(InputError, match=r"line \d+: the trial .*(two scores|different score)"):
            load_scores(file(CLEAN + written("{e} {t} {n}.75 {w}")), key)


def test_a_row_that_a_key_repeats_counts_once():
    result = load_scores(file(SCORES), file(KEY + KEY))
    assert rows(result) == sorted(TRIALS)
    assert "counts once" in result.warnings[0]


IDS = ["ann_1", "ann_2", "bob_1", "bob_2"]
MATRIX = np.array([[9, 5, 1, 2], [5, 9, 3, 0.5], [1, 3, 9, 4], [2, 0.5, 4, 9]])


@pytest.mark.parametrize(
    "values", [MATRIX, np.triu(MATRIX), np.where(np.tri(4, k=-1), MATRIX, np.nan)], ids=range(3)
)
def test_a_square_matrix_counts_each_pair_once(values):
    result = load_scores(file(pd.DataFrame(values, IDS, IDS).to_csv()))
    assert (sorted(result.targets), sorted(result.nontargets)) == ([4, 5], [0.5, 1, 2, 3])


@pytest.mark.parametrize("form", [{"sep": ";", "decimal": ","}, {"lineterminator": ",\n"}])
def test_a_matrix_as_a_spreadsheet_saves_it(form):
    result = load_scores(file(pd.DataFrame(MATRIX, IDS, IDS).to_csv(index_label="id", **form)))
    assert (sorted(result.targets), sorted(result.nontargets)) == ([4, 5], [0.5, 1, 2, 3])


@pytest.mark.parametrize("turn", [pd.DataFrame.copy, pd.DataFrame.transpose])
def test_a_key_picks_trials_from_a_matrix_either_way_round(turn):
    matrix = turn(pd.DataFrame(MATRIX[:3, 1:] + 0.25, ["m1", "m2", "m3"], ["x", "y", "z"]))
    result = load_scores(file(matrix.to_csv()), file("m1 x target\nm2 z nontarget\n"))
    assert rows(result) == [("m1", "x", 5.25, True), ("m2", "z", 0.75, False)]


def test_a_matrix_whose_speakers_are_in_doubt_asks():
    ids = ["uk_ann_1", "uk_ann_2", "uk_bob_1", "us_cy_1"]
    matrix = file(pd.DataFrame(MATRIX, ids, ids).to_csv())
    with pytest.raises(InputError, match=r"'uk' \(1\) or 'uk_ann' \(2\).*--speaker-parts"):
        load_scores(matrix)
    assert load_scores(told(matrix, speaker_parts=2)).targets.tolist() == [5]


@pytest.mark.parametrize("text", ["a1 a2\nb1 b2", "a1 a2 target\nb1 b2 target", "a1,a2\nb2,b1"])
def test_a_key_of_target_pairs_must_be_declared(text):
    pairs = [("a1", "a2", 2.5), ("a1", "b1", 0.5), ("b1", "b2", 1.5), ("a2", "b2", -1.5)]
    scores = file("".join(f"{e} {t} {s}\n" for e, t, s in pairs))
    key = file(text)
    with pytest.raises(InputError):
        load_scores(scores, key)
    result = load_scores(scores, told(key, targets_only=True))
    assert (result.targets.tolist(), result.nontargets.tolist()) == ([2.5, 1.5], [0.5, -1.5])


@pytest.mark.parametrize("header", ["", "model\tface\tvideo\t@\n"])
def test_three_ids_make_one_trial(header):
    scores = "m\tann.jpg\tv1\t1.5\nm\tbob.jpg\tv1\t0.5\nm\tbob.jpg\tv2\t-1.5\n"
    key = "m\tbob.jpg\tv2\tnontarget\nm\tbob.jpg\tv1\tnontarget\nm\tann.jpg\tv1\ttarget\n"
    files = (file(header.replace("@", t) + text) for t, text in (("llr", scores), ("label", key)))
    result = load_scores(*files)
    assert (result.targets.tolist(), sorted(result.nontargets)) == ([1.5], [-1.5, 0.5])


SPACED = [["Ann Lee 1", "Ann Lee 2", 0.5], ["Ann Lee 1", "Bob 1", 0.25], ["Cy 2", "Bob 1", 0.75]]


@pytest.mark.parametrize("separator", ["\t", ",", ";", " ", None])
def test_ids_with_spaces(separator, tmp_path):
    key = file(as_text([[e, t, int(s == 0.5)] for e, t, s in SPACED], separator or "\t"))
    if separator:
        (tmp_path / "scores").write_bytes(as_text(SPACED, separator))
    else:
        table = pd.DataFrame(SPACED, columns=TITLED[0][:3])
        write_lines(tmp_path / "scores", table.astype({"enroll": "category", "test": "category"}))
    assert [list(row[:3]) for row in rows(load_scores(tmp_path / "scores", key))] == SPACED


@pytest.mark.parametrize(
    "header", ["clip_a,clip_b", "x_a,x_b", "id_x,id_y", "A_take,B_take", "left_clip,right_clip"]
)
def test_titles_that_name_two_sides(header):
    text = written("room{n},{e},{t},{s},{n}", f"place,{header},score,truth\n")
    assert rows(load_scores(file(text))) == sorted(TRIALS)


@pytest.mark.parametrize(
    ("title", "kept", "left_out"),
    [("scored", "Y", "N"), ("exclude", "0", "1"), ("status", "scored", "not_scored")],
)
def test_rows_that_a_key_marks_as_not_scored(title, kept, left_out):
    key = written("{e},{t},{w}," + kept, f"enroll,test,label,{title}\n")
    key += f"x,y,target,{left_out}\nx,z,target,{left_out}\n"
    result = load_scores(file(SCORES + "x y -9.5\n"), file(key))
    assert (rows(result), result.missing) == (sorted(TRIALS), 0)
    assert "2 rows that it marks as not scored" in result.warnings[0]


def test_a_channel_of_telephone_and_microphone_keeps_its_name():
    key = written("{e},{t},{w},{t}", "enroll,test,label,channel\n")
    key = key.replace(",t1\n", ",tel\n").replace(",t2\n", ",mic\n")
    result = load_scores(file(SCORES), file(key))
    assert (result.conditions, set(result.table["channel"])) == (["channel"], {"tel", "mic"})


@pytest.mark.parametrize(
    "text",
    [
        written("{n}.000000000000000000e+00 {s:.18e}"),
        written("{s},{n}", "0,1\n"),
        written("{s};{w}", "cos_sim;target\n"),
        written("{b} {s}", "is_target output\n"),
        written("{e}*{t} {s} {n}"),
        written("{s} {w} male tel"),
    ],
    ids=["savetxt", "pandas", "titled target", "flags", "joined ids", "conditions"],
)
def test_short_layouts(text):
    assert load_scores(file(text)).targets.tolist() == [2.5, 0.25, 1.5]


def test_metadata_spelt_two_ways_gets_a_warning():
    table = read_metadata(file("id,land\n007,UK\n7,UK\nNA,US\nZoë,US\nt1,uk\nt2,US\n"))
    assert "'UK' and 'uk'" in joined(load_scores(file(CLEAN)), table).warnings[0]


def test_idx_numbers_the_rows():
    lines = [f"{n},{e},{t},{s},{y}\n" for n, (e, t, s, y) in enumerate(TRIALS)]
    assert rows(load_scores(file("idx,ref,probe,llr,same\n" + "".join(lines)))) == sorted(TRIALS)


def test_a_whole_number_beside_a_fraction_is_put_to_the_user():
    lines = [
        f"{10 + n % 3},{20 + n},{'same' if n % 2 else 'diff'},{n * n + 7},{n}.5" for n in range(9)
    ]
    with pytest.raises(InputError, match=r"the score could be column 4 .* or column 5"):
        load_scores(file("\n".join(lines)))
    reading = Reading(columns="enroll,test,label,score,-")
    assert load_scores(file("\n".join(lines)), reading=reading).targets.tolist() == [8, 16, 32, 56]
