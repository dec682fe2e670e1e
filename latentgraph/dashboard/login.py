"""A token keeps out the other users of the machine, who can reach a loopback port too."""

from dataclasses import dataclass
from hashlib import sha256
from secrets import compare_digest
from urllib.parse import urlencode

from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from latentgraph.dashboard.parts.markup import rendered

HEALTH_CHECK = "/_stcore/health"  # says "ok" and nothing else
COOKIE_SECONDS = 30 * 24 * 3600


@dataclass(frozen=True)
class TokenRequired:
    """Passes on the requests that have the cookie. An address with the token sets it."""

    app: ASGIApp
    token: str

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_open = scope["type"] == "lifespan" or scope["path"] == HEALTH_CHECK
        answer = self.app if is_open else self._answer(HTTPConnection(scope))
        await answer(scope, receive, send)

    def _answer(self, request: HTTPConnection) -> ASGIApp:
        # Browsers share a host's cookies among its ports, and two dashboards may be open.
        cookie = f"latentgraph-{_digest(request.headers.get('host', ''))[:8]}"
        known = compare_digest(request.cookies.get(cookie, "").encode(), self._pass.encode())
        if request.scope["type"] == "websocket":
            return self.app if known else WebSocketClose()
        view = [(name, part) for name, part in request.query_params.items() if name != "token"]
        given = request.query_params.get("token")
        if given is None and known:
            return self.app
        if known or compare_digest(_digest((given or "").strip()), self._pass):
            return self._admitted(view, cookie)
        return HTMLResponse(rendered("login.form", view, wrong=given is not None), 403)

    def _admitted(self, view: list[tuple[str, str]], cookie: str) -> Response:
        """The same view without the token, so that the address can be passed on."""
        response = RedirectResponse(f"./?{urlencode(view)}".removesuffix("?"), 303)
        response.set_cookie(cookie, self._pass, COOKIE_SECONDS, httponly=True, samesite="lax")
        return response

    @property
    def _pass(self) -> str:
        """What the cookie holds."""
        return _digest(self.token)


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()
