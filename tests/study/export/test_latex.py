import re
import shutil
import subprocess
from itertools import product

import numpy as np
import pandas as pd
import pytest

from ipdf_core import Study
from ipdf_core.evaluation.thresholds import Decision
from ipdf_core.paper.findings import TABLE_1
from ipdf_core.study.entries import Entry
from ipdf_core.study.export.latex import to_latex
from ipdf_core.study.export.sheets import Sheet
from ipdf_core.study.results import results
from ipdf_core.study.rows import Question
from tests.synthetic_trials import synthetic

LONG = "exp/resnet34_WWW_[large]_100%_margin&more/scores/voxceleb1_O_cleaned.kaldi.score"


@pytest.fixture(scope="module")
def sheets():
    study = Study(["sre06", "voxsrc"])
    study.extend(
        Entry(synthetic(name, speakers=8, separation=gap)) for name, gap in ((LONG, 2), ("new", 4))
    )
    questions = {
        "default": Question(),
        "everything": Question(intervals=True, decision=Decision()),
        "groups": Question(by=("room",)),
    }
    made = {name: results(study.analysis, asked).sheet() for name, asked in questions.items()}
    groups = ["Here, all", "Here, sex = f", "The paper, all", "The paper, English"]
    titles = [": ".join(pair) for pair in product(groups, ["EER %", "DCF ×100"])]
    figures = np.tile(list(TABLE_1.values()), 2) * ([10] * 4 + [1] * 4)
    table_1 = pd.DataFrame(figures, pd.Index(list(TABLE_1), name="System"), titles).reset_index()
    sets = Study(equalise="room")
    sets.extend(
        Entry(synthetic(name, speakers=8, separation=gap)).on(test_set)
        for test_set, gaps in (("easy", (4, 2)), ("hard", (1, 2)))
        for name, gap in zip("ab", gaps, strict=True)
    )
    three = Study()
    for name in ("gm/nap/nap", "gm/none/none", "kl-kernel/nap/nap"):
        result = synthetic(name, speakers=8)
        result.table["test_age"] = 10.0 + result.table["test"].cat.codes
        three.extend([Entry(result)])
    return made | {
        "3 by 4": results(three.analysis, Question(by=("test_age",))).sheet(),
        "many rows": Sheet(pd.DataFrame({"Speaker": [f"s{n}" for n in range(120)], "Misses": 1})),
        "sets": results(sets.analysis, Question(show=("eer", "min_dcf"))).sheet(),
        "table-1": Sheet(table_1, compared=tuple(titles)),
        "thresholds": study.analysis.thresholds("new"),
        "speakers": study.analysis.speakers("new"),
        "worst": study.analysis.worst("new", True, 3),
    }


def test_every_table_compiles_and_fits_its_pages(sheets, require, tmp_path):
    require(shutil.which("pdflatex"), "no LaTeX: install texlive-latex-recommended")
    page, long = r"\documentclass{article}\usepackage{booktabs}\begin{document}", []
    for name, sheet in sheets.items():
        (tmp_path / f"{name}.tex").write_text(text := sheet.export(".tex"), encoding="utf-8")
        if "outside any float" in text:
            page += rf"\noindent\input{{{name}}}\clearpage"
            long.append(name)
        else:
            page += (
                rf"\begin{{table}}\centering\input{{{name}}}\caption{{A}}\end{{table}}\clearpage"
            )
    (tmp_path / "page.tex").write_text(page + r"\end{document}")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "page"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and not re.search("Overfull|too large", done.stdout), done.stdout
    assert "many rows" in long and "3 by 4" not in long


def test_a_table_that_would_be_too_tall_says_which_columns_it_leaves_out(sheets):
    text = sheets["3 by 4"].export(".tex")
    assert text.count(r"\toprule") == 1 and "% Left out to fit a page: minDCF, " in text
    rows = re.findall(r"^s\d+ &", sheets["many rows"].export(".tex"), re.M)
    assert sorted(rows) == sorted(f"s{number} &" for number in range(120))


def test_table_1_is_one_part_with_grouped_headers_and_the_best_in_bold(sheets):
    text = sheets["table-1"].export(".tex")
    assert (text.count(r"\toprule"), text.count(r"\cmidrule")) == (1, 4)
    best = next(line for line in text.splitlines() if line.startswith("gm/fa/fa"))
    assert best.endswith(r"\textbf{2.90} & 1.59 & \textbf{1.73} & 0.98 \\")


def test_systems_compete_only_within_a_group_and_ties_are_both_bold():
    rates = {"System": [*"abab", "a"], "Sex": [*"ffmm", "x"], "EER %": [2, 1, 3.001, 3.002, 0.5]}
    text = to_latex(pd.DataFrame(rates).assign(Trials=1), compared=["EER %"])
    assert re.findall(r"\\textbf\{(.*?)\}", text) == ["1.00", "3.00", "3.00"]


def test_a_study_marks_its_better_system(sheets):
    rows = [line for line in sheets["groups"].export(".tex").splitlines() if r"\textbf" in line]
    assert rows and all(row.startswith("new &") for row in rows)


def test_users_text_stays_text():
    lines = to_latex(pd.DataFrame({"System": ["<b>a_b"], "EER %": [-1.234]}), "a note").splitlines()
    assert lines[0] == "% a note"
    assert r"\textless{}b\textgreater{}a\_b & $-$1.23 \\" in lines


def test_test_sets_stand_side_by_side_each_with_its_own_best(sheets):
    text = sheets["sets"].export(".tex")
    assert r"\multicolumn{2}{c}{easy} & \multicolumn{2}{c}{hard}" in text
    rows = [line.split(" & ") for line in text.splitlines() if line.startswith(("a &", "b &"))]
    bold = [[r"\textbf" in cell for cell in row[1:]] for row in rows]
    assert bold == [[True, True, False, False], [False, False, True, True]]


def test_the_scope_is_printed_and_not_only_a_comment(sheets):
    lines = sheets["sets"].export(".tex").splitlines()
    assert any("weighs the same" in line for line in lines if not line.startswith("%"))
