import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.manifold import LocallyLinearEmbedding

from manifold_core import textbook
from manifold_core.analysis.checker.elsewhere import (
    check_by_formulas,
    compare_with_panel,
    formula_parameters,
    given_result,
    is_projection,
    paired_rows,
)
from manifold_core.analysis.groups import only_rows
from manifold_core.data.builtin import builtin
from manifold_core.data.load import read
from manifold_core.errors import DataError
from manifold_core.pipeline import Settings, embed, prepare

PREPARED = prepare(builtin("swiss-roll", 400))
RESULTS = {key: embed(PREPARED, Settings(key, 10)) for key in ("pca", "lle", "lpp")}
OURS = {key: result.coordinates for key, result in RESULTS.items()}
STUDENT = textbook.lle(PREPARED.X, 10, 2, 1e-3)[0]


@pytest.mark.parametrize(
    ("coordinates", "words"),
    [
        (STUDENT * [-1, 1], "match LLE"),
        ((STUDENT / np.linalg.norm(STUDENT, axis=0)).round(4) + 3, "match LLE"),
        (STUDENT[:, :1], "1 column, but the dimension d is 2"),
        (STUDENT[:, ::-1], "another order"),
        (STUDENT @ [[0.8, 0.6], [-0.6, 0.8]], "rotation"),
        (np.column_stack([np.full(400, 0.05), STUDENT[:, 0]]), "constant eigenvector was kept"),
        (STUDENT[:, [0, 0]], "Column 2 of Y is not right"),
        (np.zeros((400, 2)), "the same for all points"),
        (textbook.lle(PREPARED.X, 11, 2, 1e-3)[0], "not right"),
    ],
)
def test_a_students_lle_is_recognised_for_what_it_is(coordinates, words):
    verdicts = [
        compare_with_panel(coordinates, result.title, result) for result in RESULTS.values()
    ]
    nearest = max(verdicts, key=lambda verdict: verdict.similarity)
    assert words in nearest.message and nearest.correct == ("match" in words)


def test_a_right_answer_need_not_be_the_panels_own():
    iris = prepare(load_iris().data)
    answers = {
        "lle": LocallyLinearEmbedding(n_neighbors=12, eigen_solver="dense").fit_transform(iris.X),
        "lpp": textbook.steps(iris.X, "lpp", centre=None)["Y"],
    }
    for method, Y in answers.items():
        panel = embed(iris, Settings(method))
        assert not compare_with_panel(Y, method, panel).correct
        assert check_by_formulas(Y, iris, method, method, formula_parameters(panel)).correct
        assert is_projection(Y, iris) == (method == "lpp")


def test_the_formulas_follow_a_panels_settings_or_stand_back():
    wide = embed(PREPARED, Settings("lpp", 8, t_scale=0.3))
    assert check_by_formulas(
        wide.coordinates, PREPARED, "LPP", "lpp", formula_parameters(wide)
    ).correct
    for settings in Settings("pca"), Settings("lpp", ridge=0.1), Settings(metric="cosine"):
        assert formula_parameters(embed(PREPARED, settings)) is None


def test_given_coordinates_are_scored_like_ours():
    given = given_result(PREPARED, "mine.csv", OURS["lle"] * 7)
    assert given.title == "mine.csv"
    assert given.scores.trustworthiness == pytest.approx(RESULTS["lle"].scores.trustworthiness)
    np.testing.assert_array_equal(given.local_error, RESULTS["lle"].local_error)
    with pytest.raises(DataError, match="no coordinates for 1 sample"):
        given_result(PREPARED, "X_umap", np.vstack([OURS["lle"][1:], [0, np.nan]]))


def test_true_proportions_undo_a_stretch_of_given_coordinates():
    flat = prepare(np.random.default_rng(0).random((200, 2)))
    shown = given_result(flat, "mine.csv", flat.X * [30, 0.1], true_proportions=True).coordinates
    np.testing.assert_allclose(shown, flat.X, atol=1e-6)


def table(names):
    frame = pd.DataFrame(np.random.default_rng(0).random((len(names), 2)), names, ["x", "y"])
    return read(frame.to_csv().encode(), "t.csv").dataset


MICE = [f"mouse {letter}" for letter in "abcdefgh"]


def test_names_decide_where_both_sides_have_them():
    rows, note = paired_rows(table(["other", *MICE[::-1]]), table(MICE))
    assert rows.tolist() == [8, 7, 6, 5, 4, 3, 2, 1] and "by name" in note
    with pytest.raises(DataError, match='no row named "mouse a"'):
        paired_rows(table(["rat", *MICE[1:]]), table(MICE))


def test_without_names_the_order_decides_if_the_counts_agree():
    subset = only_rows(table(MICE), [1, 2, 3, 5, 6, 7])
    assert paired_rows(table(range(8)), subset)[0].tolist() == [1, 2, 3, 5, 6, 7]
    assert paired_rows(table(range(6)), subset)[0].tolist() == [0, 1, 2, 3, 4, 5]
    with pytest.raises(DataError, match="7 rows and the data have 6"):
        paired_rows(table(range(7)), subset)
