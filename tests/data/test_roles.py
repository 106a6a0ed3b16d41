"""Which columns become features, labels and names."""

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from manifold_core.data.load import ReadOptions, read

RNG = np.random.default_rng(0)
BASE = pd.DataFrame(RNG.normal(size=(60, 3)).round(4), columns=list("abc"))
CLASSES = np.tile([1, 2, 3], 20)


def reading_of(frame, header=True, options=None):
    content = frame.to_csv(index=False, header=header).encode()
    return read(content, "a.csv", options or ReadOptions())


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        ("n", np.arange(60), "name"),
        ("n", RNG.permutation(60) + 1, "name"),
        ("PatientID", RNG.permutation(9000)[:60], "name"),
        ("tag", [f"{7 * n:03}" for n in range(60)], "name"),
        ("tag", [f"{n}-Sep" for n in range(60)], "name"),
        ("label", [f"beer {n % 57}" for n in range(60)], "name"),
        ("children", CLASSES, "feature"),
        ("group", CLASSES.astype(float), "label"),
        ("class", CLASSES * 100, "label"),
        ("year", CLASSES + 2006, "ignored"),
        ("empty", np.nan, "ignored"),
        ("mass", RNG.integers(2000, 6000, 60), "feature"),
        ("age", RNG.integers(18, 70, 60), "feature"),
        ("body mass index", RNG.integers(18, 40, 60), "feature"),
        ("constant", 9, "feature"),
        ("depth", [*BASE.a[:59], "see notes"], "feature"),
    ],
)
@pytest.mark.parametrize("at", [0, 2, 3])
def test_role(name, values, role, at):
    frame = BASE.copy()
    frame.insert(at, name, values)
    roles = {column.name: column.role for column in reading_of(frame).columns}
    assert roles == dict.fromkeys("abc", "feature") | {name: role}


@pytest.mark.parametrize("name", ["digits", "wine", "breast_cancer", "iris"])
@pytest.mark.parametrize("first", [False, True])
def test_an_unnamed_class_column_at_either_end(name, first):
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    frame = pd.DataFrame(np.c_[y, X] if first else np.c_[X, y])
    data = reading_of(frame, header=False).dataset
    assert np.array_equal(data.X, X) and np.array_equal(data.labels, y)
    assert (data.images is not None, data.mixed_units) == (name == "digits", name != "digits")


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("age", np.arange(18, 78)),
        ("Number", RNG.permutation(900)[:60]),
        ("number", CLASSES),
        ("rating", ["refused", 1, 5] * 20),
        ("share", ["**"] * 40 + list(BASE.a[:20])),
    ],
)
def test_a_measurement_is_not_dropped_on_weak_evidence(name, values):
    frame = BASE.copy()
    frame.insert(1, name, values)
    assert reading_of(frame).dataset.feature_names == ["a", name, "b", "c"]


def test_numbers_that_are_left_out_can_be_taken_in_one_after_another():
    frame, options = BASE.assign(month=CLASSES, plot_id=np.arange(60) // 2, kind="x"), {"label": ""}
    for count in (3, 4):
        data = reading_of(frame, options=ReadOptions(**options)).dataset
        assert len(data.feature_names) == count
        options |= next(note for note in data.notes if note.choices).choices[0][1]
    assert reading_of(frame, options=ReadOptions(**options)).dataset.X.shape == (60, 5)


def test_survey_answers_are_all_features():
    data = reading_of(pd.DataFrame(RNG.integers(1, 6, (80, 6))).add_prefix("q")).dataset
    assert data.X.shape == (80, 6) and not data.mixed_units


def test_a_numbered_copy_of_the_labels_is_no_feature():
    frame = BASE.assign(species=np.array(list("-xyz"))[CLASSES])
    frame.insert(1, "sp", CLASSES)
    assert reading_of(frame).dataset.feature_names == list("abc")


def test_a_number_that_some_other_text_spells_out_stays_a_feature():
    schooling = np.array(["-", "school", "college", "doctorate"])[CLASSES]
    frame = BASE.assign(stage=CLASSES, schooling=schooling, outcome=["won", "lost"] * 30)
    assert reading_of(frame).dataset.feature_names == [*"abc", "stage"]


def test_a_stray_cell_is_noted_and_kept_in_the_table():
    data = reading_of(BASE.assign(d=["oops", *BASE.a[1:]])).dataset
    assert data.X[0, 3] == np.median(BASE.a[1:]) and data.table.d[0] == "oops"
    assert any('"oops"' in note for note in data.notes)


def test_na_is_blank_among_words_but_not_among_codes():
    frame = BASE.assign(sex=["male", "female", "NA"] * 20, region=["EU", "AS", "NA"] * 20)
    table = reading_of(frame).dataset.table
    assert pd.isna(table.sex[2]) and table.region[2] == "NA"


def test_every_role_can_be_changed():
    frame = BASE.assign(quality=CLASSES)
    options = reading_of(frame).options.with_role("quality", "feature")
    data = reading_of(frame, options=options).dataset
    assert data.feature_names == ["a", "b", "c", "quality"] and data.labels is None
    options = options.with_role("a", "label").with_role("b", "ignored").with_role("c", "name")
    roles = [column.role for column in reading_of(frame, options=options).columns]
    assert roles == ["label", "ignored", "name", "feature"]
    assert reading_of(frame, options=ReadOptions(features=["b"])).dataset.feature_names == ["b"]


def test_case_numbers_without_a_name_are_no_feature():
    numbers = RNG.permutation(500)[:60]
    filtered = read(BASE.set_axis(numbers).to_csv().encode(), "a.csv").dataset
    bare = reading_of(BASE.set_axis(numbers + 10**6).reset_index(), header=False).dataset
    assert np.array_equal(filtered.X, BASE) and np.array_equal(bare.X, BASE)


def test_y_beside_x_is_a_coordinate():
    x, y = np.mgrid[:10, :6].reshape(2, -1)
    assert reading_of(pd.DataFrame({"x": x, "y": y, "z": BASE.a})).dataset.X.shape == (60, 3)


def test_a_flag_can_be_made_a_feature():
    data = reading_of(BASE.assign(up=BASE.a > 0), options=ReadOptions(include=["up"])).dataset
    assert np.array_equal(data.X[:, 3], BASE.a > 0)
