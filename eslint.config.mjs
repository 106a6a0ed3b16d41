import js from "@eslint/js";
import globals from "globals";

// The scripts of the first release are not linted.
const older = [
  "arrays", "bookmark", "chart", "colours", "component", "dom", "download", "keyboard",
  "legend", "linked", "overlay", "panel", "plotly", "scrubber", "standalone", "thumbnails",
  "turning",
].map((name) => `manifold_core/ui/figures/assets/${name}.js`);

export default [
  { ignores: [".venv/", "build/", "dist/", ...older] },
  js.configs.recommended,
  { languageOptions: { globals: globals.browser } },
];
