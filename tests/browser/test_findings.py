import io

import h5py
import numpy as np
import pandas as pd
from playwright.sync_api import expect

from manifold_core import textbook

PATIENCE = 90_000


def downloaded(visitor, label):
    """The name and content of a file from the open menu or dialog."""
    with visitor.page.expect_download() as download:
        visitor.page.get_by_role("button", name=label).locator("visible=true").last.click()
    return download.value.suggested_filename, download.value.path().read_bytes()


def holds(visitor, selector, text):
    expect(visitor.page.locator(selector)).to_contain_text(text, timeout=PATIENCE)
    visitor.settle()


def lasso_around(visitor, panel, points):
    box = visitor.plot(panel).bounding_box()
    spots = np.array([visitor.pixel(panel, int(point)) for point in points]) - [box["x"], box["y"]]
    size = box["width"], box["height"]
    (left, top), (right, bottom) = (spots.min(axis=0) - 4) / size, (spots.max(axis=0) + 4) / size
    visitor.drag(panel, (left, top), (right, top), (right, bottom), (left, bottom))


def test_a_file_of_cells_leads_to_marker_genes_a_figure_and_a_copy(visit, shared_data):
    original = shared_data / "pbmc68k_reduced.h5ad"
    with h5py.File(original) as file:
        labels = file["obs/bulk_labels"]
        b_cells = labels["categories"].asstr()[:][labels["codes"][:]] == "CD19+ B"
        umap, names = file["obsm/X_umap"][:], file["obs/index"].asstr()[:]
    away = np.linalg.norm(umap - np.median(umap[b_cells], axis=0), axis=1)

    visitor = visit("/compare?data=upload").upload(original.name, original.read_bytes())
    page = visitor.page
    visitor.click("Coordinates from elsewhere").choose("Panel to add", "X_umap")
    holds(visitor, ".lab-scores", "X_umap")
    lasso_around(visitor, "elsewhere", np.flatnonzero(b_cells & (away < 2))[::4])
    holds(visitor, ".st-key-explanation table >> nth=0", "CD19+ B")
    selected = visitor.shown("panel-1")["selection"]
    assert len(selected) > 40 and b_cells[selected].mean() > 0.9
    higher = page.locator("table", has_text="Higher in the selection").get_by_role("button")
    assert {"CD79A", "CD79B", "MS4A1"} <= set(higher.all_inner_texts())
    higher.filter(has_text="CD79A").click()
    holds(visitor, ".lab-legend", "CD79A")

    visitor.click("Name")
    page.get_by_label("Name of the class").fill("my B cells")
    page.get_by_role("button", name="Name these rows").click()
    holds(visitor, ".lab-legend", "my B cells")

    visitor.click("Find")
    page.get_by_label("Find a sample by name").fill(names[selected[0]].lower())
    expect(page.locator(".lab-matches button")).to_have_text([names[selected[0]]], timeout=PATIENCE)
    visitor.settle().page.locator(".lab-matches button").click()
    holds(visitor, ".st-key-found", "X_umap: keeps")

    name, content = downloaded(visitor.click("Download"), "Copy of the .h5ad")
    assert name == "pbmc68k_reduced-embedded.h5ad"
    with h5py.File(io.BytesIO(content)) as file:
        assert set(file["obsm"]) == {"X_pca", "X_umap", "X_lle", "X_lpp"}
        np.testing.assert_allclose(
            file["obsm/X_lle"][:].T, visitor.coordinates("panel-1"), atol=1e-5
        )
        assert np.flatnonzero(file["obs/named_class/codes"][:] == 0).tolist() == selected

    visitor.click("Figure for a paper")
    drawing = downloaded(visitor, "SVG")[1].decode()
    assert all(title in drawing for title in ("LLE", "LPP", "X_umap"))


def test_a_student_checks_their_own_lle_and_colours_by_a_late_gene(visit):
    visitor = visit("/compare?n=500&k=9")
    page = visitor.page
    prepared = downloaded(visitor.click("Download"), "Prepared data")[1]
    assert downloaded(visitor, "Eigenvalues")[0] == "swiss-roll-lle-k9-panel1-eigenvalues.csv"
    page.keyboard.press("Escape")
    X = np.loadtxt(io.BytesIO(prepared), delimiter=",", skiprows=1)
    mine = pd.DataFrame(textbook.lle(X, 9, 2, 1e-3)[0] * [-1, 1]).to_csv().encode()
    visitor.settle().click("Coordinates from elsewhere")
    file = {"name": "mine.csv", "mimeType": "text/csv", "buffer": mine}
    page.locator("[class*=st-key-coordinates] input[type=file]").set_input_files(file)
    holds(visitor, "[data-testid=stMain]", "These coordinates match LLE, k=9, up to the sign")
    assert len(visitor.coordinates("elsewhere")[0]) == 500

    genes = [*(f"gene{number}" for number in range(3200)), "<img src=x onerror=late()>"]
    table = pd.DataFrame(np.random.default_rng(0).random((20, len(genes))).round(3), columns=genes)
    visitor.upload("genes.csv", table.to_csv(index=False).encode())
    page.locator(".st-key-colours").get_by_role("button").click()
    page.get_by_label("Search the features and columns").fill("LATE")
    expect(page.locator(".lab-matches button")).to_have_text(genes[-1:], timeout=PATIENCE)
    visitor.settle().page.locator(".lab-matches button").click()
    holds(visitor, ".lab-legend", genes[-1])
    expect(page.locator("[data-panel=elsewhere]")).to_have_count(0)
