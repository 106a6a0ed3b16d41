"""Recognition studies for a paper: `tables` as LaTeX, Markdown or CSV, and `figures`."""
