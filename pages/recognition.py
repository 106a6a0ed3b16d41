"""Recognition: reduce, classify, and score on rows that nothing has learnt from."""

import html
from pathlib import Path

import streamlit as st

from manifold_core.analysis.recognition import name_of
from manifold_core.analysis.recognition.splits import SmallClasses
from pages.widgets.recognition import results as results
from pages.widgets.recognition import sidebar
from pages.widgets.recognition.run import Run
from pages.widgets.results import toolbar
from pages.widgets.shell import messages, state

sidebar.set_default_tuning()
st.html(Path(sidebar.__file__).with_name("recognition.css"))
prepared, unlabelled = sidebar.labelled_source()
dataset = prepared.dataset

with st.sidebar, messages.working():
    keys = sidebar.method_picker()
    protocol = sidebar.protocol_controls(prepared)
    entries = sidebar.method_controls(prepared, keys, protocol)

with st.container():
    if unlabelled:
        notice = f"{unlabelled} has no class labels, so this page shows Digits."
        st.info(messages.literal(notice), icon=":material/info:")

with toolbar.row():
    score, varied = results.chart_controls(entries.values(), protocol)
    chart_control = st.container(width="content")
    st.space("stretch")
    menu = st.popover("Download", key="downloads", on_change="rerun")

run = Run(prepared, list(entries.values()), protocol, varied)
try:
    run.start()
except SmallClasses as error:
    messages.problem(error)
    st.button(
        "Leave these classes out",
        type="primary",
        on_click=state.put,
        kwargs={"min_class": error.needed},
    )
    raise messages.AwaitingChoice from None
result, variations = run.result(), run.variations()

order = [name_of(entry.settings) for entry in entries.values()]
results.chart(result, variations, score, varied, order, chart_control)

with st.container():
    for name, problem in result.problems.items():
        messages.problem(f"{name} has no result. {problem}")
table = st.container()
with toolbar.row():
    curve, dimension, against = results.inspected(result, entries)
ranking, verdict = results.ranking(result, curve, against, score)
st.html(f'<p class="lab-verdict">{html.escape(verdict)}</p>')
with table:
    st.html(ranking)
    to_come = f" Still to come: {', '.join(run.waiting)}." if run.waiting else ""
    key = (
        "Bands and ± are one standard deviation over the splits. Large marks are the values that "
        "the table uses, and a star marks a real difference."
    )
    st.caption(messages.literal(f"{result.description} {result.how_chosen} {key}{to_come}"))
with st.container():
    if result.notes:
        messages.notes(result.notes)

with st.container():
    results.answers(dataset, result, curve, dimension)
with st.expander("Accuracy by class"):
    results.by_class(result)
with st.expander("Settings and notes for each split"):
    results.each_split(result, curve)

if menu.open:
    with menu, st.container(width=560):
        finished = not run.waiting
        results.download_menu(
            dataset, entries, result, variations, score, varied, against, finished
        )
run.finish()
