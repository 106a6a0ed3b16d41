"""The flags that set a method's parameters, one for each entry of `PARAMETERS`."""

from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from manifold_core.cli.data_flags import given
from manifold_core.errors import SettingError
from manifold_core.parameters import PARAMETERS, Parameter

if TYPE_CHECKING:
    from manifold_core.settings import Settings

_K = PARAMETERS["n_neighbors"]


def add_choice(parser: ArgumentParser) -> None:
    """Add `--method` and `-k`. A command that tries several methods or values of k omits them."""
    group = parser.add_argument_group("method")
    group.add_argument(
        "-m",
        "--method",
        type=str.lower,
        default="lle",
        help="lle (default), lpp, mlle, klpp, eigenmaps, npe, spp, a reference such as pca, "
        "isomap or tsne, or a plugin's key",
    )
    _add(group, _K)


def add_parameters(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("parameters")
    for parameter in PARAMETERS.values():
        if parameter is not _K:
            _add(group, parameter)
    group.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="A parameter of a plugin's method. Repeat it for more.",
    )


def _add(group: Any, parameter: Parameter) -> None:
    options: dict[str, Any] = {"help": parameter.help, "default": SUPPRESS, "dest": parameter.name}
    if parameter.kind is bool:
        options["action"] = BooleanOptionalAction
    elif parameter.choices:
        options["choices"] = parameter.choices
    else:
        options |= {"type": parameter.kind, "metavar": "N" if parameter.kind is int else "X"}
    if parameter.name == "spread":
        options |= {"nargs": "?", "const": parameter.highest}
    if parameter.default is not None:
        shown = {True: "on", False: "off"}[parameter.default] if parameter.kind is bool else None
        options["help"] += f" Default: {shown or parameter.default}."
    group.add_argument(*sorted([*parameter.short_flags, parameter.flag], key=len), **options)


def settings(arguments: Namespace, method: str) -> "Settings":
    """The settings that the flags give. The default k rises to the least that the method takes."""
    from manifold_core.settings import Settings

    typed = given(arguments, PARAMETERS)
    chosen = Settings(method, **typed)
    info = chosen.method_info
    # In a sweep, the built-in methods beside a plugin's have no use for its parameters.
    texts = _set_flags(arguments) if info.registration or "method" in arguments else {}
    own = {name: info.own_parameter(name).parse(text) for name, text in texts.items()}
    chosen = replace(chosen, own=own)
    if "n_neighbors" in typed:
        return chosen
    least = chosen.method_info.min_k(chosen.n_components)
    return replace(chosen, n_neighbors=max(chosen.n_neighbors, least))


def _set_flags(arguments: Namespace) -> dict[str, str]:
    for pair in arguments.set:
        if "=" not in pair:
            raise SettingError(f"--set takes NAME=VALUE, such as gamma=0.1, not {pair!r}.")
    return dict(pair.split("=", 1) for pair in arguments.set)


def unused(arguments: Namespace, methods: Sequence["Settings"]) -> list[str]:
    """A note for each typed flag that none of the methods reads."""
    first = methods[0].method_info
    return [
        f"{PARAMETERS[name].flag} has no effect. {first.why_ignored(name)}"
        for name in given(arguments, PARAMETERS)
        if not any(one.method_info.reads(name) for one in methods)
    ]
