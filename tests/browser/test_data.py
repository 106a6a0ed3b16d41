import io
import re
import runpy

import numpy as np
import pandas as pd
from playwright.sync_api import expect
from uploading import download, give_role, heading, send, shown

from manifold_core.cli.main import main
from manifold_core.ui.figures.placed import FAR_TRACE_NAME, TRACE_NAME

EVIL = "=<img src=/evil>![x](/evil) %{x} `a`"
LASSO = (0.3, 0.2), (0.8, 0.2), (0.8, 0.7), (0.3, 0.7)
FRAME = pd.DataFrame(
    np.random.default_rng(0).random((80, 3)) * [1, 90, 4], columns=["a", "b", EVIL]
)
FRAME.insert(0, "name", [f"Zoë {row} {EVIL}" for row in range(80)])
FRAME["class"] = ["x", "y"] * 40
FRAME.loc[3, "b"] = np.nan


def csv(frame=FRAME, **options):
    return frame.to_csv(index=False, **options).encode()


def enter(visitor, label, text):
    box = visitor.page.get_by_label(label, exact=True).and_(visitor.page.locator("input"))
    box.click()
    box.fill(text)
    box.press("Enter")
    return visitor.settle()


def table(visitor, label):
    return pd.read_csv(io.BytesIO(download(visitor, label)))


def placed(visitor, panel, name=TRACE_NAME):
    return next((trace for trace in visitor.shown(panel)["traces"] if trace["name"] == name), None)


def test_decisions_are_shown_and_changed_and_a_failing_one_changes_nothing(visit):
    visitor = visit("/data?data=digits")
    assert "1,797 samples × 64 features · 10 classes in Digit" in heading(visitor)
    assert visitor.page.locator(".lab-samples img").count() == 16

    visitor.upload("secret.csv", b"My title\n\n" + csv(sep=";", decimal=","))
    assert "80 samples × 3 features · 2 classes in class · 1 blank filled" in heading(visitor)
    assert (shown(visitor, "Separator"), shown(visitor, "Decimal mark")) == ("Semicolon", "Comma")
    assert visitor.page.get_by_role("spinbutton", name="Title rows").input_value() == "2"
    assert EVIL in visitor.page.locator(".st-key-roles").inner_text()
    assert "1 row left out" in heading(visitor.choose("Blanks", "Leave rows out"))
    assert "79 samples × 2 features" in heading(give_role(visitor, "a", "Ignored"))
    assert "no labels" in heading(give_role(visitor, "class", "Ignored"))

    before = heading(visitor)
    assert "That change was not made" in visitor.choose("Separator", "Bar").text()
    assert (heading(visitor), shown(visitor, "Separator")) == (before, "Semicolon")
    assert "but each sample has 2" in enter(visitor, "Image shape", "3x3").text()
    assert "Write the shape as height x width" in enter(visitor, "Image shape", "big").text()
    assert "79 points in 2 dimensions" in visitor.go("Explore").text()
    expect(visitor.page).to_have_url(
        re.compile(r"\?v=1&data=upload&tab=[\w-]+\.1$"), timeout=90_000
    )
    assert "80 samples × 3" in heading(visitor.go("Data").click("Reset the reading"))
    assert not [url for url in visitor.requests if "evil" in url]


def test_a_file_without_a_data_set_is_mended_while_the_old_data_stay(visit):
    visitor = visit("/?n=300").upload("odd.txt", csv(FRAME[["a", "b"]].dropna(), sep="~"))
    assert "odd.txt was not opened" in visitor.text()
    assert len(visitor.coordinates("embedding")[0]) == 300
    visitor.click("Mend the file's reading")
    assert "The other pages still use Swiss roll" in visitor.text()
    assert "a~b" in visitor.page.locator("[data-testid=stCode]").inner_text()
    assert "79 samples × 2 features" in heading(enter(visitor, "Separator", "~"))
    assert len(visitor.go("Explore").coordinates("embedding")[0]) == 79


def test_sheets_and_variables_can_be_chosen(visit):
    book, arrays = io.BytesIO(), io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        for name, rows in ("Few", 20), ("Many", 80):
            FRAME[["a", "b"]][:rows].to_excel(writer, sheet_name=name, index=False)
    visitor = visit("/data").upload("book.xlsx", book.getvalue())
    assert shown(visitor, "Sheet") == "Many"
    assert "20 samples" in heading(visitor.choose("Sheet", "Few"))

    random = np.random.default_rng(0)
    np.savez(arrays, X=random.random((40, 5)), other=random.random((30, 12)))
    visitor.upload("arrays.npz", arrays.getvalue()).choose("Variable", "other")
    assert "30 samples × 12 features" in heading(visitor)
    assert enter(visitor, "Image shape", "4 x 3").page.locator(".lab-samples img").count() == 16
    assert "12 samples × 30 features" in heading(visitor.choose("Samples are in", "Columns"))
    assert "The file suggests samples in rows" in visitor.text()


def test_a_gene_table_comes_with_its_labels_and_its_columns_can_be_searched(visit, shared_data):
    design, counts = (
        (name, (shared_data / name).read_bytes())
        for name in ("mouse_exp_design.csv", "counts.rpkm")
    )
    visitor = send(visit("/data"), "file", design, counts)
    visitor.page.get_by_text("12 samples × 38,828 features · 2 classes").wait_for()
    assert shown(visitor, "Samples are in") == "Columns"
    assert "in genotype" in heading(give_role(visitor, "genotype", "Label"))
    assert "no labels" in heading(visitor.click("Remove the labels file"))
    assert "2 classes" in heading(send(visitor, "labels", design))

    genes = pd.read_csv(io.BytesIO(counts[1])).index
    left = len(genes) - genes.str.contains("G0000002").sum()
    enter(visitor, "Find columns", "g0000002").click("Ignore all")
    assert f"{left:,} features" in heading(visitor)


def test_the_downloads_hold_what_is_on_the_screen(visit, tmp_path, monkeypatch):
    visitor = visit("/compare?data=upload&k=9&proportions=1&flip_2=2").upload("it's.csv", csv())
    drawn = np.transpose(visitor.coordinates("panel-2"))
    chosen = visitor.drag("panel-2", *LASSO).shown("panel-2")["selection"]
    visitor.click("Download")
    assert visitor.page.get_by_role("button", name="Projection matrix").last.is_disabled()
    visitor.click("2: LPP, k=9")

    whole = table(visitor, "Coordinates")
    np.testing.assert_allclose(whole[["LPP 1", "LPP 2"]], drawn, atol=1e-5)
    assert whole.columns[2:].tolist() == ["name", "a", "b", f"'{EVIL}", "class"]
    assert whole["name"].tolist() == FRAME["name"].tolist()
    assert (table(visitor, "selected rows")["Row"] - 1).tolist() == sorted(chosen)
    assert len(table(visitor, "Eigenvalues")) == len(table(visitor, "Projection matrix")) == 3

    monkeypatch.chdir(tmp_path)
    (tmp_path / "it's.csv").write_bytes(csv())
    (tmp_path / "view.py").write_bytes(download(visitor, "Python script"))
    np.testing.assert_allclose(runpy.run_path("view.py")["coordinates"], drawn, atol=1e-5)
    main(["embed", "it's.csv", "-m", "lpp", "-k", "9", "--true-proportions", "-o", "out.csv"])
    np.testing.assert_allclose(pd.read_csv("out.csv").iloc[:, :2] * [1, -1], whole.iloc[:, :2])
    assert "a" not in table(visitor.click("With the feature columns"), "Coordinates")


def test_further_rows_are_placed_where_a_method_can(visit):
    visitor = visit("/compare?data=upload&methods=lle,lpp,mds").upload("mine.csv", csv())
    send(
        visitor.click("Place further rows"), "further", ("more.csv", csv(FRAME.iloc[[5, 9], ::-1]))
    )
    for panel in "input", "panel-1", "panel-2":
        trace, points = placed(visitor, panel), np.array(visitor.coordinates(panel))
        np.testing.assert_allclose([trace["x"], trace["y"]], points[:2, [5, 9]], atol=1e-5)
        assert EVIL in trace["text"][0]
    assert "Classical MDS cannot place further rows" in visitor.text()

    send(visitor, "further", ("short.csv", csv(FRAME[["a", "b"]])))
    assert "short.csv was not placed. The new rows lack 1 column" in visitor.text()
    trace = placed(visitor.nudge("Neighbours, k"), "panel-1")
    found = table(visitor.click("Download"), "2 further rows")
    np.testing.assert_allclose(found["LLE 1"], trace["x"])
    visitor.page.keyboard.press("Escape")

    far = FRAME[:2].assign(a=[0.5, 500])
    send(visitor.settle(), "further", ("far.csv", csv(far)))
    assert len(placed(visitor, "panel-1", FAR_TRACE_NAME)["x"]) == 1
    assert "Crosses: 1 of them, too far from the fitted data" in visitor.text()
    assert placed(send(visitor, "file", ("mine.csv", csv(FRAME[::-1]))), "panel-1") is None


def test_no_upload_and_no_choice_is_lost(visit):
    counted = FRAME.drop(columns="class").assign(kids=[0, 1, 2, 1] * 20)
    first = ("first.csv", csv(counted))
    visitor = send(visit("/?n=100&method=pca&judged=pca&splits=1"), "file", first).click(
        "Make it the label"
    )
    visitor.choose("Colour", "b").click("Features and scaling").click("log(1+x)")
    assert "In force: log(1+x), standardised." in visitor.text()
    assert "It has 1 sample" in send(visitor, "file", ("row.csv", csv(FRAME[:1]))).text()
    assert shown(visitor, "Data") == "Your file: first.csv"

    send(visitor, "file", ("second.csv", csv(FRAME.drop(columns="class")[:50])))
    assert "In force: standardised." in visitor.text()
    visitor.go("Recognition").click("Features and scaling").click("Unit-length rows")
    assert "In force: unit-length rows." in visitor.text()
    assert "In force: standardised." in visitor.go("Explore").text()
    visitor.choose("Data", "Your file: first.csv")
    assert "log(1+x), standardised" in visitor.text() and shown(visitor, "Colour") == "b"

    # Once the server has let go of the file, the browser still knows what was chosen for it.
    assert "50 samples" in heading(visitor.go("Data").click("Remove this file"))
    visitor.page.reload()
    send(visitor.settle(), "file", first)
    expect(visitor.page.locator(".lab-heading")).to_contain_text(
        "3 classes in kids", timeout=90_000
    )
    assert shown(visitor.settle().go("Explore"), "Colour") == "b"
    assert "kids" not in visitor.page.url and "colour" not in visitor.page.url


def test_linear_axes_show_as_images_or_features(visit):
    visitor = visit("/?data=digits&method=lpp&d=3", color_scheme="dark")
    images = visitor.page.locator(".lab-weights img")
    assert images.evaluate_all("(all) => all.map((image) => image.naturalWidth)") == [8, 8, 8]
    colour, menu = (visitor.page.get_by_text(t, exact=True).first for t in ("Colour", "Download"))
    assert abs(colour.bounding_box()["y"] - menu.bounding_box()["y"]) < 10

    visitor.choose("Data", "Two layers")
    assert visitor.page.locator(".lab-weights th").first.inner_text() == "z"
    assert EVIL in visitor.upload("mine.csv", csv()).page.locator(".lab-weights").inner_text()
    assert visitor.choose("Method", "LLE").page.locator(".lab-weights").count() == 0


def test_a_reading_in_doubt_is_asked_before_anything_is_drawn(visit):
    variables = np.random.default_rng(0).normal(1, 0.1, (12, 90)) * np.logspace(-1, 4, 12)[:, None]
    visitor = visit("/?n=300").upload("<b>plant.dat", csv(pd.DataFrame(variables), header=False))
    asked = visitor.page.locator(".st-key-question").inner_text()
    assert "How should <b>plant.dat be read?" in asked and "points in" not in visitor.text()
    assert "12 samples × 90 features" in asked and "90 samples × 12 features" in asked
    assert len(visitor.click("Take the columns as samples").coordinates("embedding")[0]) == 90
    assert "How should" not in visitor.go("Data").text()


def test_an_axis_that_is_a_code_is_named_and_mended_by_its_buttons(visit):
    frame = FRAME.drop(columns="class").dropna()
    frame[EVIL] = frame[EVIL].mask(frame.index % 4 > 0, -200)
    visitor = visit("/?n=300&method=lpp").upload("air.csv", csv(frame))
    warnings = visitor.page.locator(".st-key-warnings")
    expect(warnings).to_contain_text(f'Axis 1 shows only the column "{EVIL}"', timeout=90_000)
    assert visitor.text().count("looks like a code") == 1 and "give ignore" not in visitor.text()
    assert "looks like a code" not in visitor.click("Treat -200 as blank").text()
    assert "59 blanks filled" in heading(visitor.go("Data"))
    assert not [url for url in visitor.requests if "evil" in url]
