"""The one table of the methods' parameters. Checks, flags, links and controls all come from it."""

import math
from contextlib import suppress
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Literal

from manifold_core.errors import SettingError

MAX_K, MAX_AXES = 100, 10


@dataclass(frozen=True)
class Parameter:
    name: str
    """As the estimators and `Settings` name it."""
    kind: type
    """bool, int, float or str."""
    default: Any
    label: str
    help: str = ""
    lowest: float = 0
    highest: float = math.inf
    above_lowest: bool = False
    """Whether `lowest` itself is refused."""
    choices: tuple[str, ...] = ()
    short_flags: tuple[str, ...] = ()
    link: str | None = None
    """Its name in links. Without one, the app does not offer it."""
    app_range: tuple[float, float] | None = None
    """What a link may hold. Where the default is None, a link says 0 for that."""
    steps: tuple[float, ...] = ()
    """The stops of its slider."""
    unit: str = ""
    place: Literal["main", "more", "apart"] = "apart"
    """Where its control stands. One that is `apart` holds for all of a page's panels."""
    specialised: bool = False
    """Whether its control is hidden, rather than disabled, when no method on the page reads it."""

    @property
    def flag(self) -> str:
        return f"--{self.name.replace('_', '-')}"

    def allows(self, value: Any) -> bool:
        if value is None:
            return self.default is None
        if self.kind is str:
            return isinstance(value, str) and value in self.choices
        is_switch = type(value).__name__ == "bool"  # NumPy's too.
        if self.kind is bool or is_switch:
            return self.kind is bool and is_switch
        if not isinstance(value, Integral if self.kind is int else Real):
            return False
        number = float(value)
        within = self.lowest <= number <= self.highest and math.isfinite(number)
        return within and not (self.above_lowest and number == self.lowest)

    def check(self, value: object) -> None:
        if not self.allows(value):
            raise SettingError(f"{self.name} must be {self._allowed()}, not {value!r}.")

    def parse(self, text: str) -> Any:
        """The value that `text` names, as typed after a flag or kept in a link."""
        words = {"none": None, "1": True, "true": True, "0": False, "false": False}
        value: Any = text
        if self.kind is bool or (text.lower() == "none" and text not in self.choices):
            value = words.get(text.lower(), text)
        elif self.kind is not str:
            with suppress(ValueError):
                value = self.kind(text)
        self.check(value)
        return value

    def _allowed(self) -> str:
        if self.kind is bool:
            return "True or False"
        optional = "None or " if self.default is None else ""
        if self.kind is str:
            return optional + " or ".join(f'"{choice}"' for choice in self.choices)
        words = f"{optional}a {'whole' if self.kind is int else 'finite'} number"
        if math.isfinite(self.lowest):
            words += f" {'above' if self.above_lowest else 'of at least'} {self.lowest:g}"
        return words + (f", up to {self.highest:g}" if math.isfinite(self.highest) else "")


_TABLE = (
    Parameter(
        "n_neighbors",
        int,
        12,
        "Neighbours, k",
        "How many nearest points count as a point's neighbourhood.",
        lowest=1,
        short_flags=("-k", "--neighbours", "--neighbors"),
        link="k",
        app_range=(1, MAX_K),
        place="main",
    ),
    Parameter(
        "n_components",
        int,
        2,
        "Target dimension",
        "How many coordinates each point gets. A linear map has no more than the data have.",
        lowest=1,
        short_flags=("-d",),
        link="d",
        app_range=(1, MAX_AXES),
    ),
    Parameter(
        "reg",
        float,
        1e-3,
        "Regularisation",
        "Added to each local Gram matrix, as a share of its trace. In SPP, a penalty.",
        link="reg",
        app_range=(0, 10),
        steps=(0.0, 1e-6, 1e-5, 3e-5, 1e-4, 2e-4, 3e-4, 5e-4, 1e-3, 2e-3, 3e-3, 0.01, 0.03, 0.1, 1),
        place="main",
    ),
    Parameter(
        "weight",
        str,
        "heat",
        "Edge weights",
        "Heat weighs an edge by exp(−length²/t); binary weighs every edge alike.",
        choices=("heat", "binary"),
        link="weight",
        place="main",
    ),
    Parameter(
        "t",
        float,
        None,
        "Heat scale",
        "The heat scale, in the data's squared units. By default, the median squared edge length.",
        above_lowest=True,
    ),
    Parameter(
        "t_scale",
        float,
        1.0,
        "Heat scale, t",
        "t as a multiple of the median squared edge length. A large t nears binary weights.",
        above_lowest=True,
        link="t",
        app_range=(1e-3, 1e3),
        steps=(0.03, 0.1, 0.2, 0.3, 0.5, 1.0, 2.0, 3.0, 5.0, 10.0, 30.0, 100.0),
        unit=" × median",
        place="main",
    ),
    Parameter(
        "kernel_width",
        float,
        16.0,
        "Kernel width",
        "The width of each Gaussian feature, as a multiple of the median squared edge length.",
        above_lowest=True,
        link="kernel_width",
        app_range=(1e-2, 1e5),
        steps=(1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0, 128.0, 256.0, 1024.0),
        unit=" × median",
        place="main",
        specialised=True,
    ),
    Parameter(
        "class_gap",
        float,
        0.2,
        "Gap between classes",
        "Added to each distance between two classes, as a share of the data's diameter. At 0 the "
        "labels have no effect, and at 1 a point's neighbours are of its own class.",
        highest=1,
        link="class_gap",
        app_range=(0, 1),
        steps=(0.0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 1.0),
        place="main",
        specialised=True,
    ),
    Parameter(
        "spread",
        float,
        0.0,
        "Spread",
        "Lays the same graph out with repulsion, as t-SNE does, which opens spikes into clusters. "
        "At 0 the picture is the method's own. Gaps and sizes in a spread picture mean little.",
        highest=1,
        link="spread",
        app_range=(0, 1),
        steps=tuple(tenths / 10 for tenths in range(11)),
        place="main",
        specialised=True,
    ),
    Parameter(
        "landmarks",
        int,
        400,
        "Landmarks",
        "How many points get a Gaussian feature. More can follow a finer shape, and take longer.",
        lowest=2,
        link="landmarks",
        app_range=(2, 2000),
        steps=(25, 50, 100, 200, 400, 800, 1600),
        place="more",
        specialised=True,
    ),
    Parameter(
        "ridge",
        float,
        0.0,
        "Ridge",
        "Steadies a linear map when features are many.",
        link="ridge",
        app_range=(0, 10),
        steps=(0.0, 1e-4, 1e-3, 3e-3, 1e-2, 3e-2, 0.1, 0.3, 1.0, 10.0),
        place="more",
    ),
    Parameter(
        "repair",
        bool,
        True,
        "Repair the graph",
        "Off keeps the textbook's graph, to show how it fails.",
        link="repair",
        place="more",
    ),
    Parameter(
        "radius",
        float,
        None,
        "Radius instead of k",
        "Join all points within this distance, however many they are.",
        above_lowest=True,
        link="radius",
        app_range=(0, 1e140),
        place="more",
    ),
    Parameter(
        "supervised",
        bool,
        False,
        "Supervised",
        "Seek neighbours only within a point's own class.",
        link="supervised",
        place="more",
    ),
    Parameter(
        "metric",
        str,
        "euclidean",
        "Distance",
        "Cosine compares the directions of two rows, whatever their lengths. Correlation first "
        "subtracts each row's mean. The scores use the same distance.",
        choices=("euclidean", "cosine", "correlation", "precomputed"),
        link="metric",
    ),
    Parameter(
        "true_proportions",
        bool,
        False,
        "True proportions",
        "Stretch the axes so that edges have their input lengths. The scores follow.",
        link="proportions",
    ),
)
PARAMETERS = {parameter.name: parameter for parameter in _TABLE}

SAMPLE = Parameter("sample", int, None, "Rows fitted")


def check(name: str, value: object) -> None:
    """Raise a `SettingError` if the table refuses this value. Other names are let through."""
    if name == "sample" and (not SAMPLE.allows(value) or value == 1):
        raise SettingError(
            f"sample must be None, 0 for all rows, or a number of rows above 1, not {value!r}."
        )
    if name in PARAMETERS:
        PARAMETERS[name].check(value)
