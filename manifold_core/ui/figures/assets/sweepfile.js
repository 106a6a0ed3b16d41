// A saved sweep (see sweep_choices.py): the scrubber, its spectra, and the other settings.

import { Chart } from "./chart.js";
import { element } from "./dom.js";
import Scrubber from "./scrubber.js";

export class SweepFile {
  constructor(parent, host, data, header) {
    this.scrubber = new Scrubber(parent, host);
    const row = element("div", "lab-spectra");
    this.scrubber.more.before(row);
    this.spectra = Object.values(data.variants)[0].tracks.map(() => new Chart(row, host));
    this.scrubber.onFrame = (frames) => this.showSpectra(frames);
    this.chosen = data.choices.map(({ start }) => start);
    data.choices.forEach((choice, which) => this.addControl(header, choice, which));
  }

  addControl(header, { label, names, start, ordered }, which) {
    const holder = element("label", "", header, label);
    const control = element(ordered ? "input" : "select", "", holder);
    const output = ordered && element("output", "", holder, names[start]);
    if (ordered)
      Object.assign(control, { type: "range", max: names.length - 1, ariaValueText: names[start] });
    else control.append(...names.map((name, place) => new Option(name, place)));
    Object.assign(control, { value: start, ariaLabel: label });
    control.oninput = () => {
      this.chosen[which] = Number(control.value);
      if (output) output.textContent = control.ariaValueText = names[control.value];
      this.show(this.data);
    };
  }

  showSpectra(frames) {
    frames.forEach(({ spectrum }, i) => {
      this.spectra[i].root.hidden = !spectrum;
      if (spectrum) this.spectra[i].show({ figure: spectrum, height: "14rem", dragged: true });
    });
  }

  show(data) {
    this.data = data;
    const variant = data.variants[this.chosen.join()];
    const tracks = variant.tracks.map((place) => data.tracks[place]);
    return this.scrubber.show({ ...data, ...variant, tracks });
  }
}
