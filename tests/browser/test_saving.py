import re
from dataclasses import replace
from xml.etree import ElementTree

import driving
import numpy as np
from PIL import Image, ImageColor

from manifold_core.data.builtin import builtin
from manifold_core.export.notebook import show
from manifold_core.pipeline import Settings
from manifold_core.ui.figures import theme

SVG = "{http://www.w3.org/2000/svg}"
CUT_OFF = """(entries) => entries.filter((entry) => {
    const [own, ...frames] = [entry, entry.closest('.legend').querySelector('.bg'),
        document.documentElement].map((node) => node.getBoundingClientRect());
    return frames.some((frame) => own.bottom > frame.bottom + 1 || own.top < frame.top - 1);
}).length"""
# There, a press on a button takes the focus away and gives it to nothing.
AS_IN_SAFARI = """(node) => node.addEventListener('mousedown',
    (event) => event.defaultPrevented || document.activeElement.blur(), {once: true})"""


def saved(visitor, figure, kind, folder):
    holder = visitor.page.locator(figure).first
    holder.locator(".lab-save summary").click()
    holder.evaluate(AS_IN_SAFARI)
    with visitor.page.expect_download() as download:
        holder.get_by_role("button", name=kind.upper(), exact=True).click()
    path = folder / download.value.suggested_filename
    download.value.save_as(path)
    return path


def texts(path):
    return ["".join(node.itertext()) for node in ElementTree.parse(path).iter(f"{SVG}text")]


def reopened(reader, path):
    reader.page.goto(path.as_uri())
    reader.page.locator(".lab-linked[aria-busy=false]").wait_for()
    return reader


def test_a_notebook_cell_draws_and_saves_all_that_it_shows(browser, tmp_path):
    evil = "</svg><img src=x onerror=alert(1)>"
    names = np.array([evil, *(f"person {n}" for n in range(39))], dtype=object)
    data = replace(builtin("turning-shape", 200, noise=0.5), labels=names[np.arange(200) % 40])
    views = show(data, [Settings("lle", 2), "lpp"])
    assert len(views.results[0].estimator.added_edges_)
    reader = driving.Visitor(browser, "", offline=True, color_scheme="dark")
    (tmp_path / "cell.html").write_text(views._repr_html_(), encoding="utf-8")
    reader.page.goto((tmp_path / "cell.html").as_uri())
    cell = reader.page.frame_locator("iframe")
    cell.locator(".lab-linked[aria-busy=false]").wait_for()
    assert cell.locator(".lab-panel").count() == 3
    assert cell.locator(".lab-chart .js-plotly-plot").count() == 2

    views.save(tmp_path / "views.html")
    reopened(reader, tmp_path / "views.html")
    reader.plot("panel-2").locator(".imagelayer image").first.wait_for()
    words = texts(saved(reader, "[data-panel=input]", "svg", tmp_path))
    assert {*names, "LPP's plane, projected", "Edge added by repair"} <= set(words)
    drawing = ElementTree.parse(saved(reader, "[data-panel=panel-2]", "svg", tmp_path))
    assert len([*drawing.iter(f"{SVG}image")]) > 10
    reader.page.goto((tmp_path / "input.svg").as_uri())
    assert reader.page.locator(".legend .traces").count() == 42
    assert reader.page.locator(".legend .traces").evaluate_all(CUT_OFF) == 0
    reopened(reader, tmp_path / "views.html").plot("panel-2").locator("image").first.wait_for()
    image = Image.open(saved(reader, "[data-panel=panel-2]", "png", tmp_path))
    pixels = np.array(image.convert("RGB"))
    assert pixels[0, 0].tolist() == [255] * 3
    assert all((pixels == ImageColor.getrgb(ink)).all(axis=2).any() for ink in theme.CLASSES)
    # Only the thumbnails are dark and pure grey.
    assert ((pixels.max(axis=2) < 128) & (np.ptp(pixels, axis=2) == 0)).sum() > 10_000
    assert {"Eigenvalue", "unused"} <= set(texts(saved(reader, ".lab-chart", "svg", tmp_path)))
    assert reader.errors == []
    assert [url for url in reader.requests if not url.startswith(("file:", "data:", "blob:"))] == []
    reader.context.close()


def test_the_lesson_saves_its_drawings_and_charts_for_print(visit, tmp_path):
    visitor = visit("/learn?chapter=lpp-projection", color_scheme="dark")
    drawing = saved(visitor, ".lab-curves", "svg", tmp_path)
    assert any(text.startswith("LPP's scaled loss: ") for text in texts(drawing))
    assert "fill: rgb(28, 35, 48)" in drawing.read_text(encoding="utf-8")
    image = Image.open(saved(visitor, ".lab-cloud", "png", tmp_path)).convert("RGB")
    assert image.getpixel((0, 0)) == (255, 255, 255)
    assert len(image.getcolors(10**6)) > 200

    visitor.open("/learn?chapter=lpp-weights")
    assert "Binary weights" in texts(saved(visitor, ".lab-chart", "svg", tmp_path))
    page = saved(visitor, ".lab-chart", "html", tmp_path)
    visitor.page.route("**/saved", lambda route: route.fulfill(path=page))
    visitor.page.goto(f"{visitor.url}/saved")
    visitor.page.locator(".gtitle", has_text="Binary weights").wait_for()


def test_the_app_saves_a_live_panel_and_a_figure_for_a_paper(visit, browser, tmp_path):
    visitor = visit("/compare?n=300&noise=0.1")
    visitor.drag("input", (0.5, 0.5), (0.7, 0.6))
    visitor.drag("panel-1", (0.2, 0.1), (0.6, 0.1), (0.6, 0.8), (0.2, 0.8))
    selection = visitor.shown("input")["selection"]
    reader = driving.Visitor(browser, "", offline=True)
    reopened(reader, saved(visitor, "[data-panel=input]", "html", tmp_path))
    assert reader.camera() == visitor.camera()
    assert reader.shown("input")["selection"] == selection
    assert "LPP's plane" in reader.text()
    visitor.slider("Unroll").fill("100")
    reopened(reader, saved(visitor.settle(), "[data-panel=panel-1]", "html", tmp_path))
    assert reader.shown("panel-1")["progress"] == 0.5
    assert reader.errors == []
    reader.context.close()

    visitor.click("Download").click("Figure for a paper")
    dialog = visitor.page.get_by_role("dialog", name="Figure for a paper")
    visitor.page.get_by_text("Python script").wait_for(state="hidden")
    dialog.get_by_role("spinbutton", name="Width, mm").fill("127")
    visitor.page.keyboard.press("Enter")
    dialog.get_by_text(re.compile(r"127 × \d+ mm")).wait_for()
    assert "noise 0.1, seed 0" in visitor.settle().text()
    assert f"a selection of {len(selection)} are faint" in dialog.inner_text()
    with visitor.page.expect_download() as download:
        dialog.get_by_role("button", name="PDF").click()
    assert re.search(rb"/MediaBox \[ 0 0 360 ", download.value.path().read_bytes())
