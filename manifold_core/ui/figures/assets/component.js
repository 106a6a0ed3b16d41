// The bridge to Streamlit. Each component names its kind; a view lives as long as its component.

import { Chart } from "./chart.js";
import { element } from "./dom.js";
import { answerEvents, sendEvent } from "./events.js";
import { LinkedView } from "./linked.js";
import { loadPlotly } from "./plotly.js";
import Slider, { drags } from "./slider.js";

const KINDS = { chart: Chart, linked: LinkedView, slider: Slider };
const plotlyUrl = new URL("../plotly.min.js", import.meta.url).href;
const blankPage = async () => (await fetch(new URL("../page.html", import.meta.url))).text();
const mounts = new Map();
// The browser has time for this while it waits for the page's first run.
loadPlotly(plotlyUrl);

// Large parts that seldom change travel in a component of their own, which Streamlit then does
// not send again. A view waits until the part with the right digest is here.
const attachments = new Map();
// No view is shown before the styles are in force, however busy the computer is.
const styles = element("style");

async function update(mount) {
  const { kind } = mount.component.data;
  // Views that only one page needs are fetched when it is opened.
  const View = KINDS[kind] ?? (await import(`./${kind}.js`)).default;
  const { data, parentElement } = mount.component;
  const held = data.attachment && attachments.get(data.attachment.name);
  mount.waiting = !styles.textContent || held?.digest !== data.attachment?.digest;
  if (mount.gone || mount.waiting) return;
  const send = (event, value) => sendEvent(mount.component, event, value);
  mount.view ??= new View(parentElement, { plotlyUrl, blankPage, send });
  await mount.view.show({ ...held?.content, ...data, ...mount.frame });
  parentElement.ariaBusy = "false";
}

// While a slider is dragged, its frames replace some data of a few views, until the page follows.
drags.onFrames = (frames) => {
  for (const mount of mounts.values()) {
    const frame = frames[mount.component.data.mounted];
    if (frame !== mount.frame) update(Object.assign(mount, { frame }));
  }
};

// These kinds show nothing, and only take in their data.
const CARRIERS = {
  page(data) {
    if (styles.textContent === data.styles) return;
    styles.textContent = data.styles;
    // This module may run before Streamlit adds its own rules, which ours must follow to win.
    document.head.append(styles);
  },
  attachment(data) {
    if (attachments.get(data.name)?.digest !== data.digest) attachments.set(data.name, data);
  },
  frames: (data) => drags.offer(data),
  answer({ serial }) {
    const components = [...mounts.values()].map(({ component }) => component);
    answerEvents(serial, components);
    drags.answer(serial);
  },
};

export default function render(component) {
  const { data, parentElement } = component;
  const carry = CARRIERS[data.kind];
  // Each view brings this along, so that it is never drawn in the other size of type.
  if (typeof data.large === "boolean")
    document.documentElement.classList.toggle("lab-presenting", data.large);
  parentElement.ariaBusy = String(!carry);
  if (carry) {
    carry(data);
    for (const mount of mounts.values()) if (mount.waiting) update(mount);
    return;
  }
  if (!mounts.has(parentElement)) mounts.set(parentElement, {});
  const mount = Object.assign(mounts.get(parentElement), { component });
  update(mount);
  return () => {
    mount.gone = true;
    mount.view?.destroy();
    mounts.delete(parentElement);
  };
}
