"""Text as people save it gives the same table as clean text."""

import bz2
import gzip
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from manifold_core.data.load import ReadOptions, read
from manifold_core.errors import DataError, LabError

X = [[1.5, 1200.25, -3], [2.25, 980.5, 14], [0.5, 4100.75, 25], [7.75, 3000.5, 6]]
HEAD = "name,length,mass,score\n"
BODY = "a,1.5,1200.25,-3\nb,2.25,980.5,14\nc,0.5,4100.75,25\nd,7.75,3000.5,6\n"
CLEAN = HEAD + BODY
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
SAME = {
    "semicolons and decimal commas": GERMAN,
    "thousands points": GERMAN.replace("1200", "1.200").replace("4100", "4.100"),
    "thousands commas": CLEAN.replace("1200.25", '"1,200.25"'),
    "tabs": CLEAN.replace(",", "\t"),
    "repeated tabs": CLEAN.replace(",", "\t").replace("\t980", "\t\t980"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", "   ").replace("\nb", "\n  b"),
    "space after comma": CLEAN.replace(",", ", "),
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "title": "Field survey, 2024\n\n" + CLEAN,
    "padded title": "Field survey,,,\nRows,4,,\n,,,\n" + CLEAN,
    "comments": "# made by a tool, version 2\n# on a Monday\n" + CLEAN,
    "header as a comment": "# " + CLEAN,
    "header below a comment": "# one, two, three, four\n# " + CLEAN,
    "comment as wide as the header": "# one, two, three, four\n" + CLEAN,
    "plumed": "#! FIELDS " + CLEAN.replace(",", " ").replace("\na", "\n#! SET min_a -pi\na"),
    "matlab's comment": "% Columns: " + CLEAN.replace(",", " "),
    "commented-out row": CLEAN.replace("\nc", "\n#x,9,9,9\nc"),
    "excel's sep line": "sep=;\n" + GERMAN,
    "group names": ",Size,,Other\n" + CLEAN,
    "units": HEAD + ",mm,g,-\n" + BODY,
    "blank rows": CLEAN.replace("\nb", "\n\n,,,\nb") + ",,,\n\n",
    "total": CLEAN + "Total,12,9282,42\n",
    "source": CLEAN + "\nSource: a survey\n",
    "repeated header": CLEAN.replace("\nc,", "\n" + HEAD + "c,"),
    "r row names": CLEAN.removeprefix("name,"),
    "empty corner": CLEAN.removeprefix("name"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator below the header": HEAD + BODY.replace("\n", ",\n"),
    "units in cells": CLEAN.replace(".25,-", ".25 kg,-").replace("980.5", "980.5 kg"),
    "typographic minus": CLEAN.replace("-", "−"),
    "accounting minus": CLEAN.replace("-3", "(3)"),
}


def data_of(text, **options):
    return read(text.encode(), "a.csv", ReadOptions(**options)).dataset


@pytest.mark.parametrize("kind", SAME)
def test_same_as_clean(kind):
    data = data_of(SAME[kind])
    assert data.X.tolist() == X
    assert (data.feature_names, data.sample_names) == (["length", "mass", "score"], list("abcd"))
    assert data_of(SAME[kind], **data.read_options.given()).X.tolist() == X


@pytest.mark.parametrize("kind", ["title", "units", "total", "source", "repeated header"])
def test_no_row_is_skipped_silently(kind):
    assert any(note.startswith("Skipped 1 r") for note in data_of(SAME[kind]).notes)


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("utf-8", ["Zürich", "😂"]),
        ("utf-8-sig", ["Zürich", "北京"]),
        ("utf-16", ["Zürich", "北京"]),
        ("utf-16-le", ["Zürich", "Genève"]),
        ("cp1252", ["Zürich", "Genève"]),
        ("gbk", ["北京市", "上海市"]),
    ],
)
def test_encodings(encoding, names):
    text = CLEAN.replace("\na,", f"\n{names[0]},").replace("\nb,", f"\n{names[1]},")
    data = read(text.encode(encoding), "a.csv").dataset
    assert data.sample_names[:2] == names and data.table.columns[0] == "name"


def test_a_chosen_encoding():
    content = CLEAN.replace("\na,", "\nМосква,").encode("cp1251")
    assert (
        read(content, "a.csv", ReadOptions(encoding="cp1251")).dataset.sample_names[0] == "Москва"
    )
    with pytest.raises(DataError, match="not valid utf-8"):
        read(content, "a.csv", ReadOptions(encoding="utf-8"))


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress])
def test_compressed(pack):
    packed = pack(CLEAN.encode())
    assert read(packed, "a.csv.gz").dataset.X.tolist() == X
    with pytest.raises(DataError, match="cut short"):
        read(packed[:-20], "a.csv.gz")


@given(
    arrays(float, st.tuples(st.integers(1, 9), st.integers(1, 5)), elements=st.floats(-1e9, 1e9)),
    st.sampled_from([(",", "."), (";", ","), ("\t", ","), ("\t", "."), (" ", ".")]),
)
def test_numbers_come_back_exactly(values, marks):
    frame = pd.DataFrame(values + 0.123456).add_prefix("v")
    frame["w"] = 0.25
    assert np.array_equal(
        data_of(frame.to_csv(sep=marks[0], decimal=marks[1], index=False)).X, frame
    )


@given(st.text('ab01,;\t ."\n-e#', max_size=40))
def test_any_text_gives_data_or_a_message(text):
    try:
        assert np.isfinite(data_of(text).X).all()
    except LabError as error:
        assert error.__cause__ is None


@pytest.mark.parametrize(
    "header", [",0,1,2", "country,1990,2000,2015", "id,400.5,402.1,403.9", "country,1990,1991,1992"]
)
def test_a_header_of_numbers(header):
    data = data_of(header + "\n" + BODY)
    assert data.X.tolist() == X and data.feature_names == header.split(",")[1:]


@pytest.mark.parametrize("first", ["1,2,3", "NA,NA,NA", "4.5,,", "oops,2.5,1", "0,0,0"])
def test_a_first_row_of_data_is_kept(first):
    assert data_of(first + "\n9,1,30\n5,20,7\n18,3,11\n2,9,4\n").X.shape == (5, 3)


def test_numpy_savetxt_with_a_header():
    file = io.StringIO()
    np.savetxt(file, X, header="a b c")
    data = data_of(file.getvalue())
    assert data.X.tolist() == X and data.feature_names == ["a", "b", "c"]


def test_header_and_skipped_rows_can_be_set():
    assert data_of("1.5,2\n3.5,4\n5.5,9\n", header=True).feature_names == ["1.5", "2"]
    assert data_of("x,y\n1,2\na,b\n3.5,4\n5.5,9\n", skip_rows=2).feature_names == ["a", "b"]


def test_an_ambiguous_number_is_noted_and_can_be_settled():
    text = "a\tb\n1,234\t5\n2,500\t70\n"
    assert any("ambiguous" in note for note in data_of(text).notes)
    assert data_of(text, decimal=".").X[0, 0] == 1234
    assert data_of(text, decimal=",").X[0, 0] == 1.234


def test_a_column_with_points_keeps_them_among_decimal_commas():
    text = "a;b;c\n1,5;2,5;19.265\n3,5;4,5;2.61\n"
    assert data_of(text).X.tolist() == [[1.5, 2.5, 19.265], [3.5, 4.5, 2.61]]


@pytest.mark.parametrize("decimal", [None, "."])
@pytest.mark.parametrize("other", ["1.5", "15"])
def test_ticked_boxes_are_categories(other, decimal):
    ticks = ["1,2", "3", "2,4", "1"] * 3
    rows = "".join(f'{other}{at},{at**2},"{one}"\n' for at, one in enumerate(ticks))
    data = data_of("a,b,ticked\n" + rows, decimal=decimal)
    assert data.feature_names == ["a", "b"] and list(data.labels) == ticks


def test_ticked_boxes_between_semicolons_are_a_question():
    rows = "".join(f"{at / 7:.2f};{at**2};{('1,2', '3', '2,4')[at % 3]}\n" for at in range(30))
    data = data_of("a;b;ticked\n" + rows)
    assert data.feature_names == ["a", "b"] and data.notes[0].choices[0][1] == {"decimal": ","}


def test_both_decimal_marks_in_one_file_are_a_question():
    text = "a\tb\tc\n" + "".join(f"{at}.5\t0.{at}\t3{at},1\n" for at in (4, 1, 7, 2))
    (asked,) = (note for note in data_of(text).notes if getattr(note, "assumed", None))
    assert data_of(text, **asked.choices[0][1]).X[0].tolist() == [4.5, 0.4, 34.1]


def test_a_row_that_starts_with_a_hash():
    numbers = data_of("a,b\n1.5,2\n#9.5,900\n3.5,4\n#N/A,7\n")
    assert numbers.X[:, 1].tolist() == [2, 4, 7] and "Skipped 1 row starting" in numbers.notes[0]
    tagged = CLEAN.replace("\nb", "\n#b")
    (asked,) = data_of(tagged).notes
    assert asked.assumed and data_of(tagged, **asked.choices[0][1]).X.tolist() == X
    colours = data_of(HEAD + "#" + BODY.replace("\n", "\n#")[:-1])
    assert colours.X.tolist() == X and colours.notes == []
    assert data_of("% fat,b\n1.5,2\n3.5,4\n").feature_names == ["% fat", "b"]


def test_a_code_with_zeros_in_front_stays_text_however_late_it_comes():
    rows = "".join(f"{number:03},{number / 7},{number % 9 / 4}\n" for number in range(999, 0, -1))
    assert data_of("tag,a,b\n" + rows).sample_names[-7] == "007"


def test_repeated_column_names_are_all_kept():
    assert data_of("a,a,b\n1.5,2.5,3.5\n").feature_names == ["a", "a (2)", "b"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        (",,\n,,\n", "empty"),
        (HEAD, "no rows"),
        (CLEAN[:-8], "cut short.*line 5"),
        (CLEAN.replace("980.5", "980,5"), "Line 3 has 5 values"),
        (CLEAN.replace("\nc", '\n"c'), "never closed"),
        (CLEAN.replace(",14", ',"14'), "never closed"),
    ],
)
def test_broken_text(text, cause):
    with pytest.raises(DataError, match=cause):
        data_of(text)
