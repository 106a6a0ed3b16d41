// From a panel's data to its pixels. Plotly gets only flat traces, so no picture needs WebGL.

// In degrees, as in flat.py, which draws the same view without a browser.
export const HOME_CAMERA = { azimuth: -70, elevation: 15 };
// What is in view of a box whose corners lie 1 from its centre.
export const SOLID_RANGES = [
  [-0.92, 0.92],
  [-0.92, 0.92],
];
const RIM = 0.95;

export const turned = ({ azimuth, elevation }, [across, down]) => ({
  azimuth: azimuth - across / 2,
  elevation: Math.max(-89, Math.min(89, elevation + down / 2)),
});

// A parallel projection of three columns onto {x, y, z}: across, up and towards the eye.
export function projection({ azimuth, elevation }, ranges, equal) {
  const [turn, tilt] = [azimuth, elevation].map((degrees) => (degrees * Math.PI) / 180);
  const [cos, sin, level, lift] = [Math.cos(turn), Math.sin(turn), Math.cos(tilt), Math.sin(tilt)];
  const halves = ranges.map(([low, high]) => (high - low) / 2);
  const units = halves.map((half) => (equal ? Math.hypot(...halves) : half * Math.sqrt(3)));
  const [x0, y0, z0] = ranges.map(([low, high]) => (low + high) / 2);
  return ([xs, ys, zs]) => {
    const along = (direction) => {
      const [a, b, c] = direction.map((part, axis) => part / units[axis]);
      return Float64Array.from(xs).map(
        (x, i) => a * (x - x0) + b * (ys[i] - y0) + c * (zs[i] - z0),
      );
    };
    return {
      x: along([-sin, cos, 0]),
      y: along([-cos * lift, -sin * lift, level]),
      z: along([cos * level, sin * level, lift]),
    };
  };
}

// Moves the `far` points to the `frame`: from outside towards its centre, and from inside straight
// down. This comes after the projection, so that no turn of a 3-D view hides them among the others.
export function atTheEdge(flat, far, frame) {
  const [x, y] = [Float64Array.from(flat.x), Float64Array.from(flat.y)];
  const [x0, y0] = frame.map(([low, high]) => (low + high) / 2);
  const [wide, tall] = frame.map(([low, high]) => (RIM * (high - low)) / 2);
  for (const i of far) {
    const reach = Math.max(Math.abs(x[i] - x0) / wide, Math.abs(y[i] - y0) / tall);
    if (reach < 1) y[i] = y0 - tall;
    else [x[i], y[i]] = [x0 + (x[i] - x0) / reach, y0 + (y[i] - y0) / reach];
  }
  return { ...flat, x, y };
}

// Where Plotly's axes put things in `area`. With `equal` scales it widens one range, as Plotly does.
export function axesIn(area, wanted, equal) {
  const lengths = [area.width, area.height];
  const steps = wanted.map(([low, high], axis) => (high - low) / lengths[axis]);
  const [across, up] = equal ? steps.map(() => Math.max(...steps)) : steps;
  const [x0, y0] = wanted.map(([low, high]) => (low + high) / 2);
  const [left, top] = [area.left + area.width / 2, area.top + area.height / 2];
  return {
    area,
    wanted,
    equal,
    toPixels: ({ x, y, z }) => ({
      x: Float64Array.from(x).map((value) => left + (value - x0) / across),
      y: Float64Array.from(y).map((value) => top - (value - y0) / up),
      z: z?.map((value) => value / across),
    }),
    toData: ({ x, y }) => ({
      x: x.map((pixel) => x0 + (pixel - left) * across),
      y: y.map((pixel) => y0 - (pixel - top) * up),
    }),
  };
}
