"""The quick ways in which long tables are read give what the plain ways do."""

from unittest.mock import patch

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ipdf_core.io.tables import cells, codebook, delimited, gathering
from ipdf_core.io.tables.layout import Layout
from tests.io.test_score_lists import KEY, SCORES, file, load_scores, written

seeded = settings(max_examples=150, derandomize=True, deadline=None)
TEXTS = st.builds(str.__add__, st.sampled_from(["", "a" * 7, "a" * 15]), st.text("abë", max_size=3))


@pytest.mark.slow
@seeded
@given(st.lists(st.lists(TEXTS, min_size=1, max_size=90), min_size=1, max_size=4))
def test_codes_are_those_of_a_python_dictionary(blocks):
    book, known = codebook.Codebook(), {}
    for block in blocks:
        with patch.object(codebook, "_FEWEST_SLOTS", 2):  # so that it has to grow
            codes = book.codes(pa.array(["cut off", *block])[1:])
        assert codes.tolist() == [known.setdefault(text, len(known)) for text in block]
    assert book.values.to_pylist() == list(known)


CELLS = st.sampled_from(["a", "b1", "0.5", "x", "y", "title"] * 4 + ["", " a", "a b", "#", "a\tb"])


@seeded
@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=3), st.sampled_from(" \t,|"))
def test_a_plain_block_is_cut_as_any_other(rows, separator):
    text = "".join(separator.join(row) + "\n" for row in rows)
    layout = Layout(separator, 2, ("title", "x"), 1)
    if quick := cells._plain_columns(text.encode(), layout):
        assert quick == cells.parse_block((1, text.encode()[:-1]), layout, "table")[0]


@pytest.mark.parametrize(
    ("scores", "key"),
    [
        (SCORES, KEY),
        (written("{e},{t},{n}7,{w},room{n}", "enroll,test,score,label,room\n"), None),
        (written("{e} {t} tensor({s}) {n}"), None),
    ],
)
def test_a_coded_table_reads_as_one_of_text(scores, key, monkeypatch):
    files = file(scores), key and file(key)
    plain = load_scores(*files).table
    monkeypatch.setattr(delimited, "_BLOCK", 90)
    monkeypatch.setattr(gathering, "_LONG", 2)
    pd.testing.assert_frame_equal(load_scores(*files).table, plain)
