"""Runs a page without a browser, and reads what it would send to one."""

import json

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from manifold_core.ui import workspace as workspaces


def script(page):
    import app
    from pages.widgets.shell import frame

    frame.run(sorted(app.PAGES, key=lambda entry: entry[0] != page))


def opened(page, query=(), workspace=None, upload=None, stored_link_to=None):
    """A new tab, or one that has uploaded a file, or that began on another page."""
    if upload or stored_link_to:
        workspace = workspaces.opened(dict(query))
    if upload:
        workspace.use(upload)
    if stored_link_to:
        workspace.visit.stored_link_to, workspace.visit.runs = stored_link_to, 1
    # Each AppTest has its own register of components.
    st.cache_resource.clear()
    app = AppTest.from_function(script, args=(page,), default_timeout=300)
    app.query_params.update(query)
    if workspace:
        app.session_state.workspace = workspace
    return changed(app)


def workspace(app):
    return app.session_state.workspace


def settings(app):
    return workspace(app).settings


def changed(app, **changes):
    if changes:
        settings(app).update(changes)
    assert [error.stack_trace for error in app.run().exception] == []
    return app


def views(app, kind):
    # The browser cannot parse NaN or Infinity.
    sent = [
        json.loads(view.proto.json, parse_constant=pytest.fail)
        for view in app.get("bidi_component")
    ]
    return [view for view in sent if view["kind"] == kind]


def panels(app):
    """Those of the results, without the input's."""
    (linked,) = views(app, "linked")
    return linked["panels"][1:]


def labelled(widgets, label):
    (widget,) = [one for one in widgets if one.label == label]
    return widget
