// The pictures of image data, cut from one atlas (see thumbnails.py).

import { unpack } from "./arrays.js";

const SIDE = 24;
const BORDER = 2;
// A tile has this many pixels for each of the screen's, so that it stays sharp in a saved file.
const DENSITY = 2;

export class Thumbnails {
  static async load(atlas) {
    const image = Object.assign(new Image(), { src: atlas.url });
    await image.decode();
    return Object.assign(new Thumbnails(), atlas, { image, tiles: new Map() });
  }

  // The width and height of a thumbnail whose longer side is `side`.
  fit(side) {
    const longer = Math.max(this.width, this.height);
    return [this.width, this.height].map((length) => Math.round((side * length) / longer));
  }

  draw(pen, point, ...box) {
    const { image, width, height, columns } = this;
    const [left, top] = [(point % columns) * width, Math.floor(point / columns) * height];
    pen.imageSmoothingEnabled = width > 16;
    pen.drawImage(image, left, top, width, height, ...box);
  }

  // A canvas with one thumbnail, in a border of its point's colour.
  tile(point, ink, width, height) {
    const name = [point, ink, width].join();
    if (!this.tiles.has(name)) {
      const tile = document.createElement("canvas");
      Object.assign(tile, { width: DENSITY * width, height: DENSITY * height });
      const pen = Object.assign(tile.getContext("2d"), { fillStyle: ink });
      pen.scale(DENSITY, DENSITY);
      pen.fillRect(0, 0, width, height);
      this.draw(pen, point, BORDER, BORDER, width - 2 * BORDER, height - 2 * BORDER);
      this.tiles.set(name, tile);
    }
    return this.tiles.get(name);
  }

  // As many as fit without crowding; zooming in shows others. They are chosen by where the points
  // will rest, so that the same ones travel with a glide.
  scattered({ axes: { area }, spots, goal, colour, selection, theme }) {
    const [width, height] = this.fit(SIDE * theme.zoom).map((length) => length + 2 * BORDER);
    const [right, bottom] = [area.left + area.width, area.top + area.height];
    const chosen = [];
    for (const point of selection ?? goal.x.keys()) {
      const [across, down] = [goal.x[point], goal.y[point]];
      if (across < area.left || down < area.top || across > right || down > bottom) continue;
      // Beside its point rather than on it, so that a small cluster is not hidden.
      const x = across + 2 + width < right ? across + 2 : across - 2 - width;
      const y = down - 2 - height > area.top ? down - 2 - height : down + 2;
      const crowds = (other) =>
        Math.abs(other.x - x) < 1.5 * width && Math.abs(other.y - y) < 1.5 * height;
      if (!chosen.some(crowds)) chosen.push({ point, x, y });
    }
    return chosen.map(({ point, x, y }) => ({
      tile: this.tile(point, colour.inks[unpack(colour.marks)[point]], width, height),
      x: x + spots.x[point] - goal.x[point],
      y: y + spots.y[point] - goal.y[point],
      width,
      height,
    }));
  }
}
