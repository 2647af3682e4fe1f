"""Serving the dashboard to its owner, and to a class."""

import asyncio
import gc
import os
import signal
import sys
from collections.abc import AsyncIterator
from concurrent.futures import Future
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from threading import Thread
from urllib.parse import quote, urlencode, urlparse

import streamlit as st
from starlette.middleware import Middleware
from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose
from streamlit import cli_util, net_util
from streamlit.web.server.server_util import get_display_address, get_url

from ipdf_core.cli.console import warn
from ipdf_core.common.serving import (
    LOOPBACK,
    SECRET_VARIABLE,
    STUDY_VARIABLE,
    WORKSPACE_VARIABLE,
    cookie_name,
    matches,
    new_secret,
    stored_secret,
)
from ipdf_core.workspace.locations import APP_FOLDER

TOKEN = "token"  # the key of the secret in the owner's link
_COOKIE_SECONDS = 365 * 24 * 3600


@dataclass
class OwnersLink:
    """Moves the secret from an address into a cookie, so that no page ever holds it."""

    app: ASGIApp
    secret: str

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or TOKEN not in (request := HTTPConnection(scope)).query_params:
            return await self.app(scope, receive, send)
        # Relative, since a proxy may serve the dashboard under another name and path.
        page = quote(scope["path"].rpartition("/")[2])
        query = urlencode([pair for pair in request.query_params.multi_items() if pair[0] != TOKEN])
        response = RedirectResponse(f"./{page}?{query}".removesuffix("?"))
        if matches(request.query_params[TOKEN], self.secret):
            response.set_cookie(
                cookie_name(self.secret),
                self.secret,
                _COOKIE_SECONDS,
                secure=scope["scheme"] == "https",
                httponly=True,
                samesite="strict",
            )
        return await response(scope, receive, send)


@dataclass
class OwnPagesOnly:
    """Refuses the WebSocket of any page that this server, or a proxy before it, did not serve.

    Streamlit checks a page's origin too, but by asking a host on the internet for this machine's
    public address. No other origin gets that far, unless Streamlit's settings let it in.
    """

    app: ASGIApp
    on_loopback: bool

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refused = scope["type"] == "websocket" and self._is_foreign(HTTPConnection(scope))
        await (WebSocketClose() if refused else self.app)(scope, receive, send)

    def _is_foreign(self, request: HTTPConnection) -> bool:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        name, _, port = host.rpartition(":")
        own_port = str(request["server"][1])
        # A site that points its own name at loopback must name our port. A proxy has another.
        if self.on_loopback and port == own_port and name.strip("[]") not in LOOPBACK:
            return True
        if origin is None or urlparse(origin).netloc == host:
            return False
        allowed = st.get_option("server.corsAllowedOrigins")
        return st.get_option("server.enableCORS") and origin not in allowed


@dataclass
class AfterWarmUp:
    """Holds a page's first run until the warm-up is over, which overlaps the browser's loading.

    Some libraries fail if two threads import them at once.
    """

    app: ASGIApp
    done: Future[None]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            await asyncio.shield(asyncio.wrap_future(self.done))
        await self.app(scope, receive, send)


def serve(address: str, port: int | None, headless: bool) -> None:
    """Until it is stopped. Without a port, Streamlit takes the first that is free."""
    os.environ[SECRET_VARIABLE] = secret = _secret()
    warm = Future[None]()
    gates = [
        Middleware(OwnersLink, secret),
        Middleware(OwnPagesOnly, address in LOOPBACK),
        Middleware(AfterWarmUp, warm),
    ]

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
        Thread(target=_warm_up, args=[warm], daemon=True).start()
        yield

    # Streamlit would print and open an address without the secret.
    options = {"logger.hideWelcomeMessage": True, "server.headless": True}
    sys.argv = [str(APP_FOLDER / "app.py")]  # it looks for its settings beside the program
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that temporary folders go
    with suppress(KeyboardInterrupt):
        st.App(sys.argv[0], middleware=gates, lifespan=listening).run(
            config=options | {"server.address": address} | ({"server.port": port} if port else {})
        )


def _warm_up(done: Future[None]) -> None:
    try:
        from ipdf_core.study.ahead import warm_up

        if not os.environ.keys() & {WORKSPACE_VARIABLE, STUDY_VARIABLE}:
            warm_up()
        gc.freeze()  # no later search for garbage need look at the libraries
    finally:
        gc.set_threshold(20_000)  # a server leaves more garbage than a command does
        done.set_result(None)


def _url(host: str) -> str:
    return get_url(f"[{host}]" if ":" in host else host) + "/"


def _secret() -> str:
    try:
        return stored_secret()
    except OSError as error:
        warn([f"{error.filename}: {error.strerror}. Your link lasts only until the server stops."])
        return new_secret()
