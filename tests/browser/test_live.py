"""Sliders that the pictures follow, and Unroll."""

import re
from urllib.parse import parse_qs, urlsplit

import numpy as np
from playwright.sync_api import expect

from manifold_core.data.builtin import builtin
from manifold_core.pipeline import Settings, embed, prepare

# Counts the glides that begin, however few frames a slow machine has for them.
COUNT_GLIDES = """({panel}) => {
    const describe = panel.describe.bind(panel);
    panel.glides = 0;
    panel.describe = (...given) => {
        describe(...given);
        panel.glides += Boolean(panel.glide);
    };
}"""
GLIDES = "({panel}) => panel.glides"
# Drops the slider's timer for a resting hand, which is the one that reruns the page.
NEVER_REST = """() => {
    const usual = (window.usualTimeout = window.setTimeout);
    window.setTimeout = (work, ...more) =>
        String(work).includes('this.tell()') ? 0 : usual(work, ...more);
}"""


def frames_asked(visitor):
    return sum("/lab/frames/" in url for url in visitor.requests)


def link(visitor, name):
    return parse_qs(urlsplit(visitor.page.url).query).get(name, [None])[0]


def test_pictures_and_spectra_follow_a_drag_and_are_true_results(visit):
    visitor = visit("/compare?n=500")
    page, roll = visitor.page, prepare(builtin("swiss-roll", 500))
    visitor.plot("panel-1").evaluate(COUNT_GLIDES)
    entries = page.evaluate("history.length")

    def check_shows(**settings):
        for panel, method in ("panel-1", "lle"), ("panel-2", "lpp"):
            true = embed(roll, Settings(method, **settings)).coordinates
            np.testing.assert_allclose(
                np.abs(visitor.coordinates(panel)).T, np.abs(true), atol=2e-3
            )
        assert f"Spectrum of LPP, k={settings['n_neighbors']}" in visitor.text().splitlines()

    # The button is still down. Half of the slider's length goes to k up to 17.
    visitor.slide("Neighbours, k", 0.4, 0.7, 0.3, 0.6, 0.5, release=False)
    check_shows(n_neighbors=17)
    box = visitor.slider("Neighbours, k").bounding_box()
    page.mouse.move(box["x"] + 0.345 * box["width"], box["y"] + 60)
    visitor.settle()
    check_shows(n_neighbors=9)
    page.mouse.up()
    assert visitor.plot("panel-1").evaluate(GLIDES) >= 2

    # A hand that never rests gets pictures and spectra, and the rest of the page waits.
    page.evaluate(NEVER_REST)
    page.mouse.move(box["x"] + 0.345 * box["width"], box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.5 * box["width"], box["y"])
    expect(page.get_by_text("Spectrum of LPP, k=17")).to_be_visible(timeout=90_000)
    page.wait_for_function("!document.querySelector('.lab-linked[aria-busy=true]')")
    check_shows(n_neighbors=17)
    assert link(visitor, "k") == "9"
    expect(page.locator(".lab-score")).to_have_css("opacity", "0.4")
    page.evaluate("() => { window.setTimeout = window.usualTimeout; }")
    asked = frames_asked(visitor)
    page.mouse.move(box["x"] + 0.345 * box["width"], box["y"])
    # This value has been seen before, and so needs no server.
    expect(page.get_by_text("Spectrum of LPP, k=9")).to_be_visible()
    assert frames_asked(visitor) == asked > 0
    page.mouse.up()
    visitor.settle()
    check_shows(n_neighbors=9)
    expect(page.locator(".lab-score")).to_have_css("opacity", "1")

    visitor.slide("Regularisation", 0.6, 0.7, 0.8).slide("Heat scale", 0.5, 0.3)
    reg, t = float(link(visitor, "reg")), float(link(visitor, "t"))
    assert reg > 1e-3 and t < 1 and link(visitor, "k") == "9"
    check_shows(n_neighbors=9, reg=reg, t_scale=t)
    assert page.evaluate("history.length") == entries

    for _ in range(3):
        before = np.array(visitor.coordinates("panel-1"))
        after = np.array(visitor.nudge("Neighbours, k").coordinates("panel-1"))
        assert (before != after).any() and ((before * after).sum(axis=1) > 0).all()
    assert visitor.slider("Neighbours, k").input_value() == "12"

    page.emulate_media(reduced_motion="reduce")
    visitor.plot("panel-1").evaluate("({panel}) => (panel.glides = 0)")
    visitor.nudge("Neighbours, k")
    check_shows(n_neighbors=13, reg=reg, t_scale=t)
    assert visitor.plot("panel-1").evaluate(GLIDES) == 0

    # Whichever way round a frame was drawn, the page keeps it so.
    page.evaluate(NEVER_REST)
    for share in 0.15, 0.75, 0.15:
        visitor.slide("Neighbours, k", share, release=False)
        dragged = visitor.coordinates("panel-1")
        page.mouse.up()
        assert visitor.settle().coordinates("panel-1") == dragged

    visitor.open("/?n=1000&method=isomap")
    before = visitor.coordinates("embedding")
    visitor.slide("Neighbours, k", 0.4, 0.5, release=False)
    assert visitor.slider("Neighbours, k").input_value() == "17"
    assert visitor.coordinates("embedding") == before
    page.mouse.up()
    assert visitor.settle().coordinates("embedding") != before
    assert link(visitor, "k") == "17"


def test_unroll_leads_from_the_input_to_the_embedding_and_can_be_held(visit):
    visitor = visit("/compare?n=500")
    page, slider = visitor.page, visitor.slider("Unroll")

    spots = visitor.spots

    def hold(share):
        slider.fill(str(round(200 * share)))
        return visitor.settle()

    def unexplained(Y, X):
        X = np.column_stack([X, np.ones(len(X))])
        return (Y - X @ np.linalg.lstsq(X, Y)[0]).std() / Y.std(axis=0).mean()

    final, rolled = spots("panel-1"), spots("input")
    hold(0)
    assert (
        min(np.corrcoef(*pair)[0, 1] for pair in zip(spots("panel-1").T, rolled.T, strict=True))
        > 0.99999
    )
    assert hold(0.5).shown("panel-1")["progress"] == 0.5
    assert "interpolation" in slider.get_attribute("aria-label")
    # LPP only presses the roll, so every stage is a linear picture of it.
    X = builtin("swiss-roll", 500).X
    assert unexplained(spots("panel-2"), X) < 1e-4 < 0.3 < unexplained(spots("panel-1"), X)
    np.testing.assert_array_equal(spots("input"), rolled)
    hold(0.995)
    np.testing.assert_allclose(spots("panel-1"), final, atol=1)

    hold(0.9)
    page.get_by_role("button", name=re.compile("Unroll")).click()
    expect(slider).to_have_value("200", timeout=60_000)
    np.testing.assert_allclose(visitor.settle().spots("panel-1"), final)

    page.emulate_media(reduced_motion="reduce")
    for still in 0, 0.25:
        page.get_by_role("button", name=re.compile("Unroll")).click()
        assert visitor.settle().shown("panel-2")["progress"] == still
