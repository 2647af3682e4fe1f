"""What cannot give trials of both classes is refused before any work."""

import numpy as np
import pandas as pd
import pytest

from ipdf_core import InputError
from ipdf_core.workspace.training.entry import train_imported
from tests.synthetic_corpus import write_corpus


def imported(folder, speakers, **columns):
    table = pd.DataFrame({"speaker": list(speakers), **columns})
    vectors = np.random.default_rng(0).standard_normal((len(table), 4))
    return train_imported(table.assign(id=table.index.astype(str)), vectors, folder)


@pytest.mark.parametrize(
    ("speakers", "columns", "cause"),
    [
        ("aaaa", {}, "one speaker, 'a'"),
        ("aa", {"split": "train"}, "one speaker, 'a'"),
        ("aabb", {}, "2 speakers, 2 of them with several recordings, which gives no target"),
        ("abcd", {}, "4 speakers, 0 of them"),
        ("abb", {"split": ["train", "enroll", "test"]}, "splits give no non-target"),
        ("abc", {"split": ["train", "enroll", "test"]}, "splits give no target"),
        ("abbc", {"split": ["train", "enroll", "test", "test"], "session": list("1223")}, "no tar"),
    ],
)
def test_refusals_leave_no_folder(tmp_path, speakers, columns, cause):
    with pytest.raises(InputError, match=cause):
        imported(tmp_path / "w", speakers, **columns)
    assert not (tmp_path / "w").exists()


def test_the_smallest_documented_corpora_are_trained(tmp_path):
    assert set(imported(tmp_path / "trials", "aabbcc").trials().table["target"]) == {True, False}
    assert len(imported(tmp_path / "model", "ab", split="train").utterances) == 2


def test_recordings_are_judged_again_without_those_that_are_skipped(tmp_path, ipdf):
    lone = write_corpus(tmp_path / "lone", training=1, evaluated=0, takes=2)
    assert "one speaker, 's00'" in ipdf("train", lone, "--out", tmp_path / "w")[2]
    manifest = write_corpus(tmp_path / "c", training=1, evaluated=2, takes=2)
    for take in manifest.parent.glob("s02-*"):
        take.write_bytes(b"")
    status, _, message = ipdf("train", manifest, "--out", tmp_path / "w")
    assert status == 1 and "Skipped 2 utterances" in message and "no non-target" in message
