"""One entry defines a column everywhere, and what is computed for a table does not pile up."""

import gc
import json
import weakref
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from ipdf_core import Study
from ipdf_core.evaluation.bootstrap import resample
from ipdf_core.evaluation.columns import MEASURES
from ipdf_core.evaluation.measures import Measure, Role
from ipdf_core.study.entries import Entry
from ipdf_core.study.export.tables import to_html
from ipdf_core.study.results import results
from tests.synthetic_trials import synthetic
from tests.visits import page, saved

HELP = "The miss rate where 1% of the non-targets are accepted"
SYSTEMS = [synthetic("old", speakers=8, separation=1), synthetic("new", speakers=8, separation=4)]


@pytest.fixture
def added(monkeypatch):
    entry = Measure(
        "miss_at_1",
        "FNMR100",
        HELP,
        lambda r, _: np.interp(-0.01, -r.curve.false_alarm, r.curve.miss),
        lambda r, _: resample(r).miss_at(np.array([0.01]))[:, 0],
        Role.MAIN,
        ".1%",
        latex="Misses: at 1%",
    )
    monkeypatch.setitem(MEASURES, entry.key, entry)


def study_of(*systems):
    study = Study()
    study.extend(map(Entry, systems))
    return study


def test_one_entry_gives_json_the_printed_table_latex_and_a_tooltip(added, ipdf, tmp_path):
    study = study_of(*SYSTEMS)
    study.save(folder := tmp_path / "study")
    old, _ = json.loads(ipdf("eval", folder, "--intervals", "--json")[1])
    assert old["miss_at_1_low"] < old["miss_at_1"] < old["miss_at_1_high"]
    assert old["miss_at_1_difference_low"] > 0
    cell = f"{100 * old['miss_at_1']:.1f}"

    printed = ipdf("eval", folder, "--out", tmp_path / "table.tex")[1].splitlines()
    assert printed[0].split()[3:6] == ["minDCF", "FNMR100", "%"] and printed[2].split()[3] == cell
    latex = (tmp_path / "table.tex").read_text()
    assert r"{c}{Misses}" in latex and r"at 1\%" in latex.replace(r"\\", " ")
    assert f"& {cell} &" in latex
    assert "new is better than old: FNMR100" in ipdf("eval", folder, "--intervals")[1]
    assert f'title="{HELP}">FNMR100 %</th>' in to_html(results(study.analysis).sheet().table)


@pytest.mark.slow
def test_a_page_shows_the_entry_with_its_tooltip_and_format(added):
    (table,) = page("compare", study=saved(*SYSTEMS)).dataframe
    column = json.loads(table.proto.columns)["FNMR100 %"]
    assert (column["help"], column["type_config"]["format"]) == (HELP, "%.1f")


def test_a_system_without_a_time_has_an_empty_cell(tmp_path):
    study = study_of(replace(SYSTEMS[0], seconds=1.5), SYSTEMS[1])
    study.export(tmp_path / "table.csv"), study.export(tmp_path / "table.tex")
    assert pd.read_csv(tmp_path / "table.csv")["Seconds"].fillna(-1).tolist() == [1.5, -1]
    assert "nan" not in (tmp_path / "table.tex").read_text()
    assert "Seconds" not in results(study_of(*SYSTEMS).analysis).sheet().table


def test_old_subsets_are_let_go_and_the_rest_goes_with_its_study():
    result = synthetic(speakers=8)
    table = result.table.assign(part=result.table["enroll_speaker"])
    study, subsets = study_of(replace(result, table=table)), []
    study.equalise = "room"
    for number in range(8):
        study.where = {"part": f"s{number}"}
        study.table(intervals=True)
        subsets.append(weakref.ref(study.analysis.results[0]))
    gc.collect()
    assert [subset() is not None for subset in subsets] == [False] * 4 + [True] * 4
    del study
    gc.collect()
    assert not any(subset() for subset in subsets)
