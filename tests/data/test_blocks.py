"""The features are the measurements and nothing else, and a reading in doubt is a question."""

import io
import json

import numpy as np
import pandas as pd
import pytest
import scipy.io

from manifold_core.data.further import read_further
from manifold_core.data.load import ReadOptions, read
from manifold_core.errors import DataError

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(40, 12)).round(3)
SUGAR, WEIGHT = RANDOM.uniform(10, 20, (2, 40)).round(2)
VARIABLES = (RANDOM.normal(1, 0.1, (120, 12)) * np.logspace(-1, 4, 12)).round(4)


def data_of(table, header=True, **options):
    content = (
        table if isinstance(table, bytes) else table.to_csv(index=False, header=header).encode()
    )
    return read(content, "file", ReadOptions(**options)).dataset


def questions(data):
    return [note for note in data.notes if getattr(note, "assumed", None)]


def as_matlab(**variables):
    file = io.BytesIO()
    scipy.io.savemat(file, variables)
    return file.getvalue()


@pytest.mark.parametrize(
    "names",
    [
        [f"wl{n}" for n in range(12)],
        [f"{400 + 2.5 * n:g} nm" for n in range(12)],
        [f"gene_{letter}" for letter in "abcdefghijkl"],
        [f"{scale}{n}" for scale in "AB" for n in range(6)],
    ],
)
def test_a_target_beside_a_block_is_the_label_and_can_be_included(names):
    table = pd.DataFrame(X, columns=names).assign(Sugar=SUGAR)
    data = data_of(table)
    assert np.array_equal(data.X, X) and np.array_equal(data.labels, SUGAR)
    assert data_of(table, include=["Sugar"]).feature_names == [*names, "Sugar"]
    two = data_of(table.assign(Weight=WEIGHT))
    assert np.array_equal(two.X, X) and two.labels is None
    assert any('Left "Sugar" and "Weight" out' in note for note in two.notes)


def test_what_only_looks_like_a_block_sets_nothing_aside():
    dummies = pd.get_dummies(np.arange(40) % 12, prefix="country", dtype=int)
    lags = pd.DataFrame(X[:, :5]).add_prefix("lag")
    for table in (dummies, lags):
        assert data_of(table.assign(Sugar=SUGAR)).X.shape[1] == table.shape[1] + 1
    weather = [f"{what}_{when}" for what in ("rain", "wind") for when in "abcdef"]
    assert data_of(pd.DataFrame(X, columns=weather).assign(Sugar=SUGAR)).X.shape[1] == 13
    genes = pd.DataFrame(X * np.arange(1, 13)).add_prefix("ENSG")
    assert data_of(genes.assign(MYC=5 * X[:, 0], EGFR=6 * X[:, 1])).X.shape[1] == 14


@pytest.mark.parametrize(
    "spell",
    [
        lambda row: json.dumps(row.tolist()),
        lambda row: np.array2string(row, max_line_width=40),
        lambda row: repr(row.astype(np.float32)),
        lambda row: "{" + ",".join(map(str, row)) + "}",
        lambda row: " ".join(map(str, row)),
    ],
)
def test_a_column_of_vectors_as_text_is_the_measurement(spell):
    vectors = np.c_[X, X[:, :4]]
    table = pd.DataFrame({"text": [f"line {n}" for n in range(40)], "tokens": np.arange(40) ** 2})
    table = table.assign(embedding=list(map(spell, vectors)), score=SUGAR)
    data = data_of(table)
    assert np.array_equal(data.X, vectors) and not data.mixed_units
    assert data.as_written()["embedding_3"].tolist() == X[:, 3].tolist()
    assert np.array_equal(read_further(table[:1].to_csv().encode(), "a", data).X, vectors[:1])


def test_vectors_in_parquet_with_a_blank_and_uneven_ones():
    table = pd.DataFrame({"v": [None, *X[1:]], "chars": np.arange(40) ** 2, "score": SUGAR})
    data = data_of(table.to_parquet())
    assert np.array_equal(data.X[1:], X[1:]) and data.filled[0].all()
    boxed = table.assign(box=list(X[:, :4]))
    assert data_of(boxed.to_parquet()).feature_names == data.feature_names
    assert data_of(boxed.drop(columns="v").to_parquet()).X.shape == (40, 6)
    with pytest.raises(DataError, match=r'vectors in "v" have from 11 to 12'):
        data_of(pd.DataFrame({"v": [str(row.tolist()) for row in [X[0, 1:], *X]], "n": 1.5}))
    with pytest.raises(DataError, match="were saved with"):
        data_of(pd.DataFrame({"v": [str(np.tile(row, 99)) for row in X], "n": SUGAR}))
    pairs = table.drop(columns="v").assign(tags=["[1, 2]", "[3]"] * 20)
    assert data_of(pairs).feature_names == ["chars", "score"]


def test_a_clock_and_a_restarting_counter_are_no_measurements():
    time = 1000.5 + 500 * np.arange(40)
    assert np.array_equal(data_of(pd.DataFrame(np.c_[time, X[:, :3]]), False).X, X[:, :3])
    unit, cycle = np.repeat([1, 2, 3], [12, 18, 10]), np.r_[1:13, 1:19, 1:11]
    data = data_of(pd.DataFrame(np.c_[unit, cycle, X[:, :3]]), False)
    assert np.array_equal(data.X, X[:, :3]) and np.array_equal(data.labels, unit)


def test_a_sorted_measurement_and_the_coordinates_of_a_grid_stay():
    grid = np.mgrid[:4, :10].reshape(2, -1).T / 2
    ages = np.repeat([31, 20, 45, 52], 10) + np.tile(np.arange(10), 4)
    for table in (np.c_[np.sort(SUGAR), X], np.c_[grid, SUGAR], np.c_[ages, X]):
        assert np.array_equal(data_of(pd.DataFrame(table), False).X, table)


def test_only_the_intensities_of_a_table_of_proteins_are_samples():
    intensities = (RANDOM.lognormal(12, 1.5, (40, 1)) * RANDOM.uniform(0.7, 1.3, (40, 6))).round()
    table = pd.DataFrame({"Protein IDs": [f"P{n}" for n in range(40)], "Mol. weight": WEIGHT})
    names = [*(f"Intensity {n}" for n in range(5)), "Pool"]
    data = data_of(table.join(pd.DataFrame(intensities, columns=names)))
    assert np.array_equal(data.X, intensities.T) and data.sample_names == names


def test_spectra_in_columns_beside_their_wavelengths():
    spectra = (np.sin(np.arange(50) / 9)[:, None] + 2 + RANDOM.normal(0, 0.05, (50, 6))).round(3)
    table = pd.DataFrame(spectra, pd.Index(900 + 3.5 * np.arange(50), name="Wavelength (nm)"))
    data = data_of(table.add_prefix("s").reset_index())
    assert np.array_equal(data.X, spectra.T) and data.feature_names[1] == "903.5"


@pytest.mark.parametrize(
    ("content", "right"),
    [
        (pd.DataFrame(VARIABLES.T).to_csv(index=False, header=False).encode(), VARIABLES),
        (as_matlab(Y=X.T.repeat(4, axis=0), nRow=8, nCol=5), X.repeat(4, axis=1)),
    ],
    ids=["variables in rows", "bands by pixels"],
)
def test_a_doubtful_orientation_is_asked_and_either_answer_settles_it(content, right):
    (asked,) = questions(data_of(content))
    assert asked.level == "warning" and "samples_in='columns'" in asked
    for (_, changes), wanted in zip((asked.assumed, *asked.choices), (right.T, right), strict=True):
        data = data_of(content, **changes)
        assert np.array_equal(data.X, wanted) and questions(data) == []


def test_plain_tables_ask_nothing():
    trait = RANDOM.normal(size=(1000, 1))
    answers = np.clip((3.5 + trait + RANDOM.normal(size=(1000, 20))).round(), 1, 6).astype(int)
    items = [f"{scale}{n}" for scale in "ACEN" for n in range(1, 6)]
    survey = pd.DataFrame(answers, 60_000 + 3 * np.arange(1000), items).to_csv().encode()
    for data, right in (
        (data_of(survey), answers),
        (data_of(pd.DataFrame(VARIABLES), False), VARIABLES),
    ):
        assert np.array_equal(data.X, right) and questions(data) == []


def test_distances_with_many_zeros_and_a_graph():
    groups = np.arange(12) // 3
    assert data_of(pd.DataFrame(np.abs(groups - groups[:, None])), False).distances
    ring = np.roll(np.eye(12), 1, axis=1)
    graph = data_of(pd.DataFrame(ring + ring.T), False)
    assert not graph.distances and questions(graph)[0].choices[0][1] == {"distances": True}


@pytest.mark.parametrize(("grades", "features"), [(4, ["x", "y", "p", "q", "r"]), (2, ["x", "y"])])
def test_nominal_grades_on_one_scale_are_measurements_and_flags_are_not(grades, features):
    levels = ",".join(map(str, range(grades)))
    head = "@relation r\n@attribute x real\n@attribute y real\n"
    head += "".join(f"@attribute {name} {{{levels}}}\n" for name in ("p", "q", "r", "class"))
    table = pd.DataFrame(RANDOM.integers(grades, size=(40, 6)), columns=[*"xypqr", "class"])
    table[["x", "y"]] = X[:, :2]
    data = data_of(f"{head}@data\n{table.to_csv(index=False, header=False)}".encode())
    assert np.array_equal(data.X, table[features]) and data.label_name == "class"
