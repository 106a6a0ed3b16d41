"""The sidebar's choice of data, and the prepared data set that follows from it."""

from collections.abc import Hashable

import streamlit as st

from manifold_core.data import limits
from manifold_core.data.builtin import BUILTINS, builtin, download_olivetti
from manifold_core.data.dataset import Dataset
from manifold_core.errors import DataError, LabError
from manifold_core.export.script import Origin
from manifold_core.pipeline import CACHE, Prepared, prepare
from manifold_core.ui.link import UPLOAD
from manifold_core.ui.server import limits as server_limits
from pages.widgets import (
    file_choices,
    groups,
    held,
    messages,
    question,
    scaling,
    state,
    upload,
    uploader,
)

_SIZES = (100, 200, 300, 500, 800, 1000, 1500, 2000, 3000, 5000, 10_000, 20_000, 50_000, 100_000)
_MAX_LISTED_FEATURES = 200


def sidebar(on_data_page: bool = False, stand_in: str | None = None) -> Prepared:
    """Draw the data controls. Raises a LabError, which the frame shows, if there are no data.

    Where the reading of a file is in doubt, the page ends in that question.
    `stand_in` is a built-in set to show on this page only, with scaling of its own.
    """
    before = upload.shown() if "stand-in" in st.session_state else None
    st.session_state["stand-in"] = stand_in
    if before not in (None, upload.shown()):
        held.swap_settings(before, upload.shown())
    held.save_settings(upload.shown())
    with st.sidebar:
        picker, details = st.container(), st.container()
        uploader.sidebar(on_data_page)
        with picker:
            _picker()
        if upload.draft() or upload.shown() not in (*BUILTINS, UPLOAD):
            file_choices.keep()
        dataset = _dataset()
        if not on_data_page:
            dataset = groups.applied(dataset, _samples(dataset))
        steps = scaling.steps(dataset)
        with details:
            with st.expander("Size, noise and scaling" if _generated() else "Features and scaling"):
                if _generated():
                    _generator_controls()
                _feature_picker(dataset)
                scaling.controls(dataset)
            if in_force := steps.described():
                st.caption(f"In force: {', '.join(in_force)}.")
            if _generated() and state.get("n") > _size():
                st.caption(f"This set stops at {_size():,} points here.")
    own = upload.current()
    if not on_data_page and own and own.digest == upload.shown() and question.ask(own):
        raise messages.AwaitingChoice
    with messages.working():
        return state.remembered("prepared", (dataset, steps), lambda: prepare(dataset, steps))


def _samples(dataset: Dataset) -> Hashable:
    """Stays equal for as long as the data set has the same samples."""
    if options := dataset.read_options:
        return upload.shown(), options.sheet, options.samples_in
    return upload.shown(), _generated() and (_size(), state.get("seed"))


def origin() -> Origin:
    """The chosen data, as a script would name them."""
    if upload.shown() not in BUILTINS and (own := upload.current()):
        labels = own.labels_file and _beside_the_script(own.labels_file[0])
        return Origin(_beside_the_script(own.filename), {"labels_file": labels})
    recipe = {"size": _size(), "noise": state.get("noise"), "seed": state.get("seed")}
    return Origin(upload.shown(), recipe if _generated() else {})


def _beside_the_script(filename: str) -> str:
    """`load` would take a leading tilde for someone's home folder."""
    return f"./{filename}" if filename.startswith("~") else filename


def summary() -> str:
    entry = BUILTINS.get(upload.shown())
    return entry.summary if entry else "Your file, or a built-in set."


def _generated() -> bool:
    return upload.shown() in BUILTINS and BUILTINS[upload.shown()].max_size is not None


def _picker() -> None:
    titles = {key: entry.title for key, entry in BUILTINS.items()}
    own = upload.current()
    files = held.files() | ({own.digest: own} if own else {})
    names = [file.filename for file in files.values()]
    for digest, file in sorted(files.items(), key=lambda pair: (pair[1].filename, pair[0])):
        twin = f" ({digest[:4]})" if names.count(file.filename) > 1 else ""
        titles[digest] = f"Your file: {file.filename}{twin}"
    titles.setdefault(upload.shown(), "Your file")
    state.bound(
        st.selectbox,
        "Data",
        "data",
        shown=upload.shown(),
        options=list(titles),
        format_func=titles.get,
        store=upload.choose_data,
        help=summary(),
    )


def _largest() -> int:
    return min(BUILTINS[upload.shown()].max_size or 0, limits.MAX_GENERATED_ROWS)


def _size() -> int:
    size: int = state.get("n")
    return min(size, _largest()) if _generated() else size


def _dataset() -> Dataset:
    name = upload.shown()
    if name not in BUILTINS:
        if own := upload.current():
            return own.reading.dataset
        shared = server_limits.current().shared
        lasts = "its tab is reloaded or two minutes offline" if shared else "the app is stopped"
        raise DataError(
            "This view was made with an uploaded file, which is not here: links never hold data, "
            f"and an upload is gone once {lasts}. Upload the file in the sidebar to see the same "
            "view. The browser that it was made in remembers its columns' roles and its colour."
        )
    recipe = (name, _size(), state.get("noise"), state.get("seed")) if _generated() else (name,)
    try:
        return state.remembered(
            "builtin", recipe, lambda: CACHE.get(("builtin", *recipe), lambda: builtin(*recipe))
        )
    except LabError:
        if name == "olivetti" and st.button(
            "Download the faces",
            type="primary",
            help="scikit-learn fetches about 4 MB from the internet, once.",
        ):
            with st.spinner("Downloading…"):
                download_olivetti()
            st.rerun()
        raise


def _generator_controls() -> None:
    state.bound(
        st.select_slider,
        "Points",
        "n",
        shown=_size(),
        options=sorted({_size(), *(size for size in _SIZES if size <= _largest())}),
        format_func="{:,}".format,
        help="How many points are drawn from the shape.",
    )
    state.bound(
        st.slider,
        "Noise",
        "noise",
        min_value=0.0,
        max_value=2.0,
        step=0.05,
        help="The standard deviation added to each coordinate. The shapes are about 20 wide.",
    )
    state.bound(
        st.number_input,
        "Seed",
        "seed",
        min_value=0,
        max_value=2**32 - 1,
        help="Another seed draws other points from the same shape.",
    )


def _feature_picker(dataset: Dataset) -> None:
    own = upload.current()
    if upload.shown() in BUILTINS or own is None or dataset.distances:
        return
    numeric = [column.name for column in own.reading.columns if column.numeric]
    if len(numeric) <= _MAX_LISTED_FEATURES:
        state.bound(
            st.multiselect,
            "Features",
            "features",
            shown=list(own.reading.dataset.feature_names),
            options=numeric,
            store=upload.choose_features,
            help="The columns that distances are measured on.",
        )
