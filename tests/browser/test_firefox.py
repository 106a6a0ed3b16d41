import os

import driving
import pytest
from firefox import firefox, firefox_path

from manifold_core.cli.main import main

PAGES = {
    "": ".lab-chart .js-plotly-plot",
    "sensitivity": ".lab-scrubber .js-plotly-plot",
    "data": ".lab-heading",
    "recognition": ".lab-chart .js-plotly-plot",
    "learn": ".lab-linked",
    "compare": "[data-panel=panel-2]",
}
LASSO = (0.3, 0.3), (0.7, 0.3), (0.7, 0.7), (0.3, 0.7)


@pytest.fixture
def tab(tmp_path):
    if firefox_path() is None:
        give_up = pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip
        give_up("this test needs Firefox on PATH")
    with firefox(tmp_path / "profile") as tab:
        yield tab
    assert tab.errors == []


def picture(key):
    return f"document.querySelector('[data-panel={key}] .lab-plot')?.panel.picture"


def check_linked_views(tab):
    """Every panel has points on it, and a turn, a hover and a lasso work."""
    tab.wait_for(
        """[...document.querySelectorAll('.lab-stage:not(.lab-moving) .lab-plot')]
            .filter((plot) => plot.querySelectorAll('.point').length >= 300).length === 3"""
    )
    azimuth = "document.querySelector('[data-panel=input] .lab-plot').panel.camera.azimuth"
    home = tab.evaluate(azimuth)
    tab.point("[data-panel=input] .lab-plot", (0.4, 0.5), (0.5, 0.5), (0.6, 0.5))
    tab.wait_for(f"{azimuth} < {home}")
    shown = picture("panel-1")
    place = tab.evaluate(
        f"[{shown}.goal.x[4] / {shown}.size.width, {shown}.goal.y[4] / {shown}.size.height]"
    )
    tab.point("[data-panel=panel-1] .lab-plot", place, press=False)
    tab.wait_for("document.querySelector('.hovertext')?.textContent.includes('marked')")
    tab.point("[data-panel=panel-1] .lab-plot", *LASSO)
    tab.wait_for(f"{picture('panel-2')}.selection?.length > 3")


def test_every_page_and_a_saved_sweep_work_in_firefox(tab, server, tmp_path):
    settled = f"!({driving.BUSY})().length"
    tab.open(f"{server.url}/?n=300&range=8,10&judged=pca&splits=1")
    for path, content in PAGES.items():
        if path:
            tab.point(f"[data-testid=stTopNavLink][href*='/{path}']", (0.5, 0.5))
        tab.wait_for(
            f"location.pathname === '/{path}' && document.querySelector('{content}') && {settled}"
        )
        failures = "[data-testid=stException], [data-testid=stAlertContentError]"
        assert tab.evaluate(f"document.querySelector('{failures}')?.textContent") is None
    assert tab.evaluate(driving.PAGE_MARGIN) == "18px"

    tab.point(".lab-slider input[aria-label^=Neighbours]", (0.4, 0.5), (0.6, 0.5), (0.345, 0.5))
    tab.wait_for(f"document.body.innerText.includes('Spectrum of LLE, k=9') && {settled}")
    check_linked_views(tab)

    saved = tmp_path / "sweep.html"
    flags = ["--size=300", "--k-min=8", "--k-max=10", "--k-only"]
    assert main(["sweep", "swiss-roll", *flags, "-o", str(saved)]) == 0
    tab.open(saved.as_uri())
    check_linked_views(tab)
    before = tab.evaluate(f"{picture('panel-1')}.goal.x[0]")
    tab.point("input[aria-label^=Neighbours]", (0.9, 0.5), (0.5, 0.5), (0.02, 0.5))
    tab.wait_for("document.querySelector('.lab-scrubber').dataset.k === '8'")
    tab.wait_for(f"{picture('panel-1')}.goal.x[0] !== {before}")
