import io
import json

import numpy as np
import pandas as pd
import pytest
from headless import opened
from hypothesis import given
from hypothesis import strategies as st
from typesetting import typeset_document

from manifold_core import textbook
from manifold_core.errors import DataError
from manifold_core.ui.lesson import documents, parsing, workbench
from manifold_core.ui.lesson.contents import PRESETS

PARAMETERS = {"n_neighbors": 2, "n_components": 1, "reg": 1e-3, "weight": "heat", "t": None}
MANY = np.random.RandomState(0).uniform(0, 10, (40, 2))


def preset(name):
    return np.reshape(PRESETS[name], (-1, 2)) * 1.0


def frame(points, method="lle", **changes):
    made = workbench.frame(workbench.first_request(points, 2), method, PARAMETERS | changes)
    return json.loads(json.dumps(made, allow_nan=False))


def numbers(frame, step):
    (card,) = (card for card in frame["cards"] if card["step"] == step)
    return np.char.replace(card["cells"], "−", "-").astype(float)


@pytest.mark.parametrize("method", ["lle", "lpp"])
@pytest.mark.parametrize("scale", [1e-4, 1, 1e4])
def test_the_cards_show_the_textbooks_steps_in_order(method, scale):
    points = preset("Arc") * scale
    shown, steps = frame(points, method), textbook.steps(points, method, **PARAMETERS)
    assert [card["step"] for card in shown["cards"] if card["step"] != "weights"] == list(steps)
    steps["neighbours"] += 1
    if method == "lle":
        steps |= {"G": steps["G"][2], "weights": steps["W"][2, steps["neighbours"][2] - 1]}
    for step, array in steps.items():
        atol = 0.05 * abs(array).max() if step == "Y" else 0.012 * abs(array).max()
        np.testing.assert_allclose(numbers(shown, step).ravel(), array.ravel(), atol=atol)
    assert shown["embedding"]["places"] == [[y, 0] for y in steps["Y"].ravel()]


def test_the_presets_show_what_the_text_says():
    def in_order(points):
        return (np.diff(numbers(frame(points), "Y").ravel()) > 0).all()

    apart = preset("Shortcut")
    apart[[2, 7], 1] = 8, 2
    assert in_order(preset("Arc")) and in_order(apart) and not in_order(preset("Shortcut"))
    assert [2, 7] in frame(preset("Shortcut"))["edges"]
    assert numbers(frame(preset("Arc")), "W")[0].min() < 0
    clumps = frame(preset("Two clumps"))
    assert (numbers(clumps, "eigenvalues") == 0).sum() == 2 and "2 pieces" in clumps["note"]
    for method in "lle", "lpp":
        Y = numbers(frame(preset("Two clumps"), method), "Y")
        assert Y[:3].max() < Y[3:].min()
    radii = np.hypot(*numbers(frame(preset("Ring"), n_components=2), "Y").T)
    np.testing.assert_allclose(radii, np.sqrt(2), rtol=0.05)
    assert [frame(preset(name))["note"] for name in ("Arc", "Ring", "Shortcut")] == [""] * 3


def test_large_matrices_are_heat_maps():
    drawn = [card["step"] for card in frame(MANY, n_neighbors=5)["cards"] if "figure" in card]
    assert drawn == ["W", "M", "eigenvectors"]
    assert not any("figure" in card for card in frame(MANY[:10])["cards"])


def test_without_a_solution_the_steps_stop_and_say_why():
    singular = frame(preset("Arc"), n_neighbors=3, reg=0)
    assert [card["step"] for card in singular["cards"]] == ["neighbours", "G"]
    assert "no inverse" in singular["note"] and singular["embedding"]["places"] == []
    assert "no solution" in frame(preset("Arc") * 100, "lpp", t=0.5)["note"]
    assert "no solution" in frame(np.ones((4, 2)), "lpp")["note"]


@given(
    st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), min_size=4, max_size=7),
    st.sampled_from(["lle", "lpp"]),
    st.integers(1, 12),
    st.integers(1, 2),
    st.sampled_from([0, 1e-3]),
)
def test_copies_and_lines_give_a_whole_frame_or_a_note(points, method, k, d, reg):
    shown = frame(np.array(points, dtype=float), method, n_neighbors=k, n_components=d, reg=reg)
    assert len(shown["embedding"]["places"]) == len(points) or "Raise" in shown["note"].title()


@pytest.mark.parametrize(
    "change",
    [{"points": [[1, 2]] * 41}, {"points": [[1, None]] * 5}, {"point": 5}, {"window": [0, 0, 0]}],
)
def test_a_bad_request_is_refused(change):
    with pytest.raises(DataError):
        workbench.frame(workbench.first_request(preset("Arc"), 0) | change, "lle", PARAMETERS)


def test_pasted_points_may_have_a_header_and_numbers():
    table = pd.DataFrame(preset("Arc"), columns=["x", "y"])
    for text in (
        table.to_csv(),
        table.to_string(),
        table.reset_index().to_csv(sep="\t", index=False),
    ):
        np.testing.assert_array_equal(parsing.parse_points(text), table)
    for text, words in ("1 2\n" * 3, "4 to 40"), ("1 2 3\n" * 5, "2 numbers"), ("", "no numbers"):
        with pytest.raises(DataError, match=words):
            parsing.parse_points(text)


@pytest.mark.parametrize("method", ["lle", "lpp"])
def test_the_saved_example_holds_every_digit_and_compiles(method, tmp_path):
    example = workbench.example_of(MANY, method, PARAMETERS | {"n_neighbors": 5})
    table = pd.read_csv(
        io.BytesIO(documents.as_csv(["example"], example.tables())), index_col="step"
    )
    np.testing.assert_allclose(table.loc["W"].iloc[:, 1:], example.steps["W"], atol=1e-14)
    np.testing.assert_allclose(table.loc["points", ["1", "2"]], MANY)
    assert "Overfull" not in typeset_document(documents.as_latex([example.page()]), tmp_path)


@pytest.mark.parametrize(
    ("query", "title"),
    [({}, "Why reduce?"), ({"v": "1"}, "LLE 1"), ({"chapter": "lpp-graph"}, "LPP 1")],
)
def test_only_an_address_without_a_version_opens_the_first_chapter(query, title):
    assert opened("learn", query).title[0].value.startswith(title)
