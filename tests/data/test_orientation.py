"""Samples in rows or in columns, and pictures the right way up."""

import io

import numpy as np
import pandas as pd
import pytest
import scipy.io
from scipy.ndimage import gaussian_filter, zoom
from sklearn.datasets import load_digits

from manifold_core.data.infer.pictures import Picture, find_pictures, pixel_columns
from manifold_core.data.load import ReadOptions, load, read
from manifold_core.data.options import shape_from
from manifold_core.errors import SettingError

RNG = np.random.default_rng(0)
COUNTS = RNG.poisson(RNG.lognormal(3, 1.5, (300, 1)), (300, 6))
PLAIN = ["liver", "heart", "lung", "brain", "skin", "gut"]
REPLICATES = ["A.1", "A.2", "A.3", "B.1", "B.2", "B.3"]
NUMBERS = list(range(1, 301))
ANONYMOUS = [f"f{n}" for n in NUMBERS]


def data_of(frame, **options):
    return read(frame.to_csv().encode(), "a.csv", ReadOptions(**options)).dataset


@pytest.mark.parametrize(
    ("rows", "title", "columns"),
    [
        ([f"ENSG{n:011}" for n in NUMBERS], None, PLAIN),
        (["TP53", "GAPDH", "RPL3", "2-Sep", *ANONYMOUS[4:]], None, PLAIN),
        (ANONYMOUS, "gene_id", PLAIN),
        (ANONYMOUS, None, [f"GSM{n}" for n in range(6)]),
    ],
)
def test_a_gene_table_is_turned_and_says_so(rows, title, columns):
    frame = pd.DataFrame(COUNTS, pd.Index(rows, name=title), columns)
    data = data_of(frame)
    assert np.array_equal(data.X, COUNTS.T) and not data.mixed_units
    assert (data.sample_names, data.feature_names) == (columns, list(map(str, rows)))
    assert any("taken to be in columns" in note for note in data.notes)
    assert np.array_equal(data_of(frame, samples_in="rows").X, COUNTS)
    assert np.array_equal(data_of(frame.T).X, COUNTS.T)


@pytest.mark.parametrize("columns", [PLAIN, [f"V{n}" for n in range(6)], REPLICATES])
def test_a_tall_table_without_strong_evidence_is_left_alone(columns):
    frame = pd.DataFrame(COUNTS, NUMBERS, columns)
    data = data_of(frame)
    assert np.array_equal(data.X, COUNTS)
    offered = [note.choices[0][1] for note in data.notes if note.kind == "orientation"]
    assert offered == [{"samples_in": "columns"}] * (columns == REPLICATES)
    assert np.array_equal(data_of(frame, samples_in="columns").X, COUNTS.T)


def test_marks_in_numbered_groups_are_not_genes():
    random = np.random.default_rng(1)
    marks = random.normal(60, 10, (300, 1)) + random.normal(0, 5, (300, 4))
    assert data_of(pd.DataFrame(marks, NUMBERS, ["quiz1", "quiz2", "test1", "test2"])).X.shape == (
        300,
        4,
    )


def test_facts_about_genes_are_not_samples_and_a_row_of_classes_labels_them():
    random = np.random.default_rng(1)
    frame = pd.DataFrame(COUNTS, pd.Index(ANONYMOUS, name="Geneid"), PLAIN)
    frame.insert(0, "Chr", "chr1")
    frame.insert(1, "Length", random.integers(500, 9000, 300))
    header, body = frame.to_csv().split("\n", 1)
    data = read(f"{header}\ngroup,,,a,a,a,b,b,b\n{body}".encode(), "a.csv").dataset
    assert np.array_equal(data.X, COUNTS.T) and list(data.labels) == list("aaabbb")


def pictures(shape):
    """Smooth and mirrored left to right, as faces roughly are."""
    random = np.random.default_rng(1)
    noise = random.normal(size=(90, *shape)) + 2 * random.normal(size=shape)
    smooth = gaussian_filter(noise, (0, 2, 2, 1)[: 1 + len(shape)])
    return smooth + 0.9 * smooth[:, :, ::-1]


@pytest.mark.parametrize(
    ("shape", "order"),
    [
        ((28, 20), "rows"),
        ((28, 20), "columns"),
        ((32, 32), "columns"),
        ((16, 16, 3), "rows"),
        ((32, 32, 3), "planes"),
        ((24, 20, 3), "columns"),
    ],
)
@pytest.mark.parametrize("turned", [False, True])
def test_pictures_come_out_upright(shape, order, turned):
    upright = pictures(shape)
    stored = np.empty((90, upright[0].size))
    stored[:, pixel_columns(shape, order)] = upright
    file = io.BytesIO()
    scipy.io.savemat(file, {"A": stored.T if turned else stored})
    data = read(file.getvalue(), "a.mat").dataset
    assert np.array_equal(data.X[:, data.images], upright)
    assert read(file.getvalue(), "a.mat", ReadOptions(image_shape=())).dataset.images is None


@pytest.mark.parametrize(("matlab", "order"), [(False, "rows"), (True, "rows"), (True, "columns")])
def test_digits_come_out_upright(matlab, order):
    images = zoom(load_digits().images[:200], (1, 2, 2))
    stored = images if order == "rows" else images.transpose(0, 2, 1)
    assert find_pictures(stored.reshape(-1, 256), matlab)[0].order == order


def test_pictures_in_the_columns_of_a_text_file():
    upright = pictures((16, 16))
    text = pd.DataFrame(upright.reshape(90, -1).T).to_csv(index=False, header=False)
    data = read(text.encode(), "a.csv").dataset
    assert np.array_equal(data.X[:, data.images], upright)


def test_named_measurements_are_no_picture_unless_a_shape_is_given():
    groups = [f"{a}{b}_{age}" for age in range(16) for a in "abcd" for b in "wxyz"]
    frame = pd.DataFrame(pictures((16, 16)).reshape(90, -1), columns=groups)
    assert load(frame).images is None
    assert load(frame, image_shape=(16, 16)).images.shape == (16, 16)
    assert load(frame.set_axis([f"{n // 16}x{n % 16}" for n in range(256)], axis=1)).images.size


def test_noise_spectra_and_counts_are_not_pictures():
    random = np.random.default_rng(1)
    noise = random.normal(size=(50, 1024))
    for rows in (noise, noise.cumsum(axis=1), COUNTS[:256].T, np.zeros((5, 64))):
        assert find_pictures(rows) == []


def test_grey_stored_by_columns_is_not_colour_and_doubt_shows_nothing(monkeypatch):
    faces = gaussian_filter(np.random.default_rng(1).normal(size=(300, 60, 40)), (0, 3, 3))
    stored = (faces + faces[:, :, ::-1] + np.linspace(0, 1, 60)[:, None]).reshape(
        300, -1, order="F"
    )
    assert load(stored).read_options.image_shape == (60, 40)
    rivals = [Picture((60, 40), "columns"), Picture((40, 20, 3), "rows")]
    monkeypatch.setattr("manifold_core.data.infer.pictures.find_pictures", lambda *_: rivals)
    data = load(stored)
    assert data.images is None
    assert [load(stored, **changes).images.shape for _, changes in data.notes[-1].choices] == [
        (60, 40),
        (40, 20, 3),
    ]


@pytest.mark.parametrize("text", ["28", "28x", "0x5", "-4x4", "4x4x2", "2.5x4", "large"])
def test_a_shape_that_cannot_be_parsed(text):
    with pytest.raises(SettingError, match="such as 28x20"):
        shape_from(text)
