"""Decides, from how the server listens, whether it is one person's or shared.

`manifold-lab` and `streamlit run app.py` both come through here.
"""

import math
import os
import socket
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from manifold_core.data import limits as file_limits
from manifold_core.errors import SettingError
from manifold_core.ui.server import limits

LOOPBACK = ("127.0.0.1", "localhost", "::1")
EVERYWHERE = ("0.0.0.0", "::")
LIMITS_VARIABLE, MEMORY_VARIABLE = "MANIFOLD_LAB_LIMITS", "MANIFOLD_LAB_MEMORY"
_LEAST_GB = 1


@dataclass(frozen=True)
class Hosting:
    shared: bool
    allowed_hosts: list[str]
    """The names under which it answers; "*" stands for any."""
    memory: float | None
    """In bytes, if it was given."""


def decide(address: str, names: Sequence[str], prefix: str, given: Mapping[str, str]) -> Hosting:
    """For a server on `address`, under the host `names` and a path `prefix`.

    `given` is the environment, whose variables override the choice of limits.
    """
    asked = given.get(LIMITS_VARIABLE, "")
    if asked not in ("", "personal", "shared"):
        raise SettingError(f"{LIMITS_VARIABLE} must be personal or shared, not {asked!r}.")
    # To Streamlit, an empty list allows any name.
    is_named = not names or not set(names) <= set(LOOPBACK)
    is_local = address in LOOPBACK
    shared = asked == "shared" if asked else is_named or not is_local or bool(prefix)
    # Unless it was told, a server for others cannot know the names by which they reach it.
    any_name = not is_named and (shared or not is_local)
    return Hosting(shared, ["*"] if any_name else [*names], _memory(given.get(MEMORY_VARIABLE)))


def _memory(gigabytes: str | None) -> float | None:
    if not gigabytes:
        return None
    try:
        if _LEAST_GB <= float(gigabytes) < math.inf:
            return float(gigabytes) * 1e9
    except ValueError:
        pass
    raise SettingError(f"The memory must be a number, at least {_LEAST_GB} GB, not {gigabytes}.")


def configure() -> None:
    """Set the limits and Streamlit's options, before the first visitor comes, and say so."""
    from streamlit import config

    address = config.get_option("server.address") or EVERYWHERE[0]
    hosting = decide(address, config.get_option("server.allowedHosts"), prefix(), os.environ)
    limits.choose(hosting.shared, hosting.memory)
    if hosting.shared:
        file_limits.share()
        # A fit takes Python's lock back after each of its many solves, and waits this long for it.
        sys.setswitchinterval(0.001)
    config.set_option("server.allowedHosts", hosting.allowed_hosts)
    config.set_option("server.maxUploadSize", math.ceil(file_limits.MAX_BYTES / 1e6))

    host = socket.gethostname() if address in EVERYWHERE else address
    print(f"Manifold Lab is at {url(host)}")
    kind, memory = "shared" if hosting.shared else "personal", limits.current().memory
    print(f"Its limits are the {kind} ones, with {memory / 1e9:.2g} GB of memory.")
    if others := [name for name in hosting.allowed_hosts or ["*"] if name not in LOOPBACK]:
        name = "it" if others[0] == "*" else others[0]
        print(f"Anyone who can reach {name} can use this app: it has no password.")
    print("Press Ctrl+C to stop it.", flush=True)


def prefix() -> str:
    """The path under which requests arrive, such as "/lab", or else nothing."""
    from streamlit import get_option

    path = get_option("server.baseUrlPath").strip("/")
    return f"/{path}" if path else ""


def url(host: str) -> str:
    from streamlit import get_option

    name = f"[{host}]" if ":" in host else host
    return f"http://{name}:{get_option('server.port')}{prefix() and prefix() + '/'}"
