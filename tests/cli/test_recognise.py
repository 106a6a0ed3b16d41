import shlex
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from typesetting import typeset

from manifold_core import load
from manifold_core.analysis.recognition import Protocol, recognise, vary
from manifold_core.analysis.recognition.protocol import entry_with, settings_named
from manifold_core.cli.main import main
from manifold_core.cli.recognise import command
from manifold_core.data.builtin import builtin
from manifold_core.data.prepare import Preparation
from manifold_core.export.script import Origin
from manifold_core.export.study import figures
from manifold_core.export.study.tables import every_score

AWKWARD = ["R&D 100%_#1 {x}", r"[\input{nothing}] $~^", "地区 <α|é>", "=1+1"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def write_classes(name, classes, size=12):
    random, labels = np.random.default_rng(0), np.repeat(np.arange(len(classes)), size)
    X = 1.5 * random.normal(size=(len(classes), 5))[labels] + random.normal(size=(len(labels), 5))
    table = pd.DataFrame(X.round(4), columns=[*"abcde"]).assign(kind_of=np.array(classes)[labels])
    table.to_csv(name, index=False)
    return name


def run(line):
    return main(["recognise", *shlex.split(line)])


def test_the_table_holds_each_files_and_sizes_study(folder, capsys):
    write_classes("own.csv", [*"abc"])
    assert run("wine own.csv -m pca,lda --per-class 4,8 --splits 3 -o t.csv -o -") == 0
    table, printed = pd.read_csv("t.csv", index_col=0), capsys.readouterr()
    assert list(table.index) == ["No reduction", "PCA", "LDA"]
    assert list(table.columns[2:]) == [f"own.csv (kind_of), {n} per class" for n in (4, 8)]
    for column, data, size in (1, builtin("wine"), 8), (2, load("own.csv"), 4):
        study = recognise(data, ["pca", "lda"], Protocol(3, per_class=size, tune=True))
        scores = [100 * curve.scores() for curve in study.curves]
        cells = [f"{one.mean():.1f} ± {one.std(ddof=1):.1f}" for one in scores]
        assert table.iloc[:, column].tolist() == cells
        assert all(cell in printed.out for cell in cells)
    assert 'recognises "kind_of"' in printed.err
    assert "allowing for overlapping splits and 2 comparisons" in printed.err


def test_the_latex_compiles_with_awkward_names(folder):
    name = write_classes("50% of a_b & {c} #2 数据.csv", AWKWARD)
    outputs = "-o t.tex --by-class c.tex --figure f.svg"
    assert run(f"{shlex.quote(name)} wine -m pca,lda --share 30,50 --splits 2 {outputs}") == 0
    assert r"50\% of a\_b \& \{c\} \#2" in (folder / "t.tex").read_text()
    assert r"R\&D 100\%\_\#1 \{x\} & " in (folder / "c.tex").read_text()
    assert "50% of a_b &amp; {c} #2" in (folder / "f.svg").read_text()
    typeset(r"\listoftables\input{t}\input{c}", folder)
    log = typeset(r"\input{t}\input{c}", folder, ("booktabs", "graphicx"))
    assert "Overfull" not in log


def test_names_stay_text_in_markdown_and_csv(folder):
    write_classes("own.csv", AWKWARD)
    for kind in "md", "csv":
        assert run(f"own.csv -m lda --splits 2 -o t.md --by-class c.{kind}") == 0
    assert r"| 地区 \<α\|é\> |" in (folder / "c.md").read_text()
    rows = pd.read_csv("c.csv", index_col=0)
    assert "'=1+1" in rows.index
    assert list(rows.index[4:7]) == ["Overall accuracy", "Average accuracy", "Cohen's kappa"]


@pytest.mark.parametrize(
    ("varied", "words"),
    [
        ("--vary k=3,5", ["Neighbours, k", "No reduction", "PCA"]),
        ("--vary size --per-class 4,8", ["Training rows per class"]),
        ("--vary size=30,60 --vary ridge=0,1", ["LPP: Wine", "Ridge", "60%"]),
    ],
)
def test_the_figure_varies_what_is_asked(folder, varied, words):
    assert run(f"wine -m lpp,pca --choose fixed --splits 2 -o t.md --figure f.svg {varied}") == 0
    assert [word for word in words if word not in (folder / "f.svg").read_text()] == []


def test_the_heat_maps_of_a_study_share_their_scale(monkeypatch):
    wine, drawn = builtin("wine"), []
    monkeypatch.setattr(figures, "saved", lambda draw, *_: (drawn.append(draw()), None, []))
    study = recognise(wine, ["lle", "lpp"], Protocol(1, max_dimension=2))
    variations = vary(wine, study, {"k": [3, 9], "pca": [2, 5]})
    figures.varied_figure([(study, variations)], "accuracy", "svg")
    scores = np.array([one.scores["accuracy"] for one in variations[1:]])
    limits = [axes.collections[0].get_clim() for axes in drawn[0].axes if axes.get_xlabel()]
    assert limits == [(scores.min(), scores.max())] * 2


def test_cubes_get_their_maps_from_their_own_files_of_labels(folder):
    random = np.random.default_rng(0)
    for name, classes in ("a", 3), ("b", 4):
        truth = 1 + np.arange(120).reshape(10, 12) * classes // 120
        np.save(f"{name}.npy", random.normal(size=(5, 8))[truth] + random.normal(size=(10, 12, 8)))
        np.save(f"{name}_gt.npy", truth)
    assert run("a.npy b.npy --labels-files a_gt.npy b_gt.npy -m pca -o t.md --map m.svg") == 0
    drawn = (folder / "m.svg").read_text()
    assert (drawn.count("Ground truth"), drawn.count("<image")) == (2, 6)


def test_a_plugin_joins_the_study_and_its_numbers_are_tuned(folder, own_registry):
    (folder / "mine.py").write_text(
        "from sklearn.decomposition import KernelPCA\nfrom manifold_core import register\n"
        "register('mine', KernelPCA(kernel='rbf', gamma=3.0), 'Mine')\n"
    )
    fixed = "--set pca=none --set d=3 --set alpha=1 --set coef0=1 --set degree=3"
    assert run(f"wine --plugin mine.py -m mine {fixed} --splits 1 -o t.md --all-scores s.csv") == 0
    (row,) = pd.read_csv("s.csv").query("chosen and method == 'Mine'").itertuples()
    assert "gamma=3" not in row.settings
    assert row.accuracy > 0.85


@pytest.mark.parametrize("tune", [True, "dimension", False])
def test_the_command_that_a_page_shows_repeats_its_study(folder, tune):
    data = load(write_classes("-my file.csv", [*"abc"]), ignore=["b"])
    shared = {} if tune is True else {"n_neighbors": 4, "weight": "binary", "t_scale": 3.0}
    entries = {
        key: entry_with(key, replace(settings_named(key), **shared), ["lpp.pca:3", "lpp.ridge:0"])
        for key in ("lpp", "lpp-supervised")
    }
    steps = Preparation(standardise=True)
    protocol = Protocol(2, 7, 0.65, None, 3, "knn", 3, steps, tune, min_class=2)
    line = command(
        Origin("-my file.csv"), data, entries, protocol, "-o", "t.md", "--all-scores", "s.csv"
    )
    assert main(shlex.split(line)[1:]) == 0
    assert (folder / "s.csv").read_bytes() == every_score(
        [recognise(data, [*entries.values()], protocol)]
    )


def test_a_method_that_fails_leaves_a_gap_and_says_why(folder, capsys):
    assert run("wine -q -m lpp-supervised,pca --per-class 1,3 --choose test -o t.csv") == 0
    assert pd.read_csv("t.csv", index_col=0).loc["Supervised LPP"].iloc[0] == "–"
    (said,) = capsys.readouterr().err.splitlines()
    assert "Supervised LPP has no result" in said


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("wine -o t.xlsx", "must end in .tex or .md or .csv"),
        ("wine swiss-roll -o t.md", "swiss-roll: Recognition needs class labels"),
        ("wine -o t.md --per-class 3,50", "give --min-class 51"),
        ("wine -o t.md --share 0", "between 0 and 100"),
        ("wine -o t.md -m tsne", "cannot place test rows"),
        ("wine -o t.md -m pca --set k=3", "None of these methods has a setting 'k'"),
        ("wine -o t.md -m pca --set lle.k=3", "--set names lle"),
        ("wine -o t.md --set k", "Write a setting as"),
        ("wine -o t.md -m pca --against lda", "--against must be"),
        ("wine -o t.md -m lle,lpp --figure f.pdf --vary reg --vary t", "reg and t to vary"),
        ("wine -o t.md --map m.pdf", "needs a cube"),
        ("wine -o t.md --jobs 0", "--jobs"),
        ("wine -o t.csv --all-scores t.csv", "both called"),
    ],
)
def test_a_mistake_is_named_before_any_work(folder, capsys, line, message):
    assert run(line) == 1
    assert message in capsys.readouterr().err
    assert list(folder.iterdir()) == []
