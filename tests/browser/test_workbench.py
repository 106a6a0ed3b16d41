import re
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect

from manifold_core import textbook
from manifold_core.ui.lesson import parsing
from manifold_core.ui.lesson.exercises import Exercise, mark_file

# Keeps the most ink that the plane's canvas has held, since it shows only while a point moves.
WATCH_CANVAS = """(canvas) => {
    canvas.ink = 0;
    new MutationObserver(() => {
        const {data} = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
        canvas.ink = Math.max(canvas.ink, data.filter((v, i) => i % 4 === 3 && v).length);
    }).observe(canvas, {attributes: true});
}"""


@pytest.fixture
def bench(visit):
    def bench(query="", **context):
        visitor = visit(f"/learn?chapter=workbench&{query}", **context)
        visitor.page.locator(".lab-bench-handle").first.wait_for()
        return visitor.settle()

    return bench


def handle(visitor, number):
    return visitor.page.get_by_role("button", name=f"Point {number}, at")


def centre(locator):
    box = locator.bounding_box()
    return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])


def shown_points(visitor):
    labels = visitor.page.locator(".lab-bench-handle").evaluate_all(
        "all => all.map(h => h.ariaLabel)"
    )
    return np.array([label.partition(" at ")[2].split(", ") for label in labels], dtype=float)


def linked_points(visitor):
    (numbers,) = parse_qs(urlsplit(visitor.page.url).query)["bench"]
    return np.array(numbers.split(","), dtype=float).reshape(-1, 2)


def table(visitor, step):
    cells = visitor.page.locator(f"[data-step={step}] td").all_inner_texts()
    return np.array([cell.replace("−", "-") for cell in cells], dtype=float)


def assert_follows(visitor):
    """The numbers are the textbook's for the points, and Plotly's marks lie under the handles."""
    points = shown_points(visitor)
    steps = textbook.steps(points, "lle", 2, 1)
    for step in "W", "Y":
        np.testing.assert_allclose(table(visitor, step), steps[step].ravel(), atol=0.051)
    marks = visitor.page.locator(".lab-bench-plane .trace:has(.textpoint) .point")
    for number in 1, len(points):
        assert abs(centre(marks.nth(number - 1)) - centre(handle(visitor, number))).max() < 1.5


def downloaded(visitor, label):
    with visitor.page.expect_download() as download:
        visitor.page.get_by_role("button", name=label).click()
    return download.value.path().read_bytes()


def test_a_drag_moves_the_numbers_at_once_and_the_link_on_release(bench):
    visitor = bench()
    mouse, start = visitor.page.mouse, centre(handle(visitor, 2))
    mouse.move(*start)
    mouse.down()
    mouse.move(*start + np.array([60, 35]), steps=6)
    assert shown_points(visitor.settle())[1, 0] > 3 and "bench=" not in visitor.page.url
    assert_follows(visitor)
    mouse.up()
    mouse.click(*centre(handle(visitor.settle(), 1)) + np.array([90, 40]))
    assert len(linked_points(visitor.settle())) == 6
    assert_follows(visitor)
    again = bench(visitor.page.url.partition("?")[2])
    np.testing.assert_array_equal(shown_points(again), shown_points(visitor))
    assert "Gram matrix G of point 6" in again.text()
    assert b"weights6,1," in downloaded(again, "Save as CSV")
    assert b"LLE of 6 points" in downloaded(again, "Save as LaTeX")
    assert len(shown_points(visitor.click("Arc"))) == 5


def test_a_cell_its_edge_and_its_points_light_up_together(bench):
    visitor = bench()
    page, ends = visitor.page, [centre(handle(visitor, number)) for number in (3, 4)]
    page.locator("[data-step=W] td").nth(2 * 5 + 3).hover()
    np.testing.assert_allclose(
        centre(page.locator(".lab-bench-edge")), np.mean(ends, axis=0), atol=2
    )
    expect(page.locator(".lab-bench-ring")).to_have_count(4)
    expect(page.locator("[data-step=neighbours] .lab-lit")).to_have_text("4")
    page.mouse.move(*np.mean(ends, axis=0))
    expect(page.locator("[data-step=W] .lab-lit")).to_have_text(["0.54", "0.52"])
    handle(visitor, 1).hover()
    expect(page.locator("[data-step=Y] .lab-lit")).to_have_text("−1.40")


def test_a_moving_point_is_painted_and_lights_its_new_neighbours(bench):
    visitor = bench()
    canvas = visitor.page.locator(".lab-bench-plane canvas")
    canvas.evaluate(WATCH_CANVAS)
    for _ in range(7):
        handle(visitor, 1).press("Shift+ArrowRight")
    assert_follows(visitor.settle())
    expect(visitor.page.locator("[data-step=neighbours] .lab-lit")).to_have_text(["5", "4"])
    assert canvas.evaluate("(canvas) => canvas.ink") > 1000 and canvas.is_hidden()


def test_the_keyboard_moves_adds_removes_and_reads(bench):
    visitor = bench()
    for key in "ArrowRight", "ArrowRight", "Shift+ArrowDown":
        handle(visitor, 1).press(key)
    visitor.page.get_by_role("button", name="Add a point").press("Enter")
    visitor.page.keyboard.press("ArrowUp")
    handle(visitor, 2).press("Delete")
    visitor.page.wait_for_url(re.compile(r"bench=1.2,2.0,5.0,8.0,8.0,7.0,9.5,4.0,5.0,5.1(&|$)"))
    assert_follows(visitor.settle())
    for key in "ArrowDown", "ArrowRight", "ArrowRight":
        visitor.page.locator("[data-step=M]").press(key)
    expect(visitor.page.locator(".lab-bench [role=status]")).to_contain_text("row 2 · column 3")


def test_a_finger_drags_and_adds(bench):
    visitor = bench(has_touch=True, viewport={"width": 820, "height": 1100})
    start, finger = centre(handle(visitor, 5)), visitor.context.new_cdp_session(visitor.page)
    for kind, down in ("touchStart", 0), ("touchMove", 25), ("touchMove", 50), ("touchEnd", None):
        touches = [] if down is None else [{"x": start[0], "y": start[1] + down}]
        finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})
    assert linked_points(visitor.settle())[4, 1] < 3
    visitor.page.touchscreen.tap(start[0] - 100, start[1] + 60)
    assert len(linked_points(visitor.settle())) == 6
    assert_follows(visitor)
    visitor.page.locator("[data-step=W] td").nth(1).tap()
    expect(visitor.page.locator(".lab-bench-edge")).to_have_count(1)


def test_pasted_points_get_heat_maps_and_a_slip_loses_nothing(bench):
    def paste(text):
        box.fill(text)
        return visitor.click("Use these points")

    visitor, points = bench("bench_k=4"), np.random.RandomState(0).randn(40, 2).round(2) * 300
    box = visitor.click("Type or paste").page.get_by_label("One point in each line")
    assert 'line 2, "x" is not a number' in paste("1 2\n3 x").text()
    assert box.input_value() == "1 2\n3 x" and len(shown_points(visitor)) == 5
    np.testing.assert_allclose(linked_points(paste(parsing.format_table(points))), points)
    visitor.page.keyboard.press("Escape")
    visitor.page.locator("[data-step=W] .lab-bench-layer").hover()
    said = visitor.page.locator(".lab-bench [role=status]").inner_text()
    row, column, value = re.search(r"row (\d+) · column (\d+): (.*)", said).groups()
    W = textbook.steps(points, "lle", 4)["W"]
    assert float(value.replace("−", "-")) == pytest.approx(
        W[int(row) - 1, int(column) - 1], abs=0.05
    )
    assert table(visitor.click("LPP"), "P").size == 4


def test_a_student_is_told_of_a_slip_mends_it_and_hands_in(visit):
    visitor = visit("/learn?v=1&chapter=exercises")
    exercise = Exercise("lle", int(re.search(r"exercise_seed=(\d+)", visitor.page.url)[1]))
    right = {table.name: table.values.round(3) for table in exercise.answer_tables()}

    def enter(step, values):
        visitor.page.locator(f".st-key-prose-step-{step} textarea").fill(
            parsing.format_table(values)
        )

    enter("W", right["W"].T)
    assert "W is transposed" in visitor.click("Check").text()
    visitor.click("Workbench").click("Exercises").click("Upload answers")
    assert "W is transposed" in visitor.text()
    entries = {step: parsing.format_table(values) for step, values in right.items() if step != "Y"}
    assert visitor.upload("mine.csv", exercise.answer_file(entries)).text().count("Right.") == 4
    enter("Y", -7 * right["Y"].T)
    assert mark_file(downloaded(visitor.click("Hand in"), "Save my answers")).result == "right"
    visitor.page.keyboard.press("Escape")
    visitor.click("Open in the workbench").page.locator(".lab-bench-handle").first.wait_for()
    np.testing.assert_array_equal(shown_points(visitor), exercise.example.points)
