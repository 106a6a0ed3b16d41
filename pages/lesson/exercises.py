"""Exercises: a problem of one's own, in which each step is checked."""

import secrets
from functools import partial

import streamlit as st

from manifold_core.data.files import File
from manifold_core.errors import DataError
from manifold_core.ui.lesson import exercises, parsing
from manifold_core.ui.lesson.contents import BY_HAND, MAX_EXERCISE_SEED
from manifold_core.ui.lesson.exercises import STEP_NAMES, Exercise
from manifold_core.ui.lesson.worked import Table
from manifold_core.wording import counted
from pages.lesson import prose, workbench
from pages.widgets.data import upload
from pages.widgets.saving import downloads
from pages.widgets.shell import messages, state

_MOST_CHARACTERS = 5000


def chapter() -> None:
    text = prose.Text("exercises")
    text.show("opening")
    exercise = _chosen()
    points = ", ".join(
        f"$x_{number} = ({x:g}, {y:g})$" for number, (x, y) in enumerate(exercise.example.points, 1)
    )
    text.show("problem", {"points": points, "settings": exercise.example.settings})
    below = {}
    for place, table in enumerate(exercise.answer_tables(blank=True), 1):
        with prose.column(f"step-{table.name}"):
            _entry(exercise, table, place)
            below[table.name] = st.empty()
    entries = _entries(exercise)
    answers, problems = exercise.read(entries)
    for step, problem in problems.items():
        with below[step]:
            messages.problem(problem)

    mark = exercises.mark(exercise, answers)
    for place, step in enumerate(answers):
        if place < mark.steps_right:
            below[step].markdown(":green[:material/check: Right.]")
        elif place == mark.steps_right:
            below[step].warning(messages.literal(mark.message), icon=":material/edit:")
    with prose.column("hand-in"):
        if mark.result == "right":
            st.success(messages.literal(mark.message), icon=":material/check:")
        elif mark.result == "incomplete" and answers:
            st.info(messages.literal(mark.message))
        with st.container(horizontal=True):
            # A box is checked when it loses the focus, so this button only has to take that.
            st.button("Check", type="primary")
            _hand_in(exercise, entries, unread=len(problems))
            if mark.result == "right":
                opened = partial(workbench.open_example, exercise.example)
                st.button("Open in the workbench", on_click=opened)
    with prose.column("answer-upload").expander("Upload answers", icon=":material/upload:"):
        steps = {step: STEP_NAMES.get(step, step) for step in exercise.tasks}
        step = st.selectbox(
            "If the file is one table, it holds", steps, format_func=steps.__getitem__
        )
        about = "A file saved from Hand in, or one step's numbers, as text or a workbook."
        upload.receiver("answers", "Your file", partial(_receive, exercise, step), about)
    text.fold("teachers", icon="school")


def _hand_in(exercise: Exercise, entries: dict[str, str], unread: int) -> None:
    """The download is in a menu, whose opening reruns the page with the last box's text."""
    menu = st.popover("Hand in", key="hand in", on_change="rerun")
    if menu.open:
        with menu:
            if unread:
                st.caption(f"{counted(unread, 'step')} cannot be read, and will be left empty.")
            name = f"{exercise.method}-{exercise.seed}.csv"
            downloads.button("Save my answers", name, partial(exercise.answer_file, entries))


def _chosen() -> Exercise:
    if state.get("exercise_seed") is None:
        state.put(exercise_seed=1 + secrets.randbelow(MAX_EXERCISE_SEED))
    with prose.column("exercise", horizontal=True, vertical_alignment="bottom"):
        method = prose.switch("Method", "exercise", BY_HAND)
        seed = state.bound(
            st.number_input,
            "Seed",
            "exercise_seed",
            width=170,
            min_value=1,
            max_value=MAX_EXERCISE_SEED,
        )
    return Exercise(method, seed)


def _entries(exercise: Exercise) -> dict[str, str]:
    """What the visitor has typed for each step. It outlasts a look at another chapter."""
    entries: dict[str, str] = state.workspace().answers.setdefault(exercise.title, {})
    return entries


def _entry(exercise: Exercise, table: Table, place: int) -> None:
    step, (rows, columns) = table.name, table.values.shape
    state.bound(
        st.text_area,
        f"**{place}. {table.title}.** {exercise.tasks[step]}",
        f"answer {step}",
        shown=_entries(exercise).get(step, ""),
        store=partial(_entries(exercise).__setitem__, step),
        variant=exercise,
        placeholder="\n".join(["  ".join("·" * columns)] * rows),
        height="content",
        max_chars=_MOST_CHARACTERS,
    )


def _receive(exercise: Exercise, step: str, files: list[File]) -> None:
    name, content = files[0]
    try:
        lines = parsing.read_lines(content)
        found = exercises.read_answer_file(lines)
        exercise, answers = found or (
            exercise,
            {step: exercises.read_single_step(exercise, step, lines)},
        )
        entries = {step: parsing.format_table(values) for step, values in answers.items()}
        if any(len(entry) > _MOST_CHARACTERS for entry in entries.values()):
            raise DataError("It holds far more numbers than the exercise asks for.")
    except DataError as error:
        raise DataError(f"{name} was not read. {error}") from None
    state.put(exercise=exercise.method, exercise_seed=exercise.seed)
    _entries(exercise).update(entries)
