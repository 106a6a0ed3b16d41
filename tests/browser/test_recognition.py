import io
import shlex

import numpy as np
import pandas as pd

from manifold_core.analysis.recognition import Entry, Protocol, differences, recognise, vary
from manifold_core.cli.main import main
from manifold_core.data.builtin import builtin
from manifold_core.pipeline import Settings

LINES = """(plot) => Object.fromEntries(
    plot.data.filter((trace) => trace.name).map((trace) => [trace.name, trace.y]))"""
TESTED = "(plot) => plot.data.flatMap((trace) => trace.z.flat()).reduce((sum, n) => sum + n, 0)"


def chart(visitor, title):
    return visitor.page.locator(f'.lab-plot[aria-label^="{title}"]')


def lines(visitor):
    return chart(visitor, "Overall accuracy").evaluate(LINES)


def csv_of(classes):
    X = np.random.default_rng(0).normal(size=(len(classes), 4)).round(4)
    return pd.DataFrame(X, columns=[*"abcd"]).assign(label=classes).to_csv(index=False).encode()


def downloaded(visitor, label):
    with visitor.page.expect_download() as download:
        visitor.page.get_by_role("button", name=label).click()
    return download.value


def test_a_stored_link_opens_its_old_study_of_digits_and_leaves_explore_its_roll(visit):
    visitor = visit("/recognition?v=1", color_scheme="dark")
    drawn = lines(visitor)
    assert drawn["No reduction"][0] > 0.97
    assert drawn["LPP"][0] < 0.6 < 0.95 < drawn["LPP"][-1]
    assert "Supervised LPP (uses labels)" in drawn
    assert "picked on its test curve" in visitor.text()
    assert "has no class labels" not in visitor.text()
    assert visitor.page.locator(".lab-mistakes img").first.evaluate("(i) => i.naturalWidth") == 8
    for part in visitor.page.locator(".lab-ranking, .lab-verdict").all():
        box = part.bounding_box()
        assert box["y"] + box["height"] <= 900
        assert box["x"] + box["width"] <= 1440
    assert len(visitor.go("Explore").coordinates("embedding")[0]) == 2000


def test_the_controls_reach_the_run_and_the_download_holds_its_scores(visit):
    visitor = visit("/recognition?v=1&data=wine")
    visitor.click("Number per class").click("SVM").nudge("Splits")
    methods = [Settings("lpp", ridge=0.01, supervised=True)]
    expected = recognise(builtin("wine"), methods, Protocol(6, per_class=5, classifier="svm"))
    scores = expected.curves[1].accuracy
    np.testing.assert_allclose(lines(visitor)["Supervised LPP (uses labels)"], scores.mean(axis=0))
    assert chart(visitor, "Confusion").evaluate(TESTED) == 6 * (178 - 15)

    visitor.choose("Answers of", "Supervised LPP").choose("At dimension", "d = 3")
    assert f"{len(expected.mistakes(expected.curves[1], 3))} misclassified rows" in visitor.text()
    assert "SPP" in lines(visitor.choose("Methods", "SPP"))
    rows = pd.read_csv(downloaded(visitor.click("Download"), "Every score").path())
    np.testing.assert_allclose(rows[rows.method == "Supervised LPP"].accuracy, scores.T.ravel())


def test_a_fair_study_is_varied_compared_linked_and_repeated_by_its_command(
    visit, tmp_path, monkeypatch
):
    visitor = visit("/recognition?data=wine&judged=lpp,lda&splits=2")
    assert "chosen on the training rows" in visitor.text()
    visitor.click("Method settings").choose("PCA step", "10").choose("Compared with", "LDA")
    visitor.choose("Score", "Cohen").choose("Against", "Neighbours")
    visitor.choose("A second setting, for a heat map", "and Ridge")
    methods = [Entry(Settings("lpp", ridge=0.01), pca=10), "lda"]
    study = recognise(builtin("wine"), methods, Protocol(2, tune=True))
    cells = vary(builtin("wine"), study, ["k", "ridge"])[1].scores["kappa"].mean(axis=0).T
    for shown in visitor, visit(visitor.page.url.removeprefix(visitor.url)):
        np.testing.assert_allclose(chart(shown, "Cohen").evaluate("(p) => p.data[0].z"), cells)
        assert str(differences(study, "LDA", "kappa")[1]) in shown.text()

    visitor.click("Download")
    monkeypatch.chdir(tmp_path)
    assert main(shlex.split(visitor.page.locator("pre code").inner_text())[1:]) == 0
    for label in "Table of methods", "Every score", "Figure for a paper":
        file = downloaded(visitor, label)
        assert file.path().read_bytes() == (tmp_path / file.suggested_filename).read_bytes()


def test_long_names_lose_no_word_and_no_label(visit):
    names = [f"CD4+/CD45RA+/CD25- lymphocyte {number}" for number in range(24)]
    visitor = visit("/recognition?v=1&judged=pca").upload("cells.csv", csv_of(names * 6))
    for axis in "xy":
        ticks = chart(visitor, "Confusion").locator(f".{axis}tick text").all_text_contents()
        assert ticks == sorted(names)
    listing = visitor.page.locator(".lab-scroll")
    assert listing.evaluate("(box) => box.scrollWidth <= box.clientWidth")
    assert listing.locator("tr").nth(1).bounding_box()["height"] < 30


def test_a_cube_gets_its_map_beside_the_ground_truth(visit):
    file, truth = io.BytesIO(), 1 + np.arange(120).reshape(10, 12) // 40
    np.savez(
        file, cube=np.random.default_rng(0).normal(size=(10, 12, 6)) + truth[..., None], gt=truth
    )
    visitor = visit("/recognition?v=1&judged=pca").upload("scene.npz", file.getvalue())
    true, given = (chart(visitor, title) for title in ("Ground truth: gt", "PCA, split 1"))
    np.testing.assert_array_equal(true.evaluate("(plot) => plot.data[0].z"), truth - 1)
    assert 0.8 < np.mean(given.evaluate("(plot) => plot.data[0].z") == truth - 1) < 1
    assert true.bounding_box()["y"] == given.bounding_box()["y"]


def test_small_classes_and_missing_labels_get_a_message_and_labels_stay_text(visit):
    marked = "<img src=//x.invalid/a> **b**"
    visitor = visit("/recognition?v=1&judged=pca")
    visitor.upload("few.csv", csv_of(["a", "b"] * 10 + [marked] * 4))
    assert marked in visitor.page.locator(".lab-scroll").inner_text()
    assert f'too few members: "{marked}"' in visitor.click("Number per class").text()
    assert "Left out 1 class" in visitor.click("Leave these classes out").text()
    assert chart(visitor, "Confusion").evaluate(TESTED) == 5 * (20 - 10)
    assert "Swiss roll has no class labels" in visitor.choose("Data", "Swiss roll").text()
    assert chart(visitor, "Confusion").evaluate(TESTED) == 5 * (1797 - 50)


def test_without_methods_no_reduction_stands_alone(visit):
    visitor = visit("/recognition?data=wine&judged=pca")
    visitor.page.get_by_role("button", name="Clear all").click()
    assert list(lines(visitor.settle())) == ["No reduction"]
