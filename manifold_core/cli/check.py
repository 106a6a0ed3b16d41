"""`manifold-lab check` marks a folder of answers to the exercises."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path

from manifold_core.cli import outputs, terminal
from manifold_core.errors import DataError
from manifold_core.wording import printable


def add_flags(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s FOLDER [-o MARKS.csv]"
    add = parser.add_argument
    add("answers", nargs="+", metavar="FOLDER", help="folders, with subfolders, or answer files")
    add("-o", "--output", metavar="CSV", help="write the marks as a table, and not on the screen")


def run(arguments: Namespace) -> None:
    written = Path(arguments.output).resolve() if arguments.output else None
    files = [file for name in arguments.answers for file in _files(Path(name), written)]
    outputs.check(filter(None, [arguments.output]), map(str, files))
    import pandas as pd

    from manifold_core.export.spreadsheet import csv_bytes
    from manifold_core.ui.lesson.exercises import RESULTS, Mark, mark_file
    from manifold_core.ui.lesson.parsing import MOST_BYTES

    marks = {}
    for file in files:
        try:
            with file.open("rb") as opened:
                marks[file] = mark_file(opened.read(MOST_BYTES + 1))
        except OSError as error:
            marks[file] = Mark(None, "unreadable", 0, f"{error.strerror}.")
    # Each student has their own exercise, so a teacher should know if two files share one.
    handed_in = Counter(mark.exercise for mark in marks.values() if mark.exercise)
    rows = [
        {
            "file": printable(file),
            "exercise": mark.exercise.title if mark.exercise else "",
            "result": mark.result,
            "steps right": mark.steps_right,
            "steps": len(mark.exercise.tasks) if mark.exercise else 0,
            "shares its exercise": bool(mark.exercise and handed_in[mark.exercise] > 1),
            "message": mark.message,
        }
        for file, mark in marks.items()
    ]
    if arguments.output:
        table = csv_bytes(pd.DataFrame(rows))
        outputs.write({arguments.output: lambda file: file.write(table)})
    else:
        outputs.write({outputs.STANDARD_OUTPUT: outputs.text("".join(map(_line, rows)))})
    counts = Counter(mark.result for mark in marks.values())
    terminal.print_line(", ".join(f"{counts[result]} {result}" for result in RESULTS) + ".")


def _files(path: Path, written: Path | None) -> list[Path]:
    """The files under `path`, without hidden ones, Excel's lock files and earlier marks."""
    if not path.is_dir():
        if not path.exists():
            raise DataError(f"There is no file or folder called {path}.")
        return [path]
    files = [
        file
        for file in sorted(path.rglob("*"))
        if file.is_file()
        and file.resolve() != written
        and not any(part.startswith((".", "~$")) for part in file.relative_to(path).parts)
    ]
    if not files:
        raise DataError(f"There are no files in {path}.")
    return files


def _line(row: dict[str, object]) -> str:
    if not row["exercise"]:
        return f"{row['file']}: unreadable. {row['message']}\n"
    score = f"{row['steps right']} of {row['steps']} steps of {row['exercise']}"
    shared = " Another file has the same exercise." if row["shares its exercise"] else ""
    return f"{row['file']}: {row['result']}, {score}. {row['message']}{shared}\n"
