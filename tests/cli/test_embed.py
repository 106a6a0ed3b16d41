import io
import os
import runpy
import signal
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest

from manifold_core import LPP, load
from manifold_core.cli.main import main
from manifold_core.data.builtin import builtin
from manifold_core.data.prepare import Preparation
from manifold_core.export import spreadsheet
from manifold_core.export.tables import TOO_FAR
from manifold_core.methods.registry import METHODS
from manifold_core.pipeline import Settings, embed, prepare

X = np.random.default_rng(0).random((40, 3)) * [1, 50, 4]
REAL_FILES = {
    "penguins.csv": (344, 4),
    "winequality-red.csv": (1599, 11),
    "iris.data": (150, 4),
    "seeds_dataset.txt": (210, 7),
    "car_data_gbk.csv": (31, 4),
    "USArrests.csv": (50, 4),
    "khan_train.csv": (64, 2308),
    "counts.rpkm": (12, 38828),
    "vectors.tsv": (64, 2304),
    "Dry_Bean_subset.xlsx": (3871, 16),
    "Data_Cortex_Nuclear.xls": (1080, 77),
    "segment.arff": (2310, 19),
    "ORL.mat": (400, 1024),
    "Yale_32x32.mat": (165, 1024),
    "frey_rawface.mat": (1965, 560),
    "att_faces.zip": (400, 10304),
    "pbmc68k_reduced.h5ad": (700, 765),
}
LABELS_FILES = {"counts.rpkm": "mouse_exp_design.csv", "vectors.tsv": "metadata.tsv"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame(X, columns=[*"abc"]).to_csv("in.csv", index=False)


def run(line, *more):
    try:
        return main(["embed", *line.split(), *map(str, more)])
    except SystemExit as stop:
        return stop.code


def coordinates(path="out.csv", d=2):
    return pd.read_csv(path, usecols=range(d)).to_numpy()


@pytest.mark.parametrize("name", REAL_FILES)
def test_every_real_file_embeds_with_both_methods(shared_data, capsys, name):
    labels = ["--labels-file", shared_data / LABELS_FILES[name]] if name in LABELS_FILES else []
    samples, features = REAL_FILES[name]
    for method in "lle", "lpp":
        assert run(f"-m {method} -o out.csv --no-features", shared_data / name, *labels) == 0
        assert f"{samples:,} samples of {features:,} features" in capsys.readouterr().err
        found = coordinates()
        assert found.shape == (samples, 2)
        assert abs(np.corrcoef(found.T)[0, 1]) < 0.99


@pytest.mark.parametrize("method", METHODS)
def test_every_method_gives_the_pipelines_numbers(method):
    assert run(f"wine -m {method} -o out.csv") == 0
    expected = embed(prepare(builtin("wine")), Settings(method)).coordinates
    np.testing.assert_array_equal(coordinates(), expected)


def test_flags_reach_the_reader_and_the_estimator(capsys):
    rows = [";".join(map(str, row)).replace(".", ",") for row in X]
    Path("odd.txt").write_text("\n".join(["1;2;3", *rows]))
    reading = "--skip-rows 1 --no-header --separator semicolon --decimal , --no-standardise"
    flags = f"odd.txt {reading} -m LPP -k 5 -d 1 --t 900 --ridge 0.1 --reg 1 -o -"
    assert run(flags, "--ignore", "Column 3") == 0
    printed = capsys.readouterr()
    expected = LPP(5, 1, t=900, ridge=0.1).fit_transform(X[:, :2])
    np.testing.assert_allclose(coordinates(io.StringIO(printed.out), 1), expected)
    assert "--reg has no effect. LPP solves no local systems" in printed.err


def test_the_further_outputs_agree_with_the_coordinates(capsys):
    pd.read_csv("in.csv", dtype=str).iloc[[5], ::-1].to_csv("more.csv", index=False)
    extras = "--eigenvalues e.tsv --projection p.csv --script s.py --figure f.html"
    assert run(f"in.csv -q -m npe -o out.csv --place more.csv --placed placed.csv {extras}") == 0
    assert capsys.readouterr() == ("", "")
    found, matrix = coordinates(), pd.read_csv("p.csv")
    np.testing.assert_allclose(coordinates("placed.csv"), found[[5]])
    np.testing.assert_allclose((X - matrix["Centre"].to_numpy()) @ matrix.iloc[:, 2:], found)
    np.testing.assert_allclose(runpy.run_path("s.py")["coordinates"], found)
    assert pd.read_csv("e.tsv", sep="\t")["Axis"].tolist() == [1, 2, 3]
    assert "NPE of in.csv" in Path("f.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("absent.csv -o out.csv", "Cannot open absent.csv"),
        ("swissroll -o out.csv", "The sets are swiss-roll"),
        ("out.csv -o new.csv", "no rows"),
        ("in.csv", "required: -o"),
        ("in.csv -o ./in.csv", "is an input"),
        ("wine -o out.csv --place in.csv --placed in.csv", "is an input"),
        ("in.csv -o out.csv --eigenvalues ./out.csv", "Two outputs"),
        ("in.csv -o .", "it is a folder"),
        ("in.csv -o absent/out.csv", "folder does not exist"),
        ("in.csv -o out.xlsx", ".csv or .tsv"),
        ("in.csv -o out.h5ad", "is not an AnnData file"),
        ("in.csv -o out.csv --eigenvalues e.h5ad", ".csv or .tsv"),
        ("in.csv -o out.csv --spread 2", "up to 1"),
        ("in.csv -o out.csv --plugin absent.py", "is not a Python file"),
        ("in.csv -o out.csv --set gamma=1", "no parameter 'gamma'"),
        ("in.csv -o out.csv -m umap", "Choose from lle"),
        ("in.csv -o out.csv -k 0", "at least 1"),
        ("in.csv -o out.csv -k many", "invalid int"),
        ("in.csv -o out.csv -m lpp -d 4", "between 1 and 3"),
        ("in.csv -o out.csv --pca -1", "--pca must"),
        ("in.csv -o out.csv --label z", 'no column called "z"'),
        ("in.csv -o out.csv --colour z", 'no colour "z"'),
        ("in.csv -o out.csv --image-shape big", "HEIGHTxWIDTH"),
        ("in.csv -o out.csv --seed 1", "only to generated sets"),
        ("helix -o out.csv --no-header", "only to files"),
        ("in.csv -o out.csv --projection p.csv", "needs a linear method"),
        ("in.csv -o out.csv -m ltsa --eigenvalues e.csv", "no eigenvalues"),
        ("in.csv -o out.csv --place in.csv", "go together"),
        ("in.csv -o out.csv -m tsne --place in.csv --placed p.csv", "cannot place"),
    ],
)
def test_a_failure_is_one_line_and_changes_no_file(capsys, line, cause):
    Path("out.csv").write_text("a,b\n")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert run(line) in (1, 2)
    printed = capsys.readouterr()
    (message,) = printed.err.splitlines()
    assert cause in message
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_far_further_rows_get_a_warning_that_differs_from_a_note(capsys, monkeypatch):
    pd.DataFrame([X[0] + 0.01, 10 * X.max(axis=0)], columns=[*"abc"]).to_csv("new.csv", index=False)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert run("in.csv -o out.csv --place new.csv --placed placed.csv") == 0
    said = capsys.readouterr().err
    assert "\033[1;33mWarning: Further rows: 1 row lies too far" in said and "row 2" in said
    assert "Note: The features are standardised" in said and "mNote" not in said
    assert pd.read_csv("placed.csv")[TOO_FAR].tolist() == ["no", "yes"]


def test_the_metric_and_spread_flags_reach_the_fit():
    assert run("in.csv --no-standardise -m lpp --metric cosine -o out.csv") == 0
    np.testing.assert_allclose(coordinates(), LPP(metric="cosine").fit_transform(X), atol=1e-9)
    pytest.importorskip("openTSNE")
    assert run("in.csv --no-standardise -o out.csv --spread") == 0
    assert pd.read_csv("out.csv").columns[0] == "Spread LLE 1"
    expected = embed(prepare(load("in.csv"), Preparation()), Settings(spread=1.0))
    np.testing.assert_allclose(coordinates(), expected.coordinates)


def test_an_h5ad_comes_back_as_a_copy_with_the_coordinates(shared_data):
    source = shared_data / "pbmc68k_reduced.h5ad"
    assert run("-m lpp --pca 20 -o out.h5ad", source) == 0
    expected = embed(prepare(load(source), Preparation(pca=20)), Settings("lpp")).coordinates
    with h5py.File("out.h5ad") as copy, h5py.File(source) as original:
        np.testing.assert_allclose(copy["obsm/X_lpp"], expected)
        np.testing.assert_array_equal(copy["obsm/X_umap"], original["obsm/X_umap"])


@pytest.mark.skipif(os.name == "nt", reason="needs SIGHUP")
@pytest.mark.parametrize("ending", ["SIGHUP", "SIGTERM"])
def test_being_told_to_end_while_writing_leaves_no_file(monkeypatch, ending):
    def interrupted(table, file, separator):
        file.write(b"half")
        signal.raise_signal(getattr(signal, ending))

    monkeypatch.setattr(spreadsheet, "write_csv", interrupted)
    # The tests themselves may run under nohup.
    before = signal.signal(getattr(signal, ending), signal.SIG_DFL)
    try:
        assert run("in.csv -o out.csv") == 130
    finally:
        signal.signal(getattr(signal, ending), before)
    assert [path.name for path in Path().iterdir()] == ["in.csv"]


def test_a_terminal_shows_progress_and_erases_it(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert run("in.csv -o out.csv") == 0
    *steps, erased, notes = capsys.readouterr().err.split("\r")
    assert {"Reading the data…", "Fitting LLE…"} <= {step.strip() for step in steps}
    assert erased.isspace()
    assert notes.startswith("Note: ")


def test_help_imports_neither_scikit_learn_nor_pandas():
    command = [sys.executable, "-X", "importtime", "-m", "manifold_core", "embed", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--samples-in" in done.stdout
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "manifold_core.ui.server.launcher" in imported
    assert not imported & {"sklearn", "pandas", "streamlit"}
