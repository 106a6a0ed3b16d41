import numpy as np

from manifold_core.data.builtin import builtin


def test_the_address_reopens_the_same_view(visit):
    visitor = visit("/compare?data=s-curve&n=400&seed=3&k=7").click("Settings per side")
    for _ in range(3):
        visitor.nudge("Neighbours, k")
    visitor.click("More settings").click("True proportions").choose("Colour", "z")
    again = visit(visitor.page.url.removeprefix(visitor.url))
    for panel in "input", "panel-1", "panel-2":
        np.testing.assert_allclose(again.coordinates(panel), visitor.coordinates(panel), atol=1e-4)
    assert again.page.locator(".lab-legend").inner_text().startswith("z")
    assert again.page.url == visitor.page.url


def test_bad_values_fall_back_with_a_note(visit):
    visitor = visit("/?n=300&k=900&method=![x](/evil)")
    assert 'k="900" is not allowed' in visitor.text()
    assert 'method="![x](/evil)" is not allowed' in visitor.text()
    assert visitor.page.url.endswith("?v=1&n=300")
    assert len(visitor.coordinates("embedding")[0]) == 300


def test_a_link_to_an_upload_asks_for_the_file_and_keeps_its_settings(visit):
    visitor = visit("/?v=1&data=upload&k=7&standardise=0")
    rows = "\n".join(",".join(map(str, row)) for row in builtin("s-curve", 50).X)
    visitor.upload("s.csv", f"a,b,c\n{rows}".encode())
    assert len(visitor.coordinates("embedding")[0]) == 50
    assert "standardise=0&k=7" in visitor.page.url


def test_controls_show_their_settings_on_every_page(visit):
    visitor = visit("/data?data=wine&k=9&d=3")
    for page in "Compare", "Explore", "Compare":
        visitor.go(page)
        assert visitor.page.get_by_role("combobox", name="Data").input_value() == "Wine"
        assert visitor.slider("Neighbours, k").input_value() == "9"
        assert visitor.slider("Target dimension").input_value() == "3"
        assert "k=9" in visitor.page.url


def test_presenting_mode_enlarges_type_and_marks(visit):
    visitor = visit("/?n=300")
    before = visitor.shown("embedding")
    after = visitor.click("Presenting mode").shown("embedding")
    for size in "fontSize", "markSize":
        assert after[size] > 1.25 * before[size]


def test_no_page_is_wider_than_a_tablet(visit):
    visitor = visit("/?n=300&range=8,12", viewport={"width": 820, "height": 1180})
    for path in None, "/compare", "/sensitivity":
        if path:
            visitor.open(f"{path}?n=300&range=8,12")
        for view in visitor.page.locator(".lab-panel, .lab-chart:not(.lab-more *)").all():
            box = view.bounding_box()
            assert box["width"] > 200
            assert box["x"] + box["width"] <= 820


def test_a_long_fit_is_announced_and_a_sample_offered(visit):
    visitor = visit("/?n=200000&noise=2&k=100")
    assert "Fitting all 200,000 rows would take roughly" in visitor.text()
    assert "Fit a sample and place the rest" in visitor.text()
    # The sample on offer takes up to a minute. This one is quick, yet needs a worker's memory.
    visitor.open("/?n=90000&k=100&sample=2000")
    assert "fitted on a sample of 2,000" in visitor.text()
    assert "Drawing 10,000 of 90,000 points" in visitor.text()


def test_a_failing_reference_leaves_the_others_standing(visit):
    visitor = visit("/compare?n=300&methods=lle,lda,pca,eigenmaps")
    assert "label" in visitor.page.locator("[data-panel=panel-2] .lab-message").inner_text()
    for panel in "panel-1", "panel-3", "panel-4":
        assert len(visitor.coordinates(panel)[0]) == 300
    assert visitor.page.locator(".lab-scores tr:not(.lab-scale)").count() == 5
