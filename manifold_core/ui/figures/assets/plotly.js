// Loads Plotly once, and dresses its figures. Only this script reads Plotly's private fields.

const ruler = document.createElement("canvas").getContext("2d");
let loading;

// `url` may be a promise.
export function loadPlotly(url) {
  loading ??= Promise.resolve(url).then(
    (src) =>
      new Promise((resolve, reject) => {
        const script = Object.assign(document.createElement("script"), { src });
        // Keep our own reference: Streamlit may set window.Plotly too.
        script.onload = () => resolve(window.Plotly);
        script.onerror = () => reject(new Error("Plotly could not be loaded."));
        document.head.append(script);
      }),
  );
  return loading;
}

// Users' text, made inert for Plotly as in theme.py.
export const plain = (text) => text.replace(/[&<>$%]/g, (sign) => `&#${sign.charCodeAt(0)};`);

export function textWidth(text, { size, font }) {
  ruler.font = `600 ${size}px ${font}`;
  return ruler.measureText(text.replace(/&#?\w+;|<[^>]*>/g, "x")).width;
}

// Plotly cuts off what is too long, so text is broken into lines for it.
export function wrapped(text, width, theme) {
  const lines = [];
  for (const [word] of text.matchAll(/(?:&#?\w+;|<[^>]*>|\S){1,40}\s*/gu)) {
    if (lines.length && textWidth(lines.at(-1) + word.trimEnd(), theme) <= width)
      lines.push(lines.pop() + word);
    else lines.push(word);
  }
  return lines.map((line) => line.trimEnd());
}

export function template(theme) {
  const { ink, muted, grid, size } = theme;
  const lines = { gridcolor: grid, zeroline: false, tickfont: { size: size - 2, color: muted } };
  const axis = { ...lines, automargin: true, title: { standoff: 4, font: { size: size - 1 } } };
  return {
    layout: {
      font: { family: theme.font, size, color: ink },
      title: {
        x: 0,
        xref: "container",
        xanchor: "left",
        y: 1,
        yanchor: "top",
        pad: { t: 8, l: 4 },
        font: { size: size + 1, weight: 600 },
      },
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
      margin: { l: 8, r: 8, t: 2.4 * size, b: 8 },
      legend: {
        orientation: "h",
        x: 1,
        xanchor: "right",
        y: 1,
        yanchor: "bottom",
        font: { size: size - 1 },
        itemwidth: 30,
      },
      modebar: { bgcolor: theme.paper, color: muted, activecolor: theme.accent },
      hoverlabel: { bgcolor: theme.paper, bordercolor: muted, font: { color: ink }, align: "left" },
      xaxis: axis,
      yaxis: axis,
    },
  };
}

export const CONFIG = { displaylogo: false, showSendToCloud: false, showTips: false };

export const canHover = () => matchMedia("(hover: hover)").matches;

// Where the axes of a plot without subplots lie, in pixels.
export function plotArea({ _fullLayout: { xaxis, yaxis } }) {
  return { left: xaxis._offset, top: yaxis._offset, width: xaxis._length, height: yaxis._length };
}

// Where each subplot lies, in pixels. Plotly has no public call for this.
export const subplots = (plot) =>
  Object.values(plot._fullLayout?._plots ?? {}).map(({ xaxis, yaxis }) => ({
    top: yaxis._offset,
    height: yaxis._length,
    xPixel: (value) => xaxis._offset + xaxis.l2p(value),
  }));

export const sizeOf = (plot) => ({
  width: plot.clientWidth || 400,
  height: plot.clientHeight || 300,
});
