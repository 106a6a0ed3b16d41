"""An axis that is one column, the rows' order or their totals is named, and its remedy works."""

import pickle

import numpy as np
import pandas as pd
import pytest

from manifold_core import load
from manifold_core.cli.main import main
from manifold_core.data.builtin import builtin
from manifold_core.data.further import read_further
from manifold_core.data.prepare import Preparation
from manifold_core.pipeline import Settings, embed, prepare

RANDOM = np.random.default_rng(0)
NOISE = pd.DataFrame(RANDOM.normal(20, 3, (200, 6)).round(2), columns=list("abcdef"))


def artefacts(table, method="lpp", preparation=None, **options):
    result = embed(prepare(load(table, **options), preparation), Settings(method))
    return [note for note in result.notes if note.kind == "artefact"]


def test_one_dominant_column_is_named_and_can_be_left_out():
    table = NOISE.assign(sugar=RANDOM.uniform(0, 500, 200))
    (note,) = artefacts(table, "lle", Preparation(pca=4), ignore=["a"])[:1]
    assert 'Axis 1 shows only the column "sugar"' in note and note.level == "warning"
    assert note.choices == (('leave "sugar" out', {"ignore": ("a", "sugar")}),)
    assert pickle.loads(pickle.dumps(note)).choices == note.choices


def test_among_few_features_only_a_nearly_discrete_column_is_named():
    flicker = NOISE[["a", "b", "c"]].assign(pressure=RANDOM.choice([21.6, 21.61], 200))
    (note,) = artefacts(flicker, preparation=Preparation(standardise=True))
    assert '"pressure"' in note and "just 2 values" in note
    assert artefacts(NOISE[["a", "b", "c"]] * [9, 3, 1], "pca", Preparation()) == []


def test_a_code_in_most_rows_is_named_and_becomes_blank_in_further_rows_too():
    coded = np.arange(200) % 4 > 0
    table = NOISE[["a", "b", "c"]].assign(nmhc=NOISE.d.mask(coded, -200))
    (note,) = artefacts(table)
    assert '"nmhc"' in note and "-200 looks like a code" in note
    data = load(table, **dict(note.choices)["treat -200 as blank"])
    assert np.array_equal(data.filled[:, 3], coded) and data.table.nmhc[1] == -200
    more = read_further(b"a,b,c,nmhc\n1,2,3,-200\n", "more.csv", data)
    assert more.X.tolist() == [[1, 2, 3, pytest.approx(NOISE.d[~coded].median())]]


def test_uneven_depth_is_named_and_logs_and_unit_rows_remove_it():
    rates = RANDOM.lognormal(2, 1, (2, 60))[np.arange(90) % 2] ** 0.1 * RANDOM.lognormal(3, 1, 60)
    counts = RANDOM.poisson(rates * RANDOM.lognormal(0, 0.7, (90, 1)))
    (note,) = artefacts(counts, "lle")
    ((_, steps),) = note.choices
    assert "rows' totals" in note and steps == {"log": True, "unit_rows": True}
    assert artefacts(counts, "lle", Preparation(**steps)) == []
    assert artefacts(RANDOM.poisson(rates), "lle") == []


def test_drift_is_named_unless_the_rows_are_sorted_by_their_label():
    drifting = NOISE.add(np.arange(200) / 8, axis=0) + 100
    (note,) = artefacts(drifting, "pca")
    assert "order of the rows" in note and not note.choices
    (note,) = artefacts(drifting.assign(t=np.arange(200) ** 1.1), "pca", Preparation())
    assert note.choices[0][1] == {"ignore": ("t",)}
    assert artefacts(drifting.assign(label=np.arange(200) // 50), "pca") == []
    assert artefacts(drifting.sample(frac=1, random_state=0, ignore_index=True), "pca") == []


@pytest.mark.parametrize("name", ["swiss-roll", "helix", "wine"])
@pytest.mark.parametrize("method", ["lle", "lpp"])
def test_a_true_shape_is_no_artefact(name, method):
    assert artefacts(builtin(name), method) == []


def test_the_command_says_it_once_with_its_flag(tmp_path, capsys):
    NOISE.assign(a=NOISE.a.mask(NOISE.b > 18, -200)).to_csv(tmp_path / "a.csv", index=False)
    command = ["embed", str(tmp_path / "a.csv"), "-m", "lpp", "-o"]
    main([*command, str(tmp_path / "b.csv")])
    assert capsys.readouterr().err.count("give --missing -200.") == 1
    main([*command, str(tmp_path / "c.csv"), "--missing", "-200"])
    assert 'cells of -200 in "a" as blank' in capsys.readouterr().err
