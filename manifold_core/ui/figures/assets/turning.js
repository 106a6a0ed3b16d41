// A line that turns over a flat cloud, with LPP's loss and PCA's variance at every angle.
// The matrices and the two best angles come from lesson/projection_angle.py.

import { Chart } from "./chart.js";
import { button, element } from "./dom.js";
import { plotArea } from "./plotly.js";
import { themeOf } from "./theme.js";

const REACH = 5.6;
const GREY = "#8a919c";
const ANGLES = Array.from({ length: 181 }, (_, angle) => angle);
const CURVES = {
  lpp: { title: "LPP's scaled loss", best: "least", axis: "", domain: [0.6, 1] },
  pca: { title: "PCA's variance", best: "most", axis: "2", domain: [0, 0.4] },
};

const direction = (angle) => [Math.cos((angle * Math.PI) / 180), Math.sin((angle * Math.PI) / 180)];
const along = (unit, length) => unit.map((part) => length * part);
const diameter = (unit) => [along(unit, -REACH), along(unit, REACH)];
const form = ([[xx, xy], [, yy]], [x, y]) => xx * x * x + 2 * xy * x * y + yy * y * y;
const trace = (places, style) => ({
  x: places.map(([x]) => x),
  y: places.map(([, y]) => y),
  hoverinfo: "skip",
  ...style,
});
const segments = (pairs, line) => ({
  type: "path",
  path: pairs.map(([from, to]) => `M${from}L${to}`).join(""),
  layer: "below",
  line,
});

export default class Turning {
  constructor(parent, host) {
    this.root = element("div", "lab lab-turning", parent);
    const pictures = element("div", "lab-turning-pictures", this.root);
    this.cloud = this.addChart(
      element("div", "lab-cloud", pictures),
      host,
      (x, y) => ((Math.atan2(0.5 - y, x - 0.5) * 180) / Math.PI + 180) % 180,
    );
    this.curves = this.addChart(element("div", "lab-curves", pictures), host, (x) =>
      Math.max(0, Math.min(180, 180 * x)),
    );
    // Held arrow keys should not each cost the server a run.
    this.report = () => {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => host.send("angle", Number(this.angle.toFixed(2))), 400);
    };
    this.addControls(element("div", "lab-turning-controls", this.root));
    this.readout = element("p", "lab-turning-readout", this.root);
  }

  // `angleAt` takes the pointer's place in shares of the plot's area.
  addChart(parent, host, angleAt) {
    const chart = new Chart(parent, host);
    const { plot } = chart;
    const follow = ({ clientX, clientY }) => {
      const [box, { left, top, width, height }] = [plot.getBoundingClientRect(), plotArea(plot)];
      this.turn(angleAt((clientX - box.left - left) / width, (clientY - box.top - top) / height));
    };
    plot.onpointerdown = (event) => {
      if (!plot.layout) return;
      plot.setPointerCapture(event.pointerId);
      follow(event);
    };
    plot.onpointermove = (event) => plot.hasPointerCapture(event.pointerId) && follow(event);
    plot.onpointerup = () => this.report();
    return chart;
  }

  addControls(row) {
    const label = element("label", "", row, "Angle");
    this.slider = Object.assign(element("input", "", label), { type: "range", max: 180 });
    this.slider.oninput = () => this.turn(this.slider.valueAsNumber);
    this.slider.onchange = this.report;
    for (const name of Object.keys(CURVES)) {
      const method = name.toUpperCase();
      button(row, `${method}'s line`, `Turn to the line that ${method} finds`, () => {
        this.turn(this.data[name].angle);
        this.report();
      });
    }
  }

  // The server only echoes the angle, so after the first time it is this view that knows best.
  show(data) {
    this.data = data;
    return this.turn(this.angle ?? data.angle);
  }

  measure(angle) {
    const [stretch, spread, pca] = ["stretch", "spread", "covariance"].map((name) =>
      form(this.data[name], direction(angle)),
    );
    return { stretch, spread, lpp: stretch / spread, pca };
  }

  turn(angle) {
    this.angle = this.slider.value = angle;
    const { stretch, spread, lpp, pca } = this.measure(angle);
    const loss = `${stretch.toPrecision(3)} ÷ ${spread.toFixed(0)} = ${lpp.toPrecision(3)}`;
    this.readout.textContent =
      this.slider.ariaValueText = `At ${angle.toFixed(1)}°, loss ÷ weighted variance = ${loss}, and variance = ${pca.toPrecision(3)}.`;
    const [theme, height] = [themeOf(this.cloud.root), "min(25rem, 60vh)"];
    return Promise.all([
      this.cloud.show({
        figure: this.cloudFigure(theme),
        height,
        label: "Two bands of points, and their shadows on the line",
      }),
      this.curves.show({
        figure: this.curvesFigure(theme),
        height,
        label: "LPP's loss and PCA's variance at each angle",
      }),
    ]);
  }

  cloudFigure({ zoom }) {
    const { points, colours, edges } = this.data;
    const unit = direction(this.angle);
    const shadows = points.map(([x, y]) => along(unit, x * unit[0] + y * unit[1]));
    const best = Object.keys(CURVES).map((name) => {
      const { angle, colour: color } = this.data[name];
      const label = {
        text: [name.toUpperCase(), ""],
        textposition: "bottom center",
        textfont: { color },
      };
      return trace(diameter(direction(angle)), {
        mode: "lines+text",
        line: { color, dash: "dash" },
        ...label,
      });
    });
    const dots = (places, size) =>
      trace(places, { mode: "markers", marker: { color: colours, size: size * zoom } });
    const handle = { color: GREY, size: [0, 16 * zoom], opacity: 1 };
    const axis = { visible: false, range: [-6.5, 6.5], constrain: "domain" };
    return {
      data: [
        ...best,
        trace(diameter(unit), { mode: "lines+markers", line: { color: GREY }, marker: handle }),
        dots(points, 5),
        dots(shadows, 7),
      ],
      layout: {
        ...{ xaxis: axis, yaxis: { ...axis, scaleanchor: "x" }, showlegend: false },
        margin: { l: 8, r: 8, t: 8, b: 8 },
        shapes: [
          segments(
            edges.map((ends) => ends.map((i) => points[i])),
            { color: `${GREY}59`, width: 1 },
          ),
          segments(
            points.map((point, i) => [point, shadows[i]]),
            { color: `${GREY}33`, width: 1 },
          ),
        ],
      },
    };
  }

  curvesFigure({ zoom }) {
    const layout = { showlegend: false, annotations: [] };
    const data = Object.entries(CURVES).flatMap(([name, { title, best, axis, domain }]) => {
      const { angle, colour: color } = this.data[name];
      const on = (angles, style) =>
        trace(
          angles.map((each) => [each, this.measure(each)[name]]),
          { xaxis: `x${axis}`, yaxis: `y${axis}`, cliponaxis: false, ...style },
        );
      layout[`xaxis${axis}`] = { range: [0, 180], dtick: 45, ticksuffix: "°", anchor: `y${axis}` };
      layout[`yaxis${axis}`] = { domain, rangemode: "tozero", nticks: 4, anchor: `x${axis}` };
      const above = {
        xref: "paper",
        yref: "paper",
        y: domain[1],
        yanchor: "bottom",
        showarrow: false,
      };
      layout.annotations.push(
        {
          ...above,
          x: 0,
          text: `<b>${title}: ${this.measure(this.angle)[name].toPrecision(3)}</b>`,
        },
        { ...above, x: 1, text: `${best} at ${angle.toFixed(1)}°`, font: { color } },
      );
      const ring = { color: GREY, size: 16 * zoom, symbol: "circle-open", line: { width: 2.5 } };
      return [
        on(ANGLES, { mode: "lines", line: { color, width: 2.5 * zoom } }),
        on([angle], { mode: "markers", marker: { color, size: 10 * zoom } }),
        on([this.angle], { mode: "markers", marker: ring }),
      ];
    });
    return { data, layout };
  }

  destroy() {
    clearTimeout(this.timer);
    for (const chart of [this.cloud, this.curves]) chart.destroy();
    this.root.remove();
  }
}
