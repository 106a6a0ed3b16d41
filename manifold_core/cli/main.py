"""The `manifold-lab` command."""

import argparse
import io
import signal
import sys
from collections.abc import Sequence
from importlib.metadata import version
from typing import NoReturn

from manifold_core.cli import check, embed, exercises, recognise, sweep
from manifold_core.cli.terminal import print_line
from manifold_core.errors import LabError
from manifold_core.methods import plugins
from manifold_core.ui.server import launcher

COMMANDS = {
    "embed": (embed, "write the coordinates of a file's samples, without a browser"),
    "sweep": (sweep, "write one HTML file in which to drag through k"),
    "recognise": (recognise, "compare methods by classifying after them, and write the table"),
    "exercises": (exercises, "write a class's exercise sheets and their answer key"),
    "check": (check, "mark a folder of answers to the exercises"),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        print_line(f"manifold-lab: {message}. See {self.prog} --help.")
        self.exit(2)


def parser() -> argparse.ArgumentParser:
    command = _Parser(
        prog="manifold-lab",
        description="See how LLE and LPP work. Without a command, opens the app.",
    )
    command.add_argument("--version", action="version", version=version("manifold-lab"))
    launcher.add_flags(command)
    _add_plugin_flag(command, "plugins")
    subcommands = command.add_subparsers(title="commands", dest="command")
    for name, (module, summary) in COMMANDS.items():
        subcommand = subcommands.add_parser(
            name,
            prog=f"manifold-lab {name}",
            usage="%(prog)s FILE -o OUTPUT [options]",
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
        )
        module.add_flags(subcommand)
        # Under one name, the subcommand's list would replace the one given before it.
        _add_plugin_flag(subcommand, "later_plugins")
    return command


def _add_plugin_flag(command: argparse.ArgumentParser, name: str) -> None:
    command.add_argument(
        "--plugin",
        dest=name,
        action="append",
        default=[],
        metavar="FILE.py",
        help="first run this file, which registers methods of your own",
    )


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A pipe on Windows has the system's encoding, which lacks some signs of the help.
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = parser().parse_args(argv)
    arguments.plugins += getattr(arguments, "later_plugins", [])
    try:
        plugins.load(arguments.plugins)
        if arguments.command is None:
            launcher.run(arguments)
        else:
            _run(arguments)
    except LabError as error:
        print_line(f"manifold-lab: {error}")
        return 1
    except MemoryError:
        print_line(
            "manifold-lab: This computer ran out of memory. Try fewer rows, --pca or a smaller k."
        )
        return 1
    except KeyboardInterrupt:
        print_line("manifold-lab: Stopped.")
        return 130
    return 0


def _run(arguments: argparse.Namespace) -> None:
    # Being told to end, or losing the terminal, unwinds as Ctrl+C does, so that unfinished files
    # are removed. A signal that is ignored, as under nohup, stays ignored.
    endings = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    before = {
        ending: signal.signal(ending, signal.default_int_handler)
        for ending in endings
        if signal.getsignal(ending) != signal.SIG_IGN
    }
    try:
        COMMANDS[arguments.command][0].run(arguments)
    finally:
        for ending, handler in before.items():
            signal.signal(ending, handler)
