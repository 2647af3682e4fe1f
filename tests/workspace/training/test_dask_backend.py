import json
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import distributed
import numpy as np
import pytest

from ipdf_core.common.errors import InputError
from ipdf_core.common.parallel import on_workers
from ipdf_core.io.corpora.corpus import read_corpus
from ipdf_core.scoring.system import System
from ipdf_core.workspace.training import dask_backend, extraction
from ipdf_core.workspace.training.dask_backend import dask_workers
from ipdf_core.workspace.training.entry import train
from ipdf_core.workspace.workspace import Workspace


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler's address and its two worker processes, all on loopback."""
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1"]
            command += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        file = tmp_path / "scheduler.json"
        scheduler = start("scheduler", "--port", "0", "--scheduler-file", file)
        while not (file.exists() and file.read_text().endswith("}")):
            assert scheduler.poll() is None
            time.sleep(0.1)
        address = json.loads(file.read_text())["address"]
        workers = [start("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(2)]
        with distributed.Client(address) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, workers


def scores(workspace):
    return workspace.run(System("gm/fa/fa")).table["score"].to_numpy()


@pytest.mark.slow
def test_a_cluster_gives_the_local_result(cluster, manifest, trained, ipdf, tmp_path):
    assert ipdf("train", manifest, "--out", tmp_path / "w", "--scheduler", cluster[0])[0] == 0
    np.testing.assert_allclose(scores(Workspace.open(tmp_path / "w")), scores(trained), atol=1e-3)


@pytest.mark.slow
def test_a_worker_may_be_killed_midway(cluster, manifest, tmp_path, monkeypatch):
    monkeypatch.setattr(extraction, "BLOCK_SIZE", 4)
    address, workers = cluster

    def progress(stage, done, total):
        if stage == "Features" and done == total // 2:
            workers[0].kill()

    with dask_workers(address):
        remote = train(read_corpus(manifest), tmp_path / "w", progress=progress)
    assert workers[0].poll() is not None
    local = train(read_corpus(manifest), tmp_path / "local")
    np.testing.assert_allclose(scores(remote), scores(local), atol=1e-3)


@pytest.mark.slow
def test_it_gives_up_when_the_last_worker_has_gone(cluster, monkeypatch):
    monkeypatch.setattr(dask_backend, "_RETURN_SECONDS", 1)
    address, workers = cluster
    with dask_workers(address):
        assert list(on_workers(abs, [-1, -2])) == [1, 2]
        for worker in workers:
            worker.kill()
            worker.wait()
        with pytest.raises(InputError, match="lost its last worker"):
            list(on_workers(abs, [-3]))


@pytest.mark.slow
def test_an_unreachable_scheduler_gets_a_message(manifest, ipdf, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        status, _, messages = ipdf(
            "train", manifest, "--out", tmp_path / "w", "--scheduler", address
        )
    assert status == 1
    assert f"No Dask scheduler answers at {address}" in messages
    assert not (tmp_path / "w").exists()
