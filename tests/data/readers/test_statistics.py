"""Stata, SPSS and R data give the table that they hold."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import rdata
from rdata.parser import RObjectType

from manifold_core import load
from manifold_core.data import limits
from manifold_core.errors import DataError

X = np.random.default_rng(0).normal(size=(12, 9)).round(3)
FRAME = pd.DataFrame(X[:, :3], columns=list("abc"))
KINDS = ["Möwe", "Ente"] * 6


@pytest.mark.parametrize(
    ("name", "write"), [("a.dta", pyreadstat.write_dta), ("a.sav", pyreadstat.write_sav)]
)
def test_value_labels_name_classes_and_leave_a_scale_its_numbers(
    tmp_path, name, write, monkeypatch
):
    items = {f"q{n}": np.roll([1, 2, 3, 3] * 3, n) for n in range(3)}
    labels = {item: {1: "no", 2: "perhaps", 3: "yes"} for item in items}
    labels |= {"kind": {1: "Möwe", 2: "Ente"}, "age": {99: "99 or more"}}
    frame = FRAME.assign(**items, age=[*range(20, 42, 2), 99], kind=[1, 2] * 6)
    write(frame, tmp_path / name, variable_value_labels=labels)
    data = load(tmp_path / name)
    assert np.array_equal(data.X, frame.drop(columns="kind")) and list(data.labels) == KINDS
    monkeypatch.setattr(limits, "MAX_CELLS", 50)
    with pytest.raises(DataError, match="limit"):
        load(tmp_path / name)


@pytest.mark.parametrize("version", [114, 118])
def test_stata_of_any_age_and_cut_short(tmp_path, version):
    FRAME.to_stata(path := tmp_path / "a.dta", write_index=False, version=version)
    assert np.array_equal(load(path).X, FRAME)
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(DataError, match="Stata file is damaged"):
        load(path)


def test_an_r_data_frame_with_a_factor_row_names_and_a_blank(tmp_path):
    whole = pd.array([None, *range(0, 33, 3)], "Int32")
    frame = FRAME.assign(n=whole, kind=pd.Categorical(KINDS))
    rdata.write_rds(tmp_path / "a.rds", frame.set_axis(pd.Index(list("ABCDEFGHIJKL"), object)))
    data = load(tmp_path / "a.rds")
    assert np.array_equal(data.X[:, :3], FRAME) and data.filled[:, 3].nonzero()[0].tolist() == [0]
    assert list(data.labels) == KINDS and data.sample_names[2] == "C"


def test_an_r_workspace_gives_its_largest_table_and_the_labels_beside_it(tmp_path):
    objects = {"small": FRAME, "study": {"x": X, "labs": np.array(KINDS)}}
    rdata.write_rda(path := tmp_path / "a.RData", objects)
    for variable, right in (None, X), ("small", FRAME):
        data = load(path, variable=variable)
        assert np.array_equal(data.X, right) and list(data.labels) == KINDS
    rdata.write_rda(path, {"words": np.array(KINDS)})
    with pytest.raises(DataError, match='It holds "words"'):
        load(path)


def test_a_matrix_in_an_r_data_frame_is_its_spectra(tmp_path):
    stored = rdata.conversion.convert_python_to_r_data(FRAME[["a", "b"]])
    assert stored.object.info.type is RObjectType.VEC
    stored.object.value[1] = rdata.conversion.convert_python_to_r_object(X)
    rdata.unparser.unparse_file(tmp_path / "a.rds", stored)
    data = load(tmp_path / "a.rds")
    assert np.array_equal(data.X, X) and np.array_equal(data.labels, FRAME.a)


def test_r_row_names_that_are_numbers_stay_the_names(tmp_path):
    numbers = 61_600 + np.arange(12, dtype=np.int32) ** 2
    for names in numbers, pd.RangeIndex(1, 13):
        rdata.write_rds(tmp_path / "a.rds", FRAME.set_axis(names))
        data = load(tmp_path / "a.rds")
        assert np.array_equal(data.X, FRAME) and data.sample_names == list(map(str, names))
