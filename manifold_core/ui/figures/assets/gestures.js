// What the hand does in a panel. Plotly zooms, pans, lassoes and hovers; turning and the keys are ours.

import { turned } from "./camera.js";
import { canHover, CONFIG } from "./plotly.js";

export const KEYS_HELP =
  "Arrow keys turn a 3-D view or move between points; Enter marks a point and its neighbours; Escape clears.";
const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const TURN_STEP = 24;
// A press that stays this near its start is a click; anything longer is a drag and picks nothing.
const CLICK_PIXELS = 5;

// A tool is Plotly's `dragmode`. Without one, a drag turns a 3-D view and a finger scrolls the page.
export const usualTool = ({ spec }) => (spec.box || !canHover() ? false : "lasso");

export function configFor(panel) {
  const { Icons, relayout } = panel.Plotly;
  const solid = Boolean(panel.spec.box);
  const noTool = {
    name: solid ? "Turn" : "Scroll the page",
    icon: solid ? Icons["3d_rotate"] : Icons.disable,
    attr: "dragmode",
    val: "false",
    click: (plot) => relayout(plot, { dragmode: false }),
  };
  const reset = { name: "Reset the view", icon: Icons.home, click: () => panel.reset() };
  const tools = [...(solid || !canHover() ? [noTool] : []), "lasso2d", "zoom2d", "pan2d"];
  // Plotly starts afresh whenever it is given other buttons.
  panel.configs ??= {};
  return (panel.configs[solid] ??= {
    ...CONFIG,
    modeBarButtons: [[...tools, "zoomIn2d", "zoomOut2d", reset]],
    displayModeBar: canHover() ? "hover" : true,
    scrollZoom: true,
    doubleClick: false,
    showAxisDragHandles: false,
  });
}

// Only the trace of the shared points has `customdata`: each one's index.
const indices = ({ points }) => points.map((hit) => hit.customdata).filter(Number.isInteger);

export function listenToPlotly(panel) {
  const { plot, view } = panel;
  plot.on("plotly_hover", (event) => panel.turning || view.hover(panel, indices(event)[0] ?? null));
  plot.on("plotly_unhover", () => view.hover(panel, null));
  plot.on("plotly_click", (event) => panel.turned || view.pick(indices(event)[0] ?? null));
  plot.on("plotly_relayouting", () => (panel.canvas.node.hidden = true));
  plot.on("plotly_relayout", (changes) => {
    if ("dragmode" in changes) {
      panel.tool = panel.stage.dataset.tool = changes.dragmode;
      panel.stage.classList.add("lab-gripping");
    } else if (Object.keys(changes).some((name) => name.includes("axis.range"))) {
      const ranges = [plot.layout.xaxis, plot.layout.yaxis].map(({ range }) => [...range]);
      Object.assign(panel.zoom, { ranges, equal: panel.picture.axes.equal });
      panel.redraw();
    }
  });
  plot.on("plotly_selected", (event) => {
    if (event?.lassoPoints) {
      const chosen = indices(event).sort((a, b) => a - b);
      // With the outline in the data's units, the server also catches the rows that are not drawn.
      const inData = !panel.spec.box && panel.picture.progress === 1;
      const how = inData ? { panel: panel.spec.key, lasso: event.lassoPoints } : {};
      view.select(chosen.length ? chosen : null, how);
    }
    // This removes Plotly's outline, or restores the selection that it drops at a click.
    panel.redraw();
  });
}

export function listen(panel) {
  const { stage, view } = panel;
  stage.onpointerdown = (event) => {
    panel.turned = false;
    const free = !event.button && event.isPrimary && !event.target.closest(".modebar");
    if (free && panel.picture && panel.spec.box && !panel.tool) turnWith(panel, event);
  };
  // Plotly tells of no double-click while the lasso is chosen.
  stage.onmousedown = ({ detail, target }) =>
    detail === 2 && !target.closest(".modebar") && panel.reset();
  stage.onkeydown = (event) => event.target === stage && panel.picture && onKey(panel, event);
  stage.onblur = () => view.hover(panel, null);
  // A pinch on a touchpad arrives as a wheel with Ctrl. A page of text keeps its wheel.
  const zooms = ({ ctrlKey }) => ctrlKey || (panel.spec.box && !view.scene.pickable);
  const shield = (event) => zooms(event) || event.stopPropagation();
  stage.addEventListener("wheel", shield, { capture: true, passive: true });
}

// The window is listened to, since Plotly covers the page during a drag.
function turnWith(panel, start) {
  const [camera, drag] = [panel.camera, new AbortController()];
  const follow = ({ clientX, clientY }) => {
    const step = [clientX - start.clientX, clientY - start.clientY];
    panel.turning = panel.turned ||= Math.hypot(...step) > CLICK_PIXELS;
    if (!panel.turned) return;
    panel.view.hover(panel, null);
    panel.camera = turned(camera, step);
  };
  const end = () => {
    panel.turning = false;
    drag.abort();
  };
  const handlers = { pointermove: follow, pointerup: end, pointercancel: end };
  for (const [type, handler] of Object.entries(handlers))
    addEventListener(type, handler, { signal: drag.signal });
}

function nextPoint({ x, y }, from, [across, down]) {
  let [best, least] = [from, Infinity];
  for (let i = 0; i < x.length; i++) {
    const ahead = (x[i] - x[from]) * across + (y[i] - y[from]) * down;
    const cost = ahead + 3 * Math.abs((x[i] - x[from]) * down + (y[i] - y[from]) * across);
    if (ahead > 0.01 && cost < least) [best, least] = [i, cost];
  }
  return best;
}

function onKey(panel, event) {
  const { view, plot, Plotly } = panel;
  const step = STEPS[event.key];
  if (step && panel.spec.box) {
    panel.camera = turned(
      panel.camera,
      step.map((sign) => TURN_STEP * sign),
    );
  } else if (step && plot.data) {
    const point = view.hovered ? nextPoint(panel.picture.goal, view.hovered.point, step) : 0;
    const curveNumber = plot.data.findIndex((trace) => trace.customdata);
    const pointNumber = plot.data[curveNumber].customdata.indexOf(point);
    Plotly.Fx.hover(plot, [{ curveNumber, pointNumber }]);
    view.hover(panel, point);
  } else if (event.key === "Enter" && view.hovered) {
    const { point, neighbours } = view.hovered;
    if (view.scene.pickable) view.pick(point);
    else view.select([point, ...neighbours]);
  } else if (event.key === "Escape") {
    Plotly?.Fx.unhover(plot);
    view.hover(panel, null);
    view.select(null);
  } else {
    return;
  }
  event.preventDefault();
}
