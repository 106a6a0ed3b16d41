"""`manifold-lab recognise`: labelled files in, the tables and figures of a study out."""

import shlex
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from manifold_core.cli import data_flags, outputs, terminal
from manifold_core.errors import LabError, SettingError
from manifold_core.notes import prefixed, warning

if TYPE_CHECKING:
    from manifold_core.analysis.recognition import Entry, Protocol, Recognition
    from manifold_core.data.dataset import Dataset
    from manifold_core.export.script import Origin

_TABLES, _FIGURES = ("tex", "md", "csv"), ("pdf", "svg", "png")
# The flags that set a field of `Protocol` as it is, with that field and its default.
_PROTOCOL = {
    "splits": ("splits", 5),
    "split_seed": ("seed", 0),
    "classifier": ("classifier", "knn"),
    "voters": ("voters", 1),
    "max_dimension": ("max_dimension", 40),
    "min_class": ("min_class", 0),
}


def _numbers(kind: type) -> Callable[[str], list[Any]]:
    def parse(text: str) -> list[Any]:
        try:
            return sorted({kind(part.strip().removesuffix("%")) for part in text.split(",")})
        except ValueError:
            raise ArgumentTypeError("write one number or several, as in 5,10,20") from None

    return parse


def add_flags(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE [FILE ...] -o OUTPUT [options]"
    add = parser.add_argument_group("output").add_argument
    add(
        "-o",
        "--output",
        required=True,
        action="append",
        metavar="TABLE",
        help="methods × data sets, as .tex, .md or .csv; - prints it. Repeat it for more formats",
    )
    add("--by-class", metavar="TABLE", help="classes × methods, with all scores and the time")
    add("--all-scores", metavar="CSV", help="every split and dimension, with the settings chosen")
    add("--figure", metavar="FILE", help="the curves, as .pdf, .svg or .png")
    add(
        "--vary",
        action="append",
        default=[],
        metavar="NAME[=A,B,…]",
        help="the figure's axis: dimension (default), size, pca, k, t, reg, ridge or a plugin's "
        "parameter. Give two for heat maps",
    )
    add("--map", metavar="FILE", help="a cube's ground truth and classification maps")
    add("--width", type=float, default=180, metavar="MM", help="of the figures; default: 180")
    add(
        "--score",
        choices=("accuracy", "average_accuracy", "kappa"),
        default="accuracy",
        help="of the table, the figure and the differences; default: accuracy",
    )
    add(
        "--against",
        metavar="METHOD",
        help="what the others are compared with; default: no reduction",
    )
    add("-q", "--quiet", action="store_true", help="print neither notes nor progress")

    group = parser.add_argument_group("study")
    add = group.add_argument
    add(
        "-m",
        "--methods",
        type=str.lower,
        help="default: lle,lpp,lpp-supervised,npe-supervised,pca,lda and those of any plugin. "
        "Any method that places new rows can join, such as slle, npe or eigenmaps",
    )
    add(
        "--choose",
        choices=("tuned", "fixed", "test"),
        default="tuned",
        help="tuned on the training rows (default); fixed settings, with only the dimension "
        "tuned; or fixed settings at the best dimension on the test curve",
    )
    add(
        "--set",
        action="append",
        default=[],
        metavar="[METHOD.]NAME=VALUE",
        help="fix a setting, as in k=5, lpp.pca=40 or lda.d=14. Several values, as in k=3,5,8, "
        "are the range that tuning starts from. Repeat it for more",
    )
    sizes = group.add_mutually_exclusive_group().add_argument
    sizes("--per-class", type=_numbers(int), metavar="N,N…", help="rows of each class that train")
    sizes("--share", type=_numbers(float), metavar="P,P…", help="or their per cent; default: 50")
    add("--splits", type=int, metavar="N", help="default: 5")
    add("--split-seed", type=int, metavar="N", help="default: 0")
    add("--classifier", choices=("knn", "svm"), help="default: knn")
    add("--voters", type=int, metavar="N", help="the k of k-NN; default: 1")
    add("--max-dimension", type=int, metavar="N", help="tuning may go beyond it; default: 40")
    add("--min-class", type=int, metavar="N", help="leave out the classes with fewer rows")
    add("--jobs", type=int, default=-1, metavar="N", help="splits at a time; default: all cores")
    parser.set_defaults(**{flag: default for flag, (_, default) in _PROTOCOL.items()})
    data_flags.add_flags(parser)
    parser.add_argument("more", nargs="*", metavar="FILE", help="further data sets")
    parser.add_argument(
        "--labels-files", nargs="+", metavar="FILE", help="as --labels-file, one for each data set"
    )


def run(arguments: Namespace) -> None:
    if arguments.jobs == 0:
        raise SettingError("--jobs must be at least 1, or -1 for all cores.")
    sources = _sources(arguments)
    kinds = _output_kinds(arguments)
    outputs.check(
        [name for name, _ in kinds], [path for one in sources for path in data_flags.inputs(one)]
    )
    from manifold_core.analysis.recognition import recognise
    from manifold_core.analysis.recognition.protocol import NO_REDUCTION, name_of
    from manifold_core.analysis.recognition.study import progress_between
    from manifold_core.export.paper.style import Style
    from manifold_core.export.study import tables

    entries, style, kind_of = _entries(arguments), Style(width=arguments.width), dict(kinds)
    if arguments.against not in (None, "none", *entries):
        raise SettingError(f"--against must be none or one of the methods: {', '.join(entries)}.")
    reference = entries.get(arguments.against)
    against = name_of(reference.start.settings) if reference else NO_REDUCTION
    varied = _varied(arguments, entries)

    with terminal.progress(arguments.quiet):
        plans, notes = _plans(sources)
        studies: list[tuple[Dataset, Recognition]] = []
        for place, (dataset, protocol) in enumerate(plans):
            title = f"{dataset.name}, {protocol.training_size}: "
            with progress_between(place / len(plans), (place + 1) / len(plans), title):
                study = recognise(dataset, [*entries.values()], protocol, arguments.jobs)
            studies.append((dataset, study))
        results = [study for _, study in studies]
        table = tables.scores_table(results, arguments.score, against)
        files = {name: tables.written([table], kind_of[name]) for name in arguments.output}
        if name := arguments.by_class:
            files[name] = tables.written([*map(tables.class_table, results)], kind_of[name])
        if arguments.all_scores:
            files[arguments.all_scores] = tables.every_score(results)
        if arguments.figure or arguments.map:
            from manifold_core.export.study import figures

            if name := arguments.figure:
                variations = _variations(studies, varied, arguments.jobs)
                files[name], warnings = figures.varied_figure(
                    variations, arguments.score, kind_of[name], style
                )
                notes += warnings
            if name := arguments.map:
                files[name], warnings = figures.maps_figure(studies, kind_of[name], style)
                notes += warnings
    outputs.write({name: _writer(content) for name, content in files.items()})

    for study in results:
        if not arguments.quiet:
            _print_study(study, against, arguments.score)
        # A method without a result leaves a gap in the table, which even a quiet run explains.
        failed = [
            warning("no result", f"{name} has no result. {why}")
            for name, why in study.problems.items()
        ]
        shown = failed if arguments.quiet else [*study.notes, *failed]
        notes += [prefixed(f"{study.data_name}: ", note) for note in shown]
    terminal.print_notes(dict.fromkeys(notes))
    if not arguments.quiet and (names := [one for one in files if one != outputs.STANDARD_OUTPUT]):
        terminal.print_line(f"{results[0].how_chosen} Wrote {', '.join(names)}.")


def _print_study(study: "Recognition", against: str, score: str) -> None:
    """What was scored, the settings that were chosen most often, and the differences."""
    from manifold_core.analysis.recognition import differences

    terminal.print_line(f"{study.data_name}, {study.protocol.training_size}: {study.description}")
    for curve in study.curves[1:]:
        settings = filter(None, [curve.usual_settings(), f"d={curve.dimension_text()}"])
        terminal.print_line(f"  {curve.name}: {', '.join(settings)}")
    if study.can_compare(against):
        for difference in differences(study, against, score):
            terminal.print_line(f"  {difference}")


def _writer(content: bytes) -> outputs.Writer:
    return lambda file: file.write(content)


def _sources(arguments: Namespace) -> list[Namespace]:
    """The flags as they would be for each file alone."""
    names, labels = [arguments.file, *arguments.more], arguments.labels_files
    if labels and len(labels) != len(names):
        raise SettingError(
            f"--labels-files needs one file for each data set, which is {len(names)}."
        )
    if arguments.sample is not None:
        raise SettingError(
            "A study takes no --sample. Train on fewer rows with --share or --per-class."
        )
    sources = [Namespace(**vars(arguments) | {"file": name}) for name in names]
    for source, path in zip(sources, labels or (), strict=False):
        source.labels_file = path
    return sources


def _output_kinds(arguments: Namespace) -> list[tuple[str, str]]:
    """Each output's name and format."""
    wanted: list[tuple[str | None, tuple[str, ...]]]
    wanted = [(name, _TABLES) for name in (*arguments.output, arguments.by_class)]
    wanted += [
        (arguments.all_scores, ("csv",)),
        (arguments.figure, _FIGURES),
        (arguments.map, _FIGURES),
    ]
    kinds = []
    for name, allowed in wanted:
        if name is None:
            continue
        kind = PurePath(name).suffix[1:].lower()
        if name == outputs.STANDARD_OUTPUT and allowed != _FIGURES:
            kind = "md" if "md" in allowed else "csv"
        if kind not in allowed:
            raise SettingError(f"{name} must end in {' or '.join(f'.{one}' for one in allowed)}.")
        kinds.append((name, kind))
    return kinds


def _entries(arguments: Namespace) -> dict[str, "Entry"]:
    from manifold_core.analysis.recognition import protocol
    from manifold_core.methods.registry import METHODS

    plugins = [key for key, one in METHODS.items() if one.registration and one.places_new]
    keys = [*protocol.DEFAULT_METHODS, *plugins]
    if arguments.methods is not None:
        keys = [key.strip() for key in arguments.methods.split(",") if key.strip()]
    methods = {key: protocol.settings_named(key) for key in keys}
    for owner, name, _ in map(protocol.read_setting, arguments.set):
        if owner and owner not in methods:
            raise SettingError(f"--set names {owner}, but the methods are {', '.join(methods)}.")
        if not any(protocol.parameter_of(settings, name) for settings in methods.values()):
            raise SettingError(f"None of these methods has a setting {name!r}.")
    return {
        key: protocol.entry_with(key, settings, arguments.set) for key, settings in methods.items()
    }


def _varied(arguments: Namespace, entries: Mapping[str, "Entry"]) -> dict[str, list[Any] | None]:
    """The figure's settings with any given values. They are checked before the work begins."""
    from manifold_core.analysis.recognition.variation import SHARE, parameter_to_vary

    if arguments.vary and not arguments.figure:
        raise SettingError("--vary sets the axes of a figure, so it needs --figure.")
    if len(arguments.vary) > 2:
        raise SettingError("A figure can vary one setting or two.")
    asked: dict[str, list[Any] | None] = {}
    protocol, having = _protocols(arguments)[0], [None, *(one.settings for one in entries.values())]
    for text in arguments.vary or ["dimension"]:
        name, _, values = text.partition("=")
        having = [settings for settings in having if parameter_to_vary(settings, name, protocol)]
        if not having or not (parameter := parameter_to_vary(having[0], name, protocol)):
            raise SettingError(f"None of these methods has {' and '.join([*asked, name])} to vary.")
        if not values:
            asked[name] = None
        elif parameter == SHARE:
            per_cent = replace(SHARE, highest=99.9)
            asked[name] = [per_cent.parse(value) / 100 for value in values.split(",")]
        else:
            asked[name] = [parameter.parse(value) for value in values.split(",")]
    return asked


def _protocols(arguments: Namespace) -> list["Protocol"]:
    """One for each training size."""
    from manifold_core.analysis.recognition.protocol import TUNING, Protocol

    if not all(0 < share < 100 for share in arguments.share or ()):
        raise SettingError("--share is in per cent, between 0 and 100.")
    fields = {field: getattr(arguments, flag) for flag, (field, _) in _PROTOCOL.items()}
    protocol = Protocol(**fields, tune=TUNING[arguments.choose])
    if arguments.per_class:
        return [replace(protocol, per_class=size) for size in arguments.per_class]
    return [replace(protocol, share=share / 100) for share in arguments.share or [50]]


def _plans(sources: Sequence[Namespace]) -> tuple[list[tuple["Dataset", "Protocol"]], list[str]]:
    """Every file is read and checked first, so that a fault in the last costs no hour of work."""
    from manifold_core.analysis.recognition.splits import SmallClasses
    from manifold_core.analysis.recognition.study import Study
    from manifold_core.ui.figures.recognition import is_cube

    plans = []
    notes: list[str] = []
    names = [PurePath(source.file).name for source in sources]
    for source, name in zip(sources, names, strict=True):
        try:
            prepared = data_flags.prepared(source)
            dataset, steps = prepared.dataset, prepared.preparer.preparation
            if names.count(name) > 1:
                dataset = replace(dataset, name=source.file)
            if source.map and not is_cube(dataset):
                raise SettingError("--map needs a cube, whose samples are the pixels of an image.")
            protocols = [replace(one, preparation=steps) for one in _protocols(source)]
            Study.of(dataset, protocols[-1])
        except LabError as error:
            message = f"{source.file}: {error}" if len(sources) > 1 else str(error)
            if isinstance(error, SmallClasses):
                message += f" To leave them out, give --min-class {error.needed}."
            raise LabError(message) from None
        plans += [(dataset, protocol) for protocol in protocols]
        if not source.quiet:
            notes += [prefixed(f"{dataset.name}: ", note) for note in data_flags.notes(prepared)]
    return plans, notes


def _variations(
    studies: Sequence[tuple["Dataset", "Recognition"]],
    asked: dict[str, list[Any] | None],
    jobs: int,
) -> list[tuple["Recognition", Any]]:
    """Against the training size, a file's studies share a panel, and their sizes are the values."""
    from manifold_core.analysis.recognition import vary

    if "size" not in asked:
        return [(study, vary(dataset, study, asked, jobs)) for dataset, study in studies]
    panels = []
    for dataset in dict.fromkeys(dataset for dataset, _ in studies):
        own = [study for data, study in studies if data is dataset]
        sizes = [study.protocol.per_class or study.protocol.share for study in own]
        values = asked | {"size": asked["size"] or (sizes if len(own) > 1 else None)}
        panels.append((own[-1], vary(dataset, own[-1], values, jobs, own)))
    return panels


def command(
    origin: "Origin",
    dataset: "Dataset",
    entries: Mapping[str, "Entry"],
    protocol: "Protocol",
    *more: str,
) -> str:
    """The command that repeats a study of these methods, by their keys. `more` ends it."""
    from manifold_core.analysis.recognition import protocol as terms

    file = f"./{origin.name}" if origin.name.startswith("-") else origin.name
    words = ["manifold-lab", "recognise", file]
    for path in origin.plugins:
        words += ["--plugin", path]
    words += ["-m", ",".join(entries)]
    if protocol.tune is not True:
        choice = next(key for key, tune in terms.TUNING.items() if tune == protocol.tune)
        words += ["--choose", choice]
    for key, entry in entries.items():
        usual, start = terms.Reduction(terms.settings_named(key)), entry.start
        assert start.settings is not None
        changed = [
            name for name in start.settings.parameters() if start.value(name) != usual.value(name)
        ]
        # The heat scale comes before the kind of weights, which setting it would change.
        for name in sorted({*changed, *entry.fixed} - {"n_components"}):
            value = terms.value_text(start.value(name))
            words += ["--set", f"{key}.{terms.short_name(name)}={value}"]
    if protocol.per_class:
        words += ["--per-class", str(protocol.per_class)]
    elif protocol.share != 0.5:
        words += ["--share", f"{100 * protocol.share:g}"]
    for flag, (field, default) in _PROTOCOL.items():
        if (value := getattr(protocol, field)) != default:
            words += [data_flags.flag(flag), str(value)]
    steps = asdict(protocol.preparation) if protocol.preparation else {}
    flags = {name: value for name, value in {**origin.keywords, **steps}.items() if value}
    if dataset.mixed_units and steps and not steps["standardise"]:
        flags["standardise"] = False
    reading = dataset.read_options.given() if dataset.read_options else {}
    return " ".join(
        filter(None, [shlex.join(words), data_flags.as_flags(reading | flags), shlex.join(more)])
    )
