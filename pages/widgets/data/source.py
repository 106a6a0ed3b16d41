"""The sidebar's choice of data, and the prepared data set that follows from it."""

from collections.abc import Hashable
from pathlib import PurePath

import streamlit as st

from manifold_core.data import limits
from manifold_core.data.builtin import BUILTINS, builtin, download_olivetti
from manifold_core.data.dataset import Dataset
from manifold_core.errors import DataError, LabError
from manifold_core.export.script import Origin
from manifold_core.methods import plugins
from manifold_core.pipeline import CACHE, Prepared, prepare
from pages.widgets.data import file_choices, question, scaling, upload, upload_box
from pages.widgets.selections import groups
from pages.widgets.shell import address, messages, state

_SIZES = (100, 200, 300, 500, 800, 1000, 1500, 2000, 3000, 5000, 10_000, 20_000, 50_000, 100_000)
_MAX_LISTED_FEATURES = 200
_builtin = CACHE.memoised(builtin)


def sidebar(on_data_page: bool = False, stand_in: str | None = None) -> Prepared:
    """Draw the data controls. Raises a LabError, which the frame shows, if there are no data.

    Where the reading of a file is in doubt, the page ends in that question.
    `stand_in` is a built-in set to show on this page only, with scaling of its own.
    """
    workspace = state.workspace()
    workspace.show(stand_in)
    with st.sidebar:
        picker, details = st.container(), st.container()
        upload_box.sidebar(on_data_page)
        with picker:
            _picker()
            if workspace.draft or workspace.entry.file:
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
    entry = workspace.entry
    if not on_data_page and entry.file and question.ask(entry.file):
        raise messages.AwaitingChoice
    with messages.working():
        prepared = state.remembered("prepared", (dataset, steps), lambda: prepare(dataset, steps))
    if entry.file:
        entry.data_keys.add(prepared.data_key)
    return prepared


def _shown() -> str:
    return state.workspace().shown


def _samples(dataset: Dataset) -> Hashable:
    """Stays equal for as long as the data set has the same samples."""
    if options := dataset.read_options:
        return options.sheet, options.samples_in
    return _generated() and (_size(), state.get("seed"))


def origin() -> Origin:
    """The chosen data and the plugins, as a script would name them."""
    # A visitor is not told the server's folders.
    files = [PurePath(path).name for path in plugins.loaded()]
    if own := state.workspace().entry.file:
        labels = own.labels_file and _beside_the_script(own.labels_file[0])
        return Origin(_beside_the_script(own.filename), {"labels_file": labels}, plugins=files)
    recipe = {"size": _size(), "noise": state.get("noise"), "seed": state.get("seed")}
    return Origin(_shown(), recipe if _generated() else {}, plugins=files)


def _beside_the_script(filename: str) -> str:
    """`load` would take a leading tilde for someone's home folder."""
    return f"./{filename}" if filename.startswith("~") else filename


def summary() -> str:
    entry = BUILTINS.get(_shown())
    return entry.summary if entry else "Your file, or a built-in set."


def _generated() -> bool:
    return _shown() in BUILTINS and BUILTINS[_shown()].max_size is not None


def _picker() -> None:
    titles = {key: entry.title for key, entry in BUILTINS.items()}
    files = state.workspace().files
    names = [file.filename for file in files.values()]
    for digest, file in sorted(files.items(), key=lambda pair: (pair[1].filename, pair[0])):
        twin = f" ({digest[:4]})" if names.count(file.filename) > 1 else ""
        titles[digest] = f"Your file: {file.filename}{twin}"
    titles.setdefault(_shown(), "Your file")
    state.bound(
        st.selectbox,
        "Data",
        "data",
        shown=_shown(),
        options=list(titles),
        format_func=titles.get,
        store=state.workspace().choose,
        help=summary(),
    )


def _largest() -> int:
    return min(BUILTINS[_shown()].max_size or 0, limits.MAX_GENERATED_ROWS)


def _size() -> int:
    size: int = state.get("n")
    return min(size, _largest()) if _generated() else size


def _dataset() -> Dataset:
    name = _shown()
    if name not in BUILTINS:
        if own := state.workspace().entry.file:
            return own.reading.dataset
        raise DataError(
            "This view was made with an uploaded file, which is not here or was removed. Links "
            f"never hold files, and {address.how_long_work_lasts()}. Upload the file in the "
            "sidebar to go on with the same settings."
        )
    recipe = (name, _size(), state.get("noise"), state.get("seed")) if _generated() else (name,)
    try:
        return state.remembered("builtin", recipe, lambda: _builtin(*recipe))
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
    own = state.workspace().entry.file
    if own is None or dataset.distances:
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
