// The k slider over precomputed frames (see sensitivity.py). The server hears of k when it rests.

import { unpack } from "./arrays.js";
import { Chart } from "./chart.js";
import { button, element } from "./dom.js";
import { LinkedView } from "./linked.js";
import { subplots } from "./plotly.js";

const REST_MS = 250;
const PLAY_MS = 160;

export default class Scrubber {
  constructor(parent, host) {
    this.send = host.send;
    this.root = element("div", "lab lab-scrubber", parent);
    this.view = new LinkedView(this.root, host);
    const bar = element("div", "lab-bar", this.root);
    this.play = button(bar, "▶ Play", "Play through every k", () => this.setPlaying(!this.timer));
    this.label = element("output", "", bar);
    this.slider = Object.assign(element("input", "", bar), {
      type: "range",
      min: 0,
      ariaLabel: "Neighbours, k",
    });
    // The longest sentence lies unseen under the present one, so that nothing below them jumps.
    const box = element("div", "", this.root);
    this.sentence = Object.assign(element("p", "lab-verdict", box), { role: "status" });
    this.longest = element("p", "lab-verdict", box);
    box.style.display = "grid";
    this.sentence.style.gridArea = this.longest.style.gridArea = "1 / 1";
    this.longest.style.visibility = "hidden";
    this.curves = new Chart(this.root, {
      ...host,
      send: (_, { x }) => this.go(this.data.ks.indexOf(x)),
    });
    this.curves.onDraw = () => this.placeCursors();
    this.cursors = element("div", "lab-cursors", this.curves.root);
    // The server echoes each k that it is told; a late echo must not pull the slider back.
    this.told = new Set();

    this.slider.oninput = () => this.go(this.slider.valueAsNumber);
    this.slider.onpointerdown = () => {
      this.setPlaying(false);
      this.held = true;
    };
    this.slider.onpointerup = this.slider.onpointercancel = () => {
      this.held = false;
      this.restSoon();
    };
    this.onKey = (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      const free = !event.target.closest?.(
        "input, select, textarea, [role=slider], [role=tab], [role=application]",
      );
      if (step && free) this.go(this.place + step);
    };
    document.addEventListener("keydown", this.onKey);
  }

  show(data) {
    const fresh = data.curves !== this.data?.curves || data.large !== this.data.large;
    const echo = this.told.has(data.k) || data.k === this.data?.k;
    const k = this.data && echo ? this.k : data.k;
    if (data.k === k) this.told.clear();
    this.data = data;
    const distances = data.ks.map((other) => Math.abs(other - k));
    this.place = distances.indexOf(Math.min(...distances));
    this.slider.max = data.ks.length - 1;
    this.slider.style.setProperty("--lab-track", this.track());
    const sentences = data.diagnoses.map(({ sentence }) => sentence);
    this.longest.textContent = sentences.sort((a, b) => b.length - a.length)[0];
    const curves = { figure: data.curves, height: "18.5rem", label: "Measures against k" };
    if (fresh) this.curves.show({ ...curves, clickable: true });
    return this.showFrame();
  }

  showFrame() {
    this.describe();
    this.onFrame?.(this.data.tracks.map(({ frames }) => frames[this.place]));
    return this.view.show(this.scene());
  }

  get k() {
    return this.data.ks[this.place];
  }

  scene() {
    const { points, input, tracks, graph, jumps } = this.data;
    const { height, showGraph, showPictures, unroll, selection, ringed, events } = this.data;
    const panels = tracks.map(({ panel, frames }) => {
      const frame = frames[this.place];
      const { errors, ...drawn } = frame;
      if (errors) frame.colour ??= { ...points.colour, values: errors };
      return { ...panel, ...drawn, colour: frame.colour };
    });
    const { counts, ...style } = jumps;
    const pairs = unpack(jumps.pairs).subarray(0, 2 * counts[this.place]);
    const edges = counts.at(-1) ? [{ ...style, pairs }] : [];
    const shown = { ...input, edges, graph: { ...graph, k: this.k }, colour: panels[0].colour };
    return {
      points,
      panels: [shown, ...panels],
      height,
      showGraph,
      showPictures,
      unroll,
      selection,
      ringed,
      events,
      steadyKeys: true,
    };
  }

  // The slider's track is tinted where the graph has a fault.
  track() {
    const { diagnoses, faultColours } = this.data;
    const edge = (place) => `${(100 * (place - 0.5)) / Math.max(1, diagnoses.length - 1)}%`;
    const stops = diagnoses.map(
      ({ fault }, place) =>
        `${faultColours[fault] ?? "var(--lab-line)"} ${edge(place)} ${edge(place + 1)}`,
    );
    return `linear-gradient(to right, ${stops})`;
  }

  describe() {
    const { fault, sentence } = this.data.diagnoses[this.place];
    Object.assign(this.slider, { value: this.place, ariaValueText: `k = ${this.k}` });
    this.label.textContent = `k = ${this.k}`;
    this.root.dataset.k = this.k;
    this.sentence.textContent = sentence;
    this.sentence.style.borderColor =
      this.data.faultColours[fault] ?? (fault ? "#e69f00" : "#009e73");
    this.placeCursors();
  }

  placeCursors() {
    const plots = subplots(this.curves.plot);
    while (this.cursors.children.length > plots.length) this.cursors.lastChild.remove();
    plots.forEach(({ top, height, xPixel }, i) => {
      const { style } = this.cursors.children[i] ?? element("div", "", this.cursors);
      style.height = `${height}px`;
      style.transform = `translate(${xPixel(this.k)}px, ${top}px)`;
    });
  }

  go(place) {
    if (place < 0 || place >= this.data.ks.length || place === this.place) return;
    this.place = place;
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      this.showFrame();
      this.root.dataset.frames = Number(this.root.dataset.frames ?? 0) + 1;
    });
    this.restSoon();
  }

  restSoon() {
    clearTimeout(this.resting);
    this.root.ariaBusy = String(!this.held && !this.timer);
    this.resting = setTimeout(() => {
      this.root.ariaBusy = "false";
      if (this.held || this.timer) return;
      if (this.k === this.data.k && !this.told.size) return;
      this.told.add(this.k);
      this.send("k", this.k);
    }, REST_MS);
  }

  setPlaying(playing) {
    clearInterval(this.timer);
    const next = () => this.go((this.place + 1) % this.data.ks.length);
    this.timer = playing ? setInterval(next, PLAY_MS) : null;
    this.play.textContent = playing ? "❚❚ Pause" : "▶ Play";
    if (!playing) this.restSoon();
  }

  destroy() {
    clearInterval(this.timer);
    clearTimeout(this.resting);
    cancelAnimationFrame(this.frame);
    document.removeEventListener("keydown", this.onKey);
    this.view.destroy();
    this.curves.destroy();
    this.root.remove();
  }
}
