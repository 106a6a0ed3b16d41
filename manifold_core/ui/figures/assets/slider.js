// A slider that reports while it is dragged (see pages/widgets/shell/sliders.py).

import { element } from "./dom.js";
import { Frames } from "./frames.js";

// When the hand has rested this long, the whole page is brought up to date.
const REST_MS = 500;
// If a move has had no answer for this long, the thumb returns to the value in force.
const PATIENCE_MS = 30000;

const sliders = new Set();

// Scores and notes are dimmed while they still describe another value than a slider shows.
function markStale() {
  const stale = [...sliders].some(({ data, value }) => data && value !== data.value);
  document.documentElement.classList.toggle("lab-stale", stale);
}

// What the sliders of a page share. component.js gives it `onFrames`.
export const drags = {
  frames: new Frames((answer) => {
    drags.onFrames(answer.problem ? {} : answer);
    for (const slider of sliders) if (slider.held) slider.describe();
  }),

  // `settings` are the values in force, which a request holds in full.
  offer({ url, settings }) {
    Object.assign(this, { url, settings });
    this.frames.start();
  },

  ask(setting, value, passing) {
    if (!this.url) return;
    this.settings = { ...this.settings, [setting]: value };
    this.frames.ask(this.url, this.settings, passing);
  },

  // The page has run to its end, after the move with this serial number.
  answer(serial) {
    this.answered = serial;
    for (const slider of sliders) slider.catchUp();
    if ([...sliders].some((slider) => slider.held || slider.waiting)) return;
    this.frames.cancel();
    this.onFrames({});
  },
};

export default class Slider {
  constructor(parent, { send }) {
    this.send = send;
    this.root = element("div", "lab lab-slider", parent);
    const caption = element("div", "lab-slider-caption", this.root);
    this.label = element("span", "", caption);
    this.output = element("span", "lab-slider-value", caption);
    this.help = element("span", "lab-help", caption, "?");
    Object.assign(this.help, { tabIndex: 0, role: "note" });
    this.track = element("div", "lab-slider-track", this.root);
    // The browser's own slider serves the keyboard and screen readers; it cannot space unevenly.
    this.input = Object.assign(element("input", "", this.track), { type: "range" });
    element("div", "lab-slider-thumb", this.track);

    this.input.oninput = () => this.go(this.data.values[this.input.valueAsNumber - this.first]);
    this.input.onkeydown = ({ repeat }) => {
      this.held ||= repeat;
    };
    this.input.onkeyup = this.input.onblur = () => this.release();
    this.track.onpointerdown = (event) => {
      if (this.data.disabled || event.button) return;
      event.preventDefault();
      this.input.focus({ preventScroll: true, focusVisible: false });
      this.track.setPointerCapture(event.pointerId);
      this.held = true;
      // A finger may only be starting to scroll the sidebar.
      if (event.pointerType !== "touch") this.dragTo(event);
    };
    this.track.onpointermove = (event) => this.dragTo(event);
    this.track.onpointerup = (event) => {
      this.dragTo(event);
      this.release();
    };
    this.track.onpointercancel = () => this.release();
    sliders.add(this);
  }

  show(data) {
    const { values, label, help, disabled } = data;
    this.data = data;
    if (!values.includes(this.value)) this.value = this.told = data.value;
    const positions = data.positions ?? [...values.keys()];
    const length = positions.at(-1) - positions[0] || 1;
    this.shares = positions.map((position) => (position - positions[0]) / length);
    const counts = values.every((value, place) => value === values[0] + place);
    this.first = counts ? values[0] : 0;
    Object.assign(this.input, {
      min: this.first,
      max: this.first + values.length - 1,
      ariaLabel: label,
      disabled,
    });
    this.label.textContent = label;
    Object.assign(this.help, { hidden: !help, ariaLabel: help });
    this.describe();
  }

  get waiting() {
    return this.serial > (drags.answered ?? 0);
  }

  describe() {
    // Only at rest does the server's value hold: a late answer must not pull the thumb back.
    if (!this.held && !this.waiting) this.value = this.told = this.data.value;
    this.root.ariaBusy = String(this.waiting || Boolean(this.held && drags.frames.busy));
    markStale();
    const place = this.data.values.indexOf(this.value);
    this.input.value = this.first + place;
    this.output.textContent = this.input.ariaValueText = this.data.texts[place];
    this.track.style.setProperty("--lab-share", this.shares[place]);
  }

  valueAt({ clientX }) {
    const { left, width } = this.track.getBoundingClientRect();
    const gaps = this.shares.map((share) => Math.abs(left + share * width - clientX));
    return this.data.values[gaps.indexOf(Math.min(...gaps))];
  }

  dragTo(event) {
    if (this.track.hasPointerCapture(event.pointerId)) this.go(this.valueAt(event));
  }

  go(value) {
    if (value === this.value) return;
    this.value = value;
    const { setting } = this.data;
    clearTimeout(this.resting);
    if (setting) {
      drags.ask(setting, value, this.held);
      this.framed = true;
      this.resting = setTimeout(() => this.tell(), REST_MS);
    }
    if (this.held) this.catchUp();
    else this.tell();
  }

  // Without frames, a slider that is followed reruns the page, each time the last run has ended.
  catchUp() {
    const { follow, setting } = this.data;
    if (this.held && follow && !setting && !this.waiting && this.value !== this.told) this.tell();
    this.describe();
  }

  release() {
    if (!this.held) return;
    this.held = false;
    // Even at an unchanged value, the page's answer is what ends the frames.
    if (this.value !== this.told || this.framed) this.tell();
    this.describe();
  }

  tell() {
    clearTimeout(this.resting);
    clearTimeout(this.patience);
    Object.assign(this, {
      told: this.value,
      serial: this.send("move", this.value),
      framed: this.framed && this.held,
    });
    this.patience = setTimeout(() => {
      this.serial = 0;
      drags.answer(drags.answered);
    }, PATIENCE_MS);
    drags.frames.insist();
    this.describe();
  }

  destroy() {
    clearTimeout(this.resting);
    clearTimeout(this.patience);
    sliders.delete(this);
    markStale();
    this.root.remove();
  }
}
