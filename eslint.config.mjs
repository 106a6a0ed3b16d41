import js from "@eslint/js";
import globals from "globals";

// The scripts of the first release are not linted.
const older = ["arrays", "bookmark", "dom"].map((name) => `manifold_core/ui/figures/assets/${name}.js`);

export default [
  { ignores: [".venv/", "build/", "dist/", ...older] },
  js.configs.recommended,
  { languageOptions: { globals: globals.browser } },
];
