"""The linked views in a notebook, with no server."""

import html
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.utils import check_array

from manifold_core.data.dataset import Dataset
from manifold_core.data.offers import reason
from manifold_core.errors import DataError, SettingError
from manifold_core.export.paper import drawn
from manifold_core.export.paper.content import FigureContent
from manifold_core.export.paper.style import Style
from manifold_core.notes import prefixed
from manifold_core.pipeline import Result, Settings, embed, prepare
from manifold_core.ui.figures import captions, scene
from manifold_core.ui.figures.colouring import colouring
from manifold_core.ui.figures.single_page import single_page
from manifold_core.ui.figures.spectrum import spectrum_figure
from manifold_core.ui.link import MAX_PANELS


@dataclass(frozen=True, eq=False, repr=False)
class Views:
    """What `show` returns. As the last value of a notebook's cell, it draws itself."""

    content: FigureContent

    @property
    def results(self) -> list[Result]:
        return list(self.content.results.values())

    def save(self, path: str | PathLike[str], **style: Any) -> None:
        """Write the live views as .html, or one figure as .pdf, .svg or .png; see `Style`."""
        file = Path(path)
        kind = file.suffix.lower().removeprefix(".")
        if kind == "html":
            file.write_text(self._page(), encoding="utf-8")
            return
        drawing = drawn(self.content, Style(**style), kind)
        file.write_bytes(drawing.content)
        for note in drawing.notes:
            warnings.warn(note, stacklevel=2)

    def _page(self) -> str:
        content = self.content
        titles = _titles([result.settings for result in self.results])
        notes = [
            prefixed(f"{title}: ", reason(note))
            for title, result in zip(titles, self.results, strict=True)
            for note in (*result.notes, *result.scores.notes)
        ]
        proportions = any(result.settings.true_proportions for result in self.results)
        data = {
            "scene": {
                "points": content.points,
                "panels": content.panels,
                "height": "24rem",
                "unroll": True,
            },
            "charts": [*filter(None, map(spectrum_figure, self.results, titles))],
            "notes": [
                *notes,
                *content.prepared.notes,
                *content.prepared.scoring_notes(proportions),
            ],
        }
        return single_page(content.prepared.dataset.name, data)

    def _repr_html_(self) -> str:
        # A frame of its own keeps the notebook's styles and scripts apart from ours.
        return (
            f'<iframe title="Linked views" srcdoc="{html.escape(self._page())}" '
            'style="width: 100%; height: 46rem; border: 0"></iframe>'
        )

    def __repr__(self) -> str:
        titles = ", ".join(panel["title"] for panel in self.content.panels)
        return f"<Linked views of {titles}. Outside a notebook, call .save('views.html').>"


def show(X: Any, methods: Any, colour: Any = None) -> Views:
    """Fit up to four methods, and draw them beside the input as linked views.

    Parameters
    ----------
    X : an array, a sparse matrix or a data frame, which is used as it is, or a data set from
        `load`, which is prepared as in the app.
    methods : scikit-learn style transformers, which are left unfitted, or keys such as "isomap".
    colour : a value for each row, or the name of a column. Only a method that needs labels, or is
        `supervised`, is given those values.

    >>> from manifold_core import LLE, LPP
    >>> views = show(np.random.RandomState(0).rand(60, 3), [LLE(), LPP()])
    >>> [result.coordinates.shape for result in views.results]
    [(60, 2), (60, 2)]
    """
    listed = methods if isinstance(methods, list | tuple) else [methods]
    if not 1 <= len(listed) <= MAX_PANELS:
        raise SettingError(f"Give between 1 and {MAX_PANELS} methods, not {len(listed)}.")
    settings = [Settings.of(method) for method in listed]
    dataset = X if isinstance(X, Dataset) else _dataset_of(X)
    if not (colour is None or isinstance(colour, str)):
        dataset, colour = _labelled(dataset, colour), None
    shades = colouring(dataset, colour)
    prepared = prepare(dataset)
    results = {f"panel-{place}": embed(prepared, one) for place, one in enumerate(settings, 1)}

    titled = dict(zip(results, zip(_titles(settings), results.values(), strict=True), strict=True))
    panels = scene.fitted_panels(prepared, titled, range(3), colour)
    for panel in panels[1:]:
        panel["subtitle"] += f" · {captions.score(results[panel['key']].scores)}"
    points = scene.shared_points(prepared, scene.drawn_rows(prepared), shades)
    return Views(FigureContent(prepared, points, panels, results))


def _dataset_of(X: Any) -> Dataset:
    """X as a data set. Unlike `load`, this guesses nothing, so methods get what `fit` would get."""
    try:
        values = check_array(X.toarray() if issparse(X) else X, dtype=np.float64, input_name="X")
    except (TypeError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise DataError(
            f"X must be a table of finite numbers; `load` reads other tables. {cause}"
        ) from error
    samples, features = values.shape
    columns = getattr(X, "columns", [f"x{column}" for column in range(features)])
    names = X.index if hasattr(X, "iloc") else range(samples)
    return Dataset("Data", values, [*map(str, columns)], [*map(str, names)])


def _labelled(dataset: Dataset, colour: Any) -> Dataset:
    values = np.asarray(colour)
    if values.shape != (len(dataset.X),):
        raise SettingError(
            f"colour needs one value for each of the {len(dataset.X):,} rows, "
            f"but its shape is {values.shape}."
        )
    return replace(dataset, labels=values, label_name=str(getattr(colour, "name", None) or "Label"))


def _titles(settings: Sequence[Settings]) -> list[str]:
    """A title for each panel. If a method appears twice, it names the parameters that differ."""
    return [
        ", ".join(
            [one.title, *(f"{name}={value}" for name, value in one.differences(settings).items())]
        )
        for one in settings
    ]
