"""LPP in three steps."""

from manifold_core.parameters import PARAMETERS
from manifold_core.ui.lesson import graphs, projection_angle
from pages.lesson import prose
from pages.widgets.shell import sliders, state, views


def graph() -> None:
    text = prose.Text("lpp-graph")
    text.show("opening")
    with prose.exhibit("graphs"):
        left, right = prose.side_by_side("graphs", 2)
        with left:
            k = state.bound(sliders.slider, "Neighbours, k", "lpp_k", min_value=1, max_value=12)
            figure, quoted = graphs.neighbour_graph(k)
            prose.chart("nearest", figure, "21rem")
            text.readout("nearest", quoted)
        with right:
            radius = state.bound(
                sliders.slider, "Radius", "lpp_radius", min_value=0.3, max_value=4.0, step=0.1
            )
            figure, quoted = graphs.neighbour_graph(radius=radius)
            prose.chart("within", figure, "21rem")
            text.readout("within", quoted)
    text.show("closing")


def weights() -> None:
    text = prose.Text("lpp-weights")
    binary, heat = graphs.line_graph("binary"), graphs.line_graph("heat", state.get("lpp_t"))
    text.show("opening")
    with prose.exhibit("binary"):
        prose.charts("binary", graphs.arc_figure("Binary weights", binary), height="15rem")
    text.show("binary", {"W": prose.matrix(binary.W)})
    with prose.exhibit("heat"):
        prose.slider("Heat scale, t", "lpp_t", PARAMETERS["t_scale"].steps, "{:g} × median".format)
        prose.charts("heat", graphs.arc_figure("Heat weights", heat), graphs.kernel_figure(heat))
        text.readout("readout", {"t": heat.t, "near": heat.W[0, 1], "far": heat.W[1, 2]})
    text.show("heat", {"W": prose.matrix(heat.W), "median": graphs.line_graph("heat").t})


def projection() -> None:
    def turned(angle: float) -> None:
        state.put(angle=min(180.0, max(0.0, float(angle))))

    text, four = prose.Text("lpp-projection"), graphs.line_graph("binary")
    text.show("opening", {name: prose.matrix(getattr(four, name)) for name in "DWL"})
    text.fold("laplacian")
    text.show("constraint")
    data = {**projection_angle.view(), "angle": state.get("angle")}
    with prose.exhibit("turning"):
        views.mount("turning", "lesson-turning", data, angle=turned)
    text.show("closing", projection_angle.quoted_values())
    text.fold("derivation")
