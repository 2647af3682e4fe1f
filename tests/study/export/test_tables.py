import csv
import io

import numpy as np
import pandas as pd
import pytest

from ipdf_core.study.export.scores import score_lines, scores_csv
from ipdf_core.study.export.tables import to_csv, to_html, to_markdown
from tests.read_tables import read_lists
from tests.synthetic_trials import bare, synthetic

TABLE = pd.DataFrame(
    {"System": ["=1+1", "<b>a_b</b>|[x]"], "EER %": [-1.23456, np.nan], "Targets": [1200, 3]}
)


def test_csv_keeps_numbers_and_disarms_formulas():
    assert list(csv.reader(io.StringIO(to_csv(TABLE.rename(columns={"Targets": "@n"}))))) == [
        ["System", "EER %", "'@n"],
        ["'=1+1", "-1.23456", "1200"],
        ["<b>a_b</b>|[x]", "", "3"],
    ]


def test_markdown():
    assert to_markdown(TABLE).splitlines()[1:] == [
        "| :--- | ---: | ---: |",
        "| =1+1 | -1.23 | 1,200 |",
        r"| \<b\>a\_b\</b\>\|\[x\] |  | 3 |",
    ]


def test_html():
    assert "<td>&lt;b&gt;a_b&lt;/b&gt;|[x]</td>" in to_html(TABLE)


@pytest.mark.parametrize("result", [synthetic(speakers=5), bare(synthetic(speakers=5))])
def test_exported_scores_are_read_back_exactly(result, tmp_path):
    (tmp_path / "scores.csv").write_bytes(scores_csv(result))
    table = read_lists([tmp_path / "scores.csv"])[0].trials.table
    assert table.to_dict("list") == result.table.to_dict("list")


def test_exported_ids_are_not_formulas():
    result = synthetic(speakers=2)
    result.table["enroll"] = result.table["enroll"].cat.rename_categories({"e0": "=1+1"})
    assert scores_csv(result).splitlines()[1].startswith(b'"\'=1+1",')


def test_score_lines_have_no_header_and_no_other_column():
    ids = {"enroll": pd.Categorical(["a"]), "test": pd.Categorical(["b"])}
    assert score_lines(pd.DataFrame({**ids, "score": 0.1, "room": "x"})) == b"a b 0.1\n"
