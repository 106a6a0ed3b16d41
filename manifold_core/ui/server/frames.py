"""Answers a view's requests directly, without a rerun of its page (see assets/frames.js)."""

import asyncio
import json
import secrets
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from weakref import WeakValueDictionary

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from manifold_core.errors import LabError
from manifold_core.ui.server import limits

Answer = Callable[[Any], Any]
"""From a request to its answer, both as JSON holds them. It runs outside any page's run."""

_FOLDER = "lab/frames"
# A request holds a few settings, or at most some lines that a visitor typed.
_MOST_BYTES = 100_000
_GONE = "The page has changed since this was asked. Reload it if this message stays."
# The pause before a frame is declined keeps a moving hand from asking many times a second.
_DECLINE_SECONDS = 0.25
# Compressing packed numbers saves a quarter of their size, and takes a third of a frame's time.
_UNCOMPRESSED = {"Content-Encoding": "identity"}
# In Starlette's own threads, frames that wait for their turn would hold up the page's files.
# There is one for each visitor of a large room, as a frame lines up only once it has a thread.
_threads = ThreadPoolExecutor(500)


class Source:
    """A function that the browser can call at `url`, for as long as someone holds this object."""

    def __init__(self, answer: Answer) -> None:
        self.answer = answer
        token = secrets.token_urlsafe()
        self.url = f"{_FOLDER}/{token}"
        _sources[token] = self


_sources: WeakValueDictionary[str, Source] = WeakValueDictionary()


def _problem(message: str, status: int) -> Response:
    return JSONResponse({"problem": message}, status)


def _answered(source: Source, asked: Any) -> Response:
    try:
        with limits.run_turn():
            return JSONResponse(source.answer(asked), headers=_UNCOMPRESSED)
    except LabError as error:
        return _problem(str(error), 422)


async def frame(request: Request) -> Response:
    """A busy server declines the values that a hand is only `passing`, with an empty answer."""
    source = _sources.get(request.path_params["token"])
    if source is None:
        return _problem(_GONE, 404)
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > _MOST_BYTES:
            return _problem(f"A request may hold at most {_MOST_BYTES:,} bytes.", 413)
    try:
        asked = json.loads(body)
    except (ValueError, RecursionError):
        return _problem("The request is not JSON.", 400)
    if "passing" in request.query_params and limits.RUNS.has_waiters():
        await asyncio.sleep(_DECLINE_SECONDS)
        return Response(status_code=204)
    return await asyncio.wrap_future(_threads.submit(_answered, source, asked))
