// Saves a figure as PNG or SVG, which Plotly makes on white, or as a page of its own.

import { button, element } from "./dom.js";
import { loadPlotly, plain, template, textWidth, wrapped } from "./plotly.js";
import { reflowed } from "./reflow.js";
import { PRINT_THEME } from "./theme.js";

const DENSITY = 2;
const CHART_SIZE = { width: 1100, height: 750 };
const PANEL_WIDTH = 1000;
const MARGIN = 16;

function chartForPrint({ figure: shown }) {
  const { figure, height = CHART_SIZE.height } = reflowed(shown, CHART_SIZE.width, PRINT_THEME);
  return { ...figure, layout: { ...figure.layout, ...CHART_SIZE, height: Math.round(height) } };
}

// On the page a panel's title, remarks and key are HTML. Here they are Plotly's, and the figure
// grows until the whole key fits.
function panelForPrint({ name, shape, figureIn, key, remarks }) {
  const { size } = PRINT_THEME;
  const room = PANEL_WIDTH - 2 * MARGIN;
  const { data, layout } = figureIn({ width: room, height: room * shape }, PRINT_THEME);
  const title = wrapped(plain(name), room, { ...PRINT_THEME, size: size + 1 });
  const subtitle = remarks
    .filter(Boolean)
    .flatMap((text) => wrapped(plain(text), room, PRINT_THEME));
  const entries = key.entries.map((entry) => {
    const colorbar = {
      ...entry.marker?.colorbar,
      title: { text: plain(key.title), side: "right" },
    };
    const lines = wrapped(plain(entry.name ?? ""), room / 2, PRINT_THEME);
    const marker = { ...entry.marker, colorbar };
    return {
      ...entry,
      type: "scatter",
      x: [null],
      y: [null],
      name: lines.join("<br>"),
      marker,
      lines,
    };
  });
  const listed = entries.filter(({ showlegend }) => showlegend !== false);
  const widest = Math.max(
    0,
    ...listed.flatMap(({ lines }) => lines.map((line) => textWidth(line, PRINT_THEME))),
  );
  const columns = Math.max(1, Math.floor((room - layout.margin.l) / (widest + 4 * size)));
  const tallest = Math.max(0, ...listed.map(({ lines }) => lines.length));
  const keyHeight = (Math.ceil(listed.length / columns) * (1.3 * tallest + 0.4) + 2) * size;
  const top = MARGIN + 1.4 * size * (title.length + subtitle.length + 0.5);
  const height = Math.round(top + room * shape + keyHeight + MARGIN);
  const { l, r, b } = layout.margin;
  return {
    data: [...data, ...entries.map((entry) => ({ showlegend: true, ...entry }))],
    layout: {
      ...layout,
      width: PANEL_WIDTH,
      height,
      margin: { l: MARGIN + l, r: MARGIN + r, t: top, b: b + keyHeight + MARGIN },
      title: {
        text: title.join("<br>"),
        subtitle: { text: subtitle.join("<br>") },
        pad: { t: MARGIN, l: MARGIN },
      },
      showlegend: true,
      legend: {
        title: { text: key.classes ? plain(key.title) : "", side: "top" },
        ...{ x: 0, xanchor: "left", y: -(b + 4) / (room * shape - b), yanchor: "top" },
        maxheight: height,
      },
    },
  };
}

async function imageUrl(subject, format, { plotlyUrl }) {
  const { data, layout } = (subject.figureIn ? panelForPrint : chartForPrint)(subject);
  const look = { template: template(PRINT_THEME), paper_bgcolor: PRINT_THEME.paper };
  const options = {
    format,
    width: layout.width,
    height: layout.height,
    scale: format === "png" ? DENSITY : 1,
  };
  return (await loadPlotly(plotlyUrl)).toImage({ data, layout: { ...layout, ...look } }, options);
}

// The page of single_page.py, with other data in it.
async function pageUrl({ name, figure, page: data = { charts: [figure] } }, { blankPage }) {
  const page = new DOMParser().parseFromString(await blankPage(), "text/html");
  const lists = (_, value) => (ArrayBuffer.isView(value) ? Array.from(value) : value);
  // With no "<" in it, no label can end the script element.
  const json = JSON.stringify({ title: name, ...data }, lists).replaceAll("<", "\\u003c");
  page.getElementById("lab-data").textContent = json;
  page.title = `${name} · Manifold Lab`;
  const markup = `<!doctype html>${page.documentElement.outerHTML}`;
  return URL.createObjectURL(new Blob([markup], { type: "text/html" }));
}

async function save(subject, format, host) {
  const href = await (format === "html" ? pageUrl(subject, host) : imageUrl(subject, format, host));
  const stem =
    subject.name
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu)
      ?.join("-") ?? "figure";
  Object.assign(document.createElement("a"), {
    href,
    download: `${stem.slice(0, 80)}.${format}`,
  }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// `describe` gives what is to be saved: a `name` and a Plotly `figure`, or a panel's `forSaving`.
// `host` gives `plotlyUrl` and `blankPage()`.
export function saveMenu(parent, host, describe) {
  const menu = element("details", "lab-save", parent);
  element("summary", "lab-button", menu, "Save").title = "Save this figure";
  const choices = element("div", "", menu);
  // Safari gives a pressed button no focus, so the menu would lose it and close before the click.
  choices.onmousedown = (event) => event.preventDefault();
  for (const format of ["png", "svg", "html"]) {
    const label = format.toUpperCase();
    button(choices, label, `Save this figure as ${label}`, () => {
      menu.open = false;
      return save(describe(), format, host);
    });
  }
  menu.addEventListener(
    "focusout",
    ({ relatedTarget }) => menu.contains(relatedTarget) || (menu.open = false),
  );
  return menu;
}
