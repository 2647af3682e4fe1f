"""What a request to the dashboard passes before Streamlit sees it."""

from dataclasses import dataclass
from urllib.parse import quote, urlencode, urlparse

import streamlit as st
from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from ipdf_core.common.owner import cookie_name, matches
from ipdf_core.common.serving import LOOPBACK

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
