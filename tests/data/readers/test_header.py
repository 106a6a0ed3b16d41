"""A header never becomes a sample, nor a sample a header."""

import numpy as np
import pandas as pd
import pytest

from manifold_core.data.load import ReadOptions, read

SPECTRA = np.random.default_rng(0).normal(size=(25, 14)).round(3)
WAVELENGTHS = [str(round(1e7 / (679 + 15.5 * at), 2)) for at in range(14)]
NAMES = [f"s{at}" for at in range(25)]


def data_of(text, **options):
    return read(text.encode(), "a.csv", ReadOptions(**options)).dataset


def offered(data):
    return [changes for note in data.notes for _, changes in getattr(note, "choices", ())]


@pytest.mark.parametrize(
    "columns",
    [WAVELENGTHS, [*map(str, range(14))], [str(842302 + at**3 % 97) for at in range(14)]],
)
@pytest.mark.parametrize("index", [None, range(1, 26), NAMES])
@pytest.mark.parametrize("corner", [None, False])
def test_numbers_over_the_columns_of_pandas_or_r(columns, index, corner):
    data = data_of(pd.DataFrame(SPECTRA, index, columns).to_csv(index_label=corner))
    assert np.array_equal(data.X, SPECTRA) and data.feature_names[0] == columns[0]
    assert {"header": False} in offered(data)


@pytest.mark.parametrize("index", [None, NAMES])
def test_a_target_before_numbered_columns(index):
    data = data_of(pd.DataFrame(SPECTRA, index, ["Brix", *range(13)]).to_csv())
    assert np.array_equal(data.X, SPECTRA[:, 1:]) and np.array_equal(data.labels, SPECTRA[:, 0])


@pytest.mark.parametrize("title", [None, "s", "Specimen/Wavenumber"])
def test_wavelengths_without_an_empty_corner(title):
    frame = pd.DataFrame(SPECTRA, pd.Index(NAMES, name=title), WAVELENGTHS)
    data = data_of(frame.to_csv(index=bool(title)))
    assert np.array_equal(data.X, SPECTRA) and data.feature_names == WAVELENGTHS


def test_r_names_a_single_column_under_an_empty_corner():
    data = data_of('"","x"\n"a",1.5\n"b",2.5\n"c",0.5\n')
    assert (data.feature_names, data.sample_names) == (["x"], list("abc"))


@pytest.mark.parametrize(
    "text",
    [
        "0.0,1.0\n0.1,0.99\n0.2,0.98\n0.3,0.95\n",
        "s0,2095,2121\ns1,3968,1587\ns2,2809,2400\ns3,2831,3739\n",
        "0,1,2,3,a\n0,3,1,3,b\n3,1,1,0,a\n4,1,0,2,b\n",
        ",2031.0,1886.0\n1705.0,1588.0,2305.0\n3910.0,2570.0,3872.0\n2200.0,3085.0,1500.0\n",
    ],
)
def test_a_sample_that_resembles_a_header_is_kept(text):
    assert len(data_of(text).X) == 4


def test_a_first_row_with_values_that_the_others_lack_is_kept():
    rest = "".join(f"{at / 7},{at % 5},,\n" for at in range(20))
    assert len(data_of("1.5,2,7,9\n" + rest).X) == 21


def test_r_names_columns_of_text_with_a_header_one_short():
    labels = "labels.txt", b"kind\tsite\np\tx\tq\nr\ty\tq\n"
    table = read(b"id,a\nr,1.5\np,2.5\n", "a.csv", labels_file=labels).dataset.table
    assert table["kind"].tolist() == ["y", "x"]


def test_rising_curves_have_no_header():
    curves = np.abs(SPECTRA).cumsum(axis=1).round(3) + 0.001 * np.arange(14)
    assert np.array_equal(data_of(pd.DataFrame(curves).to_csv(index=False, header=False)).X, curves)


def test_0_1_2_over_small_whole_numbers_is_a_sample_and_offered_as_the_header():
    data = data_of("0,1,2\n4,1,2\n3,2,3\n0,4,3\n")
    assert len(data.X) == 4 and offered(data) == [{"header": True}]
    assert len(data_of("0,1,2\n400,1,2\n300,2,3\n700,4,3\n").X) == 3


@pytest.mark.parametrize("row", ["Unit,cm,cm,years", "in,(cm),(kg),(a)"])
def test_a_row_of_units_with_a_title(row):
    data = data_of(f"name,a,b,c\n{row}\np,1.5,2,3\nq,2.5,9,1\nr,0.5,4,7\n")
    assert data.sample_names == list("pqr") and "Skipped 1 row of text" in data.notes[0]


def test_a_closing_remark_in_any_column():
    data = data_of("a,b,kind\n1.5,2,x\n2.5,9,y\n0.5,4,x\n,End of the file,\n")
    assert len(data.X) == 3 and '"End of the file"' in data.notes[0]
    assert len(data_of("a,b,kind\n1.5,2,x\n2.5,9,y\n0.5,4,x\n,,y\n").X) == 4


def test_a_header_that_is_too_short_is_cut_at_its_spaces_or_else_named():
    rows = pd.DataFrame(SPECTRA[:, :6]).to_csv(sep="\t", index=False, header=False)
    assert data_of(f"a\tb c d\te\tf\n{rows}").feature_names == list("abcdef")
    whole = data_of(f"body mass\tb\tc\td\te\tf\n{rows}")
    assert whole.feature_names[0] == "body mass" and whole.notes == []
    short = data_of(f"a\tb\tc\td\n{rows}")
    assert "The header ends 2 columns before the table does." in short.notes[0]


def test_wavelengths_in_wide_digits_are_a_header():
    frame = pd.DataFrame(SPECTRA, columns=["４００", *map(str, range(410, 540, 10))])
    assert np.array_equal(data_of(frame.to_csv(index=False)).X, SPECTRA)


def test_wavelengths_again_in_another_unit_are_no_sample():
    axis = 679 + 15.5 * np.arange(14)
    data = data_of(pd.DataFrame([axis, *SPECTRA], ["cm-1", *NAMES], WAVELENGTHS).to_csv())
    assert np.array_equal(data.X, SPECTRA) and "Skipped 1 row" in " ".join(data.notes)
    rising = np.abs(SPECTRA).cumsum(axis=1).round(3) + 0.001 * np.arange(14)
    assert len(data_of(pd.DataFrame(rising, NAMES, WAVELENGTHS).to_csv()).X) == 25
