"""`manifold-lab exercises`: an exercise sheet for each student, and the answer key."""

from argparse import ArgumentParser, Namespace
from pathlib import PurePath

from manifold_core.cli import outputs, terminal
from manifold_core.errors import SettingError
from manifold_core.ui.lesson.contents import BY_HAND, MAX_EXERCISE_SEED
from manifold_core.wording import counted

_MOST_STUDENTS = 1000


def add_flags(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s -n STUDENTS -o SHEETS [--key KEY] [options]"
    add = parser.add_argument
    add("-n", "--students", type=int, default=1, metavar="N", help="how many sheets; default: 1")
    add("-o", "--output", required=True, metavar="SHEETS", help=".html to print, or .tex")
    add("--key", metavar="KEY", help="also write every worked answer; .html or .tex")
    add("-m", "--method", type=str.lower, choices=BY_HAND, default="lle", help="default: lle")
    add("--seed", type=int, default=1, help="of the first sheet; the rest count up; default: 1")
    add("--url", default="http://localhost:8501", help="of the app, for the link on each sheet")


def run(arguments: Namespace) -> None:
    names = [name for name in (arguments.output, arguments.key) if name]
    outputs.check(names, [])
    from manifold_core.ui.lesson.documents import as_html, as_latex
    from manifold_core.ui.lesson.exercises import Exercise

    formats = {".html": as_html, ".tex": as_latex}
    for name in names:
        if PurePath(name).suffix.lower() not in formats:
            raise SettingError(f"Cannot write {name}: its name must end in .html or .tex.")
    if not 1 <= arguments.students <= _MOST_STUDENTS:
        raise SettingError(f"--students must be between 1 and {_MOST_STUDENTS:,}.")
    seeds = range(arguments.seed, arguments.seed + arguments.students)
    if seeds[0] < 1 or seeds[-1] > MAX_EXERCISE_SEED:
        raise SettingError(f"Every seed must be between 1 and {MAX_EXERCISE_SEED:,}.")

    exercises = [Exercise(arguments.method, seed) for seed in seeds]
    sheets, keys = (one.sheet(arguments.url) for one in exercises), map(Exercise.key, exercises)
    outputs.write(
        {
            name: outputs.text(formats[PurePath(name).suffix.lower()](pages))
            for name, pages in zip(names, (sheets, keys), strict=False)
        }
    )
    terminal.print_line(f"Wrote {counted(len(seeds), 'exercise')} to {' and '.join(names)}.")
