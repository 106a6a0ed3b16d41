"""The Data page's controls for how a file is read. Each shows the decision now in force."""

import streamlit as st

from manifold_core.data.attempt import Attempt
from manifold_core.data.dataset import Dataset
from manifold_core.data.offers import reason
from manifold_core.data.options import ReadOptions, codes_from
from pages.widgets.data import labels, question, upload, upload_box
from pages.widgets.data.reading_option import (
    DECIMAL_WORDS,
    ENCODING_WORDS,
    HEADER_WORDS,
    SEPARATOR_WORDS,
    choice,
    control,
    shape,
)
from pages.widgets.shell import messages, state


def problems(attempt: Attempt, in_use: Dataset | None) -> None:
    """Why a draft gives no data set, or why the last change was not made."""
    refused, workspace = upload_box.refusal(), state.workspace()
    if refused and (refused.options, refused.labels_file) != (attempt.options, attempt.labels_file):
        st.button(
            "Make it anyway, and change more",
            on_click=lambda: workspace.keep_as_draft(workspace.visit.refused),
            help="The present reading stays in use until the new one works.",
        )
    if not attempt.problem:
        question.ask(attempt)
        upload_box.offers(attempt.reading.dataset.notes, "page", explained=True)
        return
    meanwhile = f" The other pages still use {in_use.name}." if in_use else ""
    messages.problem(reason(attempt.problem) + meanwhile)
    upload_box.offers([attempt.problem], "page")
    with st.container(horizontal=True):
        st.button("Give up this reading", on_click=workspace.keep_as_draft, args=(None,))
        own = upload.current()
        if own and own.digest != attempt.digest and in_use is own.reading.dataset:
            st.button("Use it as labels for those data", on_click=labels.use_draft)


def controls(attempt: Attempt) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        _parsing(attempt)
        if attempt.parsed:
            _samples(attempt)
    if attempt.labels_file:
        with st.expander("How the labels file is read", expanded=bool(attempt.problem)):
            labels.options(attempt, attempt.labels_file)
    if attempt.options.samples_in and (suggestion := _suggestion(attempt)):
        st.caption(suggestion)
    with st.sidebar:
        if attempt.parsed:
            labels.sidebar(attempt)
        st.button(
            "Reset the reading",
            icon=":material/undo:",
            on_click=lambda: upload.revise(upload.again(upload.editing(), ReadOptions())),
            disabled=attempt.options == ReadOptions(),
            help="Decide everything from the file again.",
            width="stretch",
        )
        if not attempt.problem:
            st.button(
                "Remove this file",
                icon=":material/delete:",
                on_click=upload.remove,
                width="stretch",
            )


def _parsing(attempt: Attempt) -> None:
    parsed = attempt.parsed
    for name, names in (
        ("sheet", parsed and parsed.sheets),
        ("variable", parsed and parsed.variables),
    ):
        choice(
            attempt,
            name,
            name.capitalize(),
            {one: one for one in names or ()},
            170,
            help="The one that holds the data.",
        )
    choice(
        attempt,
        "encoding",
        "Encoding",
        ENCODING_WORDS,
        160,
        accept_new_options=True,
        help="Change it if names look garbled. You can type any other.",
    )
    choice(
        attempt,
        "separator",
        "Separator",
        SEPARATOR_WORDS,
        125,
        accept_new_options=True,
        help="What stands between cells. You can type any other character.",
    )
    choice(
        attempt,
        "decimal",
        "Decimal mark",
        DECIMAL_WORDS,
        125,
        help="As in 1.5 or 1,5.",
    )
    choice(
        attempt,
        "header",
        "Header",
        HEADER_WORDS,
        115,
        help="Whether a row names the columns.",
    )
    control(
        attempt,
        "skip_rows",
        st.number_input,
        "Title rows",
        attempt.resolved.skip_rows or 0,
        min_value=0,
        max_value=10**7,
        width=90,
        help="Rows above the table, blank ones included.",
    )
    choice(attempt, "comments", "Rows with #", {True: "Comments", False: "Samples"}, 130)
    shape(attempt, "image_size", "Resize images to", "Height × width, and × 3 for colour.")


def _samples(attempt: Attempt) -> None:
    cube = attempt.parsed is not None and getattr(attempt.parsed.array, "ndim", 0) == 3
    choice(
        attempt,
        "samples_in",
        "Samples are in",
        {way: way.capitalize() for way in ("rows", "columns", "pixels")[: 2 + cube]},
        125,
        help="Gene tables usually have a column for each sample.",
    )
    choice(attempt, "distances", "The table holds", {True: "Distances", False: "Features"}, 125)
    parts: dict[int | None, str] = {
        None: "None",
        **{number: f"Part {number}" for number in range(1, 6)},
    }
    help = "Names are cut at punctuation: part 1 of EWS.T1 is EWS."
    choice(attempt, "name_part", "Classes from names", parts, 140, help=help)
    most, help = attempt.options.most_variable, "Only these are read. 0 reads all."
    control(
        attempt,
        "most_variable",
        st.number_input,
        "Most variable features",
        most,
        lambda n: n or None,
        min_value=0,
        step=500,
        width=160,
        help=help,
    )
    control(
        attempt,
        "missing",
        st.text_input,
        "Codes for missing",
        " ".join(f"{code:.15g}" for code in attempt.resolved.missing),
        codes_from,
        placeholder="None",
        width=135,
        help="Numbers such as -999 that count as blanks, with spaces between them.",
    )
    choice(
        attempt,
        "blanks",
        "Blanks",
        {"median": "Fill with median", "drop": "Leave rows out"},
        160,
        help="A row that is left out stays in the download, without coordinates.",
    )
    shape(
        attempt,
        "image_shape",
        "Image shape",
        "If each sample is a picture: height × width, and × 3 for colour.",
    )
    if sides := attempt.resolved.image_shape:
        orders = {"rows": "By rows", "columns": "By columns"}
        orders |= {"planes": "By colour"} if len(sides) == 3 else {}
        choice(
            attempt,
            "image_order",
            "Pixels run",
            orders,
            130,
            help="Change it if pictures look garbled.",
        )


def _suggestion(attempt: Attempt) -> str:
    """What the files suggest, once the visitor has chosen the way round. Before, a note says."""

    def unasked() -> str | None:
        return upload.again(attempt, attempt.options.for_parsing()).resolved.samples_in

    way = state.remembered(
        "orientation", (attempt.digest, attempt.options.for_parsing(), attempt.labels_file), unasked
    )
    agrees = way in (None, attempt.options.samples_in)
    return "" if agrees else f"The file suggests samples in {way}."
