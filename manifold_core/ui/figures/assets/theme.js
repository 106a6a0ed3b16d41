// The colours and type of the page around a figure, which must be on the page.

export const PRINT_THEME = {
  ink: "#1c2330",
  paper: "#ffffff",
  grid: "#e3e6ea",
  muted: "#5b6270",
  font: "sans-serif",
  size: 16,
  zoom: 1.3,
};

export function themeOf(node) {
  const style = getComputedStyle(node);
  const [red, green, blue] = style.color.match(/[\d.]+/g);
  const size = parseFloat(style.fontSize);
  return {
    ink: style.color,
    paper: style.getPropertyValue("--lab-paper").trim(),
    accent: style.getPropertyValue("--lab-accent").trim(),
    grid: Number(green) > 128 ? "#303743" : "#e3e6ea",
    muted: `rgba(${red},${green},${blue},0.72)`,
    font: style.fontFamily,
    size,
    // Presenting mode enlarges the page's type, and the marks follow it.
    zoom: size / 13,
  };
}

// No event tells of a switch between light and dark, but the colour's transition does (views.css).
export function followTheme(node, redraw) {
  node.addEventListener("transitionend", ({ target }) => target === node && redraw());
}

export const prefersStillness = () => matchMedia("(prefers-reduced-motion: reduce)").matches;
