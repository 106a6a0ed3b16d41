// The lesson's workbench. Python works out and describes every frame (see lesson/workbench.py);
// this script moves the points, and lights up a cell, its edge and its point together.

import { unpack } from "./arrays.js";
import { Canvas } from "./canvas.js";
import { Chart } from "./chart.js";
import { button, element } from "./dom.js";
import { Frames } from "./frames.js";
import { themeOf } from "./theme.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
// In pixels: how near a pointer must be to an edge, and how far a press may slip and stay a click.
const EDGE_REACH = 7;
const CLICK_SLIP = 4;
// Plotly draws again, and after keys the link follows, once a point has rested this long.
const REST_MS = 350;

const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
const identity = ({ points, point }) => JSON.stringify([points, point]);

// Setting the same text again would cost a layout, and make a screen reader repeat it.
function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

// One row of pixels that runs through a Plotly colour scale.
const palettes = new Map();
function paletteOf(colorscale) {
  const name = String(colorscale);
  if (!palettes.has(name)) {
    const pen = new OffscreenCanvas(255, 1).getContext("2d");
    pen.fillStyle = pen.createLinearGradient(0, 0, 255, 0);
    for (const stop of colorscale) pen.fillStyle.addColorStop(...stop);
    pen.fillRect(0, 0, 255, 1);
    palettes.set(name, new Uint32Array(pen.getImageData(0, 0, 255, 1).data.buffer));
  }
  return palettes.get(name);
}

// A Plotly figure with fixed margins and ranges, under a layer for what is lit. While a point
// moves, the canvas paints its traces, as it does for the panels.
class Picture {
  constructor(parent, host, className, onDraw) {
    this.root = element("div", `lab-bench-picture ${className}`, parent);
    this.chart = Object.assign(new Chart(this.root, host), { onDraw });
    this.layer = element("div", "lab-bench-layer", this.root);
    this.canvas = new Canvas(this.layer);
    this.setMoving(false);
  }

  show(figure, label, moving) {
    this.layout = figure.layout;
    const painted = Boolean(moving && this.chart.size);
    this.setMoving(painted);
    if (painted) this.paintFigure(figure);
    else this.chart.show({ figure, label, height: "100%" });
  }

  setMoving(moving) {
    this.root.classList.toggle("lab-moving", moving);
    this.canvas.node.hidden = !moving;
    // The theme is read once in a motion, since reading it costs a layout.
    this.theme = moving ? (this.theme ?? themeOf(this.chart.root)) : null;
  }

  paintFigure({ data, layout }) {
    const [now, drawn] = [layout, this.chart.figure.layout].map(({ xaxis }) => String(xaxis.range));
    this.root.classList.toggle("lab-stale-axes", now !== drawn);
    const { node, pen } = this.canvas;
    const [width, height] = ["width", "height"].map((side) =>
      Math.ceil(this.chart.size[side] * devicePixelRatio),
    );
    if (node.width !== width || node.height !== height) Object.assign(node, { width, height });
    pen.reset();
    pen.scale(devicePixelRatio, devicePixelRatio);
    for (const trace of data) {
      if (trace.type === "heatmap") this.paintHeatMap(trace);
      else this.paintScatter(trace);
    }
  }

  paintScatter({ x, y, mode, line, marker, text, textfont, textposition }) {
    const { canvas, theme } = this;
    const pixels = Array.from(unpack(x), (across, at) => this.pixel([across, unpack(y)[at]]));
    if (line) {
      const [[left, width], [bottom, height]] = this.axes;
      canvas.pen.save();
      canvas.pen.beginPath();
      canvas.pen.rect(left, bottom, width, height);
      canvas.pen.clip();
      const [across, down] = [0, 1].map((axis) => pixels.map((pixel) => pixel[axis]));
      canvas.paintTrace({ x: across, y: down, mode, line }, theme);
      return canvas.pen.restore();
    }
    const colour = (at) => (Array.isArray(marker.color) ? marker.color[at] : marker.color);
    if (marker.opacity !== 0)
      pixels.forEach((pixel, at) => canvas.dot(...pixel, marker.size, colour(at)));
    if (!mode.includes("text")) return;
    const shifts = { "top center": -theme.size, "bottom center": theme.size };
    const down = pixels.map(([, pixel], at) => pixel + (shifts[textposition?.[at]] ?? 0));
    canvas.paintTrace(
      { x: pixels.map(([pixel]) => pixel), y: down, mode: "text", text },
      { ...theme, ink: textfont?.color ?? theme.ink },
    );
  }

  paintHeatMap({ z, zmin, zmax, colorscale }) {
    const [values, palette] = [unpack(z), paletteOf(colorscale)];
    const side = Math.sqrt(values.length);
    const cells = new ImageData(side, side);
    const shade = (value) => palette[Math.round(254 * ((value - zmin) / (zmax - zmin)))] ?? 0;
    new Uint32Array(cells.data.buffer).set(Uint32Array.from(values, shade));
    const tile = new OffscreenCanvas(side, side);
    tile.getContext("2d", { willReadFrequently: true }).putImageData(cells, 0, 0);
    const [[left, width], [bottom, height]] = this.axes;
    this.canvas.pen.imageSmoothingEnabled = false;
    this.canvas.pen.drawImage(tile, left, bottom + height, width, -height);
  }

  // For each axis: its first pixel, its length in pixels, and its range.
  get axes() {
    const { margin, xaxis, yaxis } = this.layout;
    const { width, height } = this.chart.size ?? { width: 0, height: 0 };
    const room = [width - margin.l - margin.r, height - margin.t - margin.b];
    const [across, down] = yaxis.scaleanchor ? room.map(() => Math.min(...room)) : room;
    return [
      [margin.l + (room[0] - across) / 2, across, xaxis.range],
      [margin.t + (room[1] + down) / 2, -down, yaxis.range],
    ];
  }

  pixel(place) {
    return this.axes.map(
      ([start, length, [low, high]], axis) => start + (length * (place[axis] - low)) / (high - low),
    );
  }

  pointer({ clientX, clientY }) {
    const { x, y } = this.layer.getBoundingClientRect();
    return [clientX - x, clientY - y];
  }

  place(pixel) {
    return this.axes.map(
      ([start, length, [low, high]], axis) => low + ((high - low) * (pixel[axis] - start)) / length,
    );
  }

  // Puts a node's centre at a place.
  pin(node, place) {
    const [x, y] = this.pixel(place);
    Object.assign(node.style, { left: `${x}px`, top: `${y}px` });
    return node;
  }

  mark(className, place) {
    return this.pin(element("div", `lab-bench-mark ${className}`, this.layer), place);
  }

  clear() {
    this.layer.querySelectorAll(".lab-bench-mark").forEach((mark) => mark.remove());
  }
}

// One step, as a table of numbers or as a heat map. The arrow keys move through either.
class Card {
  constructor(bench) {
    this.bench = bench;
    this.root = element("figure", "lab-bench-card", bench.cardList);
    this.root.tabIndex = 0;
    this.title = element("figcaption", "", this.root);
    this.cursor = [0, 0];
    this.root.onpointermove = this.root.onpointerdown = (event) => this.visit(this.cellAt(event));
    this.root.onpointerleave = ({ pointerType }) => pointerType === "touch" || bench.light();
    this.root.onfocus = () => this.root.matches(":focus-visible") && this.visit(this.cursor);
    this.root.onblur = () => bench.visited === this && bench.light();
    this.root.onkeydown = (event) => {
      const [right, up] = ARROWS[event.key] ?? [];
      if (right === undefined) return;
      event.preventDefault();
      this.visit([this.cursor[0] - up, this.cursor[1] + right]);
      this.nodes?.[this.cursor[0]][this.cursor[1]].scrollIntoView({ block: "nearest" });
    };
  }

  show(data) {
    const { step, title, cells, figure, rowLabels, columnLabels, keptRows, keptColumns } = data;
    this.data = data;
    Object.assign(this.root.dataset, { step, whole: data.whole });
    this.title.textContent = this.root.ariaLabel = title;
    const shape = JSON.stringify([step, rowLabels, columnLabels, keptRows, keptColumns]);
    if (shape !== this.shape) this.build();
    this.shape = shape;
    if (figure) return this.heatMap.show(figure, title, this.bench.moving);
    cells.forEach((row, r) =>
      row.forEach((text, c) => {
        const node = this.nodes[r][c];
        if (node.textContent === text) return;
        node.textContent = text;
        node.classList.toggle("lab-zero", text === "0");
      }),
    );
  }

  build() {
    const { cells, figure, rowLabels, columnLabels, keptRows, keptColumns } = this.data;
    this.empty();
    if (figure) {
      this.heatMap = new Picture(this.root, this.bench.host, "lab-bench-heat", () => this.paint());
      return;
    }
    const table = element("table", "", this.root);
    const head = table.createTHead().insertRow();
    for (const text of ["", ...columnLabels]) element("th", "", head, text);
    const body = table.createTBody();
    this.nodes = cells.map((row, r) => {
      const line = body.insertRow();
      element("th", "", line, rowLabels[r]).scope = "row";
      const isKept = (c) => keptRows.includes(r) || keptColumns.includes(c);
      return row.map((_, c) => element("td", isKept(c) ? "lab-kept" : "", line));
    });
  }

  empty() {
    this.heatMap?.chart.destroy();
    this.heatMap = this.nodes = null;
    this.root.replaceChildren(this.title);
  }

  cellAt(event) {
    const cell = event.target.closest("td");
    if (cell) return [cell.parentNode.sectionRowIndex, cell.cellIndex - 1];
    const place = this.heatMap?.place(this.heatMap.pointer(event));
    const found = place?.reverse().map((value) => Math.round(value) - 1);
    return found && this.data.cells[found[0]]?.[found[1]] ? found : null;
  }

  // The pairs of points that a cell is about. A pair of one point twice is that point.
  pairsOf(r, c) {
    const { step, rows, columns, around } = this.data;
    const row = rows[r];
    if (row === null) return [];
    if (around !== null) return [row, columns[c]].map((other) => [around, other]);
    return [[row, step === "neighbours" ? this.bench.frame.neighbours[r][c] : (columns[c] ?? row)]];
  }

  visit(cell) {
    if (!cell) return this.bench.light();
    const { cells, title, rowLabels, columnLabels } = this.data;
    const r = clamp(cell[0], 0, cells.length - 1);
    const c = clamp(cell[1], 0, cells[0].length - 1);
    this.cursor = [r, c];
    const [row, column] = [rowLabels[r], columnLabels[c]];
    const where = [row && `row ${row}`, column && `column ${column}`];
    const text = `${[title, ...where].filter(Boolean).join(" · ")}: ${cells[r][c]}`;
    this.bench.light(this.pairsOf(r, c), text, this);
  }

  paint() {
    const { lit, visited } = this.bench;
    if (!this.heatMap && !this.nodes) return;
    this.heatMap?.clear();
    if (this.heatMap && !lit.size) return;
    this.data.cells.forEach((row, r) =>
      row.forEach((_, c) => {
        const pairs = lit.size ? this.pairsOf(r, c) : [];
        const atCursor = visited === this && r === this.cursor[0] && c === this.cursor[1];
        const on = atCursor || (pairs.length > 0 && pairs.every((pair) => lit.has(String(pair))));
        if (this.nodes) this.nodes[r][c].classList.toggle("lab-lit", on);
        else if (on) {
          const side = `${this.heatMap.axes[0][1] / row.length}px`;
          const { style } = this.heatMap.mark("lab-bench-cell", [c + 1, r + 1]);
          style.width = style.height = side;
        }
      }),
    );
  }
}

export default class Workbench {
  constructor(parent, host) {
    Object.assign(this, { host, cards: [], handles: [], lit: new Map(), litPoint: null });
    this.root = element("div", "lab lab-bench", parent);
    this.plane = new Picture(this.root, host, "lab-bench-plane", () => this.paint());
    this.cardList = element("div", "lab-bench-cards", this.root);
    this.embedding = new Picture(this.root, host, "lab-bench-embedding", () => this.paint());
    const footer = element("div", "lab-bench-footer", this.root);
    this.adder = button(footer, "Add a point", "Add a point in the middle", () => {
      const [left, bottom, side] = this.state.window;
      this.add([left + side / 2, bottom + side / 2]);
    });
    this.remover = button(footer, "", "Remove the chosen point", () => this.remove());
    this.status = Object.assign(element("p", "", footer), { role: "status" });
    this.frames = new Frames((frame) => this.draw(frame));

    const { layer } = this.plane;
    layer.onpointermove = (event) => event.target === layer && this.light(this.edgeAt(event));
    layer.onclick = (event) => {
      // A finger cannot hover, so its tap on an edge lights that.
      if (event.target !== layer || (event.pointerType === "touch" && this.edgeAt(event).length))
        return;
      const place = this.plane.place(this.plane.pointer(event));
      const { xaxis, yaxis } = this.plane.layout;
      if ([xaxis, yaxis].every(({ range }, at) => clamp(place[at], ...range) === place[at]))
        this.add(place);
    };
    layer.onpointerdown = layer.onpointermove;
    const line = this.embedding.layer;
    line.onpointermove = line.onpointerdown = (event) => this.lightPoint(this.embeddedAt(event));
    for (const one of [layer, line])
      one.onpointerleave = ({ pointerType }) => pointerType === "touch" || this.light();
  }

  show(data) {
    // Unless the page has replaced the points, it only echoes earlier moves, and may lag behind.
    if (data.revision !== this.data?.revision) {
      this.state = data.state;
      this.reported = identity(data.state);
    }
    this.data = data;
    this.root.style.setProperty("--lab-height", data.height);
    if (JSON.stringify(this.state) !== JSON.stringify(data.state)) return this.ask();
    this.frames.cancel();
    return this.draw(data.frame);
  }

  ask() {
    this.root.ariaBusy = "true";
    // In a drag, the next frame paints the rest.
    if (this.moving) this.placeHandles();
    else this.paint();
    this.frames.ask(this.data.url, this.state);
  }

  async draw(frame) {
    this.problem = frame.problem;
    if (!frame.problem) {
      const { plane, embedding, cards } = (this.frame = frame);
      this.root.dataset.dimensions = embedding?.dimensions ?? 0;
      this.root.dataset.large = cards.some((card) => card.figure);
      for (const card of this.cards.splice(cards.length)) {
        card.empty();
        card.root.remove();
      }
      this.plane.show(plane, "The points and their edges", this.moving);
      if (embedding) this.embedding.show(embedding.figure, "The embedding, Y", this.moving);
      cards.forEach((card, at) => (this.cards[at] ??= new Card(this)).show(card));
    }
    if (this.visited?.root.isConnected) this.visited.visit(this.visited.cursor);
    else if (this.litPoint !== null) this.lightPoint(this.litPoint);
    else this.paint();
    this.markBusy();
  }

  markBusy() {
    this.root.ariaBusy = String(Boolean(this.frames.busy || this.resting || this.moving));
  }

  change(changes) {
    this.state = { ...this.state, ...changes };
    this.ask();
  }

  // Sends the points to the page, which puts them in the link.
  report() {
    clearTimeout(this.resting);
    this.resting = null;
    this.markBusy();
    const own = identity(this.state);
    if (own === this.reported) return;
    this.reported = own;
    this.host.send("edit", this.state);
  }

  reportSoon() {
    clearTimeout(this.resting);
    this.resting = setTimeout(() => this.report(), REST_MS);
  }

  // Points move in round steps, of about a hundredth of the window.
  get step() {
    return 10 ** Math.round(Math.log10(this.state.window[2] / 100));
  }

  snapped(place) {
    const { window } = this.state;
    return place.map((value, axis) => {
      const within = clamp(value, window[axis], window[axis] + window[2]);
      return Number((Math.round(within / this.step) * this.step).toPrecision(12)) + 0;
    });
  }

  move(point, place) {
    clearTimeout(this.moving);
    this.moving = setTimeout(() => {
      this.moving = null;
      this.draw(this.problem ? { problem: this.problem } : this.frame);
    }, REST_MS);
    this.change({ point, points: this.state.points.with(point, this.snapped(place)) });
  }

  add(place) {
    const { points } = this.state;
    if (points.length >= this.data.most) return;
    this.change({ point: points.length, points: [...points, this.snapped(place)] });
    this.handles.at(-1).focus({ preventScroll: true });
    this.report();
  }

  remove(gone = this.state.point) {
    if (this.state.points.length <= this.data.fewest) return;
    const point = Math.max(0, gone - 1);
    this.light();
    this.change({ point, points: this.state.points.toSpliced(gone, 1) });
    this.handles[point].focus({ preventScroll: true });
    this.report();
  }

  // An invisible button over a point, which takes the pointer and the keys for it.
  handle(point) {
    const handle = element("button", "lab-bench-handle", this.plane.layer);
    let pressed = null;
    handle.onpointerenter = handle.onfocus = () => this.lightPoint(point);
    // A tap elsewhere has lit something else by the time that the focus leaves.
    handle.onblur = () => this.litPoint === point && this.light();
    handle.onpointerdown = (event) => {
      if (event.button) return;
      handle.setPointerCapture(event.pointerId);
      pressed = { at: this.plane.pointer(event), dragged: false };
      this.change({ point });
    };
    handle.onpointermove = (event) => {
      if (!pressed) return;
      const at = this.plane.pointer(event);
      pressed.dragged ||= Math.hypot(at[0] - pressed.at[0], at[1] - pressed.at[1]) > CLICK_SLIP;
      if (pressed.dragged) this.move(point, this.plane.place(at));
    };
    handle.onlostpointercapture = () => {
      pressed = null;
      this.report();
    };
    handle.onkeydown = (event) => {
      const stride = this.step * (event.shiftKey ? 10 : 1);
      const arrow = ARROWS[event.key];
      if (arrow) this.move(point, this.state.points[point].map((x, at) => x + stride * arrow[at]));
      else if (["Enter", " "].includes(event.key)) this.change({ point });
      else if (["Delete", "Backspace"].includes(event.key)) this.remove(point);
      else return;
      event.preventDefault();
      this.reportSoon();
    };
    return handle;
  }

  // The edge under the pointer, as its two pairs.
  edgeAt(event) {
    const [x, y] = this.plane.pointer(event);
    const edge = this.edges.find((ends) => {
      const [[ax, ay], [bx, by]] = ends.map((end) => this.plane.pixel(this.state.points[end]));
      const [dx, dy] = [bx - ax, by - ay];
      const along = clamp(((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy), 0, 1);
      return Math.hypot(ax + along * dx - x, ay + along * dy - y) < EDGE_REACH;
    });
    return edge ? [edge, edge.toReversed()] : [];
  }

  // After a removal, the last frame may still name a point that is gone.
  get edges() {
    return this.frame.edges.filter(([, later]) => later < this.state.points.length);
  }

  embeddedAt(event) {
    const [x, y] = this.embedding.pointer(event);
    const gaps = this.frame.embedding.places
      .map((place) => this.embedding.pixel(place))
      .map(([px, py]) => Math.hypot(px - x, py - y));
    const nearest = Math.min(...gaps);
    return nearest < 4 * EDGE_REACH ? gaps.indexOf(nearest) : null;
  }

  lightPoint(point) {
    if (point === null) return this.light();
    const others = this.frame.neighbours[point] ?? [];
    this.light([point, ...others].map((other) => [point, other]));
    this.litPoint = point;
  }

  // `visited` is the card whose cell the `pairs` come from, and `reading` says what that holds.
  light(pairs = [], reading = "", visited = null) {
    const lit = new Map(pairs.map((pair) => [String(pair), pair]));
    Object.assign(this, { lit, reading, visited, litPoint: null });
    this.paint();
  }

  placeHandles() {
    const { points, point } = this.state;
    this.handles.splice(points.length).forEach((handle) => handle.remove());
    points.forEach((place, at) => {
      const handle = this.plane.pin((this.handles[at] ??= this.handle(at)), place);
      handle.ariaLabel = `Point ${at + 1}, at ${place.join(", ")}`;
      handle.ariaPressed = String(at === point);
    });
  }

  paint() {
    if (!this.frame) return;
    const { points, point } = this.state;
    this.placeHandles();
    this.adder.disabled = points.length >= this.data.most;
    this.remover.disabled = points.length <= this.data.fewest;
    setText(this.remover, `Remove point ${point + 1}`);
    const status = this.problem || this.reading || this.frame.note || this.data.hint;
    setText(this.status, status);
    this.status.classList.toggle("lab-noted", status === (this.problem || this.frame.note));

    this.plane.clear();
    this.embedding.clear();
    const pairs = [...this.lit.values()].filter((pair) => pair.every((end) => points[end]));
    for (const [from, to] of pairs.filter(([from, to]) => from !== to)) {
      const [[ax, ay], [bx, by]] = [from, to].map((end) => this.plane.pixel(points[end]));
      const joined = this.edges.some((ends) => ends.includes(from) && ends.includes(to));
      const middle = points[from].map((value, axis) => (value + points[to][axis]) / 2);
      const { style } = this.plane.mark(joined ? "lab-bench-edge" : "lab-bench-gap", middle);
      style.width = `calc(${Math.hypot(bx - ax, by - ay)}px - 1.9em)`;
      style.rotate = `${Math.atan2(by - ay, bx - ax)}rad`;
    }
    for (const end of new Set(pairs.flat())) {
      this.plane.mark("lab-bench-ring", points[end]);
      const embedded = this.frame.embedding?.places[end];
      if (embedded) this.embedding.mark("lab-bench-ring", embedded);
    }
    this.cards.forEach((card) => card.paint());
  }

  destroy() {
    clearTimeout(this.resting);
    clearTimeout(this.moving);
    this.frames.close();
    this.cards.forEach((card) => card.empty());
    this.plane.chart.destroy();
    this.embedding.chart.destroy();
    this.root.remove();
  }
}
