// Fits a chart to the width that it has. Its title is wrapped, and `layout.meta.reflow` may ask for
// more. Lengths are in units of the font size.

import { wrapped } from "./plotly.js";

// By estimate, since the margin must be known before Plotly has drawn the legend.
function legendRows({ data, layout: { shapes = [] } }, width) {
  let [rows, left] = [0, 0];
  for (const { name } of [...data, ...shapes].filter((one) => one.showlegend)) {
    const length = 3.6 + 0.48 * name.length;
    if (length > left) [rows, left] = [rows + 1, width - 4];
    left -= length;
  }
  return rows;
}

// Subplots move to further rows before their titles would run into each other.
function grid(figure, width, size, { narrowest, rowHeight, count, group, axisTitle }) {
  const { layout } = figure;
  const most = Math.min(group, Math.max(1, Math.floor(width / (narrowest * size))));
  const columns = Math.ceil(group / Math.ceil(group / most));
  const rowsPerGroup = Math.ceil(group / columns);
  const rows = rowsPerGroup * Math.ceil(count / group);
  const legend = legendRows(figure, width / size);
  const top = (legend ? 1.8 + 2.2 * legend : 3.2) * size;
  const high = rows * rowHeight * size;
  // Room for the title and, where there are axes, for their ticks.
  const [across, down] = axisTitle
    ? [(3.4 * size) / width, (3.6 * size) / high]
    : [0.01, (3.2 * size) / high];
  const [wide, tall] = [(1 + across) / columns, (1 + down) / rows];
  for (let place = 0; place < count; place++) {
    const suffix = place ? place + 1 : "";
    const within = place % group;
    const column = within % columns;
    const row = Math.floor(place / group) * rowsPerGroup + Math.floor(within / columns);
    const inside = (ends) => ends.map((end) => Math.max(0, Math.min(1, end)));
    const lowest = axisTitle && place + columns >= count;
    Object.assign(layout[`xaxis${suffix}`], {
      domain: inside([column * wide, (column + 1) * wide - across]),
      anchor: `y${suffix}`,
      title: { text: lowest ? axisTitle : "" },
    });
    Object.assign(layout[`yaxis${suffix}`], {
      domain: inside([1 - (row + 1) * tall + down, 1 - row * tall]),
      anchor: `x${suffix}`,
    });
  }
  layout.margin = { ...layout.margin, t: top };
  return top + high + (axisTitle ? 2.4 : 0.6) * size;
}

// As a heat map narrows, its numbers lose their leading zero, then take the colour bar's room, and
// at last give way to the colours and the hover.
function cells({ data: [map] }, width, size) {
  const [beside, alone] = [10, 6].map((margins) => (width / size - margins) / map.x.length);
  const room = beside >= 1.35 ? beside : alone;
  const text = (value) => {
    const full = value?.toFixed(2) ?? "";
    return room >= 2.1 ? full : room >= 1.35 ? full.replace("0.", ".").replace("1.00", "1") : "";
  };
  Object.assign(map, {
    text: map.z.map((row) => row.map(text)),
    texttemplate: "%{text}",
    showscale: beside >= 1.35 || alone < 1.35,
    textfont: { size: (room >= 1.6 ? 0.78 : 0.68) * size },
  });
}

// A legend that has no place of its own goes under the title.
function heading(figure, width, theme) {
  const { layout } = figure;
  const { size } = theme;
  const lines = wrapped(layout.title.text, width - 8, { ...theme, size: size + 1 });
  const legend =
    layout.legend || layout.showlegend === false ? 0 : legendRows(figure, width / size);
  layout.title.text = lines.join("<br>");
  // Plotly hangs one line from the top, but stands the first of several on it.
  if (lines.length > 1) layout.title.pad = { t: 8 + 0.75 * size, l: 4 };
  layout.margin = { t: (1 + 1.4 * lines.length + 1.5 * legend) * size, ...layout.margin };
  if (legend) layout.legend = { x: 0, xanchor: "left" };
}

// Gives a copy of the figure, and the height that it needs if that follows from the width.
export function reflowed(original, width, theme) {
  const figure = structuredClone(original);
  if (!width) return { figure };
  const { title, meta } = figure.layout;
  if (title?.text) heading(figure, width, theme);
  const height =
    meta?.reflow && { grid, cells }[meta.reflow.kind](figure, width, theme.size, meta.reflow);
  return { figure, height };
}
