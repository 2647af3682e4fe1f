import gzip

import h5py
import numpy as np
import pytest

from ipdf_core.common.errors import InputError
from ipdf_core.io import source
from ipdf_core.io.source import Source
from ipdf_core.io.tables import delimited, table
from ipdf_core.io.tables.roles import AmbiguousColumns
from ipdf_core.io.tables.scores import distinct_names, read_classes
from tests.read_tables import read_lists, read_trial_list

TRIALS = [
    ("007", "t1", 2.5, True),
    ("007", "t2", -1.25, False),
    ("7", "t1", 0.5, False),
    ("7", "t2", 0.25, True),
    ("NA", "t1", -3.0, False),
    ("Zoë", "t2", 1.5, True),
]


def written(row, header=""):
    fields = [
        {"e": e, "t": t, "s": s, "c": str(s).replace(".", ","), "n": int(y), "b": y}
        | {"w": "target" if y else "nontarget", "W": "Target" if y else "Non-Target"}
        for e, t, s, y in TRIALS
    ]
    return header + "".join(row.format(**values) + "\n" for values in fields)


def file(text, name="list"):
    return Source(name, text if isinstance(text, bytes) else text.encode())


def load_scores(source, key=None, **options):
    return read_lists([source], key, **options)[0].trials


def rows(result):
    return sorted(result.table[["enroll", "test", "score", "target"]].itertuples(False, None))


CLEAN = written("{e} {t} {s} {w}")
SCORES, KEY = written("{e} {t} {s}"), written("{e} {t} {w}")
SAVED = {
    "aligned": written("  {e:5}\t {t}   {s:6} {w} "),
    "label first": written("{n} {e} {t} {s}"),
    "score first": written("{s} {e} {t} {b}"),
    "further columns": written("{e} {t} {s} {w} male 3.5"),
    "further flags": written("{e} {t} {s} {n} male {b}"),
    "commas": written("{e}, {t}, {s}, {W}"),
    "decimal commas": written("{e} {t} {c} {w}"),
    "quoted decimal commas": written('{e},{t},"{c}",{w}'),
    "spreadsheet": written("{e};{t};{c};{W};\n;;;;", "\ufeffRun 3;;;;\n\nModel;Probe;LLR;Key;\n"),
    "R": written('"{e}" "{t}" {s} "{w}"', '"enrol" "test" "score" "label"\n'),
    "R row names": written('"{s}x" "{e}" "{t}" {s} {b}', '"enrol" "test" "score" "label"\n'),
    "other order": written("{n}\t{t}\t{s}\t{e}", "is_target\tTest ID\tScore (LLR)\tEnroll ID\n"),
    "unknown titles": written("{e},{t},{s},{w}", "uno,dos,puntos,clase\n"),
    "pandas index": written("9,{e},{t},{s},{b}", ",utt1,utt2,similarity,same\n"),
    "commented header": written("{e} {t} {s} {w}", "# from run 3\n# enroll test score label\n"),
    "decision and truth": written("{e},{t},{s},1,{n}", "enroll,test,score,decision,label\n"),
    "target names an id": written("{e},{t},{s},{n}", "target,test,score,label\n"),
    "tensors": written("{e} {t} {n} tensor({s})"),
    "nested tensors": written("{e},{t},tensor([[{s}]]),{w}"),
    "lists of one": written("{e} {t} [{s}] {w}"),
    "NumPy scalars": written("{e} {t} np.float32({s}) {b}"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "UTF-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_usual_ways_of_saving_give_the_clean_result(text):
    result = load_scores(file(text))
    assert rows(result) == sorted(TRIALS)
    assert not result.warnings


@pytest.mark.parametrize(
    ("scores", "key"),
    [
        (SCORES, KEY),
        (SCORES, written("{n} {e}.wav {t}.flac")),
        (SCORES, written("{e} {t} {n} female 1 2.5")),
        (SCORES, CLEAN),
        (SCORES + SCORES, KEY),
        (SCORES.replace("ë", "e\u0308"), KEY),
        (written("M {e} 1 {t} {s}"), KEY),
        (written("{e} {t} {b} {s}"), KEY),
        (written("{e} {t} {n} tensor({s})"), KEY),
    ],
)
def test_a_key_labels_a_list(scores, key):
    found = rows(load_scores(file(scores), file(key)))
    assert [(e.removesuffix(".wav"), t[:2], s, y) for e, t, s, y in found] == sorted(TRIALS)


@pytest.mark.parametrize("seed", range(3))
def test_shuffled_lists_match_like_a_dictionary_across_blocks(seed, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK", 700)
    rng = np.random.default_rng(seed)
    pairs = [(f"e{e}", f"t{t}") for e in range(20) for t in range(20)]
    scores = {pairs[i]: rng.normal() for i in rng.permutation(400)[:300]}
    key = {pairs[i]: rng.random() < 0.3 for i in rng.permutation(400)[:300]}
    result = load_scores(
        file("".join(f"{e} {t} {s}\n" for (e, t), s in scores.items())),
        file("".join(f"{e},{t},{int(y)}\n" for (e, t), y in key.items())),
    )
    both = scores.keys() & key.keys()
    assert rows(result) == sorted((*pair, scores[pair], key[pair]) for pair in both)
    assert all(f"{300 - len(both)} of" in warning for warning in result.warnings)
    assert len(result.warnings) == 2


def test_the_line_of_a_fault_is_right_in_a_later_block(monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK", 300)
    with pytest.raises(InputError, match="line 63: 'oops' in column 3 is not a number"):
        load_scores(file("\n" + CLEAN * 10 + "\na b oops target\n" + CLEAN))


@pytest.mark.parametrize("ids", ["utt{} utt{}", "spk{} seg{}", "enroll_{} test_{}"])
def test_ids_that_look_like_titles_are_rows(ids):
    pairs = [ids.format(a, b) for a, b in ((1, 2), (2, 1), (3, 4), (1, 3))]
    labels = ["target", "nontarget"] * 2
    key = "".join(f"{pair} {label}\n" for pair, label in zip(pairs, labels, strict=True))
    for text in ("\n".join(pairs), key, f"enroll test target\n{key}"):
        assert len(read_trial_list(file(text))) == 4


@pytest.mark.parametrize("label", ["{w}", "{W}", "{n}", "{b}"])
@pytest.mark.parametrize(
    ("header", "row"),
    [("score,target", "{s},@"), ("Target LLR", "@ {s}"), ("score;label", "{c};@")],
)
def test_scores_and_labels_need_no_ids(header, row, label):
    result = load_scores(file(written(row.replace("@", label), header + "\n")))
    assert result.targets.tolist() == [2.5, 0.25, 1.5]
    assert result.nontargets.tolist() == [-1.25, 0.5, -3]


def test_rows_above_ids_that_look_like_paths_are_not_a_header():
    text = "ann x target\nann y nontarget\nb/c x nontarget\nb/c y target\n"
    assert len(read_trial_list(file(text))) == 4


def test_row_numbers_are_not_ids():
    text = ",y_true,y_score\n0,1,2.5\n1,0,0.5\n2,0,-1.5\n"
    assert load_scores(file(text)).table.to_dict("list") == {
        "score": [2.5, 0.5, -1.5],
        "target": [True, False, False],
    }


@pytest.mark.parametrize("score", ["{s}%", "score={s}", "tensor({s}, device='cuda:0')"])
def test_a_flag_never_stands_in_for_scores_that_cannot_be_read(score):
    with pytest.raises(AmbiguousColumns, match="the score could be"):
        load_scores(file(written("{e} {t} {n} " + score)), file(KEY))


def test_swapped_ids_are_named_as_the_cause():
    pairs = [(a, b) for a in range(6) for b in range(a, 6)]
    key = "".join(f"u{a} u{b} {int(a % 2 == b % 2)}\n" for a, b in pairs)
    with pytest.raises(InputError, match=r"6 of its trials .* 21 would be .* swapped"):
        load_scores(file("".join(f"u{b} u{a} {a}.5\n" for a, b in pairs)), file(key))


def test_a_legacy_encoding_gives_the_scores():
    result = load_scores(file(CLEAN.encode("cp1252")))
    assert result.targets.tolist() == [2.5, 0.25, 1.5]
    assert len(set(result.table["enroll"])) == 4


def test_a_decision_beside_self_trials_is_not_read_as_bobs_speakers():
    with pytest.raises(InputError, match="Give a key"):
        load_scores(file("u1 u1 t 2.5\nu1 u2 t 1.5\nu1 u3 f 0.5\n"))


def test_a_guess_beside_known_titles_gets_a_warning():
    result = load_scores(file(written("{e},{t},{s},{n}", "enroll,test,score,english\n")))
    assert "'english' for the label" in result.warnings[0]


def test_two_sides_of_a_call_are_two_trials():
    scores, key = "m s a 1.5\nm s b -1.5\n", "m s B nontarget\nm s A target\n"
    assert load_scores(file(scores), file(key)).targets.tolist() == [1.5]


def test_a_rare_class_is_found_outside_the_sample():
    lines = [f"e{n} t{n} {n}.5 {int(n == 3)}" for n in range(20_000)]
    assert load_scores(file("\n".join(lines))).targets.tolist() == [3.5]


def test_bare_scores_follow_the_keys_lines_with_a_warning():
    result = load_scores(file(written("{s}")), file(KEY))
    assert rows(result) == sorted(TRIALS)
    assert "line by line" in result.warnings[0]


def test_one_file_a_class_takes_decimal_commas():
    result = read_classes(file("score\n1,5\n2,25\n"), file("0,5\n-1,75\n")).trials
    assert (result.targets.tolist(), result.nontargets.tolist()) == ([1.5, 2.25], [0.5, -1.75])


def test_two_possible_scores_are_put_to_the_user():
    text = file(written("{e} {t} 0.{n}1 {s} {w}"))
    with pytest.raises(AmbiguousColumns, match=r"column 3 .* or column 4 .*--columns"):
        load_scores(text)
    assert rows(load_scores(text, columns=["enrol", "test", "-", "score", "label"])) == sorted(
        TRIALS
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("enroll test score label\n", "no rows"),
        (SCORES, "Give a key"),
        (KEY, "no score column"),
        (CLEAN + "a 0.5 target\n", "line 7: it has 3 cells"),
        (written("{e},{t},{s},{w}") + "a,b,0,5,target\n", "line 7: it has 5 cells"),
        (CLEAN + "a b 1,002 target\n", "line 7: '1,002' .* thousands"),
        ("a b 984 target\na c 1,002 nontarget\n", "thousands"),
        (CLEAN + 'a "b 0.5 target\n' + CLEAN, "line 7: a quotation mark"),
        (b"\x01\x02\x03\x04\x05\x00\x07", "not a text table"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "cut short"),
        ("x" * 200_000, "longer than"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_bad_lists_get_a_message_that_names_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        load_scores(file(text))


def test_a_key_that_contradicts_itself_is_refused():
    with pytest.raises(InputError, match=r"key, line 7: .* different label from that on line 1"):
        load_scores(file(SCORES), file(KEY + "007 t1 nontarget\n", "key"))


def test_limits_count_the_unpacked_size(monkeypatch):
    monkeypatch.setattr(source, "MAX_BYTES", 10_000)
    with pytest.raises(InputError, match="once unpacked"):
        load_scores(file(gzip.compress(CLEAN.encode() * 1000)))
    monkeypatch.setattr(table, "MAX_ROWS", 5)
    with pytest.raises(InputError, match="more than 5 rows"):
        load_scores(file(CLEAN))


def test_speakers_come_from_ids_only_where_they_explain_the_labels():
    text = "a/1 a/2 1.5 target\na/1 b/1 0.5 nontarget\n"
    assert load_scores(file(text)).table["test_speaker"].tolist() == ["a", "b"]
    assert "test_speaker" not in load_scores(file(text + "a/1 c/1 0.5 target\n")).table


def test_hdf5_matrices_may_be_stored_either_way_round(tmp_path):
    with h5py.File(tmp_path / "scores", "w") as out:
        out["ID/row_ids"], out["ID/column_ids"] = [b"m1", b"m2"], [b"a", b"b", b"c"]
        out["scores"], out["score_mask"] = np.arange(6.0).reshape(2, 3).T, np.ones((3, 2))
    result = load_scores(tmp_path / "scores", file("m1 c target\nm2 a nontarget\n"))
    assert rows(result) == [("m1", "c", 2, True), ("m2", "a", 3, False)]


def test_trial_lists_need_no_labels():
    assert read_trial_list(file("1 0\n0 1\n")).to_numpy().tolist() == [["1", "0"], ["0", "1"]]
    assert read_trial_list(file(written("{n} {e} {t}")))["target"].sum() == 3


def test_lists_of_one_name_are_told_apart_by_folder():
    assert distinct_names(["exp/a/scores", "exp/b/scores"]) == ["a/scores", "b/scores"]


def test_bosaris_key(shared):
    folder = shared / "formats/scores/bosaris_sre10_key"
    target = read_trial_list(folder / "core-core_det5_key.h5")["target"]
    assert (target.sum(), (~target).sum()) == (708, 29_665)
    assert "target" not in read_trial_list(folder / "core-core_det5_ndx.h5")
