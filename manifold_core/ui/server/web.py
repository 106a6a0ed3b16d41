"""What the server adds to Streamlit: the views' files, and a check on who connects."""

import logging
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
from streamlit.web.server.starlette.starlette_websocket import is_host_allowed

from manifold_core.ui.figures.files import ASSETS, zipped_plotly
from manifold_core.ui.figures.single_page import single_page
from manifold_core.ui.server import frames, hosting, uploads, visitors

_ROOT = b'<div id="root"></div>'
_LOAD_PLOTLY = b'<script type="module" src="lab/views/component.js"></script>'
_UNKNOWN_NAME = (
    "Manifold Lab does not answer under this name. To serve it to other people, start it with "
    f"--allow-host NAME, or with the variable {hosting.LIMITS_VARIABLE}=shared."
)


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


class PagePreloads:
    """Sends the visitor's cookie with the page, and has the browser load the views' scripts.

    It then fetches them all at once and runs Plotly while it waits for the page's first run.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        names = sorted(_imported_by("component.js"))
        self.preloads = ",".join(
            f"<lab/views/{name}>;rel=modulepreload;fetchpriority=low" for name in names
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # A download also asks for HTML, but lies in a folder, and must arrive unchanged.
        if not _is_page(scope) or "/" in scope["path"].removeprefix(hosting.prefix()).strip("/"):
            await self.app(scope, receive, send)
            return

        async def send_with_additions(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                del headers["content-length"]
                headers.append("link", self.preloads)
                if cookie := visitors.new_cookie(HTTPConnection(scope)):
                    headers.append("set-cookie", cookie)
            elif "body" in message:
                message["body"] = message["body"].replace(_ROOT, _ROOT + _LOAD_PLOTLY)
            await send(message)

        # The script can be added only to a page that is not compressed.
        del MutableHeaders(scope=scope)["accept-encoding"]
        await self.app(scope, receive, send_with_additions)


def _is_page(scope: Scope) -> bool:
    return scope["type"] == "http" and "text/html" in Headers(scope=scope).get("accept", "")


class SameOriginOnly:
    """Refuses requests made by other sites' pages, and pages asked for under an unknown name.

    Streamlit would refuse most of the first kind too, but only after asking an outside service
    for this machine's public address. The second kind would load, and then never connect.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope) if scope["type"] != "lifespan" else Headers()
        origin, host = headers.get("origin"), headers.get("host")
        if _is_page(scope) and not is_host_allowed(host):
            await PlainTextResponse(_UNKNOWN_NAME, 403)(scope, receive, send)
        elif origin is None or urlsplit(origin).netloc == host:
            await self.app(scope, receive, send)
        elif scope["type"] == "websocket":
            logging.getLogger(__name__).warning(
                "A page at %r was refused as %r. A proxy must pass Host on unchanged.", origin, host
            )
            await send({"type": "websocket.close", "code": 1008})
        else:
            refusal = PlainTextResponse("Requests from other sites are refused.", 403)
            await refusal(scope, receive, send)


def routes() -> list[Route]:
    """The pages ask for these by relative addresses, so a proxy may keep a prefix or strip it."""
    return [
        Route(f"{hosting.prefix()}/lab/{path}", endpoint, methods=[method])
        for method, path, endpoint in (
            ("GET", "plotly.min.js", _plotly),
            ("GET", "page.html", _blank_page),
            ("GET", "views/{name}", _module),
            ("POST", "frames/{token}", frames.frame),
        )
    ]


MIDDLEWARE = [Middleware(one) for one in (SameOriginOnly, uploads.BoundedUploads, PagePreloads)]
