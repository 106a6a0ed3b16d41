"""What a selection holds: its classes, and the features or the image that set it apart."""

import html

import numpy as np

from manifold_core.analysis.contrast import Contrast
from manifold_core.arrays import Integers
from manifold_core.data.dataset import Dataset
from manifold_core.ui.figures.colouring import Colouring
from manifold_core.ui.figures.distributions import INKS, distributions_svg
from manifold_core.ui.figures.images import axis_picture, data_url, mean_images
from manifold_core.wording import counted
from pages.widgets.shell import choices

_LISTED = 8
# With fewer rows in a group, chance makes large effect sizes, and a sentence warns of that.
_FEW_ROWS = 5


def markup(dataset: Dataset, found: Contrast, classes: Colouring, other: str, colour: str) -> str:
    """`other` says what the selection is compared with, and `colour` is the feature on show."""
    parts = [_classes(classes, found.groups)] if classes.classes else []
    selected, others = (
        f'<span style="color:{ink}">■</span> {html.escape(name)} ({len(rows):,})'
        for ink, name, rows in zip(INKS, ("the selection", other), found.groups, strict=True)
    )
    about = [f"{selected} against {others}."]
    if dataset.images is not None:
        parts.append(_images(found, dataset.images, other))
        tones = "red is brighter in the selection and blue darker"
        about.append(f"In the difference, {tones if dataset.images.ndim == 2 else 'grey is zero'}.")
    elif not dataset.distances:
        parts += [_features(found, sign, colour) for sign in (1, -1)]
        means = "means of log(1+x)" if found.log else "means"
        about.append(
            f"The number is the effect size: the difference of the {means}, in standard "
            "deviations. Click a feature to colour by it. There are no p-values, since a group "
            "that was chosen by eye always differs."
        )
        if (fewest := min(map(len, found.groups))) < _FEW_ROWS:
            about.append(
                f"With only {counted(fewest, 'row')} in a group, chance can make large effects."
            )
    return f'<div class="lab-findings">{"".join(parts)}<p>{" ".join(about)}</p></div>'


def _classes(classes: Colouring, groups: tuple[Integers, Integers]) -> str:
    """Blank cells count as a last class."""
    names = [*classes.classes, "blank"]
    codes = np.nan_to_num(classes.values, nan=len(classes.classes)).astype(int)
    counts = np.array([np.bincount(codes[rows], minlength=len(names)) for rows in groups])
    shares = counts / counts.sum(axis=1, keepdims=True)
    present = np.argsort(-counts[0], kind="stable")[: np.count_nonzero(counts[0])]
    listed = present if len(present) <= _LISTED else present[: _LISTED - 1]
    rows = []
    for code in listed:
        name, (own, other) = html.escape(names[code]), shares[:, code]
        bars = "".join(
            f'<i style="width:{share:.1%};background:{ink}"></i>'
            for share, ink in zip((own, other), INKS, strict=True)
        )
        rows.append(
            f'<tr><th title="{name}" style="width:52%">{name}</th>'
            f'<td title="{own:.0%} of the selection, {other:.0%} of the others">{bars}</td>'
            f'<td class="lab-number">{counts[0, code]:,}</td></tr>'
        )
    if len(rest := present[len(listed) :]):
        rows.append(
            f"<tr><th>{len(rest)} more classes</th><td></td><td>{counts[0, rest].sum():,}</td></tr>"
        )
    return _table(f"Classes of {html.escape(classes.title)}", rows)


def _features(found: Contrast, sign: int, colour: str) -> str:
    rows = []
    for feature in found.strongest(_LISTED, sign).tolist():
        name, effect = found.features.names[feature], found.effects[feature]
        size = "∞" if np.isinf(effect) else f"{abs(effect):.{2 if abs(effect) < 100 else 0}f}"
        rows.append(
            f'<tr><th style="width:48%">{choices.button(feature, name, name == colour)}</th>'
            f"<td>{distributions_svg(found.values(feature))}</td>"
            f'<td class="lab-number">{"+" if sign > 0 else "−"}{size}</td></tr>'
        )
    title = f"{'Higher' if sign > 0 else 'Lower'} in the selection"
    return _table(title, rows or ["<tr><th>No feature</th></tr>"])


def _images(found: Contrast, layout: Integers, other: str) -> str:
    difference = axis_picture(np.nan_to_num(found.means[0] - found.means[1]), layout)
    titles = "Mean of the selection", f"Mean of {html.escape(other)}", "Difference"
    figures = [
        f'<figure><img src="{data_url(pixels)}" alt="{title}">'
        f"<figcaption>{title}</figcaption></figure>"
        for pixels, title in zip(
            [*mean_images(found.means, layout), difference], titles, strict=True
        )
    ]
    return f'<div class="lab-means">{"".join(figures)}</div>'


def _table(caption: str, rows: list[str]) -> str:
    return f'<table class="lab-table"><caption>{caption}</caption>{"".join(rows)}</table>'
