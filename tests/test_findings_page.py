"""What follows a selection, on the server's side."""

from urllib.parse import parse_qsl

import headless
import pytest

from manifold_core.ui.workspace import opened


class Page:
    def __init__(self, page="explore", workspace=None, **query):
        self.app = headless.opened(page, query, workspace)
        self.assert_no_error()

    def run(self, **settings):
        headless.changed(self.app, **settings)
        self.assert_no_error()

    def assert_no_error(self):
        assert [error.value for error in self.app.error] == []

    def views(self, kind):
        return headless.views(self.app, kind)

    @property
    def points(self):
        return next(
            view["content"] for view in self.views("attachment") if view["name"] == "pictures"
        )["points"]

    @property
    def selection(self):
        return self.views("linked")[0]["selection"]

    @property
    def explanation(self):
        return "".join(view["markup"] for view in self.views("choices"))

    def lasso(self, points):
        event = {"identity": self.points["identity"], "points": list(points)}
        headless.workspace(self.app).visit.selection_event = event
        self.run()

    def click(self, label):
        next(button for button in self.app.button if button.label == label).click()
        self.run()


def test_a_selection_survives_noise_and_a_return_but_not_other_samples():
    page = Page(n="100")
    assert page.explanation == ""
    page.lasso([3, 4, 50])
    page.run(noise=0.5)
    assert page.selection == [3, 4, 50] and "With only 3 rows" in page.explanation
    page.run(seed=1)
    assert page.selection == [] and page.explanation == ""
    page.run(data="wine")
    page.lasso(range(59))
    page.run(data="swiss-roll", seed=0)
    assert page.selection == [3, 4, 50]
    page.lasso([])
    assert page.selection == [] and page.explanation == ""


def test_groups_are_compared_named_embedded_and_restored():
    page = Page(data="wine")
    page.lasso(range(59))
    assert page.explanation.partition("Higher in")[2].partition("</button>")[0].endswith("proline")
    page.click("Compare with another")
    page.lasso(range(50, 130))
    assert "the kept selection (50)" in page.explanation
    page.click("Forget them")

    page.app.text_input(key="class name").set_value(" <b>mine ")
    page.click("Name these rows")
    assert page.points["colour"]["classes"] == ["<b>mine"]
    page.lasso(range(20))
    page.run(against='the class "<b>mine"')
    assert "&lt;b&gt;mine&quot; (80)" in page.explanation

    page.click("Leave out")
    page.lasso(range(30))
    page.click("Embed only these")
    assert page.points["names"] == [str(row) for row in range(21, 51)]
    page.click("Go back")
    assert (page.points["total"], page.selection) == (158, list(range(30)))
    page.click("Use all rows")
    assert (page.points["total"], page.selection) == (178, list(range(20)))


@pytest.mark.parametrize("points", [[5], range(178)])
def test_one_row_or_all_cannot_be_embedded_alone(points):
    page = Page(data="wine")
    page.lasso(points)
    assert next(one for one in page.app.button if one.label == "Embed only these").disabled
    assert ("Higher in" in page.explanation) == (len(points) == 1)


def test_a_selection_of_images_shows_means_and_their_difference():
    page = Page(data="digits", method="pca")
    page.lasso(range(0, 100, 10))
    assert page.explanation.count("<img") == 3 and "Higher in" not in page.explanation


def test_a_subset_and_its_label_hold_on_the_other_pages():
    page = Page(data="wine")
    page.lasso(range(40, 100))
    page.app.text_input(key="class name").set_value("middle")
    page.click("Name these rows")
    next(one for one in page.app.toggle if one.label == "Use as the label").set_value(True)
    page.lasso(range(20, 120))
    page.click("Embed only these")
    for name in ("sensitivity", "recognition"):
        query = {"data": "wine", "splits": "1", "range": "4,5", "judged": "pca"}
        page = Page(name, opened(query, headless.workspace(page.app)))
        visit = headless.workspace(page.app).visit
        assert visit.page.lower() == name
        assert "100 of 178 rows" in [text.value for text in page.app.markdown]
    assert set(visit.remembered["edited data"][1].labels) == {"middle", "unnamed"}


def test_work_is_called_missing_only_if_the_samples_on_show_lack_it():
    page = Page(n="100", method="pca")
    page.lasso(range(50))
    page.click("Embed only these")
    before = headless.workspace(page.app)
    query = dict(parse_qsl(before.link()))
    for seed, warnings in ("0", 0), ("1", 1):
        app = Page(workspace=opened(query | {"seed": seed}, before)).app
        assert sum("this view: a subset" in one.value for one in app.warning) == warnings
