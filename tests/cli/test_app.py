"""Who may reach the dashboard, and as whom. No server starts, and no socket listens."""

import os
import signal
import stat
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata
from unittest.mock import MagicMock

import pytest
import streamlit
from starlette.applications import Starlette
from starlette.routing import WebSocketRoute
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect
from streamlit import cli_util, config, net_util
from streamlit.web.server.starlette.starlette_websocket import _is_origin_allowed

from ipdf_core import __version__
from ipdf_core.common.serving import cookie_name, is_owner, stored_secret
from ipdf_core.io.source import GB, MAX_BYTES
from ipdf_core.workspace.locations import APP_FOLDER


async def _as_whom(websocket):
    assert _is_origin_allowed(websocket.headers["origin"], websocket.headers["host"])
    await websocket.accept()
    await websocket.send_text("owner" if is_owner(websocket.cookies) else "class")


def as_whom(client, host="127.0.0.1:8501", origin=None):
    headers = {"host": host, "origin": origin or f"http://{host}"}
    with client.websocket_connect("ws://127.0.0.1:8501/stream", headers=headers) as websocket:
        return websocket.receive_text()


@pytest.fixture
def start(ipdf, trained, tmp_path, monkeypatch):
    """Runs `ipdf app` with a stand-in for Streamlit. Gives a browser, and what was printed."""
    monkeypatch.setattr(os, "environ", {**os.environ, "IPDF_HOME": str(tmp_path / "home")})
    monkeypatch.setattr(sys, "argv", [])
    monkeypatch.setattr(signal, "signal", MagicMock())
    monkeypatch.setattr("gc.freeze", MagicMock())
    monkeypatch.setattr(cli_util, "open_browser", MagicMock())
    monkeypatch.setattr(net_util, "get_external_ip", MagicMock(side_effect=AssertionError))
    monkeypatch.setattr(net_util, "get_internal_ip", lambda: "192.0.2.7")

    def started(*arguments):
        clients = []

        def app(script, **options):
            served = Starlette(routes=[WebSocketRoute("/stream", _as_whom)], **options)
            clients.append(TestClient(served, "http://127.0.0.1:8501", follow_redirects=False))
            return MagicMock(run=run)

        def run(config):
            with clients[0]:
                clients[0].config = config

        monkeypatch.setattr(streamlit, "App", app)
        status, printed, messages = ipdf("app", trained.folder, *arguments)
        assert status == 0, messages
        return clients[0], [word for word in printed.split() if word.startswith("http")], messages

    return started


@pytest.mark.slow
def test_the_link_that_is_printed_and_opened_makes_the_owner_for_good(start):
    browser, (link,), _ = start()
    cli_util.open_browser.assert_called_once_with(link)
    assert browser.config["server.address"] == "127.0.0.1"
    assert as_whom(browser) == "class"
    answer = browser.get(link)
    assert answer.headers["location"] == "./"
    assert "HttpOnly" in answer.headers["set-cookie"]
    assert as_whom(browser) == "owner"

    restarted, *_ = start("--headless")
    restarted.cookies = browser.cookies
    assert as_whom(restarted) == "owner"
    assert cli_util.open_browser.call_count == 1


@pytest.mark.parametrize("token", ["", "wrong", "é", "0" * 48])
def test_a_wrong_secret_leaves_the_address_and_makes_no_owner(start, token):
    browser, *_ = start()
    answer = browser.get(f"/data?system=a&token={token}&system=b")
    assert answer.headers["location"] == "./data?system=a&system=b"
    assert as_whom(browser) == "class"
    assert not is_owner({cookie_name(stored_secret()): token})


def test_a_server_that_ipdf_did_not_start_has_no_owner():
    assert not is_owner({cookie_name(secret): secret for secret in ("", stored_secret())})


def test_a_proxy_may_pass_its_own_name_but_a_web_site_may_not_take_the_servers_place(start):
    browser, *_ = start()
    for host in ("localhost:8501", "[::1]:8501", "lab.example", "lab.example:8443"):
        assert as_whom(browser, host) == "class"
    with pytest.raises(WebSocketDisconnect):
        as_whom(browser, "lab.example:8501")


def test_a_public_server_prints_an_address_for_the_class_and_asks_nobody_for_it(start):
    browser, links, _ = start("--address", "0.0.0.0")
    assert links == [f"http://localhost:8501/?token={stored_secret()}", "http://192.0.2.7:8501/"]
    assert as_whom(browser, "lab.example:8501") == "class"


@pytest.mark.parametrize("address", ["127.0.0.1", "0.0.0.0"])
def test_another_sites_page_is_refused_before_streamlit_asks_for_the_public_address(start, address):
    browser, *_ = start("--address", address)
    for origin in ("http://elsewhere.invalid", "http://127.0.0.1:3000", "null"):
        with pytest.raises(WebSocketDisconnect):
            as_whom(browser, origin=origin)
    config.set_option("server.corsAllowedOrigins", ["https://portal.invalid"])
    try:
        assert as_whom(browser, origin="https://portal.invalid") == "class"
    finally:
        config.set_option("server.corsAllowedOrigins", [])
    net_util.get_external_ip.assert_not_called()


@pytest.mark.parametrize("found", [None, b"", b"short\xff"])
def test_servers_that_start_at_once_share_one_secret_that_only_the_user_reads(
    found, tmp_path, monkeypatch
):
    monkeypatch.setenv("IPDF_HOME", str(tmp_path))
    if found is not None:
        (tmp_path / "owner-secret").write_bytes(found)
    with ThreadPoolExecutor(4) as pool:
        (secret,) = set(pool.map(lambda _: stored_secret(), range(4)))
    assert len(secret) == 48
    assert stat.S_IMODE((tmp_path / "owner-secret").stat().st_mode) == 0o600


def test_where_no_secret_can_be_kept_the_link_lasts_for_one_run(start, tmp_path):
    (tmp_path / "home" / "owner-secret").mkdir(parents=True)
    browser, (link,), messages = start()
    browser.get(link)
    assert as_whom(browser) == "owner"
    assert "only until the server stops" in messages


def test_a_clone_that_is_not_installed_gives_its_version_and_its_report(
    ipdf, trained, tmp_path, monkeypatch
):
    found = metadata.Distribution.from_name
    absent = {"ipdf-lab": "not-installed"}
    monkeypatch.setattr(metadata.Distribution, "from_name", lambda n: found(absent.get(n, n)))
    assert ipdf("--version")[:2] == (0, f"ipdf {__version__}\n")
    out = tmp_path / "report.html"
    assert ipdf("report", trained.folder, "--system", "gm/none/none", "--out", out)[0] == 0
    assert f">{__version__}<" in out.read_text()


def test_a_host_may_listen_anywhere_and_take_the_largest_table():
    server = tomllib.loads((APP_FOLDER / ".streamlit" / "config.toml").read_text())["server"]
    assert not {"address", "allowedHosts"} & server.keys()
    assert server["maxUploadSize"] * 10**6 == MAX_BYTES
    limits = (APP_FOLDER / "docs" / "limits.md").read_text()
    assert f"| An uploaded file | {MAX_BYTES / GB:g} GB" in limits
