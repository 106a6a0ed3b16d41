"""The sidebar of the recognition page, and the study that it stands for."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from manifold_core.analysis.recognition.protocol import (
    CLASSIFIERS,
    DIMENSION,
    TUNING,
    TUNING_TITLES,
    Entry,
    Protocol,
    entry_with,
    linked_setting,
    name_of,
    read_setting,
    settings_named,
    short_name,
    value_text,
)
from manifold_core.analysis.recognition.ranges import range_of, tunable_parameters
from manifold_core.analysis.recognition.trial import dimensions
from manifold_core.data.builtin import BUILTINS, MIN_SIZE, builtin
from manifold_core.errors import SettingError
from manifold_core.methods.registry import recognition_entries
from manifold_core.parameters import PARAMETERS
from manifold_core.pipeline import Prepared, Settings
from manifold_core.ui.link import UPLOAD
from pages.widgets.data import source, upload
from pages.widgets.methods import controls
from pages.widgets.shell import messages, state

_SPLITS = {"share": "Share", "count": "Number per class"}
_UNTUNED_STUDY_FIELDS = (
    *("judged", "judged_ridge", "split_by", "share", "per_class", "splits", "split_seed"),
    *("classifier", "voters", "top", "zoom"),
)
"""A stored link that has one of these, but no `choose`, holds an untuned study."""


def set_default_tuning() -> None:
    """Studies are tuned, except those of stored links, which keep the results that they had."""
    values, opened = state.values(), state.workspace().visit.stored_link_to
    if values.get("choose") is None:
        stored = opened == state.page() or (opened and values.keys() & _UNTUNED_STUDY_FIELDS)
        state.put(choose="test" if stored else "tuned")


def labelled_source() -> tuple[Prepared, str | None]:
    """Draw the data controls. Also gives the name of a chosen set that digits stand in for."""
    chosen, unlabelled = state.values().get("data"), _unlabelled()
    return source.sidebar(stand_in="digits" if unlabelled else None), chosen and unlabelled


def _unlabelled() -> str | None:
    name = state.get("data")
    if name == UPLOAD:
        own = upload.current()
        return own.filename if own and own.reading.dataset.labels is None else None
    entry = BUILTINS[name]
    return entry.title if entry.max_size and builtin(name, MIN_SIZE).labels is None else None


def bound(widget: Callable[..., Any], label: str, name: str, **options: Any) -> Any:
    """`state.bound` for a link field. A multiselect needs its tuple as a list."""
    value = state.get(name)
    shown = list(value) if isinstance(value, tuple) else value
    return state.bound(widget, label, name, shown=shown, **options)


def method_picker() -> list[str]:
    chosen = bound(
        st.multiselect,
        "Methods",
        "judged",
        options=list(recognition_entries()),
        format_func=lambda key: name_of(settings_named(key)),
        help="The methods that can place test rows.",
    )
    return list(dict.fromkeys(chosen))


def protocol_controls(prepared: Prepared) -> Protocol:
    share, per_class, voters = 50, None, 1
    choose = bound(
        st.radio,
        "Settings",
        "choose",
        options=TUNING,
        format_func=lambda key: TUNING_TITLES[TUNING[key]],
        help="Tuning gives every method its best chance without a look at the test rows. With "
        "fixed settings, only the dimension is tuned. Many papers fix the settings and report the "
        "best dimension on the test curve, which flatters.",
    )
    by = bound(
        st.radio,
        "Train on",
        "split_by",
        options=_SPLITS,
        format_func=_SPLITS.get,
        horizontal=True,
        help="How much of each class is used for training.",
    )
    if by == "share":
        share = bound(
            st.slider,
            "Training share",
            "share",
            min_value=5,
            max_value=95,
            step=5,
            format="%d%%",
            help="Of each class; the rest is tested.",
        )
    else:
        rows = "rows" if prepared.dataset.images is None else "images"
        per_class = bound(
            st.number_input,
            f"Training {rows} per class",
            "per_class",
            min_value=1,
            max_value=50_000,
            help="The rest of each class is tested.",
        )
    splits = bound(
        st.slider,
        "Splits",
        "splits",
        min_value=1,
        max_value=50,
        help="Each draws other training rows from every class, and tests on the rest.",
    )
    classifier = bound(
        st.radio,
        "Classifier",
        "classifier",
        options=CLASSIFIERS,
        format_func=CLASSIFIERS.get,
        horizontal=True,
        help="The SVM has a Gaussian kernel and C=10, and is not tuned.",
    )
    if classifier == "knn":
        voters = bound(
            st.slider,
            "Neighbours that vote",
            "voters",
            min_value=1,
            max_value=15,
            help="The nearest training rows that decide a class.",
        )
    with st.expander("Dimensions, classes and seed"):
        top = bound(
            st.slider,
            "Highest dimension",
            "top",
            min_value=1,
            max_value=200,
            help="The curves run from 1 to here. Tuning goes further while the last is the best.",
        )
        smallest = bound(
            st.number_input,
            "Leave out classes below",
            "min_class",
            min_value=0,
            max_value=50_001,
            help="A class with fewer distinct rows than this takes no part.",
        )
        seed = bound(
            st.number_input,
            "Seed of the splits",
            "split_seed",
            min_value=0,
            max_value=2**32 - 1,
            help="Another seed draws other splits.",
        )
    return Protocol(
        splits=splits,
        seed=seed,
        share=share / 100,
        per_class=per_class,
        max_dimension=top,
        classifier=classifier,
        voters=voters,
        preparation=prepared.preparer.preparation,
        tune=TUNING[choose],
        min_class=smallest,
    )


def method_controls(prepared: Prepared, keys: list[str], protocol: Protocol) -> dict[str, Entry]:
    """The methods by their keys, each with what is fixed for it alone."""
    methods = {key: settings_named(key) for key in keys}
    if not methods:
        return {}
    with st.expander("Method settings"):
        if protocol.tune is not True:
            methods = _shared_controls(prepared, methods)
        _own_controls(prepared, methods, protocol)
    texts = state.get("judged_set")
    return {key: entry_with(key, settings, texts) for key, settings in methods.items()}


def _shared_controls(prepared: Prepared, methods: dict[str, Settings]) -> dict[str, Settings]:
    """The methods with the visitor's k and weights, which Explore shares, and this page's ridge."""
    keys = [settings.method for settings in methods.values()]
    left_out = ("spread", "n_components")
    controls.Controls(prepared, keys, live=False).main(without=left_out)
    ridge = bound(
        st.select_slider,
        "Ridge",
        "judged_ridge",
        options=sorted({*PARAMETERS["ridge"].steps, state.get("judged_ridge")}),
        format_func="{:g}".format,
        disabled=not any(settings.method_info.reads("ridge") for settings in methods.values()),
        help="Keeps LPP, NPE and SPP from fitting noise when features outnumber the rows.",
    )
    shared = ("n_neighbors", "reg", "weight", "t_scale", "kernel_width", "class_gap", "own")
    chosen = [controls.settings(prepared, key) for key in keys]
    return {
        key: replace(settings, ridge=ridge, **{name: getattr(asked, name) for name in shared})
        for (key, settings), asked in zip(methods.items(), chosen, strict=True)
    }


def _own_controls(prepared: Prepared, methods: dict[str, Settings], protocol: Protocol) -> None:
    """One method's settings. Each is left to the study until a value is picked or typed."""
    shown = state.values().get("settings of")
    key = state.bound(
        st.selectbox,
        "Fix settings of",
        "settings of",
        shown=shown if shown in methods else next(iter(methods)),
        options=list(methods),
        format_func=lambda key: name_of(methods[key]),
    )
    entry, searched = (
        entry_with(key, methods[key], state.get("judged_set")),
        tunable_parameters(methods[key]),
    )
    for parameter in dict.fromkeys([*searched, *methods[key].method_info.own, DIMENSION]):
        start = Entry(methods[key]).start.value(parameter.name)
        if parameter == DIMENSION:
            free = "Tuned" if protocol.tune else TUNING_TITLES[False]
            values = dimensions(min(protocol.max_dimension, prepared.X.shape[1]), 0)
        else:
            is_tuned = protocol.tune is True and parameter in searched
            free = "Tuned" if is_tuned else f"As for all: {value_text(start)}"
            values = list(range_of(parameter, start, prepared.X.shape).steps)
        fixed = value_text(entry.fixed[parameter.name]) if parameter.name in entry.fixed else free
        state.bound(
            st.selectbox,
            parameter.label,
            f"fixed {key} {parameter.name}",
            shown=fixed,
            options=list(dict.fromkeys([free, *map(value_text, values), fixed])),
            store=partial(_fix, key, short_name(parameter.name), free),
            accept_new_options=True,
            help=parameter.help or None,
        )


def _fix(key: str, name: str, free: str, entered: str | None) -> None:
    """Store one method's value. `free` is the option that leaves it to the study."""
    kept = [text for text in state.get("judged_set") if read_setting(text)[:2] != (key, name)]
    try:
        if entered not in (None, free):
            kept.append(linked_setting(f"{key}.{name}:{entered}"))
    except SettingError as error:
        st.toast(messages.literal(error), icon=":material/error:")
    else:
        state.put(judged_set=tuple(kept))
