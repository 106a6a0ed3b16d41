"""What the points can be coloured by."""

from dataclasses import dataclass
from functools import cache
from itertools import cycle, islice
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from manifold_core.analysis.contrast import column_of
from manifold_core.analysis.lookup import matching
from manifold_core.arrays import Floats, Integers
from manifold_core.data.dataset import Dataset
from manifold_core.errors import SettingError
from manifold_core.ui.figures import theme
from manifold_core.wording import listed, quoted

# A point's colour is sent as one byte. Beyond this many classes, the rarest share an entry.
MAX_CLASSES = 200
# Whole numbers with more values than the palette has colours are drawn on a scale.
_MAX_WHOLE_NUMBER_CLASSES = 10
# Up to this many features are listed before the table's other columns.
_FEW_FEATURES = 50
# A colour scale is drawn in this many steps.
_STEPS = 64
# Unselected points turn grey as well as faint, since a crowd of faint points adds up to its full
# colour. On a colour scale they keep their colour and shrink instead, so that a feature's values
# can still be read outside the selection.
_UNSELECTED_CLASSES = {"color": "#9aa0aa", "opacity": 0.25, "scale": 1}
_UNSELECTED_SCALE = {"opacity": 0.3, "scale": 0.6}
ROW_ORDER, LOCAL_ERROR = "Row order", "Local error"


@dataclass(frozen=True)
class Colouring:
    title: str
    values: Floats
    """One for each row: a number, or the index of its class. NaN where the cell is blank."""
    classes: tuple[str, ...] = ()
    scale: tuple[str, ...] = theme.SEQUENTIAL
    limits: tuple[float, float] | None = None

    @property
    def extent(self) -> tuple[float, float]:
        known = self.values[np.isfinite(self.values)]
        return self.limits or ((float(known.min()), float(known.max())) if len(known) else (0, 1))

    def marks(self, rows: Integers) -> Integers:
        """For each of `rows`, its place in `inks` and `symbols`."""
        values, blank = self.values[rows], len(self.inks) - 1
        if not self.classes:
            low, high = self.extent
            shares = (values - low) / (high - low) if high > low else 0 * values + 0.5
            values = np.round(np.clip(shares, 0, 1) * (_STEPS - 1))
        return np.where(np.isnan(values), blank, values).astype(np.intp)

    @property
    def inks(self) -> list[str]:
        """A colour for each class, or each step of the scale, and a last one for blanks."""
        if self.classes:
            return [*islice(cycle(theme.CLASSES), len(self.classes)), theme.GREY]
        return [*_steps_of(self.scale), theme.GREY]

    @property
    def symbols(self) -> list[str]:
        """When the colours of classes run out they repeat, with the next symbol."""
        laps = np.arange(len(self.classes)) // len(theme.CLASSES) % len(theme.SYMBOLS)
        own = [theme.SYMBOLS[lap] for lap in laps]
        return own + ["circle"] * (len(self.inks) - len(own))

    def of_points(self, drawn: Integers) -> dict[str, Any]:
        """The part of `describe` that has an entry for each point."""
        return {
            "values": theme.packed(self.values[drawn], "f4" if self.classes else "f8"),
            "marks": theme.packed(self.marks(drawn), "u1"),
        }

    def describe(self, drawn: Integers) -> dict[str, Any]:
        """Describe the colours for the linked views. `key` is the legend, as empty traces."""
        return {
            "title": self.title,
            "classes": self.classes,
            "inks": self.inks,
            "symbols": self.symbols,
            "unselected": _UNSELECTED_CLASSES if self.classes else _UNSELECTED_SCALE,
            "key": self._key(has_blanks=bool(np.isnan(self.values[drawn]).any())),
            **self.of_points(drawn),
        }

    def _key(self, *, has_blanks: bool) -> list[dict[str, Any]]:
        names = [*self.classes, "blank"] if has_blanks else self.classes
        inks = self.inks if self.classes else [theme.GREY]
        key: list[dict[str, Any]] = [
            {"name": name, "mode": "markers", "marker": {"color": ink, "symbol": symbol, "size": 9}}
            for name, ink, symbol in zip(names, inks, self.symbols, strict=False)
        ]
        if self.classes:
            return key
        low, high = self.extent
        scale: dict[str, Any] = {"color": [low], "cmin": low, "cmax": high, "showscale": True}
        scale["colorscale"] = theme.colour_scale(self.scale)
        scale["colorbar"] = {"thickness": 12, "outlinewidth": 0}
        return [{"mode": "markers", "marker": scale, "showlegend": False}, *key]


@cache
def _steps_of(scale: tuple[str, ...]) -> list[str]:
    stops = np.array([[*bytes.fromhex(stop[1:])] for stop in scale])
    places = np.linspace(0, len(stops) - 1, _STEPS)
    channels = [np.interp(places, range(len(stops)), channel) for channel in stops.T]
    return [f"#{row.tobytes().hex()}" for row in np.column_stack(channels).round().astype(np.uint8)]


def colour_choices(dataset: Dataset) -> list[str]:
    """Every name that `colouring` takes but the pixels of images, with the default first."""
    label = [dataset.label_name or "Label"] if dataset.labels is not None else []
    genes = dataset.all_features.names if dataset.all_features else []
    features = {*dataset.feature_names, *genes}
    columns = [] if dataset.table is None else dataset.table.columns.tolist()
    others = [str(name) for name in columns if name not in features]
    measured = [*dataset.feature_names, *genes] if dataset.images is None else []
    # In a wide table, the other columns would be lost behind all the features.
    first = len(measured) if len(measured) <= _FEW_FEATURES else int(not label)
    rest = [*measured[:first], ROW_ORDER, *others, *measured[first:]]
    return list(dict.fromkeys([*label, *dataset.truth_names, *rest]))


def colouring(dataset: Dataset, name: str | None = None) -> Colouring:
    """Colour by the label, a true coordinate, a feature or a column; without a name, the default.

    The local error belongs to a fit (see `error_colouring`), so here it gives the default too.
    """
    if dataset.labels is not None and name in (None, dataset.label_name or "Label"):
        return of_values(dataset.label_name or "Label", dataset.labels, most_classes=MAX_CLASSES)
    if name is None:
        return colouring(dataset, colour_choices(dataset)[0])
    if dataset.truth is not None and name in dataset.truth_names:
        return Colouring(name, dataset.truth[:, dataset.truth_names.index(name)])
    if name in dataset.feature_names:
        return Colouring(name, dataset.X[:, dataset.feature_names.index(name)])
    if (genes := dataset.all_features) and name in genes.names:
        return Colouring(name, column_of(genes, genes.names.index(name)))
    if dataset.table is not None and name in dataset.table.columns:
        column = dataset.table[name]
        return of_values(name, column if dataset.kept is None else column.iloc[dataset.kept])
    if name == ROW_ORDER:
        return Colouring(ROW_ORDER, np.arange(1.0, len(dataset.X) + 1))
    if name == LOCAL_ERROR:
        return colouring(dataset)
    choices = [*colour_choices(dataset), LOCAL_ERROR]
    alike = [choices[place] for place in matching(choices, name)]
    raise SettingError(f"There is no colour {quoted(name)}. Try {listed(alike or choices, 12)}.")


def error_colouring(lost: Floats) -> Colouring:
    return Colouring("Share of neighbours lost", lost, scale=theme.ERROR, limits=(0, 1))


def of_values(
    title: str, values: ArrayLike, most_classes: int = _MAX_WHOLE_NUMBER_CLASSES
) -> Colouring:
    """Text and a few whole numbers are classes; other numbers get a scale."""
    cells = pd.Series(values).replace("", None)
    numbers = pd.to_numeric(cells, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    present = cells.notna().to_numpy()
    numeric = bool(np.isfinite(numbers[present]).all())
    if numeric and (cells.nunique() > most_classes or (numbers[present] % 1).any()):
        return Colouring(title, numbers)
    codes, found = pd.factorize(cells)
    names = [f"{value:.15g}" if isinstance(value, float) else str(value) for value in found]
    if len(names) > MAX_CLASSES:
        order = np.argsort(-np.bincount(codes[present]), kind="stable")[: MAX_CLASSES - 1]
    elif numeric:
        order = np.argsort(pd.to_numeric(found).to_numpy(dtype=float))
    else:
        order = np.array(sorted(range(len(names)), key=lambda i: _natural(names[i])))
    place = np.full(len(names) + 1, float(len(order)))
    place[order], place[-1] = np.arange(len(order)), np.nan
    rest = ("all others",) if len(order) < len(names) else ()
    return Colouring(title, place[codes], (*(names[i] for i in order), *rest))


def _natural(name: str) -> tuple[str, int, str]:
    """Sorts s2 before s10."""
    stem = name.rstrip("0123456789")
    return stem.casefold(), len(name), name
