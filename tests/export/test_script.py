import json
import os
import re
import runpy
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest

from manifold_core.analysis.groups import Edits
from manifold_core.data.builtin import builtin
from manifold_core.data.load import ReadOptions, read
from manifold_core.data.prepare import Preparation
from manifold_core.export.script import Origin, script
from manifold_core.export.view import view_figure
from manifold_core.methods.registry import METHODS
from manifold_core.pipeline import Settings, embed, prepare
from manifold_core.ui.figures.theme import plain, unpacked

EVIL = "'''\"\"\"); open('hacked', 'w') # {data} \\ é <script>alert(1)<img src=x>%{x}"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(source):
        Path("view.py").write_text(source, encoding="utf-8")
        return runpy.run_path("view.py")

    return run


@pytest.mark.parametrize("method", ["lle", "lpp", "eigenmaps", "pca"])
def test_the_script_repeats_a_generated_view(run, method):
    recipe = {"size": 200, "noise": 0.3, "seed": 7}
    settings = Settings(method, 9, 3, reg=0.01, t_scale=3.0, true_proportions=True)
    result = embed(prepare(builtin("s-curve", **recipe)), settings).flipped(np.array([-1, 1, -1]))
    made = run(script(result, Origin("s-curve", recipe), "Position across", [3, 1]))
    np.testing.assert_allclose(made["coordinates"], result.coordinates)
    scene = json.loads(re.search('id="lab-data"[^>]*>(.*?)</script>', made["html"])[1])["scene"]
    shown = [*map(unpacked, scene["panels"][0]["coordinates"])]
    np.testing.assert_allclose(shown, result.coordinates.T[[2, 0]], atol=1e-5)
    colours = unpacked(scene["points"]["colour"]["values"])
    np.testing.assert_allclose(colours, result.prepared.dataset.truth[:, 1])


def test_the_script_repeats_a_fit_on_a_sample(run):
    result = embed(prepare(builtin("s-curve", 400), sample=150), Settings())
    made = run(script(result, Origin("s-curve", {"size": 400})))
    assert made["result"].prepared.sample == 150
    np.testing.assert_allclose(made["coordinates"], result.coordinates)


def test_the_script_repeats_an_upload_whose_names_are_hostile(run):
    name, labels = "it's {x} # é.csv", "'); exit() #.csv"
    frame = pd.DataFrame(np.random.default_rng(0).random((50, 4)), columns=[EVIL, "a\nb", *"cd"])
    frame.loc[4, "c"] = np.nan
    frame.to_csv(name, sep=";", decimal=",", index=False, encoding="utf-16")
    pd.DataFrame({f"kind {EVIL}": [EVIL, "b"] * 25}).to_csv(labels, index=False)
    options = ReadOptions(blanks="drop", features=[EVIL, "a\nb", "c"], label=f"kind {EVIL}")
    data = read(Path(name).read_bytes(), name, options, (labels, Path(labels).read_bytes())).dataset
    steps = Preparation(log=True, standardise=True, pca=2)
    result = embed(prepare(data, steps), Settings("lpp", supervised=True, weight="binary"))

    made = run(script(result, Origin(name, {"labels_file": labels}), data.label_name))
    np.testing.assert_allclose(made["coordinates"], result.coordinates)
    assert [trace.name for trace in view_figure(made["result"]).data[:2]] == [plain(EVIL), "b"]
    assert {path.name for path in Path().iterdir()} == {name, labels, "view.py", made["page"].name}
    assert "<script>alert" not in made["page"].read_text(encoding="utf-8")


@pytest.mark.parametrize(("d", "colour"), [(1, "Local error"), (2, None), (4, "alcohol")])
def test_the_figure_draws_every_sample(d, colour):
    result = embed(prepare(builtin("wine")), Settings(n_components=d))
    traces = view_figure(result, colour).data
    assert {trace.type for trace in traces} == {"scatter"}
    drawn = {
        name: x
        for one in traces
        if one.mode == "markers"
        for name, x in zip(one.text, one.x, strict=True)
    }
    across = np.array([drawn[f"Row {row}"] for row in range(1, 179)])
    # Whatever the camera, the picture is a linear one of the first three axes.
    design = np.column_stack([result.coordinates[:, :3], np.ones(178)])
    np.testing.assert_allclose(design @ np.linalg.lstsq(design, across)[0], across, atol=1e-5)
    assert across.std() > 0.1


def test_the_figure_frames_far_rows_as_the_app_does():
    data = builtin("s-curve", 300)
    data.X[:2, 0] = -999
    figure = view_figure(embed(prepare(data), Settings("lpp")))
    points, far = figure.data[0], figure.data[-1]
    assert far.name == "Far point" and len(far.x) == 2
    assert np.ptp(points.x[2:]) > 0.8 * np.ptp(figure.layout.xaxis.range)
    assert "2 far points are drawn at the edge" in figure.layout.title.subtitle.text


@pytest.mark.parametrize(
    "settings", [Settings(metric="cosine"), Settings("eigenmaps", metric="correlation", spread=0.5)]
)
def test_the_script_repeats_a_subset_with_its_classes_metric_and_spread(run, settings):
    rows = np.array([1, 5, *range(20, 120), 140])
    edits = Edits(builtin("cells", 150), {EVIL: np.arange(30, 60), "b": rows[:2]}, True, rows)
    result = embed(prepare(edits.dataset(), Preparation(most_variable=40)), settings)
    made = run(script(result, Origin("cells", {"size": 150}, edits), "Named class"))
    np.testing.assert_allclose(made["coordinates"], result.coordinates)
    assert made["result"].title == result.title and made["result"].prepared.X.shape == (103, 40)
    assert made["data"].labels.tolist() == result.prepared.dataset.labels.tolist()


def test_the_script_loads_the_plugin_of_a_registered_method(run):
    Path("mine.py").write_text(
        "from sklearn.decomposition import KernelPCA\n"
        "from manifold_core import register\n"
        "register('mine', KernelPCA(kernel='rbf', gamma=0.1))"
    )
    with patch.dict(METHODS), patch.dict(os.environ):
        runpy.run_path("mine.py")
        result = embed(prepare(builtin("wine")), Settings("mine", own={"kernel": "cosine"}))
        del METHODS["mine"]
        made = run(script(result, Origin("wine", plugins=["mine.py"])))
    np.testing.assert_allclose(made["coordinates"], result.coordinates, atol=1e-9)
    assert "register('mine'" in script(result, Origin("wine"))
