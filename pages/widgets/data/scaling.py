"""The sidebar's steps of preparation."""

import streamlit as st

from manifold_core.data.dataset import Dataset
from manifold_core.data.prepare import Preparation
from pages.widgets.shell import state

_FEW_FEATURES = 20


def steps(dataset: Dataset) -> Preparation:
    if dataset.distances:
        return Preparation()
    return Preparation(
        log=state.get("log"),
        unit_rows=state.get("unit_rows"),
        most_variable=state.get("most_variable") or None,
        standardise=_standardised(dataset),
        pca=state.get("pca") or None,
    )


def _standardised(dataset: Dataset) -> bool:
    chosen: bool | None = state.get("standardise")
    return dataset.mixed_units if chosen is None else chosen


def controls(dataset: Dataset) -> None:
    if dataset.distances:
        st.caption("A table of distances is used as it is.")
        return
    state.bound(
        st.toggle,
        "Standardise",
        "standardise",
        shown=_standardised(dataset),
        help="Give each feature mean 0 and variance 1, so that units do not decide.",
    )
    state.bound(st.toggle, "log(1+x)", "log", help="Tames counts and other long-tailed values.")
    state.bound(
        st.toggle,
        "Unit-length rows",
        "unit_rows",
        help="Compare directions only, ignoring brightness or depth of sequencing.",
    )
    if (features := dataset.X.shape[1]) > _FEW_FEATURES or state.get("most_variable"):
        state.bound(
            st.number_input,
            "Most variable features to keep",
            "most_variable",
            shown=min(state.get("most_variable"), features),
            min_value=0,
            max_value=features,
            step=50,
            help="Those with the largest variance, after the logarithm. 0 keeps them all.",
        )
    most = min(*dataset.X.shape, 10_000)
    state.bound(
        st.number_input,
        "PCA first, to this many components",
        "pca",
        shown=min(state.get("pca"), most),
        min_value=0,
        max_value=most,
        help="Removes noise and speeds up wide data. 0 leaves PCA out.",
    )
