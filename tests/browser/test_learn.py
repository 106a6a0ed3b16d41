import re

import numpy as np
import pytest

from manifold_core import textbook
from manifold_core.ui.lesson import patch, projection_angle
from manifold_core.ui.lesson.contents import CASE_TITLES, CHAPTERS

PHONE = {"width": 390, "height": 844}
TOO_WIDE = """() => [...document.querySelectorAll('[data-testid=stMain], .lab, .katex-display')]
    .filter((node) => node.scrollWidth > node.clientWidth + 2).map((node) => node.textContent)"""


def drawn(visitor):
    visitor.page.locator(".lab, .st-key-chapter-exercises").first.wait_for()
    return visitor.settle()


@pytest.fixture
def learn(visit):
    return lambda query="", **context: drawn(visit(f"/learn?{query}", **context))


def assert_sound(visitor):
    assert visitor.page.locator(".katex-error, [data-testid=stAlert]").count() == 0
    assert not re.search(r"[«$]|\*\*", visitor.text())
    assert visitor.page.evaluate(TOO_WIDE) == []


def test_the_keyboard_reads_every_chapter_on_a_phone(learn):
    visitor = learn("chapter=why-reduce", viewport=PHONE)
    page = visitor.page
    for place, title in enumerate(CHAPTERS.values()):
        if place:
            if title == CHAPTERS["real-data"]:
                _, second, *_, last = CASE_TITLES.values()
                page.get_by_role("button", name=f"Next · {second}").press("Enter")
                page.get_by_role("heading", name=second).wait_for()
                visitor.settle().click(last)
            page.get_by_role("button", name=f"Next · {title}").press("Enter")
            page.get_by_role("heading", name=title).wait_for()
            drawn(visitor)
            assert page.evaluate("document.activeElement.innerText").strip() == title
            assert page.get_by_role("heading", name=title).bounding_box()["y"] > 0
        for fold in page.locator("[data-testid=stExpander] details").all():
            assert fold.get_attribute("open") is None
            fold.locator("summary").press("Enter")
        assert_sound(visitor.settle())


def test_every_case_opens_with_one_click_and_hides_its_answer(learn):
    visitor = learn("chapter=breaks&case=wide&notch=2", color_scheme="dark")
    following = [*CASE_TITLES.values(), CHAPTERS["real-data"]][1:]
    for (key, title), after in zip(CASE_TITLES.items(), following, strict=True):
        visitor.click(title)
        assert visitor.page.get_by_role("button", name=f"Next · {after}").count() == 1
        assert visitor.page.get_by_role("heading", name=title).is_visible()
        assert "notch" not in visitor.page.url
        assert key == "small-k" or f"case={key}" in visitor.page.url
        assert len(visitor.coordinates("case-1")[0]) >= 550
        answer = visitor.page.locator("[data-testid=stExpanderDetails]").first
        assert not answer.is_visible()
        visitor.click("Show the answer")
        assert answer.is_visible()
        assert_sound(visitor)


def test_a_picked_point_shows_its_weights_and_goes_into_the_link(learn):
    visitor = learn("v=1")
    visitor.page.mouse.move(*visitor.pixel("sheet", 7), steps=3)
    visitor.page.get_by_text("Row 8").wait_for()
    visitor.page.mouse.click(*visitor.pixel("sheet", 7))
    visitor.page.get_by_text("neighbours of point 8 ").wait_for()
    assert visitor.settle().overlay_ink("roll") > 50

    visitor.page.mouse.move(*visitor.pixel("roll", 500), steps=3)
    visitor.page.mouse.down()
    visitor.page.mouse.move(*np.add(visitor.pixel("roll", 500), 40), steps=4)
    visitor.page.mouse.up()
    assert "neighbours of point 8 " in visitor.settle().text()  # A drag turns, and picks nothing.

    visitor.page.mouse.move(*visitor.pixel("roll", 500), steps=3)
    row = re.search(r"Row (\d+)", visitor.settle().hover_text())[1]
    visitor.page.mouse.click(*visitor.pixel("roll", 500))
    visitor.page.get_by_text(f"neighbours of point {row} ").wait_for()

    drawn(visitor.click(CHAPTERS["lle-weights"])).nudge("Regularisation")
    for key in "ArrowRight", "ArrowRight", "Enter":
        visitor.page.locator("[data-panel=sheet] .lab-stage").press(key)
    point = int(re.search(r"point=(\d+)", visitor.settle().page.url)[1])
    assert point != int(row)
    other = learn(visitor.page.url.partition("?")[2])
    bars = other.page.get_by_role("img", name="The weights").evaluate("(plot) => plot.data[0].y")
    np.testing.assert_allclose(bars, patch.patch_at(point - 1, 12, 1e-2).weights)


def test_eigenvectors_are_painted_and_a_student_repeats_them_from_the_download(learn):
    visitor = learn("chapter=lle-embedding")
    assert visitor.colours("roll") == 1
    assert visitor.nudge("Eigenvector").colours("roll") > 30
    assert "Eigenvector 1 has the eigenvalue" in visitor.text()

    visitor.click(CHAPTERS["write-it"]).click("The constant kept")
    assert np.ptp(visitor.coordinates("slip")[0]) < 1e-5
    visitor.slide("Neighbours", 0.5, 1.0).page.wait_for_url(re.compile("slip_k=30"))
    with visitor.page.expect_download() as download:
        visitor.page.get_by_role("button", name="Download the cells").click()
    Y = textbook.lle(np.loadtxt(download.value.path(), delimiter=",", skiprows=1))[0]
    visitor.click("Check yours on Compare").plot("panel-1").wait_for()
    drawn_by_us = np.transpose(visitor.settle().coordinates("panel-1"))
    np.testing.assert_allclose(np.abs(drawn_by_us), np.abs(Y), atol=1e-4)


def test_the_line_follows_a_drag_and_the_keyboard(learn):
    visitor, said = learn("chapter=lpp-projection"), projection_angle.quoted_values()
    page = visitor.page
    readout, cloud = page.locator(".lab-turning-readout"), page.locator(".lab-cloud")
    cloud.scroll_into_view_if_needed()
    box = cloud.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x + 100, y)
    page.mouse.down()
    page.mouse.move(x + 100, y - 100, steps=3)
    assert float(re.search(r"At ([\d.]+)", readout.inner_text())[1]) == pytest.approx(45, abs=1)
    assert "angle" not in page.url
    page.mouse.up()
    page.wait_for_url(re.compile("angle=4"))

    page.get_by_role("button", name="LPP's line").press("Enter")
    assert f"At {said['lpp_angle']:.1f}°" in readout.inner_text()
    assert f"= {said['lowest']:#.3g}," in readout.inner_text()
    for key in "Home", "ArrowRight":
        visitor.slider("Angle").press(key)
    page.wait_for_url(re.compile(r"angle=1\.0"))
    assert "At 1.0°" in learn(page.url.partition("?")[2]).text()


@pytest.mark.parametrize(
    ("case", "page", "panels"),
    [("small-k", "Compare", ["panel-1", "panel-2"]), ("wide", "Explore", ["embedding"])],
)
def test_a_case_goes_on_unspoilt_and_the_upload_stays(visit, case, page, panels):
    spoilers = "k=30&k_2=7&reg=1&d=3&seed=5&standardise=1&weight=binary&proportions=1&flip=1"
    rows = "\n".join(f"{i / 3},{i * i % 7 + 0.5},{i % 5 + 0.1}" for i in range(40))
    visitor = visit(f"/?n=300&{spoilers}&chapter=breaks&case={case}")
    drawn(visitor.upload("mine.csv", f"a,b,c\n{rows}".encode()).go("Learn"))
    opening = visitor.coordinates("case-1")
    visitor.nudge("Neighbours" if case == "small-k" else "Ridge", "ArrowRight")
    assert visitor.coordinates("case-1") != opening
    if case == "small-k":
        assert visitor.nudge("Neighbours", "ArrowLeft").coordinates("case-1") == opening
    shown = [visitor.coordinates(f"case-{place + 1}") for place in range(len(panels))]

    visitor.click(f"Go on in {page}").plot(panels[0]).wait_for()
    for there in visitor.settle(), drawn(visit(visitor.page.url.removeprefix(visitor.url))):
        np.testing.assert_allclose([there.coordinates(panel) for panel in panels], shown, atol=1e-5)
    assert len(visitor.choose("Data", "Your file: mine.csv").coordinates(panels[0])[0]) == 40


def test_presenting_mode_enlarges_type_and_marks(learn):
    def sizes(visitor):
        prose = visitor.page.locator("[class*=st-key-prose] p").first
        chart = visitor.page.get_by_role("img", name="Eigenvalues")
        return np.array(
            [
                prose.evaluate("(node) => parseFloat(getComputedStyle(node).fontSize)"),
                visitor.shown("sheet")["markSize"],
                chart.evaluate("(plot) => plot.data[0].marker.size"),
            ]
        )

    visitor = learn("chapter=lle-weights")
    before = sizes(visitor)
    assert (sizes(visitor.click("Presenting mode")) > 1.25 * before).all()
    assert_sound(visitor)


def test_each_figure_fits_a_projector_with_its_controls(learn):
    projector = {"width": 1280, "height": 720}
    visitor = learn("chapter=why-reduce&present=1", viewport=projector)
    page = visitor.page

    def check():
        room = 720 - page.locator("[data-testid=stHeader]").bounding_box()["height"]
        exhibits = page.locator("[class*=st-key-exhibit]")
        assert max(one.bounding_box()["height"] for one in exhibits.all()) <= room, page.url
        parts = ".lab, [data-testid=stRadio], [data-testid=stNumberInput]"
        everywhere = page.locator(".st-key-lesson").locator(parts)
        assert everywhere.count() == exhibits.locator(parts).count(), page.url

    for chapter, title in CHAPTERS.items():
        if chapter != "exercises":
            drawn(visitor.click(title))
            assert page.locator(".st-key-lesson-title").inner_text() == title
            check()
    for query in "chapter=workbench&bench_method=lpp&bench_d=2", "chapter=breaks&case=new-points":
        drawn(visitor.open(f"/learn?{query}&present=1"))
        check()


def test_bad_values_in_a_link_fall_back(learn):
    visitor = learn("chapter=breaks&case=nonsense&notch=9&point=0")
    assert "case=" in visitor.page.locator("[data-testid=stAlert]").first.inner_text()
    assert "Closed groups at k = 5" in visitor.text()
