"""A second file of labels."""

import io

import numpy as np
import pandas as pd
import pytest

from manifold_core.data.load import ReadOptions, read
from manifold_core.errors import DataError

NAMED = "name,a,b\ns-1,1.5,2\ns-2,2.5,7\ns-3,0.5,1\ns-4,4.5,30\n"
UNNAMED = "1.5,2\n2.5,7\n0.5,1\n4.5,30\n"


def joined(data, labels, **options):
    return read(data.encode(), "a.csv", ReadOptions(**options), ("b.csv", labels.encode())).dataset


@pytest.mark.parametrize(
    ("data", "labels"),
    [
        (NAMED, "sample,kind\ns-4,y\ns-2,x\ns-9,z\ns-3,y\ns-1,x\n"),
        (NAMED, "kind,sample\ny,S.4\nx,S.2\ny,S.3\nx,S.1\n"),
        (NAMED, "s-4,y\ns-2,x\ns-3,y\ns-1,x\n"),
        (NAMED, "s-4 y\ns-2 x\ns-3 y\ns-1 x\n"),
        (NAMED, "x\nx\ny\ny\n"),
        (NAMED.replace("s-", "").replace("name", "id"), "id,kind\n4,y\n2,x\n3,y\n1,x\n"),
        (UNNAMED, "kind\nx\nx\ny\ny\n"),
        (UNNAMED, "x,x,y,y\n"),
        (UNNAMED, ",x\n1,x\n2,x\n3,y\n4,y\n"),
    ],
)
def test_each_sample_gets_its_own_label(data, labels):
    result = joined(data, labels)
    assert list(result.labels) == list("xxyy") and result.X.shape == (4, 2)


def test_one_column_of_numbers_or_of_phrases():
    assert list(joined(UNNAMED, "0\n0\n7\n7\n").labels) == [0, 0, 7, 7]
    assert joined(UNNAMED, "New York\nSan Jose\nLas Vegas\nEl Paso\n").labels[0] == "New York"


def test_a_sample_without_a_row_is_kept_and_noted():
    result = joined(NAMED, "name,kind\ns-3,y\ns-1,x\ns-2,x\n")
    assert list(result.labels) == ["x", "x", "y", "(blank)"]
    assert any('no row for 1 sample: "s-4"' in note for note in result.notes)


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ("x\ny\n", "for 4 samples"),
        ("name,kind\np,x\nq,x\nr,y\nt,y\n", "do not match"),
        ("name,kind\ns-1,x\ns-1,y\ns-2,x\ns-3,y\ns-4,y\n", "different rows for the same name"),
        ("", "labels file cannot be used"),
    ],
)
def test_labels_that_do_not_fit(labels, cause):
    with pytest.raises(DataError, match=cause):
        joined(NAMED, labels)


VALUES = np.random.default_rng(0).normal(size=(20, 2)).round(3)
BARE = pd.DataFrame(VALUES).to_csv(index=False, header=False)
WORDS = [f"word{n}" for n in range(20)]


@pytest.mark.parametrize(
    ("ours", "theirs", "ids"),
    [
        ("mouse", "mouse", np.arange(20) ** 2 * 3 + 100),
        ("tag", "animal", np.arange(20) ** 2 * 3 + 100),
        ("patient_id", "ID", np.arange(1001, 1021)),
    ],
)
def test_numbers_join_in_any_column_and_are_no_feature(ours, theirs, ids):
    data = pd.DataFrame(VALUES, columns=["a", "b"]).assign(**{ours: ids})
    labels = pd.DataFrame({"group": list("xy") * 10, theirs: [*ids[:-1], 9999]})[::-1]
    result = joined(data.to_csv(index=False), labels.to_csv(index=False))
    assert np.array_equal(result.X, VALUES)
    assert list(result.labels) == [*"xy" * 9, "x", "(blank)"]


def test_row_numbers_from_0_and_from_1_do_not_shift_the_labels():
    labels = pd.DataFrame({"group": list("xy") * 10}, range(1, 21)).to_csv()
    assert (
        list(joined(pd.DataFrame(VALUES, columns=["a", "b"]).to_csv(), labels).labels)
        == list("xy") * 10
    )


def test_different_names_are_joined_by_order_only_when_asked():
    labels = "Name,group\nS1,x\nS2,x\nS3,y\nS4,y\n"
    with pytest.raises(DataError, match="join_by='order'"):
        joined(NAMED, labels)
    assert list(joined(NAMED, labels, join_by="order").labels) == list("xxyy")


def test_a_header_never_becomes_a_class_nor_is_dropped_unsaid():
    short = "\n".join(["tissue", *"abc" * 6, "a"])
    with pytest.raises(DataError, match="19 rows for 20 samples"):
        joined(BARE, short)
    assert joined(BARE, short, labels_header=False).labels[0] == "tissue"
    with pytest.raises(DataError, match="21 rows for 20 samples"):
        joined(BARE, "\n".join("abc" * 7))
    result = joined(BARE, "\n".join(["first", *WORDS]))
    assert result.sample_names == WORDS and any(
        '"first", is taken as a header' in n for n in result.notes
    )


@pytest.mark.parametrize(("word", "name"), [('"', '"'), (" ", "10"), ("", "10")])
def test_a_blank_line_or_a_quotation_mark_is_one_name(word, name):
    more = [word.upper() for word in WORDS]
    result = joined(BARE * 2, "\n".join([*WORDS[:9], word, *WORDS[10:], *more]))
    assert result.sample_names == [*WORDS[:9], name, *WORDS[10:], *more]


def test_the_labels_file_has_its_own_sheet():
    book = io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        pd.DataFrame(VALUES).to_excel(writer, sheet_name="Numbers")
        pd.DataFrame({"kind": list("xxyy")}).to_excel(writer, sheet_name="Design", index=False)
    options = ReadOptions(labels_sheet="Design")
    reading = read(NAMED.encode(), "a.csv", options, ("b.xlsx", book.getvalue()))
    assert list(reading.dataset.labels) == list("xxyy")


def test_a_rank_is_not_joined_to_row_numbers():
    data = pd.DataFrame(VALUES, columns=["a", "b"]).assign(rank=np.arange(20)[::-1])
    labels = pd.DataFrame({"group": list("xy") * 10}).to_csv()
    assert list(joined(data.to_csv(index=False), labels).labels) == list("xy") * 10


def test_a_rank_is_not_joined_to_numbered_labels():
    data = pd.DataFrame(VALUES, columns=["a", "b"]).assign(rank=np.arange(20, 0, -1))
    labels = pd.DataFrame({"n": range(1, 21), "group": list("xy") * 10}).to_csv(index=False)
    assert list(joined(data.to_csv(index=False), labels).labels) == list("xy") * 10


def test_a_quantity_is_the_label_and_its_header_is_no_sample():
    assert list(joined(UNNAMED, "glucose\n0.5\n1.5\n7.25\n2\n").labels) == [0.5, 1.5, 7.25, 2]
    assert list(joined(UNNAMED, ",x\n1,480\n2,75\n3,70\n4,91\n").labels) == [480, 75, 70, 91]
    with pytest.raises(DataError, match="3 rows for 4 samples"):
        joined(UNNAMED, "glucose\n0.5\n1.5\n7.25\n")


def test_labels_for_each_column_turn_the_table():
    text = pd.DataFrame(VALUES.T).to_csv(index=False, header=False) * 3
    result = joined(text, "\n".join("xy" * 10))
    assert np.array_equal(result.X, np.tile(VALUES, 3)) and list(result.labels) == list("xy") * 10
