"""Starts the app, from a checkout or an installed wheel alike."""

import argparse
import gc
import os
import re
import socket
import sys
import threading
import webbrowser
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from manifold_core.errors import SettingError
from manifold_core.ui.server import hosting, limits, warm_up
from manifold_core.ui.server.hosting import EVERYWHERE, LOOPBACK

_PACKAGE = Path(__file__).parents[2]


def add_flags(command: argparse.ArgumentParser) -> None:
    command.add_argument("--port", type=int, help="default: 8501, or the next free port")
    command.add_argument("--host", help="the address to listen on; default: this computer only")
    command.add_argument(
        "--allow-host",
        action="append",
        default=[],
        metavar="NAME",
        help="a name by which visitors reach the app, as through a proxy; may be repeated",
    )
    command.add_argument(
        "--prefix", default="", metavar="PATH", help="serve under this path, such as /manifold"
    )
    command.add_argument(
        "--limits",
        choices=("personal", "shared"),
        help="on uploads and fits; default: shared with --host, --allow-host or --prefix",
    )
    command.add_argument(
        "--memory",
        metavar="GB",
        help=f"for the whole server; default: 80%% of the computer's or the container's, and at "
        f"most {limits.SHARED_MEMORY / 1e9:g} if shared",
    )
    command.add_argument("--no-browser", action="store_true", help="do not open a browser")


def run(flags: argparse.Namespace) -> None:
    """Serve the app until the process is told to stop."""
    host = (flags.host or LOOPBACK[0]).strip("[]")
    names = [*LOOPBACK, *map(_host_name, flags.allow_host)]
    if flags.port is not None and not 1 <= flags.port <= 65535:
        raise SettingError(f"The port must be between 1 and 65535, not {flags.port}.")
    if not re.fullmatch(r"/?([\w@~-][\w@~.-]*(/|$))*", flags.prefix, re.ASCII):
        raise SettingError(f"--prefix needs a path such as /manifold, not {flags.prefix!r}.")
    given = {hosting.LIMITS_VARIABLE: flags.limits, hosting.MEMORY_VARIABLE: flags.memory}
    given = {name: value for name, value in given.items() if value}
    # The server decides again when it starts. Here a fault still becomes one plain line.
    hosting.decide(host, names, flags.prefix, os.environ | given)
    _check_address(host)
    os.environ.update(given)
    if not flags.no_browser:
        warm_up.when_listening.append(partial(_open_browser, host))
    # Collections would take a fifth of the imports' time. The warm-up allows them again.
    gc.disable()
    from streamlit.web.cli import main

    main(_streamlit_arguments(host, flags.port, names, flags.prefix), prog_name="streamlit")


def app_script() -> Path:
    installed = _PACKAGE / "_app" / "app.py"
    return installed if installed.exists() else _PACKAGE.parent / "app.py"


def jupyter_server() -> dict[str, Any]:
    """How jupyter-server-proxy starts the app. It finds this function through pyproject.toml."""
    # Other users of a hub can reach the port, and -P keeps a student's random.py from being run.
    flags = ["--port={port}", "--limits=shared", "--no-browser"]
    return {
        "command": [sys.executable, "-P", "-m", "manifold_core", *flags],
        "timeout": 60,
        "launcher_entry": {
            "title": "Manifold Lab",
            "icon_path": str(app_script().parent / "pages" / "widgets" / "shell" / "icon.svg"),
        },
    }


def _streamlit_arguments(
    host: str, port: int | None, names: Sequence[str], prefix: str
) -> list[str]:
    """Flags outrank every config file, so a stray one cannot open the app to the network."""
    return [
        "run",
        str(app_script()),
        f"--server.address={host}",
        *([] if port is None else [f"--server.port={port}"]),
        *(f"--server.allowedHosts={name}" for name in names),
        f"--server.baseUrlPath={prefix}",
    ]


def _open_browser(host: str) -> None:
    url = hosting.url("localhost" if host in EVERYWHERE else host)
    # Some browsers return only when they are closed.
    threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()


def _host_name(text: str) -> str:
    """Streamlit compares bare names, without a scheme, a port or brackets."""
    try:
        name = urlsplit(text if "//" in text else f"//{text}").hostname
    except ValueError:
        name = None
    if not name:
        raise SettingError(f"--allow-host needs a name such as lab.example.org, not {text!r}.")
    return name


def _check_address(host: str) -> None:
    try:
        with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET) as probe:
            probe.bind((host, 0))
    except OSError as error:
        raise SettingError(f"Cannot listen on {host}: {error.strerror}.") from None
