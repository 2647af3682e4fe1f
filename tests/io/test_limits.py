"""An input beyond a limit is refused for its true cause, and the limit is the documented one."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ipdf_core import InputError, Study, Workspace
from ipdf_core.io import containers
from ipdf_core.io.source import Source
from ipdf_core.io.tables import table, workbooks
from ipdf_core.io.tables.loading import read_table
from tests.synthetic_trials import synthetic


@pytest.mark.parametrize("nest", ["flat", "struct", "list"])
@pytest.mark.parametrize("top", [False, True])
def test_a_parquet_dictionary_that_unpacks_to_9_gb_is_too_large(nest, top, tmp_path):
    rows = 18_000
    texts = pa.DictionaryArray.from_arrays(np.zeros(rows, np.int32), ["x" * 500_000])
    column = {
        "flat": texts,
        "struct": pa.StructArray.from_arrays([texts], ["id"]),
        "list": pa.ListArray.from_arrays(np.arange(rows + 1, dtype=np.int32), texts),
    }[nest]
    pq.write_table(pa.table({"enroll": column}), tmp_path / "list", store_schema=False)
    with pytest.raises(InputError, match="more than 4 GB once unpacked"):
        read_table(Source.of(tmp_path / "list"), top=top)


@pytest.mark.parametrize("depth", [600, 100_000])
def test_deeply_nested_headers_are_damaged(depth, tmp_path):
    nested, study = "[" * depth + "]" * depth, Study()
    study.add(synthetic(speakers=3).table)
    study.save(tmp_path)
    header = tmp_path / "study.json"
    header.write_text(header.read_text().replace('"account": [', f'"account": [{nested},'))
    (tmp_path / "workspace.json").write_text(f'{{"notes": {nested}}}')
    with pytest.raises(InputError, match=r"study\.json is missing or damaged"):
        Study.open(tmp_path)
    with pytest.raises(InputError, match=r"workspace\.json is missing or damaged"):
        Workspace.open(tmp_path)


@pytest.mark.parametrize("option", ["--by=room", "--where=room=r7", "--equalise=room"])
def test_a_column_of_500_values_is_refused_with_a_remedy_that_works(option, ipdf, tmp_path):
    rows = np.arange(1000)
    trials = pd.DataFrame({"score": np.sin(rows) + rows % 2, "label": rows % 2})
    trials.assign(room=[f"r{row // 2}" for row in rows]).to_csv(tmp_path / "list", index=False)
    status, _, message = ipdf("eval", tmp_path / "list", option)
    assert status == 1 and "more than 200 values" in " ".join(message.split())
    named = "--columns=score,label,room", "--show=targets", "--json"
    assert ipdf("eval", tmp_path / "list", option, *named)[0] == 0


def test_the_documented_limits_are_those_that_refusals_cite():
    documented = (Path(__file__).parents[2] / "docs/limits.md").read_text()
    for limit in (
        f"{table.MAX_COLUMNS:,} columns",
        f"{workbooks.MAX_UNPACKED / 1e9:g} GB once unpacked",
        f"{workbooks.MAX_CELLS / 1e6:g} million cells",
        f"{containers.MAX_ARRAYS / 1e6:g} million arrays",
    ):
        assert limit in documented
