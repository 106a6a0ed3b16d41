// Turns a panel's picture (see `layOut` in panel.js) into Plotly's traces and layout.

import { graphPairs, neighboursOf, unpack } from "./arrays.js";
import { brief } from "./dom.js";
import { plain, template, textWidth } from "./plotly.js";

const pick = (values, places) => Float64Array.from(places).map((i) => values[i]);

// The points at the ends of each edge, and a gap after them.
function edgeEnds(pairs) {
  const ends = new Float64Array(1.5 * pairs.length).fill(NaN);
  for (let end = 0; end < pairs.length; end++) ends[end + (end >> 1)] = pairs[end];
  return ends;
}

// JSON has null for a gap, which arithmetic would take for zero.
const withGaps = (values) => Float64Array.from(unpack(values), (value) => value ?? NaN);

// A trace names some `points`, joins `pairs` of them, or has coordinates of its own.
function placed({ points, pairs, x, y, z, ...style }, { spots, project, theme }) {
  const places = pairs ? edgeEnds(unpack(pairs)) : unpack(points);
  const pixels = places
    ? { x: pick(spots.x, places), y: pick(spots.y, places) }
    : project([x, y, z].filter(Boolean).map(withGaps));
  const { marker, line } = style;
  return {
    ...style,
    x: pixels.x,
    y: pixels.y,
    ...(marker && { marker: { ...marker, size: marker.size * theme.zoom } }),
    ...(line && { line: { ...line, width: line.width * theme.zoom } }),
  };
}

// An axis's name moves inwards where the panel's edge would cut it.
function uncut(trace, { size, theme }) {
  if (!trace.text) return trace;
  const x = trace.x.map((across, i) => {
    const half = textWidth(trace.text[i], theme) / 2;
    const inPanel = across > -half && across < size.width + half;
    return inPanel ? Math.max(half, Math.min(size.width - half, across)) : across;
  });
  return { ...trace, x };
}

// Far ones come first, so that near ones cover them, and the selection last.
function pointsTrace({ spots, colour, selection, markSize }) {
  const chosen = new Set(selection);
  const all = Array.from(spots.x.keys());
  if (spots.z) all.sort((i, j) => spots.z[i] - spots.z[j]);
  const order = [...all.filter((i) => !chosen.has(i)), ...all.filter((i) => chosen.has(i))];
  const marks = unpack(colour.marks);
  const oneSymbol = new Set(colour.symbols).size === 1;
  const { scale, ...faint } = colour.unselected;
  return {
    mode: "markers",
    x: pick(spots.x, order),
    y: pick(spots.y, order),
    customdata: order,
    marker: {
      size: markSize,
      color: order.map((i) => colour.inks[marks[i]]),
      symbol: oneSymbol ? "circle" : order.map((i) => colour.symbols[marks[i]]),
    },
    selectedpoints: selection && Array.from(chosen, (_, place) => order.length - 1 - place),
    selected: { marker: { size: 1.15 * markSize } },
    unselected: { marker: { ...faint, size: scale * markSize } },
  };
}

// What the canvas and Plotly both draw, in pixels.
export function layersOf(picture) {
  const { spec, points, graph, ringed, ranges, progress, theme, markSize } = picture;
  const atRest = (traces) => (progress === 1 && traces) || [];
  const inBox = (trace) => {
    const [x, y, z] = ranges.map(([low, high], axis) =>
      withGaps(trace["xyz"[axis]]).map((share) => low + share * (high - low)),
    );
    return { ...trace, x, y, z };
  };
  const ring = { symbol: "circle-open", color: theme.muted, size: markSize / theme.zoom + 3 };
  const rings = ringed?.length && { mode: "markers", points: ringed, marker: ring };
  const over = [...atRest(spec.traces), ...(spec.edges ?? []), rings].filter(Boolean);
  const pairs = picture.showGraph && graph && graphPairs(graph, points.count);
  return {
    under: [...atRest(spec.box).map(inBox), spec.far]
      .filter(Boolean)
      .map((trace) => uncut(placed(trace, picture), picture)),
    // The more edges, the fainter each, or they would add up to a grey sheet.
    web:
      pairs &&
      placed({ ...points.web, pairs, opacity: Math.min(0.8, 12000 / pairs.length) }, picture),
    points: pointsTrace(picture),
    over: over.map((trace) => placed(trace, picture)),
    images: atRest(picture.showPictures && picture.thumbnails?.scattered(picture)),
  };
}

function hoverText({ points, colour, graph }, point) {
  const value = unpack(colour.values)[point];
  const count = neighboursOf(graph, point).length;
  const lines = [
    `<b>${plain(points.names?.[point] ?? `Row ${unpack(points.rows)[point] + 1}`)}</b>`,
    plain(`${colour.title}: ${colour.classes[value] ?? brief(value)}`),
    count && `${count} ${count > 1 ? "neighbours" : "neighbour"} marked`,
  ];
  return lines.filter(Boolean).join("<br>");
}

// As a trace, each of these thousands of edges would be an element of the page.
function webShape({ x, y, line, opacity }) {
  let path = "";
  for (let i = 0; i < x.length; i += 3) path += `M${x[i]},${y[i]}L${x[i + 1]},${y[i + 1]}`;
  return { type: "path", path, line, opacity, layer: "below" };
}

function layoutImage({ tile, x, y, width, height }, axes) {
  const corners = axes.toData({ x: [x, x + width], y: [y, y + height] });
  const [[left, right], [top, bottom]] = [corners.x, corners.y];
  const place = { xref: "x", yref: "y", x: left, y: top, sizex: right - left, sizey: top - bottom };
  return { ...place, source: (tile.url ??= tile.toDataURL()), sizing: "stretch" };
}

export function marginsOf({ box, unitless }, { size }) {
  if (box) return { l: size, r: size, t: 4, b: size };
  const [l, b] = unitless ? [1.8 * size, 1.8 * size] : [3.6 * size, 3.2 * size];
  return { l, r: 8, t: 4, b };
}

export function figureOf(picture) {
  const { spec, axes, theme, progress } = picture;
  const { under, web, points, over, images } = layersOf(picture);
  const inData = (trace) => ({
    hoverinfo: "skip",
    ...trace,
    ...axes.toData(trace),
    type: "scatter",
  });
  const escaped = (trace) => ({
    ...inData(trace),
    text: trace.text?.map(plain),
    showlegend: false,
  });
  const text = points.customdata.map((point) => hoverText(picture, point));
  const axis = (which) => ({
    range: [...axes.wanted[which]],
    visible: !spec.box && progress === 1,
    title: { text: plain(spec.axes[which]) },
    showticklabels: !spec.unitless,
    nticks: 7,
    exponentformat: "e",
  });
  return {
    data: [
      ...under.map(escaped),
      { ...inData(points), text, hoverinfo: "text", showlegend: false },
      ...over.map(escaped),
    ],
    layout: {
      template: template(theme),
      margin: marginsOf(spec, theme),
      xaxis: axis(0),
      yaxis: { ...axis(1), scaleanchor: axes.equal && "x" },
      shapes: web ? [webShape(inData(web))] : [],
      images: images.map((image) => layoutImage(image, axes)),
      hovermode: "closest",
    },
  };
}
