// One of the linked pictures (see scene.py). It is a Plotly figure at rest, and canvas.js stands
// in for its traces while they move.

import { unpack } from "./arrays.js";
import { atTheEdge, axesIn, HOME_CAMERA, projection, SOLID_RANGES } from "./camera.js";
import { Canvas } from "./canvas.js";
import { button, element, latestOnly } from "./dom.js";
import { saveMenu } from "./download.js";
import { figureOf, marginsOf } from "./figure.js";
import { configFor, KEYS_HELP, listen, listenToPlotly, usualTool } from "./gestures.js";
import { keyOf } from "./legend.js";
import { between, differ, unrolled } from "./motion.js";
import { loadPlotly, plotArea } from "./plotly.js";

const GLIDE_MS = 180;
// Plotly's drawing holds up the page, so it waits until a motion is surely over, and longer while
// a button is down.
const REST_MS = 120;
const HELD_REST_MS = 900;

let pressed = false;
for (const type of ["pointerdown", "pointerup", "pointercancel"])
  addEventListener(type, () => (pressed = type === "pointerdown"), true);

// Cameras and zooms outlive a panel, so that they also survive a change of page.
const cameras = new Map();
const zooms = new Map();

function areaWithin({ width, height }, { l, r, t, b }) {
  return { left: l, top: t, width: width - l - r, height: height - t - b };
}

export class Panel {
  constructor(view, key) {
    this.view = view;
    this.root = element("figure", "lab-panel");
    this.root.dataset.panel = key;
    const caption = element("figcaption", "", this.root);
    this.title = element("strong", "", caption);
    this.subtitle = element("span", "lab-subtitle", caption);
    this.save = saveMenu(caption, view, () => this.forSaving());
    this.stage = element("div", "lab-stage", this.root);
    Object.assign(this.stage, { tabIndex: 0, role: "application" });
    // Tests and benchmarks reach the panel through its plot.
    this.plot = Object.assign(element("div", "lab-plot", this.stage), { panel: this });
    this.canvas = new Canvas(this.stage);
    this.message = element("p", "lab-message", this.stage);
    const foot = element("p", "lab-footnote", this.root);
    this.footnote = element("span", "", foot);
    this.whole = button(foot, "", "Move the far points between the edge and their places", () =>
      this.reset(!this.zoom.whole),
    );
    this.drawLatest = latestOnly(() => this.draw());
    listen(this);
    this.observer = new ResizeObserver(
      ([
        {
          contentRect: { width, height },
        },
      ]) => {
        Object.assign(this, { size: width && height ? { width, height } : null, area: null });
        this.move();
      },
    );
    this.observer.observe(this.stage);
  }

  get camera() {
    return cameras.get(this.spec.key) ?? this.spec.camera ?? HOME_CAMERA;
  }

  set camera(camera) {
    cameras.set(this.spec.key, camera);
    this.move();
  }

  // It may hold the `ranges` that the visitor zoomed to, and `whole` if far points are to be in view.
  get zoom() {
    const name = [this.spec.key, this.spec.view, this.view.points.identity].join();
    if (!zooms.has(name)) zooms.set(name, { ...this.spec.zoom });
    return zooms.get(name);
  }

  get graph() {
    return this.spec.graph ?? this.view.scene.panels.find((other) => other.graph)?.graph;
  }

  get busy() {
    return Boolean(this.moving || this.drawings);
  }

  // With `glide`, the points travel from where they are now.
  describe(spec, glide) {
    if (Boolean(spec.box) !== Boolean(this.spec?.box)) this.area = this.tool = null;
    this.spec = spec;
    if (this.picture) this.picture.graph = this.graph;
    const signature = JSON.stringify({ ...spec, graph: this.view.scene.showGraph && this.graph });
    if (signature === this.signature) return;
    this.signature = signature;
    this.stage.classList.toggle("lab-solid", Boolean(spec.box));
    this.title.textContent = spec.title;
    this.message.textContent = spec.message ?? "";
    this.save.hidden = this.plot.hidden = Boolean(spec.message);
    this.stage.ariaLabel = `${spec.title}. ${spec.message ?? KEYS_HELP}`;
    const [before, after] = [this.picture, this.layOut()];
    if (!glide || !before || !after) this.glide = null;
    else if (differ(before.goal, after.goal))
      this.glide = { from: before.spots, start: performance.now() };
    this.move();
  }

  reset(whole = false) {
    Object.assign(this.zoom, { ranges: undefined, whole });
    this.camera = HOME_CAMERA;
  }

  // The axes in `area`, the way from the data to their pixels, and the pixels of the points.
  placeIn(area) {
    const { spec, zoom } = this;
    const ranges = (zoom.whole && spec.beyond?.ranges) || spec.ranges;
    const flatten = spec.box ? projection(this.camera, ranges, spec.equal) : ([x, y]) => ({ x, y });
    const equal = Boolean(spec.box) || (zoom.ranges ? zoom.equal : spec.equal);
    const frame = spec.box ? SOLID_RANGES : ranges;
    const axes = axesIn(area, zoom.ranges ?? frame, equal);
    const project = (columns) => axes.toPixels(flatten(columns));
    const flat = flatten(spec.coordinates.map(unpack));
    const far = !zoom.whole && spec.beyond && unpack(spec.beyond.points);
    const goal = axes.toPixels(far ? atTheEdge(flat, far, frame) : flat);
    return { ranges, axes, project, goal };
  }

  // All that figure.js needs. `spots` are the points' pixels now, and `goal` where they will rest.
  layOut(size = this.size, theme = this.view.theme) {
    const { spec, view } = this;
    if (!size || spec.message) return null;
    const { scene, points, selection, thumbnails } = view;
    const area = (size === this.size && this.area) || areaWithin(size, marginsOf(spec, theme));
    const placed = this.placeIn(area);
    const input = view.unrollingFrom(this);
    const progress = input ? view.unroll.progress : 1;
    return {
      ...{ ...placed, spec, size, theme, points, selection, thumbnails, progress },
      spots: input ? unrolled(input.placeIn(area).goal, placed.goal, progress) : placed.goal,
      colour: spec.colour ?? points.colour,
      markSize: points.markSize * theme.zoom * (spec.box ? 0.9 : 1),
      graph: this.graph,
      ringed: scene.ringed,
      showGraph: scene.showGraph,
      showPictures: scene.showPictures && spec.pictures && !spec.box,
    };
  }

  // Shows a change in the next frame, on the canvas. Plotly follows when nothing has moved for a while.
  move() {
    clearTimeout(this.resting);
    this.moving = true;
    this.view.noteBusy();
    this.nextFrame ??= requestAnimationFrame(() => {
      this.nextFrame = null;
      this.picture = this.layOut();
      const share =
        this.glide && this.picture ? (performance.now() - this.glide.start) / GLIDE_MS : 1;
      if (share >= 1) this.glide = null;
      else this.picture.spots = between(this.glide.from, this.picture.spots, share * (2 - share));
      this.paint();
      if (this.glide) this.move();
      else this.restAfter(this.drawnAxes ? REST_MS : 0);
    });
  }

  restAfter(wait, waited = wait) {
    this.resting = setTimeout(() => {
      if (pressed && waited < HELD_REST_MS) return this.restAfter(REST_MS, waited + REST_MS);
      this.moving = false;
      this.redraw();
    }, wait);
  }

  get axesSignature() {
    const { axes, progress } = this.picture;
    return JSON.stringify([axes.wanted, axes.equal, this.size, this.spec.axes, progress === 1]);
  }

  paint() {
    const { spec, picture, zoom, stage } = this;
    const write = (node, text) => node.textContent === text || (node.textContent = text);
    const unrolling = picture?.progress < 1;
    const share = unrolling && `Interpolation: ${Math.round(100 * picture.progress)}% of the way`;
    write(this.subtitle, share || (spec.subtitle ?? ""));
    write(
      this.footnote,
      [spec.footnote, !zoom.whole && spec.beyond?.text].filter(Boolean).join(" "),
    );
    write(this.whole, zoom.whole ? "Back to the edge" : "Show in place");
    this.whole.hidden = !spec.beyond;
    stage.classList.toggle("lab-moving", this.moving);
    stage.classList.toggle("lab-stale-axes", !picture || this.axesSignature !== this.drawnAxes);
    this.paintCanvas();
  }

  paintCanvas() {
    const standsIn = this.stage.classList.contains("lab-moving");
    this.canvas.paint(this.picture, standsIn, this.view.marked(this));
  }

  // Has Plotly draw the present state, unless it will do so at the end of a motion anyway.
  async redraw() {
    this.drawings = (this.drawings ?? 0) + 1;
    this.view.noteBusy();
    await this.drawLatest();
    this.drawings--;
    this.view.noteBusy();
  }

  async draw() {
    this.Plotly = await loadPlotly(this.view.plotlyUrl);
    // A task for each panel lets the browser answer the hand in between.
    await new Promise((resume) => setTimeout(resume));
    if (this.moving || !this.root.isConnected || !(this.picture = this.layOut())) return;
    const { data, layout } = figureOf(this.picture);
    const dragmode = this.tool ?? usualTool(this);
    const first = !this.drawnAxes;
    this.drawnAxes = this.axesSignature;
    await this.Plotly.react(
      this.plot,
      data,
      { ...layout, ...this.size, dragmode },
      configFor(this),
    );
    if (first) listenToPlotly(this);
    // Long tick labels may have widened a margin.
    this.area = plotArea(this.plot);
    this.picture = this.layOut();
    this.stage.dataset.tool = dragmode;
    this.paint();
  }

  // What download.js needs.
  forSaving() {
    const { spec, view, size } = this;
    const { points, selection, scene, unroll } = view;
    const shown = [view.unrollingFrom(this), this].filter(Boolean);
    const panels = shown.map(({ spec, graph, camera, zoom }) => ({ ...spec, graph, camera, zoom }));
    const height = "calc(100vh - 9rem)";
    const held = { unroll: shown.length > 1, progress: unroll.progress };
    return {
      name: spec.title,
      shape: Math.max(0.4, Math.min(1.25, size.height / size.width)),
      figureIn: (size, theme) => figureOf(this.layOut(size, theme)),
      key: keyOf(this.picture.colour, [spec], scene.showGraph && this.graph && points.web),
      remarks: [this.subtitle, this.footnote, view.status].map((node) => node.textContent),
      page: { scene: { ...scene, ...held, points, panels, selection, height, pickable: false } },
    };
  }

  destroy() {
    clearTimeout(this.resting);
    cancelAnimationFrame(this.nextFrame);
    this.observer.disconnect();
    this.root.remove();
    // After any drawing that is under way, which would fail on a purged plot.
    this.drawLatest().then(() => this.Plotly.purge(this.plot));
  }
}
