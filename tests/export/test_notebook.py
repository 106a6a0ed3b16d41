import html
import json
import re
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient
from sklearn.decomposition import PCA, KernelPCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from manifold_core import LLE, LPP
from manifold_core.data.builtin import builtin
from manifold_core.errors import LabError
from manifold_core.export.notebook import show
from manifold_core.ui.figures.theme import unpacked

WINE = builtin("wine")
ROOT = Path(__file__).parents[2]


def scene_in(frame):
    page = html.unescape(re.search('srcdoc="(.*?)"', frame, re.DOTALL)[1])
    return json.loads(re.search('id="lab-data"[^>]*>(.*?)</script>', page)[1])["scene"]


@pytest.mark.parametrize(
    "method",
    [
        LLE(n_neighbors=20, reg=0.01),
        LPP(n_components=3, weight="binary"),
        KernelPCA(2, kernel="rbf", gamma=1e-5),
        make_pipeline(StandardScaler(), PCA(2)),
    ],
)
def test_a_panel_shows_what_the_estimator_gives_by_itself(method):
    _, panel = scene_in(show(WINE.X, [method], WINE.labels)._repr_html_())["panels"]
    assert not hasattr(method, "n_features_in_")
    shown = np.column_stack([*map(unpacked, panel["coordinates"])])
    np.testing.assert_allclose(shown, method.fit_transform(WINE.X), rtol=1e-4, atol=1e-4)


def test_a_frame_gives_its_names_and_twins_are_told_apart():
    evil = '"></iframe></script><img src=x>'
    frame = pd.DataFrame(WINE.X[:, :3], [f"wine {i}" for i in range(178)], ["a", evil, "c"])
    colour = pd.Series(np.where(WINE.labels == 1, evil, "other"), name="Kind")
    cell = show(frame, [LLE(n_neighbors=9), LLE(), LPP(supervised=True)], colour)._repr_html_()
    assert cell.count("<") == 2
    scene = scene_in(cell)
    assert scene["points"]["names"][5] == "wine 5"
    assert scene["points"]["colour"]["classes"] == [evil, "other"]
    titles = [panel["title"] for panel in scene["panels"]]
    assert titles[1:3] == ["LLE, n_neighbors=9", "LLE, n_neighbors=12"]
    assert "uses labels" in titles[3]
    assert show(frame, "pca", "c").content.points["colour"]["title"] == "c"


@pytest.mark.parametrize(
    ("X", "methods", "colour", "cause"),
    [
        (WINE.X, [LLE], None, "not the class"),
        (WINE.X, [], None, "between 1 and 4"),
        (WINE.X, [LLE()], [1, 2], "each of the 178 rows"),
        (WINE.X, [LLE()], "x99", "no colour"),
        (np.full((9, 2), np.nan), [LLE()], None, "NaN"),
        ([["a", "b"]], [LLE()], None, "finite numbers"),
    ],
)
def test_bad_arguments_are_named(X, methods, colour, cause):
    with pytest.raises(LabError, match=cause):
        show(X, methods, colour)


def test_the_example_notebook_runs(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "jupyter"))
    notebook = nbformat.read(ROOT / "examples" / "show.ipynb", 4)
    place = {"metadata": {"path": tmp_path}}
    NotebookClient(notebook, startup_timeout=300, resources=place).execute()
    shown = [out.get("data", {}) for cell in notebook.cells for out in cell.get("outputs", ())]
    roll, digits = (scene_in(one["text/html"]) for one in shown if "text/html" in one)
    assert [panel["title"] for panel in roll["panels"]] == ["Input", "LLE", "LPP"]
    assert digits["points"]["colour"]["classes"] == [*"01234"]
    assert (tmp_path / "digits.pdf").read_bytes().startswith(b"%PDF")
