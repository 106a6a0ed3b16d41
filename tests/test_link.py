from pathlib import Path
from urllib.parse import parse_qsl

import numpy as np
import pytest
from headless import opened
from sklearn.manifold import LocallyLinearEmbedding

from manifold_core.data.builtin import builtin
from manifold_core.pipeline import Settings, embed, prepare
from manifold_core.ui.link import FIELDS, VERSION_1_SIGNS, read_link, write_link
from manifold_core.ui.old_links import version_1_signs

# Version 1, as released. Add to these; never edit them.
DEFAULTS = {
    **{"data": "swiss-roll", "n": 2000, "noise": 0.0, "seed": 0, "standardise": None, "log": False},
    **{"unit_rows": False, "pca": 0, "method": "lle", "methods": ("lle", "lpp"), "each": False},
    **{"d": 2, "k": 12, "reg": 1e-3, "weight": "heat", "t": 1.0, "radius": 0.0, "ridge": 0.0},
    **{"repair": True, "supervised": False, "flip": (), "sample": None, "proportions": False},
    **{"axes": (), "colour": None, "graph": False, "pictures": True, "present": False},
    **{"judged": ("lle", "lpp", "lpp-supervised", "npe-supervised", "pca", "lda"), "top": 40},
    **{"judged_ridge": 0.01, "split_by": "share", "share": 50, "per_class": 5, "splits": 5},
    **{"split_seed": 0, "classifier": "knn", "voters": 1, "zoom": True, "notch": None},
    **{"chapter": "lle-neighbours", "case": "small-k", "point": 1441, "lle_k": 12, "lpp_k": 4},
    **{"lle_reg": 1e-3, "eigenvector": 0, "lpp_radius": 1, "lpp_t": 1, "angle": 70},
    "family": "swiss-roll",
    **{"metric": "euclidean", "spread": 0, "kernel_width": 16, "landmarks": 400, "own": ()},
    **{"most_variable": 0, "dimensions": 2, "slip": "rows", "slip_k": 12, "lesson_spread": 0},
    **{"gap": 1, "noise_features": 5},
    **{"sweep": ("lle", "lpp"), "range": (4, 40), "grid": (), "score": None, "k_1": None},
    "sweep_flip": (),
    **{"choose": None, "judged_set": (), "judged_score": "accuracy", "judged_against": None},
    **{"vary": ("dimension",), "min_class": 0},
    **{"bench": (1, 3, 2, 6, 5, 8, 8, 7, 9.5, 4), "bench_method": "lle", "bench_k": 2},
    **{"bench_d": 1, "bench_reg": 1e-3, "bench_weight": "binary", "bench_t": 0, "bench_point": 3},
    **{"exercise": "lle", "exercise_seed": None},
}
KEPT_LINK = (
    "v=1&data=holed-roll&n=800&noise=0.25&seed=7&standardise=0&methods=lle,npe,pca&each=1&d=4"
    "&reg=0.0003&repair=0&k_2=12&flip_2=1,3&axes=1,4&colour=Position+across&range=5,30"
)
KEPT_VALUES = {
    **{"data": "holed-roll", "n": 800, "noise": 0.25, "seed": 7, "standardise": False, "d": 4},
    **{"methods": ("lle", "npe", "pca"), "each": True, "reg": 3e-4, "repair": False, "k_2": 12},
    **{"flip_2": (1, 3), "axes": (1, 4), "colour": "Position across", "range": (5, 30)},
}
LAST_POINTS = {
    "swiss-roll": [-0.38718, -6.26654, -10.89312],
    "holed-roll": [12.66941, 9.85304, 1.80982],
    "s-curve": [2.83689, -4.26265, -0.66493],
    "twin-peaks": [1.02751, -5.96292, -2.10144],
    "helix": [-7.72442, -1.887, 7.90809],
    "punctured-sphere": [-3.301, -9.23125, -1.36694],
    "closed-sphere": [-3.3165, -9.27551, 1.12086],
    "uneven-roll": [0.34314, -6.26654, 7.86132],
    "clusters": [-5.92617, 9.37405, -2.06137],
    "two-layers": [1.09976, -4.52603, 2.59075],
    "turning-shape": [0.02773, 0.02163, -0.01413],
}


def test_what_a_link_leaves_out_keeps_its_meaning():
    assert {name: FIELDS[name].default for name in DEFAULTS} == DEFAULTS


def test_a_kept_link_opens_whole_and_is_written_back_the_same():
    assert read_link(dict(parse_qsl(KEPT_LINK))) == (KEPT_VALUES, [])
    assert write_link(KEPT_VALUES) == KEPT_LINK


@pytest.mark.parametrize("name", LAST_POINTS)
def test_a_seed_keeps_its_points(name):
    np.testing.assert_allclose(builtin(name, 50, 0.1, 3).X[-1, :3], LAST_POINTS[name], atol=1e-5)


@pytest.mark.parametrize(
    "bad",
    ["k=0", "k=1e3", "k=", "reg=nan", "noise=-1", "data=x", "methods=lle", "each=yes", "range=4"],
)
def test_a_bad_value_falls_back_with_a_note(bad):
    values, notes = read_link(dict(parse_qsl(f"v=1&seed=5&{bad}", keep_blank_values=True)))
    assert values == {"seed": 5}
    assert len(notes) == 1
    assert bad.split("=")[0] in notes[0]


def test_only_a_link_to_modified_lle_moves_to_version_2():
    old, notes = read_link({"v": "1", "methods": "lle,mlle"})
    assert (old[VERSION_1_SIGNS], notes) == (True, [])
    assert write_link(old) == "v=2&methods=lle,mlle"
    assert read_link({"v": "2", "method": "mlle"}) == ({"method": "mlle"}, [])
    assert "newer Manifold Lab" in read_link({"v": "3"})[1][0]


@pytest.mark.parametrize("name", ["holed-roll", "twin-peaks", "s-curve"])
def test_version_1_signs_turn_modified_lle_as_the_library_did(name):
    data = builtin(name, 800)
    library = LocallyLinearEmbedding(n_neighbors=12, method="modified", random_state=0)
    result = embed(prepare(data), Settings("mlle"))
    turned = result.flipped(version_1_signs(result)).coordinates
    np.testing.assert_allclose(turned, library.fit_transform(data.X) * np.sqrt(800), atol=1e-3)


def test_a_version_1_sweep_of_modified_lle_opens_as_the_library_drew_it_and_stays_so():
    def shown(app):
        _, swept = app.session_state.workspace.visit.remembered["sweep"]
        return swept.tracks[1].frames[0].coordinates

    query = {"v": "1", "data": "s-curve", "n": "600", "sweep": "lle,mlle", "range": "12,12"}
    app = opened("sensitivity", query)
    library = LocallyLinearEmbedding(n_neighbors=12, method="modified", random_state=0)
    old = library.fit_transform(builtin("s-curve", 600).X) * np.sqrt(600)
    np.testing.assert_allclose(shown(app), old, atol=1e-3)
    link = dict(parse_qsl(write_link(app.session_state.workspace.settings)))
    assert link["v"] == "2" and link["sweep_flip"]
    np.testing.assert_allclose(shown(opened("sensitivity", link)), old, atol=1e-3)


def test_nothing_of_an_upload_enters_a_link():
    assert (
        write_link({"data": "upload", "colour": "salary", "features": ["age"]}) == "v=1&data=upload"
    )


def test_every_parameter_is_documented():
    docs = Path(__file__).parents[1] / "docs"
    manual = "".join((docs / name).read_text("utf-8") for name in ("links.md", "lesson.md"))
    assert [name for name in FIELDS if not name[-1].isdigit() and f"`{name}`" not in manual] == []


def test_a_sample_keeps_its_rows():
    fitted = prepare(builtin("swiss-roll", 50), sample=5).point_set().in_table.rows
    assert fitted.tolist() == [2, 10, 11, 28, 41]
