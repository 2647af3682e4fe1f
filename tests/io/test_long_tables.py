"""The quick ways in which long tables are read give what the plain ways do."""

from itertools import chain

import numba
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ipdf_core.io.tables import cells, codebook, delimited, matching
from ipdf_core.io.tables.layout import Layout
from ipdf_core.io.tables.listing import Listing
from tests.io.test_score_lists import KEY, SCORES, file, load_scores, written

seeded = settings(max_examples=150, derandomize=True, deadline=None)
TEXTS = st.builds(str.__add__, st.sampled_from(["", "a" * 7, "a" * 15]), st.text("abë", max_size=3))


@settings(seeded, max_examples=30)
@given(st.lists(st.lists(TEXTS, min_size=1, max_size=90), min_size=1, max_size=4))
def test_a_column_is_encoded_in_batches_as_arrow_encodes_it_whole(blocks):
    column = delimited._Column()
    for block in blocks:
        column.waiting.append(pa.array(["cut off", *block])[1:])
        column.encode()
    whole = pa.array([*chain(*blocks)], pa.large_string())
    assert column.whole().chunk(0) == whole.dictionary_encode()


def test_texts_that_share_a_hash_keep_their_own_codes():
    rng = np.random.default_rng(0)
    ids = pa.array(rng.integers(1 << 60, size=200_000)).cast(pa.string())
    book, rows = codebook.Codebook(), rng.integers(len(ids), size=(8, 50_000))
    codes = np.concatenate([book.codes(ids.take(block)) for block in rows])
    assert np.array_equal(codes, pd.factorize(rows.ravel())[0])
    assert book.texts.take(codes) == ids.take(rows.ravel()).cast(pa.large_string())
    hashes = book._slots[book._slots >= 0] >> 32
    assert len(np.unique(hashes)) < len(hashes)


def test_every_byte_of_a_text_is_compared():
    """Called directly, because only texts that share a hash get so far."""
    same = numba.njit(lambda texts, a, b: codebook._same(texts, a, texts, np.int32(b)))
    texts = ["a" * size for size in range(26)] * 2
    texts += ["a" * at + "b" + "a" * (size - at - 1) for size in range(26) for at in range(size)]
    ends, octets = np.cumsum([0, *map(len, texts)]), np.frombuffer("".join(texts).encode(), "u1")
    for a, b in np.ndindex(26, len(texts)):
        assert same(codebook._Texts(ends, octets), a, b) == (texts[a] == texts[b])


@pytest.mark.parametrize("count", [3, 1 << 30])
def test_repeats_are_found_however_many_values_the_columns_have(count):
    codes = np.random.default_rng(0).choice([0, 1, count - 1], (60, 3))
    [trials] = matching.sorted_by([([column], count) for column in codes.T], [len(codes)])
    earlier, later = trials.pairs(trials.again)
    assert sorted(later) == np.flatnonzero(pd.DataFrame(codes).duplicated()).tolist()
    assert (codes[earlier] == codes[later]).all() and (earlier < later).all()


def listing(trials, **columns):
    ids = pd.DataFrame(trials, columns=["enroll", "test"]).astype("category")
    return Listing("file", ids.assign(**columns), None, "")


TRIALS = st.lists(st.tuples(st.sampled_from("abcd"), st.sampled_from("wxyz")), max_size=20)


@settings(seeded, max_examples=50)
@given(TRIALS, TRIALS, TRIALS.filter(bool), st.randoms(use_true_random=False))
def test_trials_are_matched_as_a_search_of_the_lists_finds_them(wanted, listed, both, random):
    wanted, listed = (random.sample(own + both, len(own + both)) for own in (wanted, listed))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(matching, "_BLOCK", 3)
        match = matching.match(listing(listed, score=0.5), listing(wanted, label=1))
    assert list(match.rows) == [listed.index(t) if t in listed else -1 for t in wanted]
    assert list(match.unused) == [row for row, t in enumerate(listed) if t not in wanted]
    assert list(match.repeated) == [row for row, t in enumerate(wanted) if t in wanted[:row]]
    again = [row for row, t in enumerate(listed) if t in listed[:row] and wanted.count(t) == 1]
    assert sorted(match.relisted) == again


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
    monkeypatch.setattr(delimited, "_BATCH", 2)
    pd.testing.assert_frame_equal(load_scores(*files).table, plain)
