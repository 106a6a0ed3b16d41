import codecs
import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from manifold_core.export.spreadsheet import csv_bytes


def rows_of(table, delimiter=","):
    text = csv_bytes(table).decode("utf-8-sig")
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))


@pytest.mark.parametrize(
    "text", ["=1+1", "+A1", "-2+A1", "@SUM(A1)", "\t=1", " =1", "＝1", "+/A1", "\r=1"]
)
def test_a_formula_stays_text_in_a_cell_and_in_the_header(text):
    for (cell,) in rows_of(pd.DataFrame({text: [text]})):
        assert cell.startswith("'")
        assert cell.replace("'", "") == text


@pytest.mark.parametrize(
    "text", ["007", "2-Sep", "-3.5", "+1e-3", "-", 'a "b", c', "a\nb", "a=b", "+/+", "-/-"]
)
def test_other_text_is_unchanged(text):
    assert rows_of(pd.DataFrame({"a": [text]}))[1] == [text]


@given(st.text('=+-@;,"\t\r\n A1', max_size=8), st.sampled_from(",;\t"))
def test_no_list_separator_uncovers_a_formula(text, delimiter):
    table = pd.DataFrame({"x": [1.5], "y": [f"{text}=A1"]})
    cells = [cell for row in rows_of(table, delimiter) for cell in row]
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))]


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1))
def test_numbers_keep_every_digit(numbers):
    assert [float(cell) for (cell,) in rows_of(pd.DataFrame({"a": numbers}))[1:]] == numbers


def test_blanks_of_every_kind_are_empty():
    whole = pd.array([-2, None], "Int64")
    table = pd.DataFrame({"a": [-1.5, np.nan], "b": whole, "c": ["x", None]})
    assert csv_bytes(table) == b'"a","b","c"\n-1.5,-2,"x"\n,,\n'


@pytest.mark.parametrize("table", [{"地区": [1]}, {"a": ["Zoë"]}])
def test_text_beyond_ascii_is_marked_as_utf8_for_excel(table):
    content = csv_bytes(pd.DataFrame(table))
    assert content.startswith(codecs.BOM_UTF8)
    assert pd.read_csv(io.BytesIO(content)).to_dict("list") == table


def test_each_cell_keeps_its_place_when_rows_are_guarded_in_parts(monkeypatch):
    table = pd.DataFrame({"a": ["=1", "x", "y"], "n": [1, 2, 3], "b": ["p", None, "@q"]})
    monkeypatch.setattr("manifold_core.export.spreadsheet._GUARDED_CELLS", 4)
    assert csv_bytes(table) == b'"a","n","b"\n"\'=1",1,"p"\n"x",2,\n"y",3,"\'@q"\n'
    assert csv_bytes(table[:0]) == b'"a","n","b"\n'
