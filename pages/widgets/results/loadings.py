"""What a linear method's axes are made of. It is plain HTML, so that a redraw costs little."""

import html
from collections.abc import Sequence
from pathlib import Path

import streamlit as st

from manifold_core.analysis.loadings import heaviest, loadings
from manifold_core.arrays import Floats, Integers
from manifold_core.export.tables import axis_names
from manifold_core.ui.figures import theme
from manifold_core.ui.figures.images import axis_picture, data_url
from pages.widgets.methods.fits import Fit

_LISTED = 8


def show(fit: Fit) -> None:
    if fit.result is None or not fit.settings.method_info.linear:
        return
    dataset = fit.result.prepared.dataset
    axes = zip(axis_names(fit.result), loadings(fit.result), strict=True)
    if dataset.images is None:
        title, key = "Heaviest features", "weight × standard deviation, relative to the largest"
        parts = [_bars(name, weights, dataset.feature_names) for name, weights in axes]
    else:
        tones = "red adds, blue subtracts" if dataset.images.ndim == 2 else "grey is zero"
        title, key = "Axes as images", f"weight × standard deviation; {tones}"
        if fit.result.prepared.X.shape[1] >= len(dataset.X):
            key += ". If they look like noise, try PCA first or a ridge."
        parts = [_picture(name, weights, dataset.images) for name, weights in axes]
    st.html(Path(__file__).with_suffix(".css"))
    st.html(
        f'<div class="lab-weights"><p><strong>{title}</strong> <span>{key}</span></p>'
        f"<div>{''.join(parts)}</div></div>"
    )


def _picture(axis: str, weights: Floats, layout: Integers) -> str:
    image = f'<img src="{data_url(axis_picture(weights, layout))}" alt="{axis} as an image">'
    return f"<figure>{image}<figcaption>{axis}</figcaption></figure>"


def _bars(axis: str, weights: Floats, features: Sequence[str]) -> str:
    rows = []
    for feature, share in heaviest(weights, _LISTED):
        name, ink = html.escape(features[feature]), theme.RED if share > 0 else theme.BLUE
        bar = f"margin-left:{50 + 50 * min(share, 0):.0f}%;width:{50 * abs(share):.0f}%"
        number = f"{share:+z.2f}".replace("-", "−")
        rows.append(
            f'<tr><th title="{name}">{name}</th>'
            f'<td><i style="{bar};background:{ink}"></i></td><td>{number}</td></tr>'
        )
    return f'<table class="lab-table"><caption>{axis}</caption>{"".join(rows)}</table>'
