// The k slider over precomputed frames (see sensitivity.py). The server hears of k when it rests.

import { unpack } from "./arrays.js";
import { Chart } from "./chart.js";
import { button, element } from "./dom.js";
import { LinkedView } from "./linked.js";
import { subplots } from "./plotly.js";

const REST_MS = 250;
const PLAY_MS = 160;

// Curves against k, with a cursor that moves without a redraw.
class Curves extends Chart {
  constructor(parent, host, go) {
    super(parent, { ...host, send: (_, { x }) => go(x) });
    this.cursors = element("div", "lab-cursors", this.root);
    this.onDraw = () => this.point(this.k);
  }

  point(k) {
    this.k = k;
    const plots = subplots(this.plot);
    while (this.cursors.children.length > plots.length) this.cursors.lastChild.remove();
    plots.forEach(({ top, height, xPixel }, i) => {
      const { style } = this.cursors.children[i] ?? element("div", "", this.cursors);
      style.height = `${height}px`;
      style.transform = `translate(${xPixel(k)}px, ${top}px)`;
    });
  }
}

export default class Scrubber {
  constructor(parent, host) {
    this.send = host.send;
    this.root = element("div", "lab lab-scrubber", parent);
    const bar = element("div", "lab-bar", this.root);
    this.play = button(bar, "▶ Play", "Play through every k", () => this.setPlaying(!this.timer));
    this.label = element("output", "", bar);
    this.slider = Object.assign(element("input", "", bar), {
      type: "range",
      min: 0,
      ariaLabel: "Neighbours, k",
    });
    this.view = new LinkedView(this.root, host);
    // The longest sentence lies unseen under the present one, so that nothing below them jumps.
    const box = element("div", "", this.root);
    this.sentence = Object.assign(element("p", "lab-verdict", box), { role: "status" });
    this.longest = element("p", "lab-verdict", box);
    box.style.display = "grid";
    this.sentence.style.gridArea = this.longest.style.gridArea = "1 / 1";
    this.longest.style.visibility = "hidden";
    const go = (k) => this.go(this.data.ks.indexOf(k));
    this.curve = new Curves(this.root, host, go);
    this.more = element("details", "lab-more", this.root);
    element("summary", "", this.more, "More measures against k");
    this.others = new Curves(this.more, host, go);
    this.more.ontoggle = () => this.showOthers();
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
    const fresh = data.curve !== this.data?.curve || data.large !== this.data.large;
    const echo = this.told.has(data.k) || data.k === this.data?.k;
    const k = this.data && echo ? this.k : data.k;
    if (data.k === k) this.told.clear();
    this.data = data;
    const distances = data.ks.map((other) => Math.abs(other - k));
    this.place = distances.indexOf(Math.min(...distances));
    this.slider.max = data.ks.length - 1;
    this.slider.style.setProperty("--lab-track", this.track());
    const sentences = data.diagnoses.map(({ phrases }) => phrases.map(({ text }) => text).join(""));
    this.longest.textContent = sentences.sort((a, b) => b.length - a.length)[0];
    if (fresh) {
      this.curve.show({
        figure: data.curve,
        height: "12rem",
        label: "Quality against k",
        clickable: true,
      });
      this.showOthers();
    }
    return this.showFrame();
  }

  showOthers() {
    const { otherCurves: figure } = this.data;
    if (this.more.open)
      this.others.show({ figure, height: "18rem", label: "Measures against k", clickable: true });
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
    const { input, tracks, graph, jumps, points } = this.data;
    const panels = tracks.map(({ panel, frames }) => {
      const { errors, ...frame } = frames[this.place];
      return {
        ...panel,
        ...frame,
        spectrum: null,
        colour: errors && { ...points.colour, ...errors },
      };
    });
    // They are listed even while there are none, so that the key does not flicker.
    const edges =
      jumps &&
      [jumps.frames[this.place]].map(({ count, ...style }) => ({
        ...style,
        pairs: unpack(jumps.pairs).subarray(0, 2 * count),
      }));
    const shown = {
      ...input,
      edges: edges ?? [],
      graph: { ...graph, k: this.k },
      colour: panels[0].colour,
    };
    const { height, showGraph, showPictures, unroll, selection, ringed, events } = this.data;
    const options = { height, showGraph, showPictures, unroll, selection, ringed, events };
    return { points, panels: [shown, ...panels], ...options };
  }

  // The slider's track is tinted where the picture is not good, by the cause.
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
    const { fault, phrases } = this.data.diagnoses[this.place];
    Object.assign(this.slider, { value: this.place, ariaValueText: `k = ${this.k}` });
    this.label.textContent = `k = ${this.k}`;
    this.root.dataset.k = this.k;
    // A rerun must not replace a link that has the focus.
    const signature = JSON.stringify(phrases);
    if (signature !== this.signature)
      this.sentence.replaceChildren(...phrases.map((phrase) => this.phrase(phrase)));
    this.signature = signature;
    this.sentence.style.borderColor = this.data.faultColours[fault] ?? "#009e73";
    for (const curves of [this.curve, this.others]) curves.point(this.k);
  }

  // A measurement marks the points that it counts, and a suggested k moves the slider.
  phrase({ text, track, k }) {
    if (track === null && k === null) return text;
    // Unlike a button, a link breaks across lines with its sentence.
    const link = Object.assign(element("a", "", null, text), { href: "#", role: "button" });
    link.title = k === null ? "Mark these points" : "Go to this k";
    link.style.cssText = "color: inherit; text-decoration: underline dotted";
    link.onclick = (event) => {
      event.preventDefault();
      if (k === null) this.mark(this.data.tracks[track].frames[this.place]);
      else this.go(this.data.ks.indexOf(k));
    };
    link.onkeydown = (event) => (event.key === " " ? link.onclick(event) : undefined);
    return link;
  }

  mark({ counted }) {
    const bits = unpack(counted);
    const points = Array.from({ length: this.data.points.count }, (_, point) => point);
    this.view.select(points.filter((point) => bits[point >> 3] & (128 >> (point & 7))));
  }

  go(place) {
    if (place < 0 || place >= this.data.ks.length || place === this.place) return;
    this.place = place;
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      this.showFrame();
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
    for (const part of [this.view, this.curve, this.others]) part.destroy();
    this.root.remove();
  }
}
