"""Further rows, read against a fitted data set."""

import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from manifold_core.data.files import zipped
from manifold_core.data.further import load_further, read_further
from manifold_core.data.load import ReadOptions, load, read
from manifold_core.errors import DataError

NAMED = "name,bill length,mass,kind\na,1.5,10,x\nb,,20,x\nc,2.5,90,y\nd,9.5,70,y\n"
UNNAMED = "1.5,10,x\n2.5,20,x\n3.5,90,y\n9.5,70,y\n"
GENES = "gene,s1,s2,s3\nTP53,1.5,2,3\nMYC,4.5,5,1\nEGFR,7,8.5,2\n"
YEARS = "country,1990,1995,2010\na,5.5,1,3\nb,2.5,9,4\n"


def further(fitted, new):
    return read_further(new.encode(), "b.csv", read(fitted.encode(), "a.csv").dataset)


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


@pytest.mark.parametrize(
    ("fitted", "new", "expected"),
    [
        (NAMED, "mass,extra,Bill_Length\n5,0,6.5\n", [[6.5, 5]]),
        (NAMED, "bill length;mass\n6,5;1\n7,5;2\n8,5;3\n", [[6.5, 1], [7.5, 2], [8.5, 3]]),
        (NAMED, "name,bill length,mass\nz,,5\n", [[2.5, 5]]),
        (NAMED, "bill length,mass\n100,\n200,1000\n", [[100, 45], [200, 1000]]),
        (UNNAMED, "6.5,5\n", [[6.5, 5]]),
        (UNNAMED, "6.5,5,y\n", [[6.5, 5]]),
        (UNNAMED, "6.5,,y\n", [[6.5, 45]]),
        (GENES, "gene,new\nMYC,2\nEGFR,3\nTP53,1\nKRAS,9\n", [[1, 2, 3]]),
        (GENES, "name,EGFR,MYC,TP53\nnew,3,2,1\n", [[1, 2, 3]]),
        (YEARS, "2010,1990,1995\n3,1,2\n", [[1, 2, 3]]),
    ],
)
def test_matching(fitted, new, expected):
    assert further(fitted, new).X.tolist() == expected


def test_names_and_labels_come_along():
    data = further(NAMED, "kind,name,mass,bill length\ny,007,5,6.5\n")
    assert (data.sample_names, list(data.labels)) == (["007"], ["y"])


@pytest.mark.parametrize(
    ("fitted", "new", "cause"),
    [
        (NAMED, "name,mass\nz,5\n", 'lack 1 column .*"bill length"'),
        (NAMED, "6.5,5\n", "no header"),
        (UNNAMED, "1.5,2.5,7.5,0.5\n", "4 columns of numbers"),
        (UNNAMED, "1.5,2.5,7.5,0.5\n3.5,1.5,2.5,9.5\n", "4 columns of numbers"),
    ],
)
def test_rows_that_do_not_match(fitted, new, cause):
    with pytest.raises(DataError, match=cause):
        further(fitted, new)


def test_a_vector_is_one_row():
    X = np.random.default_rng(0).normal(size=(9, 4))
    assert np.array_equal(read_further(npy(X[3]), "b.npy", read(npy(X), "a.npy").dataset).X, X[3:4])


def test_an_image_matches_by_size_whatever_the_pixel_order(shared_data):
    faces = load(shared_data / "ORL.mat")
    picture = faces.X[5][faces.images].astype(np.uint8)

    def png(pixels):
        file = io.BytesIO()
        Image.fromarray(pixels).save(file, "PNG")
        return file.getvalue()

    for content in (png(picture), png(np.dstack([picture] * 3)), npy(picture)):
        assert np.array_equal(read_further(content, "face", faces).X, faces.X[5:6])
    with pytest.raises(DataError, match="32 wide and 30 high"):
        read_further(png(picture[:30]), "face.png", faces)


def test_every_real_file_matches_itself(shared_data):
    labels = {"README.md", "metadata.tsv", "mouse_exp_design.csv"}
    for path in shared_data.iterdir():
        if path.name not in labels:
            fitted = load(path)
            assert np.array_equal(load_further(path, fitted).X, fitted.X), path.name


def test_further_rows_are_read_as_the_fitted_file_was():
    text = "имя~рост~вес\nАня~1.5~50\nОля~1.7~65\nЮля~1.6~70\n"
    options = ReadOptions(encoding="cp1251", separator="~")
    fitted = read(text.encode("cp1251"), "a.csv", options).dataset
    more = read_further("имя~вес~рост\nИра~60~1.8\n".encode("cp1251"), "b.csv", fitted)
    assert (more.X.tolist(), more.sample_names) == ([[1.8, 60]], ["Ира"])

    book = io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        for sheet, rows in ("Few", 3), ("Many", 9):
            pd.DataFrame({"a": np.arange(rows) / 7, "b": 0.5}).to_excel(writer, sheet_name=sheet)
    few = read(book.getvalue(), "a.xlsx", ReadOptions(sheet="Few")).dataset
    assert np.array_equal(read_further(book.getvalue(), "b.xlsx", few).X, few.X)


def test_a_further_image_takes_the_fitted_size_and_keeps_its_name():
    def png(level, side):
        file = io.BytesIO()
        Image.new("L", (side, side), level).save(file, "PNG")
        return file.getvalue()

    fitted = read(zipped([("a.png", png(1, 4)), ("b.png", png(2, 4))]), "a.zip").dataset
    more = read_further(png(9, 12), "new.png", fitted)
    assert (more.X.tolist(), more.sample_names) == ([[9] * 16], ["new.png"])


def test_further_rows_lie_as_the_fitted_ones_did():
    X = np.random.default_rng(0).normal(size=(4, 9))
    fitted = read(npy(X), "a.npy", ReadOptions(samples_in="columns")).dataset
    assert np.array_equal(read_further(npy(X[:, :4]), "b.npy", fitted).X, X[:, :4].T)
    assert np.array_equal(read_further(npy(X.T[:2]), "b.npy", fitted).X, X.T[:2])


def test_a_colour_stack_may_count_its_pictures_along_the_other_axis():
    stack = np.random.default_rng(0).random((5, 6, 6, 3))
    fitted = read(npy(stack), "a.npy").dataset
    more = read_further(npy(np.moveaxis(stack[:2], 0, -1)), "b.npy", fitted)
    assert np.array_equal(more.X, fitted.X[:2])
