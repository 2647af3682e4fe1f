import os
import time

import pytest

from ipdf_core import InputError
from ipdf_core.common.wording import without_folders
from ipdf_core.study.drafts import KEPT_DAYS, Draft, Drafts
from ipdf_core.study.entries import Entry
from tests.synthetic_trials import synthetic

A, B, C = (Entry(synthetic(name, speakers=3, noise_seed=n)) for n, name in enumerate("abc"))


def test_only_drafts_that_were_superseded_long_ago_are_cleared_away(tmp_path):
    drafts = Drafts(tmp_path)
    old, latest = drafts.keep(Draft((A, B))), drafts.keep(Draft((A,)))
    drafts.supersede("", old)
    drafts.supersede(old, latest)
    assert [entry.name for entry in drafts.open(old).lists] == ["a", "b"]
    for header in tmp_path.glob("*.json"):
        os.utime(header, (0, time.time() - (KEPT_DAYS + 1) * 24 * 3600))
    drafts.keep(Draft((C,)))
    assert {name: lists for name, (lists, _) in drafts.latest().items()} == {latest: ["a"]}
    assert drafts.open(latest).lists[0].result.table.equals(A.result.table)
    assert len(list(tmp_path.glob("scores/*"))) == 2
    with pytest.raises(InputError, match="not here"):
        drafts.open(old)


def test_a_name_reaches_no_other_folder(tmp_path):
    name = Drafts(tmp_path / "ann").keep(Draft((A,)))
    (tmp_path / "bob").mkdir()
    with pytest.raises(InputError):
        Drafts(tmp_path / "bob").open(f"../ann/{name}")


def test_paths_lose_their_folders_and_systems_keep_their_names(tmp_path):
    said = f"gm/nap/nap: {tmp_path}/my files/a/b.wav and --key=/data/key, 1 / 2 of C:\\calls\\c.wav"
    cut = without_folders(said, [tmp_path / "my files"])
    assert cut == "gm/nap/nap: b.wav and --key=key, 1 / 2 of c.wav"
