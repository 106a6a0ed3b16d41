"""The app's pages and routes. Run it with `manifold-lab` or `streamlit run app.py`."""

import streamlit as st

from manifold_core.ui.server import warm_up
from manifold_core.ui.server.web import MIDDLEWARE, routes
from pages.widgets.shell import frame

PAGES = (
    ("explore", "Explore", "3d_rotation"),
    ("compare", "Compare", "compare"),
    ("sensitivity", "Sensitivity", "tune"),
    ("data", "Data", "table"),
    ("recognition", "Recognition", "face"),
    ("learn", "Learn", "school"),
)


def main() -> None:
    frame.run(PAGES)


app = st.App(main, routes=routes(), middleware=MIDDLEWARE, lifespan=warm_up.lifespan)
