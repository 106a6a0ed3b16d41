"""`manifold-lab sweep`: a file in, a page with sliders out."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from manifold_core.cli import data_flags, method_flags, outputs, terminal
from manifold_core.errors import SettingError
from manifold_core.parameters import MAX_AXES, MAX_K


def add_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("output").add_argument
    add("-o", "--output", required=True, metavar="HTML", help="works with no server and no network")
    add("--colour", "--color", metavar="COLUMN", help="of the points; default: the label")
    add("-q", "--quiet", action="store_true", help="print neither notes nor progress")
    add = parser.add_argument_group("sweep").add_argument
    add("-m", "--methods", type=str.lower, default="lle,lpp", help="up to four; default: lle,lpp")
    add("--k-min", type=int, default=4, metavar="K", help="default: 4")
    add("--k-max", type=int, default=40, metavar="K", help="default: 40")
    add("--k-only", action="store_true", help="skip the other regularisations and edge weights")
    method_flags.add_parameters(parser)
    data_flags.add_flags(parser)


def run(arguments: Namespace) -> None:
    outputs.check([arguments.output], data_flags.inputs(arguments))
    from manifold_core.analysis.sweep import Frame, sweep
    from manifold_core.analysis.sweep.series import on_plain_graph
    from manifold_core.ui.figures.colouring import colouring
    from manifold_core.ui.figures.sweep.choices import choices_for, variants_of
    from manifold_core.ui.figures.sweep.offline_file import sweep_page
    from manifold_core.ui.link import MAX_PANELS

    if not 1 <= arguments.k_min <= arguments.k_max <= MAX_K:
        raise SettingError(f"--k-min and --k-max must be in order, between 1 and {MAX_K}.")
    if data_flags.given(arguments, ("radius", "supervised", "spread")):
        raise SettingError("A sweep varies k, so it takes no --radius, --supervised or --spread.")
    keys = list(dict.fromkeys(key.strip() for key in arguments.methods.split(",")))
    if len(keys) > MAX_PANELS:
        raise SettingError(f"A sweep shows up to {MAX_PANELS} methods, not {len(keys)}.")
    methods = [on_plain_graph(method_flags.settings(arguments, key)) for key in keys]

    with terminal.progress(arguments.quiet):
        prepared = data_flags.prepared(arguments).measured(methods[0].metric)
        colouring(prepared.dataset, arguments.colour)  # An unknown name fails before the fits.
        ks = range(arguments.k_min, arguments.k_max + 1)
        prepared = prepared.affordable(
            [replace(one, n_neighbors=ks[len(ks) // 2]) for one in methods], len(ks)
        )
        swept = sweep(prepared, methods, ks, MAX_AXES)
        for track in swept.tracks:
            if not any(isinstance(frame, Frame) for frame in track.frames):
                raise SettingError(
                    f"{track.settings.method_info.name} gave no result. {track.frames[-1]}"
                )
        choices = choices_for(prepared, swept, arguments.colour)
        variants = None if arguments.k_only else variants_of(prepared, swept, choices)
        page = sweep_page(prepared, swept, arguments.colour, variants)
    outputs.write({arguments.output: outputs.text(page)})
    if not arguments.quiet:
        notes = [*method_flags.unused(arguments, methods), *data_flags.notes(prepared)]
        terminal.print_notes([*notes, *(choices.notes if variants else ())])
        terminal.print_line(
            f"Swept k from {swept.ks[0]} to {swept.ks[-1]}, and wrote {arguments.output}."
        )
