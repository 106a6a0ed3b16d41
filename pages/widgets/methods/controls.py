"""The methods' controls, which are built from `PARAMETERS`, and the settings that they give."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from manifold_core.graph.search import MAX_EDGES
from manifold_core.methods.registry import METHODS
from manifold_core.parameters import MAX_AXES, MAX_K, PARAMETERS, Parameter
from manifold_core.pipeline import Prepared, Settings
from manifold_core.solvers import repulsion
from pages.widgets.methods import own_controls
from pages.widgets.methods.fits import DRAGGED
from pages.widgets.shell import sliders, state, work

_FIRST = ("n_neighbors", "n_components", "reg", "weight")
# The stops of the radius slider are these multiples of a typical neighbourhood's radius.
_RADII = (0.5, 0.6, 0.7, 0.85, 1.0, 1.2, 1.4, 1.7, 2.0, 2.5, 3.0)


def method_label(key: str) -> str:
    return METHODS[key].name + (" (scikit-learn)" if METHODS[key].reference else "")


def most_neighbours(prepared: Prepared) -> int:
    n = prepared.point_set().n
    return min(MAX_K, n - 1, MAX_EDGES // n)


def _most_axes(prepared: Prepared, method: str) -> int:
    most = METHODS[method].max_axes(prepared.point_set(), prepared.dataset.labels)
    return max(1, min(MAX_AXES, most))


def measured(prepared: Prepared) -> Prepared:
    """The data under the visitor's choice of distance."""
    metric = "precomputed" if prepared.dataset.distances else state.get("metric")
    return state.remembered("measured", (prepared, metric), lambda: prepared.measured(metric))


def asked(method: str, panel: int | None = None) -> Settings:
    """The visitor's settings, as they stand in the link."""
    values = {
        name: state.get(parameter.link, None if parameter.place == "apart" else panel)
        for name, parameter in PARAMETERS.items()
        if parameter.link
    }
    values["radius"] = values["radius"] or None
    return Settings(method, **values, own=own_controls.values(method, panel))


def settings(prepared: Prepared, method: str, panel: int | None = None) -> Settings:
    return allowed(prepared, asked(method, panel))


def allowed(prepared: Prepared, wanted: Settings) -> Settings:
    """The settings, brought within what their method allows on these data."""
    method, labelled = wanted.method, prepared.dataset.labels is not None
    d = min(wanted.n_components, _most_axes(prepared, method))
    k = max(wanted.n_neighbors, METHODS[method].min_k(d))
    return replace(
        wanted,
        n_neighbors=min(k, most_neighbours(prepared)),
        n_components=d,
        radius=wanted.radius or None,
        supervised=wanted.supervised and labelled and wanted.method_info.reads("supervised"),
        spread=wanted.spread if repulsion.is_installed() and d <= repulsion.MAX_AXES else 0.0,
        metric=prepared.metric,
    )


def dimension_slider(prepared: Prepared, methods: Sequence[str], panel: int | None = None) -> None:
    """Draw the slider for the target dimension. All panels share its value, even with one each."""
    most = max(_most_axes(prepared, method) for method in methods)
    parameter, estimate = PARAMETERS["n_components"], prepared.point_set().dimension()
    guess = (
        f"The data look about {estimate:.1f}-dimensional; noise raises that." if estimate else ""
    )
    state.bound(
        sliders.slider,
        parameter.label,
        "d",
        panel=panel,
        shown=min(state.get("d"), most),
        store=lambda d: state.put(d=d),
        min_value=1,
        max_value=max(2, most),
        disabled=most == 1,
        follow=False,
        help=f"{parameter.help} {guess}".strip(),
    )


def proportions_switch() -> None:
    parameter = PARAMETERS["true_proportions"]
    state.bound(st.toggle, parameter.label, "proportions", help=parameter.help)


def metric_picker(prepared: Prepared) -> None:
    if prepared.dataset.distances:
        return
    parameter = PARAMETERS["metric"]
    state.bound(
        st.selectbox,
        parameter.label,
        "metric",
        options=[choice for choice in parameter.choices if choice != "precomputed"],
        format_func=str.capitalize,
        help=parameter.help,
    )


def range_slider(prepared: Prepared) -> range:
    """Draw the slider for the values of k to sweep. It widens to include the current k."""
    most, k = most_neighbours(prepared), state.get("k")
    low, high = sorted(state.get("range"))
    if not low <= k <= high:
        # The wider range is stored, or it would shrink again as k is dragged back.
        state.put(range=(min(low, k), max(high, k)))
    low, high = min(low, k, most), min(max(high, k), most)

    def choose(ends: tuple[int, int]) -> None:
        state.put(range=ends, k=min(max(k, ends[0]), ends[1]))

    state.bound(
        st.slider,
        "Range of k",
        "range",
        shown=(low, high),
        store=choose,
        min_value=1,
        max_value=max(2, most),
        help="Each value in it is fitted, all from one neighbour search.",
    )
    return range(low, high + 1)


@dataclass(frozen=True)
class Controls:
    """The parameters of some methods: those that all panels share, or those of one `panel`."""

    prepared: Prepared
    methods: Sequence[str]
    panel: int | None = None
    live: bool = True
    """Whether the page is quick enough to follow a slider while it is dragged."""

    def main(self, without: Collection[str] = ()) -> None:
        """Draw k, the dimension, the regularisation and the weights, then other controls in use."""
        for name in (name for name in _FIRST if name not in without):
            if name == "n_components":
                dimension_slider(self.prepared, self.methods, self.panel)
            else:
                self._control(PARAMETERS[name])
        for name, parameter in PARAMETERS.items():
            if parameter.place == "main" and name not in (*_FIRST, "spread", *without):
                self._control(parameter, only_if_used=True)
        for method in dict.fromkeys(self.methods):
            own_controls.draw(method, self.panel)

    def more(self, without: Collection[str] = ()) -> None:
        for name, parameter in PARAMETERS.items():
            if (parameter.place == "more" or name == "spread") and name not in without:
                self._control(parameter)
        if self.panel is None:
            proportions_switch()
            metric_picker(self.prepared)

    def _control(self, parameter: Parameter, *, only_if_used: bool = False) -> None:
        """Draw a control. One that has no effect is disabled with the reason, or else left out."""
        methods = [METHODS[method] for method in dict.fromkeys(self.methods)]
        readers = [method.name for method in methods if method.reads(parameter.name)]
        # A registered method that fixed this parameter has a control of its own for it.
        replaced = all(parameter.name in (one.name for one in method.own) for method in methods)
        if not readers and (parameter.specialised or replaced):
            return
        label, blocked = parameter.label, self._blocked(parameter.name)
        if not readers:
            reasons = {str(method.why_ignored(parameter.name)) for method in methods}
            blocked = reasons.pop() if len(reasons) == 1 else "None of these methods uses this."
        elif len(readers) < len(methods):
            label += f" ({', '.join(readers)})"
        if blocked and only_if_used:
            return
        widget, options = self._widget(parameter)
        options |= {"disabled": bool(blocked), "help": parameter.help}
        state.bound(widget, label, str(parameter.link), panel=self.panel, **options)
        # The slot is always there, so that the controls below keep their place and focus.
        slot = st.empty()
        if reason := blocked or (parameter.name == "n_neighbors" and self._raised_k()):
            slot.caption(reason)

    def _widget(self, parameter: Parameter) -> tuple[Callable[..., Any], dict[str, Any]]:
        value = state.get(str(parameter.link), self.panel)
        if parameter.kind is bool:
            return st.toggle, {}
        if parameter.choices:
            words = {"options": parameter.choices, "format_func": str.capitalize}
            return st.radio, {**words, "horizontal": True}
        link = str(parameter.link)
        follow = {
            "follow": link in DRAGGED and self._is_quick(),
            "setting": state.name_of(link, self.panel),
        }
        if parameter.name == "n_neighbors":
            least, most = self._range_of_k()
            ends = {"min_value": least, "max_value": max(least + 1, most)}
            return sliders.neighbours, {"shown": max(least, min(value, most)), **ends, **follow}
        steps = self._radii() if parameter.name == "radius" else parameter.steps

        def text(step: float) -> str:
            is_off = not step and parameter.name in ("radius", "spread")
            return "off" if is_off else f"{step:.12g}{parameter.unit}"

        stops = sorted(map(parameter.kind, {*steps, value}))
        return sliders.select_slider, {"options": stops, "format_func": text, **follow}

    def _is_quick(self) -> bool:
        fitted = [settings(self.prepared, key, self.panel) for key in self.methods]
        return self.live and work.follows(self.prepared, fitted)

    def _blocked(self, name: str) -> str | None:
        """Why the other settings, or the data, leave a parameter without effect."""
        if name == "n_neighbors":
            if all(one.parameters().get("radius") for one in self._used()):
                return "The radius decides."
            least, most = self._range_of_k()
            return "No other k fits." if least == most else None
        if name == "t_scale" and state.get("weight", self.panel) == "binary":
            return "Binary weights have no t."
        if name == "spread" and not repulsion.is_installed():
            return repulsion.NOT_INSTALLED
        if name == "spread" and state.get("d") > repulsion.MAX_AXES:
            return f"Spread draws at most {repulsion.MAX_AXES} axes."
        if name == "supervised" and self.prepared.dataset.labels is None:
            return "These data have no labels."
        return None

    def _used(self) -> list[Settings]:
        """The settings of those methods that have a k."""
        methods = [key for key in self.methods if METHODS[key].reads("n_neighbors")]
        return [settings(self.prepared, key, self.panel) for key in dict.fromkeys(methods)]

    def _range_of_k(self) -> tuple[int, int]:
        most = most_neighbours(self.prepared)
        least = min((one.method_info.min_k(one.n_components) for one in self._used()), default=1)
        return min(least, most), most

    def _raised_k(self) -> str:
        """A sentence for each method that needs a larger k than the slider shows."""
        shown = max(state.get("k", self.panel), self._range_of_k()[0])
        return " ".join(
            f"{one.method_info.name} uses k={one.n_neighbors}, the least for its dimension."
            for one in self._used()
            if one.n_neighbors > shown
        )

    def _radii(self) -> list[float]:
        if not any(METHODS[method].reads("radius") for method in self.methods):
            return [0.0, 1.0]
        typical = self.prepared.typical_radius()
        return [0.0, *(float(f"{share * typical:.2g}") for share in _RADII)]
