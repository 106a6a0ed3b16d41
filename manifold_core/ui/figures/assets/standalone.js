// Runs a page that has no server behind it: a saved sweep, a saved panel or a notebook's cell.
// See single_page.py for its data.

import { unpack } from "./arrays.js";
import { Chart } from "./chart.js";
import { element } from "./dom.js";
import { LinkedView } from "./linked.js";
import { SweepFile } from "./sweepfile.js";

class Pictures {
  constructor(parent, host, { scene, charts = [] }) {
    this.view = scene && new LinkedView(parent, host);
    const row = element("div", "lab-spectra", parent);
    const height = scene ? "14rem" : "80vh";
    for (const figure of charts) new Chart(row, host).show({ figure, height });
  }

  show({ scene, showGraph, showPictures }) {
    this.view?.show({ ...scene, showGraph, showPictures });
  }
}

async function unzippedUrl(bdata) {
  const zipped = new Blob([unpack({ dtype: "u1", bdata })]).stream();
  const source = await new Response(zipped.pipeThrough(new DecompressionStream("gzip"))).blob();
  return URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
}

const untouched = document.documentElement.outerHTML;
const plotlyUrl = unzippedUrl(document.getElementById("plotly").textContent);
const host = { plotlyUrl, blankPage: () => untouched, send: () => {} };
const given = JSON.parse(document.getElementById("lab-data").textContent);
const { showGraph = false, showPictures = true } = given.scene ?? given;
const data = { ...given, showGraph, showPictures };

const header = element("header", "", document.body);
element("h1", "", header, data.title);
const View = data.ks ? SweepFile : Pictures;
const view = new View(element("main", "", document.body), host, data, header);
const notes = element("ul", "", document.body);
for (const note of data.notes ?? []) element("li", "", notes, note);

function addSwitch(name, text) {
  const label = element("label", "", header);
  const box = Object.assign(element("input", "", label), { type: "checkbox", checked: data[name] });
  label.append(text);
  box.onchange = () => {
    data[name] = box.checked;
    view.show({ ...data });
  };
}
if (data.graph || data.scene?.panels.some((panel) => panel.graph))
  addSwitch("showGraph", "Neighbour graph");
if ((data.scene ?? data).points?.images) addSwitch("showPictures", "Images");
view.show({ ...data });

// In a notebook, the frame takes the height of what it holds.
if (window.frameElement)
  new ResizeObserver(() => {
    window.frameElement.style.height = `${document.body.offsetHeight + 2}px`;
  }).observe(document.body);
