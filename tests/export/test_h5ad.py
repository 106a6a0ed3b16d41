import io
import json
import os
import subprocess

import h5py
import numpy as np
import pytest

from manifold_core.analysis.groups import Edits
from manifold_core.data.builtin import builtin
from manifold_core.data.load import ReadOptions, read
from manifold_core.errors import SettingError
from manifold_core.export.h5ad import h5ad_bytes, require_h5ad
from manifold_core.pipeline import Settings, embed, prepare

X = np.random.default_rng(0).random((40, 6))


def anndata_file(old=False):
    content = io.BytesIO()
    with h5py.File(content, "w") as file:
        file["X"] = X
        for name, count in ("obs", 40), ("var", 6):
            index = np.array([f"{name}{number}" for number in range(count)], dtype="S")
            if old:
                file[name] = np.rec.fromarrays([index], names="index")
            else:
                file[f"{name}/_index"] = index
                file[name].attrs.update({"_index": "_index", "column-order": np.empty(0)})
        if not old:
            file["obsm/X_pca"] = X[:, :4]
    return content.getvalue()


def test_the_copy_gains_results_classes_and_the_selection_and_loses_nothing():
    whole = read(anndata_file(), "cells.h5ad").dataset
    edits = Edits(
        whole, {"β cells": np.array([0, 12]), "T": np.array([39])}, rows=np.arange(10, 40)
    )
    prepared = prepare(edits.dataset())
    results = [embed(prepared, one) for one in (Settings("lle", 8), Settings(), Settings("pca"))]
    content = h5ad_bytes(results, edits, selected=np.array([0, 5]))

    with h5py.File(io.BytesIO(content)) as file:
        assert set(file["obsm"]) == {"X_lle", "X_lle_2", "X_pca", "X_pca_2"}
        np.testing.assert_array_equal(file["obsm/X_pca"], X[:, :4])
        np.testing.assert_array_equal(file["obsm/X_lle_2"][10:], results[1].coordinates)
        assert np.isnan(file["obsm/X_lle"][:10]).all()
        assert file["uns/manifold_lab/X_lle/params/n_neighbors"][()] == 8
        added = ["obsm/X_lle", "obs/named_class", "obs/named_class/categories", "uns/manifold_lab"]
        kinds = [file[path].attrs["encoding-type"] for path in added]
        assert kinds == ["array", "categorical", "string-array", "dict"]
    again = read(content, "cells.h5ad", ReadOptions(label="")).dataset
    np.testing.assert_array_equal(again.X, X)
    assert again.table["named_class"][[0, 12, 39]].tolist() == ["β cells", "β cells", "T"]
    assert np.flatnonzero(again.table["selected"].astype(str) == "True").tolist() == [10, 15]


def test_a_copy_of_a_copy_keeps_the_earlier_result():
    content = anndata_file()
    for k in (8, 9):
        content = h5ad_bytes([embed(prepare(read(content, "c.h5ad").dataset), Settings("lpp", k))])
    with h5py.File(io.BytesIO(content)) as file:
        records = file["uns/manifold_lab"]
        assert {key: records[key]["params/n_neighbors"][()] for key in records} == {
            "X_lpp": 8,
            "X_lpp_2": 9,
        }


WRITE = """
import sys, anndata, numpy as np, pandas as pd
numbered = sys.argv[2] == "numbered"
if numbered and not hasattr(anndata, "WriteCompat"):
    sys.exit()
X = np.random.default_rng(0).random((40, 6))
obs = pd.DataFrame({"kind": pd.Categorical(list("xy") * 20)}, [f"c{n}" for n in range(40)])
cells = anndata.AnnData(X, obs, obsm={"X_lle": X[:, :2]}, uns={"own": 1})
cells.write_h5ad(sys.argv[1], **({"compat": "0.14"} if numbered else {}))
"""
OPEN = """
import json, sys, anndata
cells = anndata.read_h5ad(sys.argv[1])
print(json.dumps({
    "obs": cells.obs.astype(str).to_dict("list"),
    "obsm": {key: values.tolist() for key, values in cells.obsm.items()},
    "k": {key: int(one["params"]["n_neighbors"]) for key, one in cells.uns["manifold_lab"].items()},
    "own": int(cells.uns["own"]),
}))
"""


@pytest.mark.skipif("ANNDATA_PYTHON" not in os.environ, reason="ANNDATA_PYTHON is not set")
@pytest.mark.parametrize("encoding", ["named", "numbered"])
def test_anndata_itself_opens_a_copy_of_a_copy(tmp_path, encoding):
    """anndata needs other versions of our libraries, so it runs in an environment of its own."""

    def run(script, *arguments):
        command = [os.environ["ANNDATA_PYTHON"], "-I", "-c", script, path, *arguments]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout

    path = tmp_path / "cells.h5ad"
    run(WRITE, encoding)
    if not path.exists():
        pytest.skip("only anndata 0.14 and later write the numbered encoding")
    for method in ("lle", "lpp"):
        data = read(path.read_bytes(), path.name).dataset
        result = embed(prepare(data), Settings(method, 8))
        edits = Edits(data, {"β": np.arange(30), "T": np.arange(30, 40)})
        path.write_bytes(h5ad_bytes([result], edits, selected=np.array([0, 5])))
    found = json.loads(run(OPEN))
    assert list(found["obs"]) == ["kind", "selected", "named_class", "selected_2", "named_class_2"]
    assert found["obs"]["named_class_2"] == ["β"] * 30 + ["T"] * 10
    assert np.flatnonzero(np.array(found["obs"]["selected"]) == "True").tolist() == [0, 5]
    assert found["obsm"].keys() == {"X_lle", "X_lle_2", "X_lpp"}
    assert found["obsm"]["X_lle"] == X[:, :2].tolist()
    assert found["obsm"]["X_lpp"] == result.coordinates.tolist()
    assert (found["k"], found["own"]) == ({"X_lle_2": 8, "X_lpp": 8}, 1)


def test_a_copy_in_the_numbered_encoding_lists_what_it_gains():
    content = io.BytesIO()
    with h5py.File(content, "w") as file:
        file.update({"X": X, "obsm/keys": ["X_pca"], "obsm/item_0": X[:, :4]})
        file["obsm"].attrs.update({"encoding-type": "dict", "encoding-version": "0.2.0"})
        for name, count in ("obs", 40), ("var", 6):
            file.update({f"{name}/columns": [""], f"{name}/column_0": [*map(str, range(count))]})
            file[name].attrs.update({"df:index": 0, "df:shape": [count, 1]})
    result = embed(prepare(read(content.getvalue(), "c.h5ad").dataset), Settings("lpp", 8))
    again = read(h5ad_bytes([result], selected=np.array([3])), "c.h5ad").dataset
    np.testing.assert_array_equal(again.embeddings["X_lpp"], result.coordinates)
    assert np.flatnonzero(again.table["selected"] == "True").tolist() == [3]


def test_what_cannot_be_written_is_refused_by_name():
    with pytest.raises(SettingError, match="is not an AnnData file"):
        require_h5ad(builtin("wine"))
    with pytest.raises(SettingError, match="Open it and save it with a newer anndata"):
        require_h5ad(read(anndata_file(old=True), "old.h5ad").dataset)
