"""Imports the core and fits the opening view while the browser is still starting."""

import gc
import sys
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from manifold_core.ui.server import hosting, limits

when_listening: list[Callable[[], None]] = []
"""Each is called once the server has its port."""

# In a small container, a cache of the usual size would leave no room for fits.
_CACHE_SHARE = 0.2

# Two threads that import the same packages at once can see them half initialised.
_importing = threading.Lock()


def _work() -> None:
    usual = sys.getswitchinterval()
    with _importing:
        # The server is sending the page's files meanwhile, and waits this long for every step.
        sys.setswitchinterval(usual / 10)
        try:
            from manifold_core.data.builtin import builtin
            from manifold_core.pipeline import CACHE, Settings, embed, prepare
            from manifold_core.ui.server import dispatch

            CACHE.max_bytes = int(min(CACHE.max_bytes, _CACHE_SHARE * limits.current().memory))
            dispatch.queue(limits.current())  # Made here, so that two visitors cannot make two.
        finally:
            sys.setswitchinterval(usual)
            # The modules stay for good, so no collection need look through them.
            gc.freeze()
            gc.enable()
    embed(prepare(builtin("swiss-roll")), Settings())


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    # By now Streamlit has put its secrets into the environment, where some hosts set the limits.
    hosting.configure()
    for callback in when_listening:
        callback()
    threading.Thread(target=_work, daemon=True).start()
    yield


def wait() -> None:
    with _importing:
        pass
