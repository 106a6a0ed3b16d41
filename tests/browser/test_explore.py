import re
from pathlib import Path

import numpy as np
import pytest
from driving import PAGE_MARGIN
from playwright.sync_api import expect
from textbook import worst_r2

import pages
from manifold_core.data.builtin import builtin
from manifold_core.ui.lesson.contents import CHAPTERS

LASSO = (0.3, 0.3), (0.6, 0.3), (0.6, 0.6), (0.3, 0.6)
HAS_WEBGL = "!!document.createElement('canvas').getContext('webgl')"
# As Streamlit does when a visitor picks a theme in its menu.
RECOLOUR = """() => document.querySelector('.lab-linked')
    .style.setProperty('--st-text-color', 'rgb(200, 210, 220)')"""
# Holds back the component that carries the styles, as a busy machine may.
LATE_STYLES = """import render from './component.js?itself';
window.offered = new Set();
export default (component) => {
    window.offered.add(component.data.kind);
    if (component.data.kind !== 'page') return render(component);
    window.giveStyles = () => render(component);
};"""
DISPLAY = "(node) => getComputedStyle(node).display"


def table(rows, header):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]).encode()


def press(visitor, panel, tool):
    figure = visitor.page.locator(f"[data-panel={panel}]")
    figure.locator("figcaption > strong").hover()
    figure.get_by_role("button", name=tool, exact=True).click()
    return visitor.settle()


@pytest.mark.parametrize(
    ("path", "panel", "scheme", "ink"),
    [
        ("/", "embedding", "dark", "rgb(232, 236, 242)"),
        ("/compare", "panel-1", "light", "rgb(28, 35, 48)"),
    ],
)
def test_the_first_load_shows_an_unrolled_roll_without_webgl(visit, path, panel, scheme, ink):
    visitor = visit(path, color_scheme=scheme)
    assert not visitor.page.evaluate(HAS_WEBGL)
    assert visitor.page.evaluate(PAGE_MARGIN) == "18px"
    assert worst_r2(np.transpose(visitor.coordinates(panel)), builtin("swiss-roll").truth) > 0.95
    assert visitor.colours("input") > 30 and visitor.colours(panel) > 30
    # Plotly has drawn every point where it belongs, and the canvas has made way.
    assert worst_r2(visitor.spots(panel), np.transpose(visitor.coordinates(panel))) > 1 - 1e-7
    assert visitor.plot(panel).locator(".point:visible").count() == 2000
    assert visitor.overlay_ink(panel) == 0
    leading = "Match with the true shape LLE 98%"
    assert visitor.page.locator(".lab-score").inner_text().split()[:7] == leading.split()
    assert "Trust" not in visitor.text()
    for figure in visitor.page.locator(".lab-panel, .lab-chart").all():
        box = figure.bounding_box()
        assert box["y"] + box["height"] <= 900
    assert "Spectrum of LLE, k=12" in visitor.text()
    assert visitor.shown(panel)["ink"] == ink
    visitor.page.evaluate(RECOLOUR)
    visitor.page.wait_for_function(
        "(plot) => plot._fullLayout.font.color === 'rgb(200, 210, 220)'",
        arg=visitor.plot(panel).element_handle(),
    )


def test_every_slider_and_an_upload_change_the_points_but_not_the_camera(visit):
    visitor = visit("/compare?n=200")
    home = visitor.camera()
    turned = visitor.drag("input", (0.5, 0.5), (0.7, 0.4)).camera()
    assert turned != home
    visitor.click("Size, noise and scaling").click("More settings")
    for label, panel in [
        ("Neighbours, k", "panel-1"),
        ("Regularisation", "panel-1"),
        ("Heat scale", "panel-2"),
        ("Ridge", "panel-2"),
        ("Radius", "panel-2"),
        ("Noise", "panel-1"),
        ("Points", "panel-1"),
        ("Target dimension", "panel-2"),
    ]:
        before = visitor.coordinates(panel)
        assert visitor.nudge(label).coordinates(panel) != before, label
        assert visitor.camera() == turned, label
    visitor.upload("mine.csv", table(np.random.default_rng(0).normal(size=(60, 4)), "a,b,c,d"))
    assert len(visitor.coordinates("panel-1")[0]) == 60
    assert visitor.camera() == turned
    assert "principal components of 4 dimensions" in visitor.text()


def test_hover_selection_and_zoom_agree_in_every_view(visit):
    visitor = visit("/compare?n=300")
    panels = ("input", "panel-1", "panel-2")

    def selections():
        return [visitor.shown(panel)["selection"] for panel in panels]

    for source in "panel-1", "input":
        visitor.page.mouse.move(*visitor.pixel(source, 5))
        label = visitor.plot(source).locator(".hovertext")
        expect(label).to_contain_text("Row 6")
        expect(label).to_contain_text("12 neighbours marked")
        assert all(visitor.overlay_ink(panel) > 50 for panel in panels)

    chosen = visitor.drag("panel-1", *LASSO).shown("panel-1")["selection"]
    box = visitor.plot("panel-1").bounding_box()
    shares = visitor.spots("panel-1") / [box["width"], box["height"]]
    margin = np.abs(shares - 0.45).max(axis=1) - 0.15
    assert {*np.flatnonzero(margin < -0.01)} <= {*chosen} <= {*np.flatnonzero(margin < 0.01)}
    assert len(chosen) > 10 and f"{len(chosen)} selected" in visitor.text()

    whole = visitor.shown("panel-1")["ranges"]
    zoomed = press(visitor, "panel-1", "Zoom in").shown("panel-1")["ranges"]
    np.testing.assert_allclose(np.diff(zoomed), np.diff(whole) / 2)
    for key in "ArrowRight", "ArrowLeft":
        visitor.nudge("Neighbours, k", key)
        np.testing.assert_allclose(visitor.shown("panel-1")["ranges"], zoomed)
    visitor.plot("panel-1").dblclick(position={"x": 100, "y": 100}, force=True)
    np.testing.assert_allclose(visitor.settle().shown("panel-1")["ranges"], whole, atol=1e-4)
    assert selections() == [chosen] * 3

    visitor.click("Size, noise and scaling").nudge("Noise")
    assert selections() == [chosen] * 3
    assert visitor.go("Explore").shown("embedding")["selection"] == chosen
    visitor.go("Compare").drag("panel-2", (0.2, 0.03), (0.3, 0.03), (0.3, 0.1), (0.2, 0.1))
    assert selections() == [None] * 3

    camera = press(visitor, "input", "Lasso Select").camera()
    in_space = visitor.drag("input", *LASSO).shown("input")["selection"]
    assert len(in_space) > 10 and selections() == [in_space] * 3
    assert visitor.camera() == camera
    visitor.page.locator(".lab-footer").get_by_role("button", name="Clear").click()
    assert visitor.settle().shown("panel-2")["selection"] is None

    visitor.page.locator("[data-panel=input] .lab-stage").press("ArrowLeft")
    assert visitor.settle().camera() != camera
    visitor.page.mouse.move(0, 0)
    for key in "ArrowRight", "ArrowRight", "Enter":
        visitor.page.locator("[data-panel=panel-1] .lab-stage").press(key)
    assert "13 selected" in visitor.settle().text()


def test_a_lasso_in_a_zoomed_view_stays_within_it_and_new_scaling_ends_the_zoom(visit):
    visitor = visit("/?data=wine&method=lpp")
    ranges = np.array(press(visitor, "embedding", "Zoom in").shown("embedding")["ranges"])
    visitor.drag("embedding", (0.5, 0.5), (-0.6, 0.5), (-0.6, 1.3), (1.02, 1.3), (1.02, 0.5))
    chosen = np.transpose(visitor.coordinates("embedding"))[visitor.shown("embedding")["selection"]]
    assert len(chosen) > 5 and ((ranges[:, 0] <= chosen) & (chosen <= ranges[:, 1])).all()

    visitor.click("Features and scaling").click("Standardise")
    low, high = np.transpose(visitor.shown("embedding")["ranges"])
    points = np.transpose(visitor.coordinates("embedding"))
    assert ((low < points) & (points < high)).all()


def test_the_opening_leads_on_and_every_page_has_the_four_controls_in_one_order(visit):
    visitor = visit("/?data=cells&n=300&k=8&range=7,9")
    assert "Locality Preserving Projections (LPP)" in visitor.text()

    def check(k="Neighbours, k"):
        sidebar = visitor.page.get_by_test_id("stSidebar")
        labels = k, "Target dimension", "Regularisation", "Edge weights"
        tops = [sidebar.get_by_text(label).first.bounding_box()["y"] for label in labels]
        assert all(0 < gap < 80 for gap in np.diff(tops)) and tops[-1] < 800

    def check_fits_under_a_warning():
        assert visitor.page.locator(".st-key-warnings").bounding_box()["y"] < 850
        for figure in visitor.page.locator(".lab-panel, .lab-chart").all():
            box = figure.bounding_box()
            assert box["y"] + box["height"] <= 900

    check()
    check_fits_under_a_warning()
    assert visitor.click("Compare the two").page.url.startswith(f"{visitor.url}/compare")
    check()
    check_fits_under_a_warning()
    visitor.go("Sensitivity")
    check("Range of k")
    first = next(iter(CHAPTERS.values()))
    assert visitor.open("/learn").page.locator(".st-key-lesson-title").inner_text() == first


def test_the_loader_awaits_nothing_and_no_view_comes_before_its_styles(visit):
    visitor = visit("/?n=100")
    page = visitor.page
    # Outside a module, a top-level await is a syntax error.
    loader = (Path(pages.__file__).parent / "widgets/shell/loader.js").read_text(encoding="utf-8")
    page.evaluate("(source) => void new Function(source)", loader.replace("export default", ""))
    page.route(
        "**/component.js",
        lambda route: route.fulfill(body=LATE_STYLES, content_type="text/javascript"),
    )
    page.goto(f"{visitor.url}/sensitivity?n=100&range=8,9")
    page.wait_for_function("window.offered?.has('scrubber') && window.offered.has('answer')")
    page.evaluate(
        "import('./lab/views/scrubber.js').then(() => new Promise(requestAnimationFrame))"
    )
    assert page.locator(".lab").count() == 0
    page.evaluate("window.giveStyles()")
    assert visitor.settle().page.locator(".lab-panels").evaluate(DISPLAY) == "grid"


def test_supervised_lle_follows_its_gap_and_says_when_there_are_no_labels(visit):
    visitor = visit("/compare?data=wine&methods=slle,lle&class_gap=0")
    supervised, plain = (np.abs(visitor.coordinates(key)) for key in ("panel-1", "panel-2"))
    np.testing.assert_allclose(supervised, plain, atol=1e-3)
    visitor.slide("Gap between classes", 0.5, 0.99)
    assert len(np.unique(np.round(visitor.coordinates("panel-1"), 4), axis=1).T) == 3
    message = visitor.open("/?n=100&method=slle").page.locator(
        "[data-panel=embedding] .lab-message"
    )
    assert message.inner_text() == "Supervised LLE needs class labels, and these data have none."


def test_presenting_mode_cuts_no_title(visit):
    visitor = visit("/compare?data=wine&methods=slle,lle,lle&each=1&reg_3=0.01&present=1")
    titles = visitor.page.locator(".gtitle, figcaption > strong, .lab-subtitle")
    assert titles.count() == 11
    assert visitor.page.locator(".gtitle .line").count() > 0
    room = """(titles) => titles.map((title) => {
        const [own, frame] = [title, title.closest('.lab-chart, .lab-panel')]
            .map((node) => node.getBoundingClientRect());
        const hidden = title instanceof SVGElement ? 0 : title.scrollWidth - title.clientWidth;
        return [own.top - frame.top, frame.right - own.right, 1 - hidden];
    })"""
    assert [sides for sides in titles.evaluate_all(room) if min(sides) < 0] == []


def test_the_graph_plane_repairs_and_pieces_are_drawn_and_named(visit):
    visitor = visit("/compare?n=500&k=4")
    key = visitor.page.locator(".lab-legend").inner_text()
    assert "LPP's plane" in key and "Edge added by repair" in key
    assert visitor.shown("panel-2")["edges"] == 0
    assert "Neighbour graph" in visitor.click("Graph").page.locator(".lab-legend").inner_text()
    assert all(visitor.shown(panel)["edges"] > 1000 for panel in ("input", "panel-1", "panel-2"))
    visitor.nudge("Neighbours, k", "PageUp").choose("Data", "Separate clusters")
    assert "LLE, in 3 separate pieces" in visitor.text()
    # Each piece has an outline of its own, and no line joins them.
    assert visitor.plot("panel-1").locator(".js-line[style*=dasharray]").count() == 3
    look = "(li) => [getComputedStyle(li).backgroundColor, getComputedStyle(li, ':before').content]"
    warning, remark = (
        visitor.page.locator(f".lab-notes.lab-short li{which}").first.evaluate(look)
        for which in (".lab-warning", ":not(.lab-warning)")
    )
    assert warning[0] != remark[0] and "Warning" in warning[1]


def test_controls_say_when_they_are_ignored_and_can_differ_by_side(visit):
    visitor = visit("/?n=100")
    assert "Heat scale" not in visitor.text()
    assert visitor.text().count("LLE computes its own weights.") == 1
    heat = visitor.choose("Method", "LPP").coordinates("embedding")
    assert visitor.slider("Regularisation").is_disabled()
    assert visitor.slider("Heat scale").is_enabled()
    assert visitor.click("Binary").coordinates("embedding") != heat
    assert "Heat scale" not in visitor.text()

    visitor.go("Compare").click("Settings per side")
    left, right = visitor.coordinates("panel-1"), visitor.coordinates("panel-2")
    visitor.nudge("Neighbours, k")
    assert visitor.coordinates("panel-1") != left
    assert visitor.coordinates("panel-2") == right
    assert {"Spectrum of LLE, k=13", "Spectrum of LPP, k=12"} <= {*visitor.text().splitlines()}
    assert "LLE, k=13" in visitor.choose("Method 2", "LLE").text().splitlines()


def test_penguins_stay_when_the_page_changes_or_a_file_is_wrong(visit, shared_data):
    penguins = (shared_data / "penguins.csv").read_bytes()
    visitor = visit("/?n=100").upload("penguins.csv", penguins)
    explored = visitor.nudge("Neighbours, k").coordinates("embedding")
    assert len(explored[0]) == 344
    assert "Gentoo" in visitor.page.locator(".lab-legend").inner_text()
    assert "median" in visitor.page.locator(".lab-notes.lab-short").inner_text()

    visitor.go("Compare")
    np.testing.assert_allclose(np.abs(visitor.coordinates("panel-1")), np.abs(explored))
    assert "Biscoe" in visitor.choose("Colour", "island").page.locator(".lab-legend").inner_text()
    assert "empty.csv was not opened" in visitor.upload("empty.csv", b"").text()

    standardised = visitor.coordinates("panel-2")
    assert len(standardised[0]) == 344
    visitor.click("Features and scaling").click("Standardise")
    assert visitor.coordinates("panel-2") != standardised
    visitor.page.get_by_role("button", name="Remove body_mass_g").click()
    assert "344 points in 3 dimensions" in visitor.settle().text()


def test_an_upload_stays_text_and_stays_with_its_owner(visit):
    evil = "<img src=/evil>![x](/evil) %{x} $a$ <b>bold</b> `tick`"
    rows = [(i % 7 + i / 50, i * i % 11 + 0.5, evil if i % 2 else "secret") for i in range(40)]
    owner = visit("/?data=upload").upload("*secret*.csv", table(rows, f"x {evil},secretsize,class"))
    assert evil in owner.page.locator(".lab-legend").inner_text()
    assert owner.shown("input")["axes"][0] == f"x {evil}"
    owner.page.mouse.move(*owner.pixel("embedding", 1))
    expect(owner.plot("embedding").locator(".hovertext")).to_contain_text(evil)
    assert f"x {evil}" in owner.plot("input").locator(".xtitle").text_content()
    owner.upload("![x](evil) `<b>.csv", b"")
    assert "![x](evil) `<b>.csv was not opened" in owner.text()
    assert not [url for url in owner.requests if "evil" in url]

    owner.choose("Colour", "secretsize")
    assert "secret" not in owner.page.url
    assert "colour" not in owner.page.url
    other = visit(owner.page.url.removeprefix(owner.url))
    assert "Upload the file" in other.text()
    assert "secret" not in other.page.content()


def test_far_rows_wait_at_the_edge_while_the_others_fill_the_view(visit):
    rows = builtin("swiss-roll", 400).X.copy()
    rows[7:10, 0] = -999
    visitor = visit("/compare?data=upload").upload("mine.csv", table(rows, "x,y,z"))
    assert "Far point" in visitor.page.locator(".lab-legend").inner_text()

    def share_filled(panel):
        others = np.delete(visitor.coordinates(panel), [7, 8, 9], axis=1)
        return (np.ptp(others, axis=1) / np.diff(visitor.shown(panel)["ranges"])[:, 0]).max()

    assert all(share_filled(panel) > 0.6 for panel in ("input", "panel-1", "panel-2"))
    for panel in "input", "panel-1", "panel-2":
        spots = visitor.spots(panel)
        assert np.linalg.norm(np.delete(spots, [7, 8, 9], 0) - spots[8], axis=1).min() > 15
    linear = visitor.page.locator("[data-panel=panel-2]")
    expect(linear).to_contain_text("3 far points are drawn at the edge")
    visitor.page.mouse.move(*visitor.pixel("panel-2", 8))
    expect(linear.locator(".hovertext")).to_contain_text(re.compile("Row (8|9|10)[^0-9]"))
    linear.get_by_role("button", name="Show in place").click()
    visitor.settle()
    assert share_filled("panel-2") < 0.2


def test_images_are_scattered_and_shown_on_hover(visit):
    visitor = visit("/?data=digits")
    assert visitor.plot("embedding").locator(".imagelayer image").count() > 10
    assert visitor.click("Images").plot("embedding").locator(".imagelayer image").count() == 0
    visitor.page.mouse.move(*visitor.pixel("input", 0))
    expect(visitor.plot("input").locator(".hovertext")).to_contain_text("Digit: 0")
    assert visitor.overlay_ink("input") > 88 * 88 > visitor.overlay_ink("embedding")


def test_on_a_phone_and_a_tablet_the_pictures_are_usable_and_a_swipe_scrolls(visit):
    phone = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}
    visitor = visit("/compare?n=300&methods=lle,lpp,npe", **phone)
    page = visitor.page
    if (sidebar := page.get_by_test_id("stSidebar")).get_attribute("aria-expanded") == "true":
        page.get_by_test_id("stSidebarCollapseButton").get_by_role("button").click()
    expect(sidebar).not_to_be_in_viewport(timeout=60_000)

    def check(width, least):
        page.set_viewport_size({"width": width, "height": 800})
        visitor.settle()
        for panel in page.locator(".lab-panel").all():
            picture, tools = (
                panel.locator(part).bounding_box() for part in (".lab-plot", ".modebar")
            )
            assert picture["width"] > least and picture["height"] > 220
            assert picture["x"] + picture["width"] <= width
            assert tools["y"] + tools["height"] <= picture["y"] + 1

    check(390, 330)
    visitor.plot("panel-1").scroll_into_view_if_needed()
    box, scrolled = visitor.plot("panel-1").bounding_box(), "(main) => main.scrollTop"
    before = page.get_by_test_id("stMain").evaluate(scrolled)
    screen = visitor.context.new_cdp_session(page)
    for step, kind in enumerate(["touchStart", *["touchMove"] * 6, "touchEnd"]):
        finger = {"x": 200, "y": box["y"] + box["height"] - 40 - 25 * step}
        touches = [] if kind == "touchEnd" else [finger]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})
    page.wait_for_function(
        "(before) => document.querySelector('[data-testid=stMain]').scrollTop > before + 50",
        arg=before,
    )
    assert visitor.settle().shown("panel-1")["selection"] is None

    def swipe(*places):
        for step, (x, y) in enumerate(places):
            kind = "touchMove" if step else "touchStart"
            screen.send(
                "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]}
            )
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        return visitor.settle()

    visitor.plot("panel-1").scroll_into_view_if_needed()
    spots = visitor.settle().spots("panel-1")
    loneliest = np.sort(np.linalg.norm(spots - spots[:, None], axis=2))[:, 1].argmax()
    page.touchscreen.tap(*visitor.pixel("panel-1", loneliest))
    expect(visitor.plot("panel-1").locator(".hovertext")).to_contain_text(f"Row {loneliest + 1}")
    visitor.plot("panel-1").get_by_role("button", name="Lasso Select").tap()
    top = visitor.settle().plot("panel-1").bounding_box()["y"]
    swipe(*[(x, top + y) for x, y in [(120, 40), (120, 120), (120, 200), (300, 200), (300, 40)]])
    assert len(visitor.shown("input")["selection"]) > 10
    visitor.plot("input").scroll_into_view_if_needed()
    home, top = visitor.camera(), visitor.settle().plot("input").bounding_box()["y"]
    assert swipe(*[(x, top + 100) for x in (100, 150, 200, 250)]).camera() != home
    check(820, 220)


def test_a_narrow_page_shows_the_whole_key_of_forty_classes(visit):
    rows = [(*row, f"person {i % 40}") for i, row in enumerate(builtin("s-curve", 200).X)]
    visitor = visit("/?data=upload", viewport={"width": 820, "height": 900}).upload(
        "a.csv", table(rows, "x,y,z,class")
    )
    key = visitor.page.locator(".lab-legend")
    assert key.get_by_role("button").count() == 40
    assert key.evaluate("(key) => key.scrollHeight - key.clientHeight") <= 1
