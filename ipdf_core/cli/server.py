"""Serving the dashboard to its owner, and to a class."""

import gc
import os
import signal
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import streamlit as st
from starlette.middleware import Middleware
from streamlit import cli_util, net_util
from streamlit.web.server.server_util import get_display_address, get_url

from ipdf_core.cli.console import warn
from ipdf_core.cli.gates import TOKEN, OwnersLink, OwnPagesOnly
from ipdf_core.common.owner import new_secret, stored_secret
from ipdf_core.common.serving import LOOPBACK, SECRET_VARIABLE
from ipdf_core.workspace.locations import APP_FOLDER


def serve(address: str, port: int | None, headless: bool) -> None:
    """Until it is stopped. Without a port, Streamlit takes the first that is free."""
    os.environ[SECRET_VARIABLE] = secret = _secret()
    gates = [Middleware(OwnersLink, secret), Middleware(OwnPagesOnly, address in LOOPBACK)]

    @asynccontextmanager
    async def listening(_: st.App) -> AsyncIterator[None]:
        link = f"{_url(get_display_address(address))}?{TOKEN}={secret}"
        print(f"Open this link, and keep it to yourself:\n\n  {link}\n", flush=True)
        if address not in LOOPBACK:
            wildcard = get_display_address(address) != address
            host = (wildcard and net_util.get_internal_ip()) or address
            print(f"Give your class this address:\n\n  {_url(host)}\n", flush=True)
        if not headless:
            cli_util.open_browser(link)
        yield

    # Streamlit would print and open an address without the secret.
    options = {"logger.hideWelcomeMessage": True, "server.headless": True}
    sys.argv = [str(APP_FOLDER / "app.py")]  # it looks for its settings beside the program
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that temporary folders go
    gc.freeze()  # Streamlit collects garbage after every run of a page
    with suppress(KeyboardInterrupt):
        st.App(sys.argv[0], middleware=gates, lifespan=listening).run(
            config=options | {"server.address": address} | ({"server.port": port} if port else {})
        )


def _url(host: str) -> str:
    return get_url(f"[{host}]" if ":" in host else host) + "/"


def _secret() -> str:
    try:
        return stored_secret()
    except OSError as error:
        warn([f"{error.filename}: {error.strerror}. Your link lasts only until the server stops."])
        return new_secret()
