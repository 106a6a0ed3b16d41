"""What a figure for a paper shows, and its caption."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from string import ascii_lowercase
from typing import Any

import numpy as np

from manifold_core.arrays import Integers, Mask
from manifold_core.export.paper.style import Style
from manifold_core.pipeline import Prepared, Result
from manifold_core.ui.figures import captions, scene
from manifold_core.ui.figures.theme import unpacked

_SPECTRA = (
    "In a spectrum, filled dots are the eigenvalues used, open dots the next ones, and a cross "
    "the trivial solution."
)


@dataclass(frozen=True, eq=False)
class FigureContent:
    """The panels of the linked views and their fits. `Style` says how they are drawn."""

    prepared: Prepared
    points: dict[str, Any]
    """See `scene.shared_points`."""
    panels: Sequence[scene.Panel]
    results: Mapping[str, Result]
    """The fits, by the key of their panel."""
    selected: Integers | None = None
    """The selected rows of the data. The others are drawn faint."""
    about_data: str = field(init=False)
    about_colour: str = field(init=False)

    def __post_init__(self) -> None:
        # These sentences need the data set's table, which is not sent along to a worker process.
        object.__setattr__(self, "about_data", captions.data(self.prepared))
        title = self.colour_of(self.panels[-1])["title"]
        object.__setattr__(self, "about_colour", captions.colour(self.prepared, title))

    @property
    def rows(self) -> Integers:
        return unpacked(self.points["rows"])

    @property
    def in_selection(self) -> Mask:
        """Whether each drawn point is selected. Without a selection, all count as selected."""
        return np.isin(self.rows, self.rows if self.selected is None else self.selected)

    def shown(self, style: Style) -> dict[str, scene.Panel]:
        """The panels by their letters. A lone panel needs none."""
        panels = [panel for panel in self.panels if style.input or panel["key"] != "input"]
        return dict(zip(ascii_lowercase if len(panels) > 1 else [""], panels, strict=False))

    def colour_of(self, panel: scene.Panel) -> dict[str, Any]:
        colour: dict[str, Any] = panel.get("colour") or self.points["colour"]
        return colour

    def caption(self, style: Style) -> str:
        sentences: list[str | None] = [
            self.about_data,
            captions.preparation(self.prepared),
        ]
        for letter, panel in self.shown(style).items():
            if letter:
                sentences.append(f"({letter})")
            sentences += [self._about(panel), panel.get("footnote")]
            sentences.append((panel.get("beyond") or {}).get("text"))
        sentences.append(self.about_colour)
        if style.spectra and any(one.eigenvalues is not None for one in self.results.values()):
            sentences.append(_SPECTRA)
        if self.points["count"] < self.points["total"]:
            sentences.append(f"A seeded sample of {self.points['count']:,} points is drawn.")
        if self.selected is not None:
            sentences.append(f"Points outside a selection of {len(self.selected):,} are faint.")
        return " ".join(filter(None, [*sentences, captions.software()]))

    def _about(self, panel: scene.Panel) -> str:
        if panel["key"] in self.results:
            return captions.fit(self.results[panel["key"]])
        detail = panel.get("message") or panel.get("subtitle", "")
        return f"{panel['title']}: {detail.replace(' · ', ', ').rstrip('.')}."
