import os
import random
import shutil
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import pytest
from playwright.sync_api import expect, sync_playwright

from ipdf_core.common.serving import cookie_name, stored_secret
from tests.browser.acting import WATCH

PATIENCE = 60_000  # milliseconds; nothing here is a test of speed
expect.set_options(timeout=PATIENCE)
# A page lives too briefly to repay the optimising of its scripts.
FLAGS = ["--disable-quic", "--js-flags=--no-opt --single-threaded"]


@pytest.hookimpl(tryfirst=True)  # before -m selects
def pytest_collection_modifyitems(items):
    for item in items:
        if "chromium" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


def free_port():
    """Below those that the system gives to connections, one of which could take it meanwhile."""
    while True:
        with suppress(OSError), socket.socket() as probe:
            probe.bind(("127.0.0.1", port := random.SystemRandom().randrange(20_000, 30_000)))
            return port


def _answers(port):
    with suppress(OSError, HTTPException), closing(HTTPConnection("127.0.0.1", port)) as server:
        server.request("GET", "/_stcore/health")
        return server.getresponse().status == 200
    return False


def serving(*arguments, port=0):
    port = port or free_port()
    installed = os.environ.get("IPDF_COMMAND")  # to try an installed copy, not the checkout
    command = [installed] if installed else [sys.executable, "-m", "ipdf_core"]
    return running([*command, "app", "--headless", "--port", str(port), *map(str, arguments)], port)


@contextmanager
def running(command, port):
    """A visitor is spared any traceback, so the test fails if the server's log has one."""
    with (
        TemporaryDirectory() as elsewhere,
        TemporaryFile("w+") as log,
        subprocess.Popen(command, cwd=elsewhere, stderr=log) as process,
    ):
        try:
            while process.poll() is None and not _answers(port):
                time.sleep(0.1)
            assert process.poll() is None, "the server did not start"
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()
            log.seek(0)
            print(said := log.read(), file=sys.stderr)
        assert "Traceback" not in said


@pytest.fixture(scope="session")
def chromium(require):
    """The headless shell comes first, since it takes a third less processor time."""
    names = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
    path = next(
        filter(None, map(shutil.which, [os.environ.get("IPDF_CHROMIUM", ""), *names])), None
    )
    require(path, "no Chromium on the PATH: install it, or set IPDF_CHROMIUM")
    return path


@pytest.fixture(scope="session")
def browser(chromium):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture(scope="session")
def server(browser):
    """The address of a dashboard on the demo."""
    with serving() as address:
        yield address


@pytest.fixture
def fresh_server(browser, tmp_path, monkeypatch):
    """`with fresh_server(*ipdf_app_arguments) as address`, for a user who has saved nothing."""
    (cache := Path(os.environ["IPDF_HOME"], "cache")).mkdir(exist_ok=True)
    (tmp_path / "home").mkdir()
    (tmp_path / "home" / "cache").symlink_to(cache)  # the demo need not be scored again
    (tmp_path / "home" / "owner-secret").write_text(stored_secret())  # which `browser_page` has
    monkeypatch.setenv("IPDF_HOME", str(tmp_path / "home"))
    return serving


def visitors_context(browser):
    context = browser.new_context(viewport={"width": 1366, "height": 768}, reduced_motion="reduce")
    context.set_default_timeout(PATIENCE)
    context.add_init_script(WATCH)
    return context


def as_owner(context):
    """As if it had once opened the link that `ipdf app` prints."""
    secret = stored_secret()
    context.add_cookies([{"name": cookie_name(secret), "value": secret, "url": "http://127.0.0.1"}])
    return context


@pytest.fixture
def browser_page(browser):
    """The owner, in a new browser. The test fails if the page asks any other host for anything."""
    requests = []
    with as_owner(visitors_context(browser)) as context:
        context.on("request", lambda request: requests.append(request.url))
        yield context.new_page()
    own = ("http://127.0.0.1:", "data:", "blob:")
    assert [url for url in requests if not url.startswith(own)] == []
