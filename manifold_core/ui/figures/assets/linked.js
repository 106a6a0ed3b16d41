// Panels of the same points: a hover or a selection in one is shown in all.

import { neighboursOf, unpack } from "./arrays.js";
import { button, element, latestOnly } from "./dom.js";
import { drawLegend, keyOf } from "./legend.js";
import { Panel } from "./panel.js";
import { followTheme, prefersStillness, themeOf } from "./theme.js";
import { Thumbnails } from "./thumbnails.js";
import { Unroll } from "./unroll.js";

// The selection belongs to the data, so it follows the visitor from page to page.
const selections = new Map();
// Only some pages listen for it; the others leave the news for the next page that does.
const untold = new Map();

export class LinkedView {
  // `host` gives `send(event, value)` to tell the server, and what chart.js and download.js need.
  constructor(parent, host) {
    Object.assign(this, host, { panels: new Map(), hovered: null });
    this.root = element("div", "lab lab-linked", parent);
    this.grid = element("div", "lab-panels", this.root);
    const footer = element("div", "lab-footer", this.root);
    this.legend = element("div", "lab-legend", footer);
    this.status = Object.assign(element("span", "lab-status", footer), { role: "status" });
    this.clear = button(footer, "Clear", "Clear the selection", () => this.select(null));
    this.unroll = new Unroll(footer, () => {
      for (const [key, panel] of this.panels) if (key !== "input") panel.move();
    });
    this.fetchThumbnails = latestOnly(async () => {
      const { images } = this.points;
      if (images?.url === this.thumbnails?.url) return;
      this.thumbnails = null;
      const thumbnails = images && (await Thumbnails.load(images));
      if (images?.url === this.points.images?.url) this.thumbnails = thumbnails;
      for (const panel of this.panels.values()) panel.redraw();
    });
    followTheme(this.root, () => this.restyle());
    // A key of several lines takes its room from the pictures, and not from what lies below them.
    this.observer = new ResizeObserver(() =>
      requestAnimationFrame(() =>
        this.grid.style.setProperty("--lab-key", `${this.legend.offsetHeight}px`),
      ),
    );
    this.observer.observe(this.legend);
  }

  get selection() {
    return selections.get(this.points.identity) ?? null;
  }

  // The points glide to their places in the new scene.
  show(scene) {
    const { points } = scene;
    const glide = points.identity === this.points?.identity && !prefersStillness();
    // The server's word on the selection holds, unless there is news that it has not had.
    const served = scene.selection !== this.scene?.selection && scene.selection;
    if (served && !untold.has(points.identity))
      selections.set(points.identity, served.length ? served : null);
    if (points !== this.points) this.hovered = this.look = null;
    if (!this.scene && scene.unroll) this.unroll.go(scene.progress ?? 1);
    Object.assign(this, { scene, points });
    this.restyle();
    for (const [key, panel] of this.panels) {
      if (scene.panels.some((spec) => spec.key === key)) continue;
      panel.destroy();
      this.panels.delete(key);
    }
    scene.panels.forEach((spec, place) => {
      if (!this.panels.has(spec.key)) this.panels.set(spec.key, new Panel(this, spec.key));
      const panel = this.panels.get(spec.key);
      const there = this.grid.children[place] ?? null;
      if (there !== panel.root) this.grid.insertBefore(panel.root, there);
      panel.describe(spec, glide);
    });
    this.grid.dataset.count = scene.panels.length;
    if (scene.height) this.grid.style.setProperty("--lab-height", scene.height);
    this.unroll.root.hidden = !scene.unroll;
    this.tellSelection();
    this.describe();
    return this.fetchThumbnails();
  }

  // Redraws the panels if something has changed that they all share.
  restyle() {
    if (!this.scene || !this.root.isConnected) return;
    const { showGraph, showPictures, ringed, marked } = this.scene;
    this.theme = themeOf(this.root);
    const look = JSON.stringify([this.theme, this.selection, showGraph, showPictures, ringed]);
    for (const panel of this.panels.values()) {
      if (look !== this.look) panel.redraw();
      else if (marked !== this.lastMarked) panel.paintCanvas();
    }
    Object.assign(this, { look, lastMarked: marked });
  }

  noteBusy() {
    this.root.ariaBusy = String([...this.panels.values()].some((panel) => panel.busy));
  }

  // The input's panel, while `panel` shows a stage on the way from it.
  unrollingFrom(panel) {
    const input = this.scene.unroll && this.unroll.progress < 1 && this.panels.get("input");
    return input && input !== panel ? input : null;
  }

  describe() {
    const { scene, points, selection } = this;
    const colour = scene.panels.find((spec) => spec.colour)?.colour ?? points.colour;
    const hasWeb = scene.showGraph && scene.panels.some((spec) => spec.graph);
    const key = keyOf(colour, scene.panels, hasWeb && points.web);
    const signature = JSON.stringify(key);
    if (signature !== this.keySignature)
      drawLegend(this.legend, key, (index) => this.selectClass(index));
    this.keySignature = signature;
    const count = (number) => number.toLocaleString("en");
    const thinned =
      points.total > points.count
        ? `Drawing ${count(points.count)} of ${count(points.total)} points, and only the edges among them. `
        : "";
    const status =
      thinned +
      (selection ? `${count(selection.length)} ${thinned && "drawn points "}selected` : "");
    // A screen reader would repeat it after every move of a slider.
    if (status !== this.status.textContent) this.status.textContent = status;
    this.clear.hidden = !selection;
  }

  hover(source, point) {
    if (point === (this.hovered?.point ?? null)) return;
    this.hovered =
      point === null ? null : { source, point, neighbours: neighboursOf(source.graph, point) };
    for (const panel of this.panels.values()) panel.paintCanvas();
  }

  // The point under the pointer, or else the one that stays marked.
  marked(panel) {
    const { hovered } = this;
    if (hovered) return { ...hovered, pictured: hovered.source === panel };
    const point = this.scene.marked ?? null;
    return point === null ? null : { point, neighbours: neighboursOf(panel.graph, point) };
  }

  pick(point) {
    if (this.scene.pickable && point !== null && point !== this.scene.marked)
      this.send("pick", point);
  }

  selectClass(index) {
    const values = unpack(this.points.colour.values);
    const members = [...values.keys()].filter((point) => values[point] === index);
    this.select(members.join() === this.selection?.join() ? null : members, { classIndex: index });
  }

  // `chosen` lists points, or is null. `how` lets the server extend it to the rows that are not drawn.
  select(chosen, how = {}) {
    if (!chosen && !this.selection) return;
    selections.set(this.points.identity, chosen);
    untold.set(this.points.identity, { points: chosen ?? [], ...(chosen && how) });
    this.tellSelection();
    this.describe();
    this.restyle();
  }

  tellSelection() {
    const { identity } = this.points;
    if (!untold.has(identity) || !this.scene.events?.includes("select")) return;
    this.send("select", { identity, ...untold.get(identity) });
    untold.delete(identity);
  }

  destroy() {
    this.unroll.pause();
    this.observer.disconnect();
    for (const panel of this.panels.values()) panel.destroy();
    this.panels.clear();
    this.root.remove();
  }
}
