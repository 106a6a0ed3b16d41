// The canvas over a panel. It stands in for Plotly's traces while they move, since Plotly takes a
// tenth of a second to redraw them, and it marks the point that is hovered in any panel.

import { element } from "./dom.js";
import { layersOf } from "./figure.js";

const HOVERED_IMAGE = 88;
const pixelValues = new Map();

// "#rrggbb" as an ImageData holds it, without the alpha.
function pixelValue(colour) {
  if (!pixelValues.has(colour))
    pixelValues.set(colour, parseInt(colour.match(/\w\w/g).reverse().join(""), 16));
  return pixelValues.get(colour);
}

export class Canvas {
  constructor(parent) {
    this.node = element("canvas", "lab-overlay", parent);
    this.pen = this.node.getContext("2d", { willReadFrequently: true });
  }

  // `marked` is {point, neighbours}, and has `pictured` in the panel that is pointed at.
  paint(picture, moving, marked) {
    const { node, pen } = this;
    // An empty canvas still costs the browser a layer in every frame.
    node.hidden = !picture || !(moving || marked);
    if (node.hidden) return;
    const { size, axes } = picture;
    const [width, height] = [size.width, size.height].map((n) => Math.ceil(n * devicePixelRatio));
    if (node.width !== width || node.height !== height) Object.assign(node, { width, height });
    pen.reset();
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.rect(axes.area.left, axes.area.top, axes.area.width, axes.area.height);
    pen.clip();
    if (moving) this.paintLayers(layersOf(picture), picture);
    if (marked) this.paintMarked(marked, picture);
  }

  paintLayers({ under, web, points, over, images }, { theme, axes }) {
    const { pen } = this;
    this.paintPoints(points, axes.area);
    for (const trace of over) this.paintTrace(trace, theme);
    for (const { tile, x, y, width, height } of images) pen.drawImage(tile, x, y, width, height);
    pen.globalCompositeOperation = "destination-over";
    for (const trace of web ? [web, ...under] : under) this.paintTrace(trace, theme);
    pen.globalCompositeOperation = "source-over";
  }

  // Straight into the pixels: without a graphics card, that is ten times as fast as filling paths.
  paintPoints({ x, y, marker, selectedpoints, unselected }, area) {
    const { width, height } = this.node;
    if (this.image?.width !== width || this.image.height !== height)
      this.image = new ImageData(width, height);
    const pixels = new Uint32Array(this.image.data.buffer).fill(0);
    const faintOnes = selectedpoints ? x.length - selectedpoints.length : 0;
    const scale = devicePixelRatio;
    for (let i = 0; i < x.length; i++) {
      const {
        size,
        opacity = 1,
        color,
      } = i < faintOnes ? unselected.marker : { size: marker.size };
      const value = pixelValue(color ?? marker.color[i]) | ((255 * opacity) << 24);
      const [across, down, radius] = [x[i] * scale, y[i] * scale - 0.5, (size * scale) / 2];
      const last = Math.min(height - 1, down + radius);
      for (let row = Math.max(0, Math.ceil(down - radius)); row <= last; row++) {
        const half = Math.sqrt(radius ** 2 - (row - down) ** 2);
        const [from, to] = [Math.max(0, across - half + 0.5), Math.min(width, across + half + 0.5)];
        if (from < to) pixels.fill(value, row * width + from, row * width + to);
      }
    }
    const dirty = [area.left, area.top, area.width, area.height].map((length) => length * scale);
    this.pen.putImageData(this.image, 0, 0, ...dirty);
  }

  // Every symbol is a circle here.
  paintTrace({ x, y, mode, line, marker, text, textposition, fillcolor, opacity = 1 }, theme) {
    const { pen } = this;
    pen.globalAlpha = opacity;
    if (mode.includes("lines")) {
      pen.beginPath();
      x.forEach((across, i) => pen[Number.isFinite(x[i - 1]) ? "lineTo" : "moveTo"](across, y[i]));
      Object.assign(pen, { strokeStyle: line.color, lineWidth: line.width, fillStyle: fillcolor });
      if (fillcolor) pen.fill();
      pen.stroke();
    }
    if (mode.includes("markers")) {
      const look = marker.symbol?.endsWith("open") ? ["transparent", marker.color] : [marker.color];
      x.forEach((across, i) => this.dot(across, y[i], marker.size, ...look));
    }
    if (mode.includes("text")) {
      const lift = textposition === "top center" ? theme.size : 0;
      const font = `${theme.size}px ${theme.font}`;
      Object.assign(pen, {
        font,
        fillStyle: theme.ink,
        textAlign: "center",
        textBaseline: "middle",
      });
      x.forEach((across, i) => pen.fillText(text[i], across, y[i] - lift));
    }
    pen.globalAlpha = 1;
  }

  paintMarked({ point, neighbours, pictured }, { spots, theme, thumbnails, axes }) {
    const [x, y] = [spots.x, spots.y].map((all) =>
      neighbours.flatMap((i) => [all[point], all[i], NaN]),
    );
    this.paintTrace(
      { x, y, mode: "lines", line: { color: theme.muted, width: theme.zoom } },
      theme,
    );
    for (const i of neighbours)
      this.dot(spots.x[i], spots.y[i], 7 * theme.zoom, theme.paper, theme.ink);
    this.dot(spots.x[point], spots.y[point], 12 * theme.zoom, theme.ink, theme.paper);
    if (!pictured || !thumbnails) return;
    // Below or above the point, since Plotly's label stands beside it.
    const { area } = axes;
    const [width, height] = thumbnails.fit(HOVERED_IMAGE);
    const left = Math.max(
      area.left,
      Math.min(area.left + area.width - width, spots.x[point] - width / 2),
    );
    const [gap, high] = [2.8 * theme.size, spots.y[point] < area.top + area.height / 2];
    thumbnails.draw(
      this.pen,
      point,
      left,
      spots.y[point] + (high ? gap : -gap - height),
      width,
      height,
    );
  }

  dot(x, y, size, fillStyle, strokeStyle = "transparent") {
    const pen = Object.assign(this.pen, { fillStyle, strokeStyle, lineWidth: 1.5 });
    pen.beginPath();
    pen.arc(x, y, size / 2, 0, 2 * Math.PI);
    pen.fill();
    pen.stroke();
  }
}
