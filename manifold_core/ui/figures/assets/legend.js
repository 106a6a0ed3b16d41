// The key that the linked panels share. Each entry is a trace without points, so that Plotly can
// draw the same key in a saved file.

import { brief, button, element } from "./dom.js";

const GLYPHS = { square: "■", diamond: "◆", cross: "✚", x: "✖", star: "★", "circle-open": "○" };

// The colours, then all else that some panels draw. `web` is the neighbour graph, if it is drawn.
export function keyOf(colour, specs, web) {
  const drawn = specs.flatMap(({ edges = [], traces = [], far }) => [...edges, ...traces, far]);
  const named = [web, ...drawn].filter((trace) => trace?.showlegend);
  const others = new Map(
    named.map(({ name, mode, marker, line, fill, fillcolor }) => [
      name,
      mode.includes("lines")
        ? { name, mode: "lines", line, fill, fillcolor }
        : { name, mode: "markers", marker },
    ]),
  );
  return {
    title: colour.title,
    classes: colour.classes.length,
    entries: [...colour.key, ...others.values()],
  };
}

function swatch(parent, { name, marker, line, fill }) {
  const glyph = marker ? (GLYPHS[marker.symbol] ?? "●") : fill ? "▰" : "━";
  element("span", "lab-swatch", parent, glyph).style.color = (marker ?? line).color;
  parent.append(name);
}

function ramp(parent, { cmin, cmax, colorscale }) {
  // Beside a large limit, a tiny one is only rounding.
  const limit = (own, other) => brief(Math.abs(own) < Math.abs(other) / 2000 ? 0 : own);
  parent.append(limit(cmin, cmax));
  const colours = colorscale.map(([, colour]) => colour);
  element("span", "lab-ramp", parent).style.background = `linear-gradient(to right, ${colours})`;
  parent.append(limit(cmax, cmin));
}

export function drawLegend(legend, { title, classes, entries }, selectClass) {
  legend.replaceChildren();
  element("span", "lab-legend-title", legend, title);
  entries.forEach((entry, place) => {
    const holder =
      place < classes
        ? button(legend, "", "Mark this class in every view", () => selectClass(place))
        : element("span", "lab-key", legend);
    if (entry.marker?.colorscale) ramp(holder, entry.marker);
    else swatch(holder, entry);
  });
}
