"""What all tests share. None is run again after a failure, and none may depend on their order.

Two kinds skip where their input is absent, and fail instead in CI. Browser tests need Chromium on
the PATH or in IPDF_CHROMIUM, and act through `browser/acting.py`. Tests on real data need
IPDF_REFERENCE_DATA, a folder with conformance, formats, librispeech and fsdd that is not
distributed. Its value "none" skips them in CI too. ARGS=-n0 has `make test` use one process.

`dense_reference.py` writes out the paper's equations, and all 252 of its systems must agree with
them. `releases` holds what each earlier release wrote, which must give the same figures today.
`pages/test_walks.py` uses the dashboard at random, three times or as often as IPDF_WALKS says.
`python -m tests.fuzz.tables` feeds damaged files to each parser.
"""

import os
import shutil
from pathlib import Path
from unittest.mock import patch

import pytest
from filelock import FileLock
from threadpoolctl import threadpool_limits

from ipdf_core.cli import main
from ipdf_core.io.corpora.corpus import read_corpus
from ipdf_core.scoring.catalogue import SCORERS
from ipdf_core.scoring.comparisons import COMPARISONS
from ipdf_core.scoring.products import FORMS
from ipdf_core.workspace.extractors import EXTRACTORS
from ipdf_core.workspace.training.entry import train
from ipdf_core.workspace.workspace import Workspace
from tests.synthetic_corpus import write_corpus

ROOT = Path(__file__).parents[1]


def pytest_configure():
    """There is a worker for each core, so none needs a matrix library with threads of its own."""
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[name] = "1"
    threadpool_limits(1)  # for this process, which has loaded its libraries already


@pytest.fixture(scope="session", autouse=True)
def _own_home(tmp_path_factory):
    """What the dashboard saves during the tests stays out of the user's application data."""
    with pytest.MonkeyPatch.context() as changed:
        changed.setenv("IPDF_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="session", autouse=True)
def _nothing_ahead():
    """A page's background work would run on into the next test. Servers in a browser do it."""
    with patch("pages.widgets.common.ahead.Thread"):
        yield


def forget_plugins():
    for registry in (COMPARISONS, FORMS, SCORERS, EXTRACTORS):
        registry.added.clear()


@pytest.fixture(autouse=True)
def _no_plugins_left():
    yield
    forget_plugins()


@pytest.fixture(scope="session")
def require():
    """Skips where an optional input is absent, but never in CI."""

    def check(present, reason):
        if not present:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)

    return check


@pytest.fixture(scope="session")
def shared(require):
    if os.environ.get("IPDF_REFERENCE_DATA") == "none":
        pytest.skip("told that there is no reference data")
    folder = Path(os.environ.get("IPDF_REFERENCE_DATA", ROOT.parent / "shared"))
    require((folder / "conformance").is_dir(), "no reference data: set IPDF_REFERENCE_DATA")
    return folder


@pytest.fixture(scope="session")
def once(tmp_path_factory):
    """`once(name, fill)` is a folder that `fill(folder)` has filled, once for all the workers."""
    root = tmp_path_factory.getbasetemp()
    root = (root.parent if "PYTEST_XDIST_WORKER" in os.environ else root) / "once"
    root.mkdir(exist_ok=True)

    def filled(name, fill):
        folder, done = root / name, root / f"{name}.done"
        with FileLock(root / f"{name}.lock"):
            if not done.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                fill(folder)
                done.touch()
        return folder

    return filled


@pytest.fixture(scope="session")
def manifest(once):
    """Of synthetic talkers: 12 train and 6 are tried, with 4 takes each. Do not change it."""
    return once("corpus", write_corpus) / "manifest.csv"


@pytest.fixture(scope="session")
def trained(manifest, once, tmp_path_factory):
    """The workspace of `manifest`. Do not change it.

    Each worker has a copy, since the product saves calibrations in it while a test may copy it.
    """
    original = once("workspace", lambda folder: train(read_corpus(manifest), folder))
    return Workspace.open(shutil.copytree(original, tmp_path_factory.mktemp("own") / "workspace"))


@pytest.fixture
def ipdf(capsys):
    """Runs a command in this process, and gives its status, output and messages."""

    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return (ended.value.code or 0, *capsys.readouterr())

    return run
