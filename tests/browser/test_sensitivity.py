import re

import driving
import numpy as np
from playwright.sync_api import expect
from textbook import worst_r2

from manifold_core.cli.main import main
from manifold_core.data.builtin import builtin

SMALL = "/sensitivity?n=500&range=4,30"
PAINTED_EDGES = "({data}) => data.find(({name}) => name?.startsWith('Edge between'))?.x.length"
SECOND_SETTING = "k against a second setting"
OVERPRINTED = """(texts) => {
    const boxes = texts.map((text) => text.getBoundingClientRect()).filter((box) => box.width);
    const meet = (a, b) => a.left + 1 < b.right && b.left + 1 < a.right
        && a.top + 3 < b.bottom && b.top + 3 < a.bottom;
    return boxes.filter((a, i) => boxes.some((b, j) => i < j && meet(a, b))).length;
}"""


def shown_k(visitor):
    return int(visitor.page.locator(".lab-scrubber").get_attribute("data-k"))


def wait_for_k(visitor, condition):
    """Until a k that meets the condition has been painted."""
    visitor.page.wait_for_function(
        f"""() => document.querySelector('.lab-scrubber').dataset.k {condition}
            && document.querySelector('.lab-linked').ariaBusy === 'false'"""
    )


def drag_and_watch(visitor):
    """Drags the slider without letting go, and checks what moves with it."""
    page = visitor.page
    box = page.get_by_role("slider", name="Neighbours, k").bounding_box()
    page.mouse.move(box["x"] + 0.1 * box["width"], box["y"] + box["height"] / 2)
    page.mouse.down()
    seen = []
    for share, least in (0.3, 10), (0.6, 18), (0.9, 26):
        page.mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2)
        wait_for_k(visitor, f">= {least}")
        seen.append(
            (
                *(visitor.spots(f"panel-{p}").tobytes() for p in (1, 2)),
                visitor.plot("input").evaluate(PAINTED_EDGES),
                page.locator(".lab-cursors div").first.bounding_box()["x"],
                page.locator(".lab-verdict[role=status]").inner_text(),
            )
        )
    assert all(len(set(aspect)) == 3 for aspect in zip(*seen, strict=True))


def test_frames_and_red_edges_follow_the_slider_and_a_lasso_reaches_explore(visit):
    # Hessian LLE has no result at the starting k.
    visitor = visit(f"{SMALL}&sweep=hlle,lpp&k=4")
    page = visitor.page
    assert page.locator("[data-panel=panel-1] .lab-message").inner_text()
    drag_and_watch(visitor)
    assert "k=4" in page.url
    page.mouse.up()
    k = shown_k(visitor)
    page.wait_for_url(re.compile(f"k={k}"))
    assert "Edge between folds" in visitor.settle().shown("input")["names"]
    assert f"LPP, k={k}" in page.locator("[data-panel=panel-2]").inner_text()

    page.locator(".lab-verdict[role=status]").click(position={"x": 20, "y": 8})
    page.keyboard.press("ArrowLeft")
    wait_for_k(visitor, f"== {k - 1}")
    page.get_by_role("slider", name="Neighbours, k").press("Home")
    wait_for_k(visitor, "== 4")
    page.get_by_role("button", name="▶ Play").click()
    page.wait_for_function("() => document.querySelector('.lab-scrubber').dataset.k > 15")
    page.get_by_role("button", name="Pause").click()
    stopped = shown_k(visitor.settle())
    assert shown_k(visitor.settle()) == stopped

    visitor.drag("panel-2", (0.2, 0.2), (0.6, 0.2), (0.6, 0.8), (0.2, 0.8))
    count = len(visitor.shown("panel-2")["selection"])
    visitor.go("Explore").click("Download")
    assert f"{count} selected rows" in visitor.text()


def test_a_cell_of_the_map_loads_its_setting_and_no_text_overprints(visit):
    visitor = visit(SMALL)
    page = visitor.page
    assert "Edge between folds" in page.locator(".lab-legend").inner_text()
    (curve,) = [chart.bounding_box() for chart in page.locator(".lab-chart:visible").all()]
    assert curve["y"] + curve["height"] <= 900
    for title in "More measures against k", "Several values of k side by side", SECOND_SETTING:
        visitor.click(title)
    assert "LPP scores about 0.0" in visitor.text() and not page.locator(".st-key-map-1").count()
    page.get_by_role("radiogroup", name="Quality").get_by_text("Neighbour recall").click()
    visitor.settle()
    heat_map = page.locator(".st-key-map-0 .lab-plot")
    heat_map.scroll_into_view_if_needed()
    page.mouse.click(
        *heat_map.evaluate(
            """(plot) => {
                const {xaxis, yaxis} = plot._fullLayout, box = plot.getBoundingClientRect();
                return [box.x + xaxis._offset + xaxis.l2p(plot.data[0].x.indexOf('18')),
                        box.y + yaxis._offset + yaxis.l2p(plot.data[0].y.indexOf('0.01'))];
            }"""
        )
    )
    page.wait_for_url(re.compile("k=18&reg=0.01"))
    wait_for_k(visitor.settle(), "== 18")
    assert "k=30" in page.locator(".st-key-grid").text_content()
    for width in 820, 390:
        page.set_viewport_size({"width": width, "height": 900})
        page.wait_for_function(
            """() => [...document.querySelectorAll('.js-plotly-plot')]
                .every((plot) => Math.abs(plot.layout.width - plot.clientWidth) < 1)"""
        )
        visitor.settle()
        assert page.locator(".annotation-text").count() > 20
        assert page.locator(".heatmap-label").count() > 100
        texts = page.locator(".annotation-text, .heatmap-label text, .legendtext")
        assert texts.evaluate_all(OVERPRINTED) == 0


def test_a_sentence_marks_the_points_that_it_counts_and_goes_to_its_k(visit):
    visitor = visit("/sensitivity?sweep=lle&range=12,39&k=39")
    sentence = visitor.page.locator(".lab-verdict[role=status]")
    expect(sentence).to_contain_text("lays distant parts of the data on each other")
    share = int(re.search(r"(\d+)% of the points", sentence.inner_text())[1])
    sentence.get_by_role("button", name="% of the points").click()
    marked = visitor.settle().shown("panel-1")["selection"]
    assert round(len(marked) / 20) == share
    # The fold is at the inner end of the sheet.
    along = builtin("swiss-roll").truth[:, 0]
    assert along[marked].max() < 0.45 * along.max()
    assert visitor.shown("input")["selection"] == marked

    sentence.get_by_role("button", name="Try k=").click()
    expect(sentence).to_contain_text("picture is good")
    assert 12 <= shown_k(visitor) <= 24


def test_the_views_are_styled_however_late_streamlits_own_scripts_come(browser, server):
    visitor = driving.Visitor(browser, server.url)
    visitor.page.route(re.compile(r"/static/js/(Html|purify)"), lambda route: None)
    visitor.page.goto(f"{server.url}/sensitivity?n=200&range=8,9")
    visitor.page.locator(".lab-panel").first.wait_for()
    assert (
        visitor.page.locator(".lab-panels").evaluate("(n) => getComputedStyle(n).display") == "grid"
    )
    visitor.context.close()


def test_true_proportions_and_local_error(visit):
    visitor = visit("/sensitivity?sweep=lle&range=11,12&proportions=1&colour=Local+error")
    spreads = np.linalg.svd(np.cov(visitor.coordinates("panel-1")), compute_uv=False) ** 0.5
    assert spreads[0] > 3 * spreads[1]
    assert "Pictures and scores are in true proportions." in visitor.text()
    assert "Share of neighbours lost" in visitor.text()


def test_recommend_improves_the_picture_on_each_page(visit):
    truth = builtin("s-curve", 500).truth
    query = "?data=s-curve&n=500&k=5&reg=0.1&range=4,8"
    visitor = visit(f"/{query}")
    for path, panel in (None, "embedding"), ("/compare", "panel-1"), ("/sensitivity", "panel-1"):
        if path:
            visitor.open(path + query)
        told = visitor.page.get_by_role("note", name="How many coordinates").get_attribute(
            "aria-label"
        )
        assert re.search(r"about (1\.9|2\.0)-dimensional", told)
        assert worst_r2(np.transpose(visitor.coordinates(panel)), truth) < 0.7
        visitor.click("Recommend settings")
        assert worst_r2(np.transpose(visitor.coordinates(panel)), truth) > 0.9
        assert re.search(r"LLE: k=\d+, reg=", visitor.text())


def test_a_sweep_taken_away_works_offline(visit, browser, tmp_path):
    visitor = visit("/sensitivity?n=300&range=4,30&noise=0.1&seed=3")
    with visitor.page.expect_download(timeout=300_000) as download:
        visitor.page.get_by_role("button", name="Take away").first.click()
    download.value.save_as(tmp_path / "button.html")
    evil = "</script><img src=//localhost/x onerror=alert(1)>$plotly"
    rows = [f"{x},{y},{z},{evil if z > 0 else 'b'}" for x, y, z in builtin("swiss-roll", 300).X]
    (tmp_path / "a&b.csv").write_text("\n".join(["x,y,z,class", *rows]))
    flags = ["-o", str(tmp_path / "command.html"), "--k-only", "--k-max=30"]
    assert main(["sweep", str(tmp_path / "a&b.csv"), *flags]) == 0

    reader = driving.Visitor(browser, "", offline=True)
    page = reader.page
    for name, words in ("command.html", evil), ("button.html", "noise 0.1, seed 3"):
        page.goto((tmp_path / name).as_uri())
        page.locator(".lab-cursors div").first.wait_for()
        assert words in reader.text()
        drag_and_watch(reader)
        page.mouse.up()

    def state():
        wait_for_k(reader, "> 0")
        page.wait_for_function("!document.querySelector('.lab[aria-busy=true]')")
        held = (
            "(plots) => plots.map(({layout, data}) => [layout.title.text, data.map((t) => t.text)])"
        )
        spectra = map(str, page.locator(".lab-spectra .lab-plot").evaluate_all(held))
        return [*map(reader.coordinates, ("panel-1", "panel-2")), *spectra]

    def changed(one, other):
        return [a != b for a, b in zip(one, other, strict=True)]

    start = state()
    assert f"LLE, k={shown_k(reader)}" in start[2]
    assert "λ10" in start[2]
    page.get_by_role("slider", name="Regularisation").press("End")
    stiff = state()
    assert changed(start, stiff) == [True, False, True, False]
    page.get_by_label("Edge weights").select_option("binary")
    assert changed(stiff, state()) == [False, True, False, True]
    page.get_by_role("slider", name="Unroll").press("Home")
    expect(page.locator("[data-panel=panel-1]")).to_contain_text("0% of the way")
    with page.expect_download() as download:
        page.locator("[data-panel=panel-2] summary").click()
        page.locator("[data-panel=panel-2]").get_by_text("HTML").click()
    download.value.save_as(tmp_path / "panel.html")
    before = reader.coordinates("panel-2")
    page.goto((tmp_path / "panel.html").as_uri())
    expect(page.locator(".lab-linked")).to_have_attribute("aria-busy", "false", timeout=90_000)
    assert reader.coordinates("panel-2") == before
    assert reader.errors == []
    assert [url for url in reader.requests if not url.startswith(("file:", "data:", "blob:"))] == []
    reader.context.close()


def test_the_key_names_no_edges_between_folds_if_the_sweep_has_none(visit):
    key = visit("/sensitivity?sweep=lle&range=6,7").page.locator(".lab-legend").inner_text()
    assert "Position along" in key and "Edge between folds" not in key
