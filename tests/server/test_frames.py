import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from starlette.routing import Router

from manifold_core.errors import SettingError
from manifold_core.ui.server import frames, limits, web


def posted(url, body, query=b""):
    """The status and the JSON of the route's answer."""
    sent = []

    async def receive():
        return {"type": "http.request", "body": body}

    async def send(message):
        sent.append(message)

    scope = {"type": "http", "method": "POST", "path": f"/{url}", "headers": []}
    # Playwright may have a loop running in this thread.
    ThreadPoolExecutor(1).submit(
        asyncio.run, Router(web.routes())(scope | {"query_string": query}, receive, send)
    ).result()
    return sent[0]["status"], json.loads(sent[1]["body"] or "null")


def squared(request):
    if request["k"] < 0:
        raise SettingError("k must not be negative.")
    return {"square": request["k"] ** 2}


def test_a_source_answers_at_its_own_address_while_it_is_held():
    source, other = frames.Source(squared), frames.Source(lambda request: "other")
    url = source.url
    assert posted(url, b'{"k": 7}') == (200, {"square": 49})
    assert posted(other.url, b'{"k": 7}') == (200, "other")
    del source
    assert posted(url, b'{"k": 7}')[0] == 404


def test_only_a_busy_server_declines_and_only_a_passing_value(monkeypatch):
    source = frames.Source(squared)
    assert posted(source.url, b'{"k": 2}', b"passing") == (200, {"square": 4})
    monkeypatch.setattr(limits.RUNS, "has_waiters", lambda: True)
    assert posted(source.url, b'{"k": 2}', b"passing") == (204, None)
    assert posted(source.url, b'{"k": 2}') == (200, {"square": 4})


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [(b'{"k": -1}', 422, "negative"), (b"k=1", 400, "not JSON"), (b" " * 100_001, 413, "bytes")],
    ids=["refused", "garbled", "long"],
)
def test_a_bad_request_gets_a_sentence(body, status, words):
    source = frames.Source(squared)
    found, answer = posted(source.url, body)
    assert found == status and words in answer["problem"]
