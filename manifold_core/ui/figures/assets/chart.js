// Any Plotly figure: spectra, curves, heat maps and the lesson's diagrams.

import { element, latestOnly } from "./dom.js";
import { saveMenu } from "./download.js";
import { canHover, CONFIG, loadPlotly, sizeOf, template } from "./plotly.js";
import { reflowed } from "./reflow.js";
import { followTheme, themeOf } from "./theme.js";

// A chart that follows a drag waits this long before each drawing, to leave time for the points.
const DRAG_GAP_MS = 250;

export class Chart {
  // `host` gives `send(event, value)`, `plotlyUrl`, and what download.js needs.
  constructor(parent, host) {
    Object.assign(this, host);
    this.root = element("div", "lab lab-chart", parent);
    this.plot = element("div", "lab-plot", this.root);
    saveMenu(this.root, this, () => ({
      name: this.plot.ariaLabel,
      figure: this.figure,
    }));
    this.redraw = latestOnly(() => this.draw());
    // Plotly's own `responsive` follows only the window, not a sidebar that opens.
    this.observer = new ResizeObserver(() => {
      const { width, height } = sizeOf(this.plot);
      // Not at once, since a chart that reflows changes its own height.
      if (this.size && (width !== this.size.width || height !== this.size.height))
        requestAnimationFrame(this.redraw);
    });
    this.observer.observe(this.plot);
    followTheme(this.root, () => this.figure && this.redraw());
  }

  show({ figure, height, label, clickable, dragged }) {
    Object.assign(this, { figure, height, clickable, dragged });
    Object.assign(this.plot, {
      role: "img",
      ariaLabel: label ?? figure.layout.title?.text ?? "Chart",
    });
    if (!this.size) this.root.style.height = height;
    this.root.ariaBusy = "true";
    return this.redraw();
  }

  async draw() {
    const first = !this.size;
    if (this.dragged) await new Promise((resume) => setTimeout(resume, DRAG_GAP_MS));
    this.Plotly = await loadPlotly(this.plotlyUrl);
    if (!this.root.isConnected) return;
    const { plot } = this;
    const theme = themeOf(this.root);
    const { figure, height } = reflowed(this.figure, this.root.clientWidth, theme);
    this.root.style.height = height ? `${height}px` : this.height;
    const { data, layout } = figure;
    // A finger must still be able to scroll the page.
    const dragmode = canHover() && (layout.dragmode ?? false);
    this.size = sizeOf(plot);
    await this.Plotly.react(
      plot,
      data,
      { ...layout, dragmode, ...this.size, template: template(theme) },
      { ...CONFIG, displayModeBar: false },
    );
    if (first)
      plot.on(
        "plotly_click",
        ({ points: [hit] }) =>
          this.clickable &&
          this.send("click", {
            x: hit.x,
            y: hit.y,
            trace: hit.curveNumber,
            index: hit.pointNumber,
          }),
      );
    this.root.ariaBusy = "false";
    if (this.root.isConnected) this.onDraw?.();
  }

  destroy() {
    this.observer.disconnect();
    this.root.remove();
    // After any drawing that is under way, which would fail on a purged plot.
    this.redraw().then(() => this.Plotly.purge(this.plot));
  }
}
