import re

import numpy as np
import pytest
from playwright.sync_api import expect


def test_from_a_collapsed_picture_to_a_readable_one(visit):
    pytest.importorskip("openTSNE")
    visitor = visit("/?data=cells&n=500&k=8")
    page = visitor.page
    warnings, advice = page.locator(".st-key-warnings"), page.locator(".lab-advice")
    recall = page.locator(".lab-scores .lab-leading").first
    expect(warnings).to_contain_text("The picture has collapsed")
    expect(page.locator(".lab-scores .lab-scale")).to_contain_text("PCA")
    visitor.click("All scores and times")
    collapsed = recall.inner_text()

    visitor.click("Recommend settings")
    expect(advice).to_contain_text("→")
    before, after = map(float, re.search(r"recall (\S+) → ([\d.]+)", advice.inner_text()).groups())
    assert before == pytest.approx(float(collapsed), abs=0.006)
    assert after > before + 0.05
    expect(recall).not_to_have_text(collapsed)

    visitor.click("Undo")
    expect(recall).to_have_text(collapsed)
    expect(advice).to_have_count(0)

    warnings.get_by_role("button", name="Spread").first.click()
    visitor.settle()
    expect(page.locator(".lab-scores")).to_contain_text("LLE + Spread")
    expect(warnings).to_have_count(0)
    expect(page).to_have_url(re.compile("spread=1"))
    assert float(recall.inner_text()) > after

    visitor.open("/sensitivity?data=cells&n=150&sweep=lle&range=10,13").click("Refit on resamples")
    expect(
        page.get_by_text(re.compile(r"At k=12, LLE's picture .*: \d+% of the points move far"))
    ).to_be_visible()
    expect(page.locator(".st-key-movement-0 .point")).to_have_count(150)


def test_a_verdict_on_compare_marks_its_points_in_every_picture(visit):
    visitor = visit("/compare")
    warnings = visitor.page.locator(".st-key-warnings")
    share = re.search(r"LPP: .* loses a direction of the data: (\d+)%", warnings.inner_text())[1]
    visitor.click("Mark them")
    for panel in "input", "panel-1", "panel-2":
        assert round(len(visitor.shown(panel)["selection"]) / 20) == int(share)


def test_slight_movement_has_distinct_ticks(visit):
    visitor = visit("/sensitivity?data=twin-peaks&n=200&sweep=lpp&range=11,12")
    ticks = visitor.click("Refit on resamples").page.locator(".st-key-movement .ytick")
    assert "picture holds" in visitor.text()
    assert len(set(ticks.all_text_contents())) == ticks.count() > 2


def test_far_rows_can_be_left_out_and_brought_back(visit):
    X = np.random.default_rng(0).uniform(size=(120, 3))
    X[[4, 9], 0] += 30
    table = "\n".join(["a,b,c", *(",".join(map(str, row)) for row in X)])
    visitor = visit("/compare?data=upload").upload("far.csv", table.encode())
    expect(visitor.page.locator(".st-key-warnings")).to_contain_text("rows 5 and 10")
    visitor.click("Leave these out")
    assert "118 of 120 rows" in visitor.text()
    assert "far from all the others" not in visitor.text()
    assert len(visitor.coordinates("panel-1")[0]) == 118
    assert len(visitor.click("Use all rows").coordinates("panel-1")[0]) == 120
