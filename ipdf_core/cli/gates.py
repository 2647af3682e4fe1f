"""What a request to the dashboard passes before Streamlit sees it."""

from dataclasses import dataclass
from urllib.parse import quote, urlencode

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
class NoRebinding:
    """Refuses a web site that has pointed its own name at a server on loopback.

    Such a site must name the server's own port. A proxy passes on its name with another port.
    """

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            name, _, port = HTTPConnection(scope).headers.get("host", "").rpartition(":")
            if port == str(scope["server"][1]) and name.strip("[]") not in LOOPBACK:
                return await WebSocketClose()(scope, receive, send)
        return await self.app(scope, receive, send)
