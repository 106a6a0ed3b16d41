"""What the server adds to Streamlit: the views' files, and a check on who connects."""

import re
from functools import cache
from hashlib import sha256
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from manifold_core.ui.figures.files import ASSETS, zipped_plotly
from manifold_core.ui.figures.single_page import single_page
from manifold_core.ui.server import frames, visitors


def _plotly(request: Request) -> Response:
    """Zipped once, where Streamlit would do so for every visitor and hold up all the others."""
    headers = {"Cache-Control": "max-age=86400", "Content-Encoding": "gzip"}
    return Response(zipped_plotly(), media_type="text/javascript", headers=headers)


def _blank_page(request: Request) -> Response:
    """What the browser fills in when a figure is saved as HTML."""
    return HTMLResponse(single_page("", {}))


async def _module(request: Request) -> Response:
    source = _modules().get(request.path_params["name"])
    if source is None:
        return PlainTextResponse("Not found", 404)
    headers = {"Cache-Control": "no-cache", "ETag": f'"{sha256(source.encode()).hexdigest()}"'}
    if request.headers.get("if-none-match") == headers["ETag"]:
        return Response(status_code=304, headers=headers)
    return Response(source, media_type="text/javascript", headers=headers)


@cache
def _modules() -> dict[str, str]:
    return {path.name: path.read_text(encoding="utf-8") for path in ASSETS.glob("*.js")}


def _imported_by(name: str) -> set[str]:
    """A module and all that it needs before it can run."""
    found, unread = {name}, [name]
    while unread:
        new = set(re.findall(r'from "\./([\w-]+\.js)"', _modules()[unread.pop()])) - found
        found |= new
        unread += new
    return found


class PageHeaders:
    """Sends the visitor's cookie with the page, and the names of the views' modules.

    The browser then fetches them all at once, and not level by level after the page has run.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        names = sorted(_imported_by("component.js"))
        self.preloads = ",".join(
            f"<lab/views/{name}>;rel=modulepreload;fetchpriority=low" for name in names
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.append("link", self.preloads)
                if cookie := visitors.new_cookie(HTTPConnection(scope)):
                    headers.append("set-cookie", cookie)
            await send(message)

        is_page = scope["type"] == "http" and "text/html" in Headers(scope=scope).get("accept", "")
        await self.app(scope, receive, send_with_headers if is_page else send)


class SameOriginOnly:
    """Refuses requests made by other sites' pages.

    Streamlit would refuse most of them too, but only after asking an outside service for this
    machine's public address.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope) if scope["type"] != "lifespan" else Headers()
        if "origin" not in headers or urlsplit(headers["origin"]).netloc == headers.get("host"):
            await self.app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await PlainTextResponse("Requests from other sites are refused.", 403)(
                scope, receive, send
            )


ROUTES = [
    Route("/lab/plotly.min.js", _plotly),
    Route("/lab/page.html", _blank_page),
    Route("/lab/views/{name}", _module),
    frames.ROUTE,
]
MIDDLEWARE = [Middleware(SameOriginOnly), Middleware(PageHeaders)]
