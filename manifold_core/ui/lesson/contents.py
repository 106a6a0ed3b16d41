"""The lesson's parts, in reading order. Links hold their keys, so those must never change."""

CHAPTERS = {
    "why-reduce": "Why reduce?",
    "lle-neighbours": "LLE 1: Find the neighbours",
    "lle-weights": "LLE 2: Find the weights",
    "lle-embedding": "LLE 3: Keep the weights",
    "lpp-graph": "LPP 1: Join near points",
    "lpp-weights": "LPP 2: Weigh the edges",
    "lpp-projection": "LPP 3: Turn the line",
    "workbench": "Workbench",
    "exercises": "Exercises",
    "write-it": "Write it yourself",
    "family": "The family",
    "breaks": "Where it breaks",
    "real-data": "On real data",
}
CASE_TITLES = {
    "small-k": "k too small",
    "large-k": "k too large",
    "sphere": "A closed sphere",
    "uneven": "Uneven sampling",
    "noise": "Noise",
    "much-reg": "Too much regularisation",
    "little-reg": "Too little regularisation",
    "lpp-roll": "LPP on a roll",
    "new-points": "New points",
    "wide": "More features than samples",
}
FAMILY_SETS = {"swiss-roll": 2000, "two-layers": 600, "turning-shape": 200}
"""The built-in sets that the family is shown on, with their sizes."""

ROLL_SIZE, MOST_NEIGHBOURS = 2000, 60

PRESETS = {
    "Arc": (1, 3, 2, 6, 5, 8, 8, 7, 9.5, 4),
    "Ring": (9, 5, 8, 8, 5, 9, 2, 8, 1, 5, 2, 2, 5, 1, 8, 2),
    "Two clumps": (1, 2, 3, 2, 1.5, 4.5, 7, 6, 9, 7, 7, 9),
    "Shortcut": (1, 8, 3, 8, 5, 6, 7, 7.5, 9, 6.5, 9, 4, 7, 2.5, 5, 4, 3, 2, 1, 2),
}
"""The workbench's starting points, as x, y, x, y and so on. Links leave the first out."""
BENCH_POINTS = (4, 40)
BENCH_NEIGHBOURS, BENCH_REACH = 12, 1e6
"""The workbench's largest k, and its largest coordinate."""
BY_HAND = {"lle": "LLE", "lpp": "LPP"}
MAX_EXERCISE_SEED = 999_999

DIMENSIONS = (1, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1000)
SLIPS = {
    "rows": "Rows for columns",
    "constant": "The constant kept",
    "self": "Its own neighbour",
    "largest": "The largest eigenvalues",
}
SLIP_NEIGHBOURS = (8, 30)
GAPS = (1, 2, 3, 5, 10, 20)
NOISE_FEATURES = (2, 5, 10, 20, 30, 40, 50, 55, 60, 100, 200)
