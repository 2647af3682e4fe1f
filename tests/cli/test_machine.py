"""A machine that is short of something."""

import errno
import os
import resource
from contextlib import contextmanager
from unittest.mock import MagicMock

import numba.core.caching
import numpy as np
import pytest

from ipdf_core import Workspace
from ipdf_core.common.compiled import compiled
from ipdf_core.workspace.training import jobs
from tests.synthetic_embeddings import write_recipe


@contextmanager
def files_of_at_most(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_an_output_that_does_not_fit_leaves_the_old_one(ipdf, tmp_path):
    write_recipe(tmp_path, dev_speakers=2)
    (out := tmp_path / "test/scores").write_text("old")
    before = sorted(out.parent.iterdir())
    given = "--embeddings", out.with_name("xvector.scp"), "--trials", out.with_name("trials")
    assert ipdf("score", *given, "--out", tmp_path / "fits")[0] == 0
    with files_of_at_most(1000):
        status, _, message = ipdf("score", *given, "--out", out, "--force")
    assert (status, out.read_text(), sorted(out.parent.iterdir())) == (1, "old", before)
    assert f"There is no room to write {out}" in message


@pytest.mark.slow
def test_training_goes_on_once_there_is_room(ipdf, manifest, trained, tmp_path):
    with files_of_at_most(100_000):
        status, _, message = ipdf("train", manifest, "--out", tmp_path)
    assert status == 1
    assert f"There is no room to write {tmp_path}/features" in message
    assert ipdf("train", manifest, "--out", tmp_path)[0] == 0
    assert Workspace.open(tmp_path).fingerprint == trained.fingerprint


@pytest.mark.parametrize("error", [MemoryError(), OSError(errno.ENOMEM, os.strerror(errno.ENOMEM))])
def test_too_little_memory_is_not_taken_for_damage(ipdf, monkeypatch, error):
    monkeypatch.setattr(np, "memmap", MagicMock(side_effect=error))
    status, _, message = ipdf("table")
    assert (status, message.partition(" Close")[0]) == (
        1,
        "Error: There is not enough memory for this.",
    )
    job = jobs.start("Opening", lambda progress: Workspace.open())
    job.ended.wait()
    assert "not enough memory" in job.error


def test_loops_compile_where_no_cache_can_be_written(monkeypatch):
    unwritable = MagicMock(side_effect=PermissionError)
    monkeypatch.setattr(numba.core.caching._CacheLocator, "ensure_cache_path", unwritable)
    assert compiled()(lambda x: 2 * x)(21) == 42
    assert unwritable.called
