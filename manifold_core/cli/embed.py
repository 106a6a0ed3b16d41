"""`manifold-lab embed`: a file in, coordinates out."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from manifold_core.cli import data_flags, method_flags, outputs, terminal
from manifold_core.errors import SettingError
from manifold_core.notes import prefixed
from manifold_core.runtime.progress import report
from manifold_core.wording import counted

if TYPE_CHECKING:
    from manifold_core.data.dataset import Dataset
    from manifold_core.pipeline import Result

_TABLES = ("output", "eigenvalues", "projection", "placed")
# These endings are refused, since a CSV file under such a name would mislead.
_OTHER_FORMATS = {
    ".xlsx",
    ".xls",
    ".ods",
    ".parquet",
    ".npy",
    ".npz",
    ".mat",
    ".gz",
    ".zip",
}


def add_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("output").add_argument
    add(
        "-o",
        "--output",
        required=True,
        metavar="FILE",
        help="the coordinates, as .csv, .tsv or .h5ad; - prints them",
    )
    add("--no-features", action="store_true", help="leave the feature columns out of it")
    add("--eigenvalues", metavar="CSV", help="also write the eigenvalues")
    add("--projection", metavar="CSV", help="also write a linear method's projection matrix")
    add("--place", metavar="FILE", help="further rows to place in the fitted embedding")
    add("--placed", metavar="CSV", help="where their coordinates go")
    add("--figure", metavar="HTML", help="also write the picture, as a page that works offline")
    add("--script", metavar="PY", help="also write a Python script that repeats the fit")
    add("--colour", "--color", metavar="COLUMN", help="of the picture; default: the label")
    add("-q", "--quiet", action="store_true", help="print neither notes nor progress")
    method_flags.add_choice(parser)
    method_flags.add_parameters(parser)
    data_flags.add_flags(parser)


def run(arguments: Namespace) -> None:
    _check_files(arguments)
    from manifold_core.data.further import load_further
    from manifold_core.export.tables import require_placing
    from manifold_core.pipeline import embed

    settings = method_flags.settings(arguments, arguments.method)
    if arguments.place:
        require_placing(settings.method_info)
    if arguments.projection and not settings.method_info.linear:
        raise SettingError(
            f"--projection needs a linear method, and {settings.method_info.name} is not."
        )
    with terminal.progress(arguments.quiet):
        prepared = data_flags.prepared(arguments)
        check_colour(arguments.colour, prepared.dataset)
        if _is_h5ad(arguments.output):
            from manifold_core.export.h5ad import require_h5ad

            require_h5ad(prepared.dataset)
        further = load_further(arguments.place, prepared.dataset) if arguments.place else None
        report(f"Fitting {settings.method_info.name}")
        result = embed(prepared, settings)
        warnings = [] if arguments.quiet else _picture_warnings(result)
        report("Writing")
        writers = _writers(arguments, result, further)
    outputs.write(writers)
    if arguments.quiet:
        return
    # Notes are printed only after success, so that a failure prints nothing but its error.
    notes = [*method_flags.unused(arguments, [settings]), *data_flags.notes(prepared)]
    notes += map(data_flags.with_flags, dict.fromkeys([*result.notes, *warnings]))
    if further:
        about_further = [*further.notes, *result.far_notes(further.X)]
        notes += [prefixed("Further rows: ", note) for note in about_further]
    terminal.print_notes(notes)
    samples, features = prepared.dataset.X.shape
    written = ["standard output" if name == outputs.STANDARD_OUTPUT else name for name in writers]
    terminal.print_line(
        f"Embedded {counted(samples, 'sample')} of {counted(features, 'feature')} with "
        f"{settings.title}, and wrote {', '.join(written)}."
    )


def _picture_warnings(result: "Result") -> list[str]:
    """The warnings that the app would show under the picture, without trying their remedies."""
    from manifold_core.analysis.sweep.warnings import warnings_about

    report("Checking the picture")
    return [one.note for one in warnings_about(result, trying=False)]


def _is_h5ad(name: str) -> bool:
    return name.lower().endswith(".h5ad")


def _check_files(arguments: Namespace) -> None:
    if bool(arguments.place) != bool(arguments.placed):
        raise SettingError("--place FILE and --placed CSV go together.")
    tables = [name for kind in _TABLES if (name := getattr(arguments, kind)) is not None]
    for name in tables:
        is_other_table = _is_h5ad(name) and name != arguments.output
        if is_other_table or Path(name).suffix.lower() in _OTHER_FORMATS:
            raise SettingError(f"Cannot write {name}: tables are written as .csv or .tsv.")
    outputs.check(
        [*tables, *filter(None, [arguments.figure, arguments.script])],
        [*data_flags.inputs(arguments), *filter(None, [arguments.place])],
    )


def check_colour(colour: str | None, dataset: "Dataset") -> None:
    """Raises for an unknown colour, before any long work."""
    from manifold_core.ui.figures.colouring import colouring

    colouring(dataset, colour)


def _writers(
    arguments: Namespace, result: "Result", further: "Dataset | None"
) -> dict[str, outputs.Writer]:
    from manifold_core.export import tables
    from manifold_core.export.script import script
    from manifold_core.export.spreadsheet import write_csv

    features = not arguments.no_features
    made = {}
    writers: dict[str, outputs.Writer] = {}
    if _is_h5ad(arguments.output):
        from manifold_core.export.h5ad import h5ad_bytes

        writers[arguments.output] = lambda file: file.write(h5ad_bytes([result]))
    else:
        made[arguments.output] = tables.coordinates_table(result, features, as_written=True)
    if arguments.eigenvalues:
        made[arguments.eigenvalues] = tables.eigenvalues_table(result)
    if arguments.projection:
        made[arguments.projection] = tables.projection_table(result)
    if further:
        made[arguments.placed] = tables.placed_table(result, further, features, as_written=True)
    writers |= {
        name: partial(write_csv, table, separator="\t" if name.lower().endswith(".tsv") else ",")
        for name, table in made.items()
    }
    if arguments.script:
        origin = replace(data_flags.origin(arguments), plugins=arguments.plugins)
        source = script(result, origin, arguments.colour)
        writers[arguments.script] = outputs.text(source)
    if arguments.figure:
        from manifold_core.export.view import view_figure, view_html

        writers[arguments.figure] = outputs.text(view_html(view_figure(result, arguments.colour)))
    return writers
