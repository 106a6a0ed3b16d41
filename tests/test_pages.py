"""The pages without a browser: awkward tables, the line-up, and methods of one's own."""

import numpy as np
import pytest
from headless import changed, labelled, opened, panels, views
from sklearn.decomposition import KernelPCA
from sklearn.manifold import SpectralEmbedding

from manifold_core import register
from manifold_core.data.attempt import attempt
from manifold_core.methods.registry import METHODS

RANDOM = np.random.default_rng(0)
TABLES = {
    "two rows": [[0.5, 1.5], [2.5, 0.1]],
    "three rows": RANDOM.normal(size=(3, 5)),
    "equal rows": np.full((6, 3), 0.5),
    "two distinct rows": np.tile([[0.5, 1.5, 2.5], [1.5, 0.5, 3.5]], (10, 1)),
    "one column": RANDOM.normal(size=(30, 1)),
    "a line": np.outer(np.arange(30) + 0.5, [1.1, 2.2, 3.3, 4.4]),
    "an outlier": np.vstack([RANDOM.normal(size=(40, 3)), [1e12, 1e12, -1e12]]),
    "tiny units": RANDOM.normal(size=(40, 4)) * 1e-60,
    "wide": RANDOM.normal(size=(14, 60)),
}
SETTINGS = [
    {},
    {"k": "1", "d": "10", "repair": "0", "proportions": "1", "colour": "Local error", "graph": "1"},
    {"k": "100", "d": "1", "reg": "0", "radius": "0.5", "standardise": "0", "supervised": "1"},
]


# Every other case must draw.
TOO_FEW_FOR_CLASSES = ("two rows", "three rows", "two distinct rows")
NONE_WITHIN_THE_RADIUS = ("two rows", "three rows", "two distinct rows", "a line", "wide")
NO_PICTURE = {
    ("three rows", "hlle"): "needs k of at least",
    ("three rows", "ltsa"): "needs k of at least",
}


def with_table(page, name, **query):
    table = np.array(TABLES[name])
    rows = [",".join([*map(str, row), "ab"[i % 2]]) for i, row in enumerate(table)]
    header = ",".join([*(f"m{i}" for i in range(table.shape[1])), "class"])
    upload = attempt(("t.csv", "\n".join([header, *rows]).encode()))
    return opened(page, {"data": "upload", "range": "1,5", "splits": "1", **query}, upload=upload)


def errors(app):
    return " ".join(error.value for error in app.error)


def problems(app):
    assert errors(app) == ""
    return [panel.get("message", "") for panel in panels(app)]


every_setting = pytest.mark.parametrize("query", SETTINGS)
every_usable_table = pytest.mark.parametrize("table", sorted(TABLES.keys() - {"equal rows"}))


@pytest.mark.parametrize("page", ["explore", "compare", "sensitivity", "recognition"])
def test_equal_rows_get_a_message(page):
    assert "All rows are equal" in errors(with_table(page, "equal rows"))


@every_setting
@every_usable_table
def test_compare_draws(table, query):
    lle, lpp = problems(with_table("compare", table, **query))
    assert lle == ""
    if "radius" in query and table in NONE_WITHIN_THE_RADIUS:
        assert "No two rows are within radius=0.5" in lpp
    else:
        assert lpp == ""


@every_setting
@every_usable_table
def test_sensitivity_draws(table, query):
    app = with_table("sensitivity", table, grid="2", score="recall", **query)
    assert errors(app) == ""
    assert len(views(app, "scrubber")) == 1 and views(app, "chart")


@every_setting
@every_usable_table
def test_recognition_draws_where_the_classes_can_be_split(table, query):
    # Tuning would replace the awkward settings, so it is tried with the defaults alone.
    app = with_table("recognition", table, choose="fixed" if query else "tuned", **query)
    if table in TOO_FEW_FOR_CLASSES:
        assert "too few members" in errors(app)
    else:
        assert errors(app) == ""
        assert len(views(app, "chart")) == 2


@pytest.mark.parametrize("table", ["three rows", "one column", "wide"])
@pytest.mark.parametrize("method", METHODS)
def test_every_method_draws_before_and_after_its_recommendation(method, table):
    app = with_table("explore", table, method=method, d="3")
    (problem,) = problems(app)
    if (table, method) in NO_PICTURE:
        assert NO_PICTURE[table, method] in problem
        return
    assert problem == ""
    button = labelled(app.button, "Recommend settings")
    assert button.disabled == (not METHODS[method].reads("n_neighbors"))
    if not button.disabled:
        button.click()
        assert problems(changed(app)) == [""]


def test_removing_a_panel_keeps_the_settings_of_those_after_it():
    query = {"n": 200, "methods": "lle,lpp,npe,lle", "each": 1, "k_3": 7, "k_4": 20, "reg_4": 0.1}
    app = opened("compare", {name: str(value) for name, value in query.items()})
    labelled(app.selectbox, "Method 3").select("none")
    assert panels(changed(app))[2]["title"] == "LLE, k=20, reg=0.1"
    assert app.session_state.workspace.settings["k_4"] is None


def test_a_method_that_needs_a_larger_k_than_the_slider_says_so():
    app = opened("compare", {"data": "wine", "methods": "lle,hlle", "d": "4"})
    assert any("Hessian LLE uses k=15" in caption.value for caption in app.caption)


@pytest.mark.usefixtures("own_registry")
def test_registered_methods_appear_where_they_can_work_and_fail_alone():
    register("kpca", KernelPCA(kernel="rbf"))
    register("spectral", SpectralEmbedding(n_neighbors=5))
    app = opened("compare", {"data": "wine", "methods": "kpca,spectral,lpp"})
    before = panels(app)
    assert problems(app) == [""] * 3
    assert [panel["title"] for panel in before] == ["KernelPCA", "SpectralEmbedding", "LPP"]

    labelled(app.selectbox, "kernel").select("cosine")
    assert panels(changed(app))[0]["coordinates"] != before[0]["coordinates"]
    assert app.session_state.workspace.settings["own"] == ("kpca.kernel:cosine",)
    changed(app, own=("kpca.kernel:poly", "kpca.degree:0.5", "kpca.coef0:-9"))
    failed, *others = problems(app)
    assert "KernelPCA failed with" in failed and others == ["", ""]

    swept = opened("sensitivity", {"data": "wine", "sweep": "spectral", "range": "12,13"})
    assert errors(swept) == "" and views(swept, "scrubber")
    offered = labelled(swept.multiselect, "Methods").options
    assert "SpectralEmbedding" in offered and "KernelPCA" not in offered
    scored = opened("recognition", {"data": "wine", "judged": "kpca", "splits": "1", "top": "2"})
    assert "KernelPCA" in [
        trace.get("name") for trace in views(scored, "chart")[0]["figure"]["data"]
    ]
    assert "SpectralEmbedding" not in labelled(scored.multiselect, "Methods").options
