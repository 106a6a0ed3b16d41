"""The formats that researchers bring, each read by its own rules."""

import gzip
import io
import json
import struct
from types import SimpleNamespace

import h5py
import imagecodecs
import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.io
import tifffile
from PIL import Image
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

from manifold_core.data import limits
from manifold_core.data.attempt import data_and_labels
from manifold_core.data.files import zipped
from manifold_core.data.further import read_further
from manifold_core.data.load import ReadOptions, load, read
from manifold_core.errors import DataError

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(6, 30)).round(3)
COUNTS = RANDOM.poisson(1, (8, 5))
CELLS, GENES = [f"AAC{n}-1" for n in range(8)], ["CD3E", "LYZ", "MS4A1", "NKG7", "CD4_TotalSeq"]
KINDS = ["Gene Expression"] * 4 + ["Antibody Capture"]


def data_of(content, name="file", labels=None, **options):
    content = content.encode() if isinstance(content, str) else content
    return read(content, name, ReadOptions(**options), labels).dataset


def saved(write, *args, **keywords):
    file = io.BytesIO()
    write(file, *args, **keywords)
    return file.getvalue()


def lines(rows, separator="\t"):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def hdf5(arrays, attributes=(), **keywords):
    file = io.BytesIO()
    with h5py.File(file, "w", **keywords) as root:
        root.update(arrays)
        for path in attributes:
            root[path].attrs.update(attributes[path])
    return file.getvalue()


def csr(path, values):
    return {
        f"{path}/{n}": getattr(sparse.csr_array(values), n) for n in ("data", "indices", "indptr")
    }


def test_gct_1_2_and_1_3():
    body = [[1000 + at, 7157 + at, *row] for at, row in enumerate(X.T)]
    old = "#1.2\n30\t6\n" + lines([["Name", "Description", *"abcdef"], *body])
    head = [
        ["id", "entrez", *"abcdef"],
        ["dose", "na", *[1, 10, 100] * 2],
        ["drug", "na", *"xxxyyy"],
    ]
    new = "#1.3\n30\t6\t1\t2\n" + lines(head + body)
    for data in map(data_of, (old, new, new.replace("\n", "\r\n"))):
        assert np.array_equal(data.X, X) and data.sample_names == list("abcdef")
        assert data.feature_names[0] == "1000"
    assert list(data.labels) == list("xxxyyy") and data.table["dose"].tolist() == [1, 10, 100] * 2
    with pytest.raises(DataError, match="announces 30 rows"):
        data_of("#1.3\n30\t6\t1\t2\n" + lines(head + body[:-1]))


def test_geo_characteristics_become_labels_in_whatever_order_they_stand():
    names = [f'"GSM{n}"' for n in range(6)]
    states = [f'"state: {state}"' for state in ["well"] * 3 + ["ill"] * 3]
    ages = [f'"age: {age}"' for age in range(30, 36)]
    head = '!Series_title\t"A study"\n\n' + lines(
        [
            ["!Sample_characteristics_ch1", *states[:5], ages[5]],
            ["!Sample_characteristics_ch1", *ages[:5], states[5]],
            ["!series_matrix_table_begin"],
            ['"ID_REF"', *names],
        ]
    )
    body, end = lines([at, *row] for at, row in enumerate(X.T)), "!series_matrix_table_end\n"
    data = data_of(gzip.compress((head + body + end).encode()), "GSE1_series_matrix.txt.gz")
    assert np.array_equal(data.X, X) and data.sample_names[5] == "GSM5"
    assert list(data.labels) == ["well"] * 3 + ["ill"] * 3 and data.table["age"][5] == 35
    for text, cause in (head + end, "no measurements"), (head + body, "cut short"):
        with pytest.raises(DataError, match=cause):
            data_of(text)


@pytest.mark.parametrize("separator", ["\t", ","])
def test_orange_declares_types_and_roles(separator):
    head = [["kind", "year", "q", "weight", "note"], ["d", "c", "continuous", "c", "string"]]
    body = [[at % 2, 2000 + at, X[at, 0], 1.5, f"n{at}"] for at in range(6)]
    data = data_of(lines([*head, ["class", "", "", "meta", "meta"], *body], separator))
    assert (data.feature_names, list(data.labels)) == (["year", "q"], [0, 1] * 3)
    assert data.sample_names == [f"n{at}" for at in range(6)]
    assert data_of(lines(head + body, separator)).X.shape == (6, 3)


@pytest.mark.parametrize("above", ["", "Yeast, 1998\n\n"])
def test_orange_has_its_samples_in_rows_even_if_they_are_genes(above):
    head = [["gene", *range(400, 430)], ["string", *"c" * 30], ["meta", *[""] * 30]]
    data = data_of(above + lines(head + [[f"YGR{at}00W", *row] for at, row in enumerate(X)]))
    assert np.array_equal(data.X, X) and len(data.notes) == bool(above)


def test_classes_called_c_and_d_are_not_orange():
    labels = "labels.csv", b"kind\nc\nc\nd\nc\nd\nd\n"
    assert "".join(data_of(saved(np.save, X), labels=labels).labels) == "ccdcdd"


def test_gctx_has_a_row_for_each_sample_whatever_describes_the_genes():
    genes = {"0/META/ROW/id": [f"g{at}" for at in range(30)], "0/META/ROW/set": list("pq") * 15}
    samples = {"0/META/COL/id": list("abcdef"), "0/META/COL/drug": list("xxxyyy")}
    for about, labels in (samples, list("xxxyyy")), ({"0/META/COL/id": list("abcdef")}, None):
        data = data_of(hdf5({"0/DATA/0/matrix": X} | genes | about))
        assert np.array_equal(data.X, X) and data.sample_names == list("abcdef")
        assert data.feature_names[29] == "g29" and np.array_equal(data.labels, labels)


@pytest.mark.parametrize("first", ["", "6 30\n"])
def test_word_vectors_keep_every_word(first):
    words = ["the", '"', "#", ",", '"so', "NA"]
    text = first + lines(([word, *row] for word, row in zip(words, X, strict=True)), " ")
    data = data_of(text, "words.txt")
    assert np.array_equal(data.X, X) and data.sample_names == words
    with pytest.raises(DataError, match="announces 7 words"):
        data_of("7 30\n" + text.removeprefix(first))


def test_vectors_of_numbered_nodes_and_a_matrix_under_its_size():
    nodes = data_of("6 30\n" + lines(([7 * at, *row] for at, row in enumerate(X)), " "))
    assert np.array_equal(nodes.X, X) and nodes.sample_names[2] == "14"
    assert np.array_equal(data_of("6 30\n" + lines(X, " ")).X, X)


def test_libsvm_and_further_rows_that_leave_out_the_last_feature():
    file = io.BytesIO()
    dump_svmlight_file(X, [1, -1] * 3, file, zero_based=False)
    data = data_of(file.getvalue())
    assert np.array_equal(data.X, X) and list(data.labels) == [1, -1] * 3
    assert read_further(b"1 2:5 3:1\n", "more", data).X.tolist() == [[0, 5, 1] + [0] * 27]


def test_idx_pictures_with_their_labels():
    random = np.random.default_rng(1)
    pictures = random.integers(0, 256, (7, 5, 5), np.uint8)
    content = gzip.compress(struct.pack(">4I", 0x803, 7, 5, 5) + pictures.tobytes())
    data = data_of(content, labels=("l", struct.pack(">2I", 0x801, 7) + bytes([0, 1] * 3 + [1])))
    assert np.array_equal(data.X[:, data.images], pictures) and data.labels.tolist()[-2:] == [1, 1]


def test_json_records_lines_and_columns():
    records = [
        {"id": f"{at:03}", "m": {"a": row[0]}, "v": row[1:]} for at, row in enumerate(X.tolist())
    ]
    frame = pd.DataFrame(X).add_prefix("v")
    texts = [
        json.dumps(records),
        json.dumps({"rows": records}),
        "\n".join(map(json.dumps, records)),
    ]
    for data in map(data_of, texts):
        assert data.sample_names[1] == "001"
        assert np.array_equal(data.table["m.a"], X[:, 0]) and np.array_equal(
            data.table["v_0"], X[:, 1]
        )
        assert np.array_equal(data.X, X[:, 1:]) and data.label_name == "m.a"
    for orient in ("values", "split", "columns"):
        np.testing.assert_allclose(data_of(frame.to_json(orient=orient)).X, X)


def test_json_records_are_samples_and_their_key_can_be_chosen():
    genes = [{"gene": f"ENSG{at:011}", "a": row[0], "b": row[1]} for at, row in enumerate(X)]
    text = json.dumps({"links": [{"weight": 0.5}] * 9, "nodes": genes})
    assert data_of(text).read_options.variable == "links"
    assert np.array_equal(data_of(text, variable="nodes").X, X[:, :2])
    with pytest.raises(DataError, match='"shape" are nested'):
        data_of(json.dumps([{"shape": [[1, 2], [3]]}]))


def test_json_keys_beside_the_records_are_named_as_skipped():
    rows = [{"a": row[0], "b": row[1]} for row in X]
    data = data_of(json.dumps({"source": "lab", "rows": rows, "classes": ["x", "y"]}))
    assert np.array_equal(data.X, X[:, :2])
    assert 'Did not read "source" and "classes": not a list of records.' in data.notes


def trio(prefix=""):
    features = lines(zip(range(5), GENES, KINDS, strict=True))
    return [
        (
            f"{prefix}matrix.mtx.gz",
            gzip.compress(saved(scipy.io.mmwrite, sparse.coo_array(COUNTS.T))),
        ),
        (f"{prefix}barcodes.tsv", "\n".join(CELLS).encode()),
        (f"{prefix}features.tsv.gz", gzip.compress(features.encode())),
    ]


def test_10x_as_hdf5_a_folder_a_zip_or_three_uploads(tmp_path):
    for name, content in trio("GSM1_"):
        (tmp_path / name).write_bytes(content)
    named = {
        "barcodes": CELLS,
        "features/name": GENES,
        "features/feature_type": KINDS,
        "shape": [5, 8],
    }
    content = hdf5(csr("matrix", COUNTS) | {f"matrix/{name}": named[name] for name in named})
    labels = ("types.csv", lines(zip(CELLS[::-1], "aabbaabb", strict=True), ",").encode())
    uploaded, found = data_and_labels([labels, *trio()])
    assert "".join(uploaded.with_labels(found).reading.dataset.labels) == "bbaabbaa"
    for data in (
        data_of(content),
        load(tmp_path),
        load(tmp_path / "GSM1_matrix.mtx.gz"),
        data_of(zipped(trio("out/")), "a.zip"),
        uploaded.reading.dataset,
    ):
        assert np.array_equal(data.X, COUNTS[:, :4])
        assert (data.sample_names, data.feature_names) == (CELLS, GENES[:4])
        assert any("Antibody Capture" in note for note in data.notes)
    assert np.array_equal(data_of(content, variable="Antibody Capture").X, COUNTS[:, 4:])
    with pytest.raises(DataError, match="needs one barcodes"):
        data_of(zipped(trio()[::2]))


def test_h5ad_in_the_numbered_encoding_offers_its_genes_and_coordinates():
    arrays = csr("X", COUNTS) | {"obsm/keys": ["X_pca", "X_umap"]}
    arrays |= {
        "obsm/item_0": np.where(COUNTS[:, :3] > 2, np.nan, 1.5),
        "obsm/item_1": COUNTS[:, :2],
    }
    arrays |= {"obs/columns": ["", "a/b"], "obs/column_0": CELLS, "obs/column_1": list("xy") * 4}
    arrays |= {
        "var/columns": [""],
        "var/column_0/codes": range(5),
        "var/column_0/categories": GENES,
    }
    attributes = {"obs": {"df:index": 0}, "var": {"df:index": 0}, "X": {"shape": COUNTS.shape}}
    content = hdf5(arrays, attributes | {"obsm": {"encoding-version": "0.2.0"}})
    whole = data_of(content)
    assert np.array_equal(whole.X, COUNTS) and whole.all_features is None
    assert (whole.feature_names, whole.sample_names, whole.label_name) == (GENES, CELLS, "a/b")
    data = data_of(content, variable="obsm/X_pca", blanks="drop")
    assert 0 < len(data.X) < 8 and data.h5ad == content and data.all_features.names == GENES
    assert np.array_equal(data.all_features.values.toarray(), COUNTS[data.kept])
    assert np.array_equal(data.embeddings["X_umap"], COUNTS[data.kept, :2])


def test_a_sparse_matrix_over_the_limit_keeps_its_most_variable_features(monkeypatch):
    random = np.random.default_rng(1)
    counts = random.poisson(random.uniform(0, 3, 400), (50, 400))
    content = saved(sparse.save_npz, sparse.csc_array(counts))
    monkeypatch.setattr(limits, "MAX_CELLS", counts.size - 1)
    with pytest.raises(DataError, match="most_variable=399"):
        data_of(content)
    data = data_of(content, most_variable=20)
    best = np.sort(np.argsort(-np.log1p(counts).var(axis=0))[:20])
    assert np.array_equal(data.X, counts[:, best]) and sparse.issparse(data.all_features.values)
    assert np.array_equal(read_further(content, "more", data).X, data.X)
    few = saved(sparse.save_npz, sparse.csr_array(counts[:2]))
    assert np.array_equal(read_further(few, "more", data).X, data.X[:2])


def test_objects_in_memory():
    frame = pd.DataFrame(X[:, :3], list("uvwxyz"), list("abc")).assign(kind=list("ppqqqq"))
    data = load(frame)
    assert np.array_equal(data.X, X[:, :3]) and data.sample_names == list("uvwxyz")
    assert list(data.labels) == list("ppqqqq")
    counted = np.c_[np.arange(8), COUNTS]
    for array in (counted, counted.tolist(), sparse.csr_matrix(counted)):
        assert np.array_equal(load(array).X, counted)
    assert np.array_equal(load(np.ma.masked_greater(X, 1.5)).filled, X > 1.5)
    assert not np.shares_memory(load(X).X, X)
    obs = pd.DataFrame({"leiden": pd.Categorical(list("0101") * 2)}, CELLS)
    cells = SimpleNamespace(
        X=sparse.csr_matrix(COUNTS), obs=obs, var_names=GENES, obsm={"X_pca": COUNTS[:, :2]}
    )
    data = load(cells, variable="obsm/X_pca")
    assert (data.X.shape, data.label_name, data.all_features.names) == ((8, 2), "leiden", GENES)


def test_a_cube_gives_its_pixels_when_a_map_says_so():
    random = np.random.default_rng(1)
    cube, classes = random.integers(0, 999, (6, 5, 9)), random.integers(0, 4, (6, 5))
    alone, key = saved(scipy.io.savemat, {"c": cube}), saved(scipy.io.savemat, {"gt": classes})
    for data in (
        data_of(alone, labels=("gt.mat", key)),
        data_of(saved(np.savez, c=cube, gt=classes)),
    ):
        assert np.array_equal(data.X, cube.reshape(30, 9))
        assert list(data.labels) == [str(one or "(blank)") for one in classes.ravel()]
    assert "samples_in='pixels'" in data_of(alone).notes[0]
    assert np.array_equal(data_of(alone, samples_in="pixels").X, cube.reshape(30, 9))


def test_a_cube_as_a_tiff_with_a_map_of_floats_or_of_another_size():
    random = np.random.default_rng(1)
    cube, classes = random.integers(0, 999, (6, 5, 9), np.uint16), random.integers(0, 4, (6, 5))
    tiff = saved(tifffile.imwrite, cube, photometric="minisblack", planarconfig="contig")
    for content in (tiff, saved(np.save, cube)):
        data = data_of(content, labels=("gt.npy", saved(np.save, classes.astype(float))))
        assert np.array_equal(data.X, cube.reshape(30, 9))
        assert list(data.labels) == [str(one or "(blank)") for one in classes.ravel()]
        with pytest.raises(DataError, match="is 5 × 6, but the cube's image is 6 × 5"):
            data_of(content, labels=("gt.npy", saved(np.save, classes.T)))
    assert np.array_equal(read_further(saved(np.save, cube), "more", data).X, data.X)


def test_a_stack_of_pictures_with_one_hot_labels_is_no_cube():
    stack = np.random.default_rng(1).random((6, 3, 4))
    data = data_of(saved(np.savez, X=stack, y=np.eye(3, dtype=int)[[0, 1, 2] * 2]))
    assert np.array_equal(data.X[:, data.images], stack) and list(data.labels) == [0, 1, 2] * 2


def test_a_table_of_distances_whole_or_half():
    D = np.abs(np.subtract.outer(X[:, 0], X[:, 0])).round(3)
    frame = pd.DataFrame(D, list("abcdef"), list("abcdef"))
    half = frame.where(np.tri(6, dtype=bool))
    for text in (
        frame.to_csv(),
        half.to_csv(),
        frame[list("fedcba")].to_csv(),
        frame.to_csv(index=False),
        frame.assign(k=list("xxxyyy")).to_csv(),
    ):
        data = data_of(text)
        assert data.distances and np.array_equal(data.X, D) and not data.mixed_units
        assert data.sample_names == list("abcdef")
    assert load(D).distances and not data_of(frame.to_csv(), distances=False).distances
    assert not load((D > 0.5) * 1.0).distances
    with pytest.raises(DataError, match="symmetric"):
        load(D + np.tri(6), distances=True)


def pictures_of(arrays, write):
    return data_of(zipped((f"{at}.img", write(array)) for at, array in enumerate(arrays)))


def test_every_bit_page_and_channel_of_an_image_is_used():
    random = np.random.default_rng(1)
    deep = random.integers(0, 2**16, (4, 6, 5, 3), np.uint16)
    for write in (imagecodecs.png_encode, lambda a: saved(tifffile.imwrite, a, compression="lzw")):
        data = pictures_of(deep, write)
        assert np.array_equal(data.X[:, data.images], deep)
    planes = random.normal(size=(4, 5, 6, 7))
    data = pictures_of(
        planes, lambda array: saved(tifffile.imwrite, array, metadata={"axes": "CYX"})
    )
    assert np.array_equal(data.X, planes.reshape(4, -1)) and "all 5 pages" in data.notes[0]
    stack = data_of(saved(tifffile.imwrite, planes[0]), "stack.tif")
    assert np.array_equal(stack.X[:, stack.images], planes[0])
    first, *rest = map(Image.fromarray, (deep[..., 0] >> 8).astype(np.uint8))
    assert np.array_equal(
        data_of(saved(first.save, "GIF", append_images=rest, save_all=True)).X,
        (deep[..., 0] >> 8).reshape(4, -1),
    )


@pytest.mark.parametrize(("kind", "top"), [(np.uint8, 256), (np.uint16, 4000)])
def test_a_fourth_channel_is_a_measurement_unless_it_is_a_mask(kind, top):
    channels = np.random.default_rng(1).integers(0, top, (4, 16, 15, 4), kind)
    data = pictures_of(channels, lambda array: saved(tifffile.imwrite, array))
    assert np.array_equal(data.X, channels.transpose(0, 3, 1, 2).reshape(4, -1))
    channels[..., 3] = np.iinfo(kind).max
    data = pictures_of(channels, lambda array: saved(tifffile.imwrite, array))
    assert np.array_equal(data.X[:, data.images], channels[..., :3])


@pytest.mark.parametrize(
    ("encoding", "classes", "given"),
    [
        ("utf-8", ["Möwe", "猫"], None),
        ("cp437", ["Käfer", "Möwe"], None),
        ("gbk", ["北京市", "上海市"], None),
        ("cp866", ["кошка", "собака"], "cp866"),
    ],
)
def test_names_in_a_zip_that_does_not_mark_their_encoding(encoding, classes, given):
    picture = saved(Image.new("L", (4, 4)).save, "PNG")
    names = [name.encode(encoding) for name in classes]
    stand_ins = [sign * len(name) for sign, name in zip("QZ", names, strict=True)]
    content = zipped((f"{folder}/{at}.png", picture) for folder in stand_ins for at in range(2))
    for stand_in, name in zip(stand_ins, names, strict=True):
        content = content.replace(stand_in.encode() + b"/", name + b"/")
    assert set(data_of(content, encoding=given).labels) == set(classes)


def test_merged_cells_label_each_of_their_rows():
    book = openpyxl.Workbook()
    for row in [["A title"], [None, "kind", "a", "b"], *([None, None, *row[:2]] for row in X)]:
        book.active.append(row)
    for cell, cells, kind in ("B3", "B3:B5", "x"), ("B6", "B6:B8", "y"):
        book.active[cell] = kind
        book.active.merge_cells(cells)
    book.active.merge_cells("A1:D1")
    data = data_of(saved(book.save))
    assert list(data.labels) == list("xxxyyy") and np.array_equal(data.X, X[:, :2])


def test_several_labels_in_libsvm_are_one_class():
    data = data_of("0,3 1:0.5 2:1\n1 2:2\n 1:3\n0,3 1:4\n")
    assert data.X.tolist() == [[0.5, 1], [0, 2], [3, 0], [4, 0]]
    assert list(data.labels) == ["0,3", "1", "(blank)", "0,3"]


@pytest.mark.parametrize(
    "rows",
    ["1,2,'x\ty',{2}\n{0 3, 2 z}, {0.5}", "1\t2\t'x\ty'\n3 \t0\tz\t", "1,\t2\t,'x\ty'\n3,0,z"],
)
def test_arff_with_weights_or_tabs(rows):
    head = "@relation\tr\n@attribute\ta\treal\n@attribute b real\n@attribute\tclass\t{z,'x\ty'}\n"
    data = data_of(f"{head}@data\n{rows}\n")
    assert data.X.tolist() == [[1, 2], [3, 0]] and list(data.labels) == ["x\ty", "z"]


@pytest.mark.parametrize("codes", ["A A B B B A", "0 0 1 1 1 0", "p\tp q q q p", "1 1 2 2 2 1"])
def test_a_cls_file_labels_the_samples(codes):
    labels = "a.cls", f"6 2 1\r\n# A B\r\n{codes}\r\n".encode()
    data, found = data_and_labels([labels, ("a.npy", saved(np.save, X.T))])
    data = data.with_labels(found).reading.dataset
    assert np.array_equal(data.X, X) and list(data.labels) == list("AABBBA")


def test_a_cls_file_of_quantities_in_another_order_or_cut_short():
    def labelled(text):
        return data_of(saved(np.save, X), labels=("a.cls", text.encode()))

    assert labelled("#numeric\n#Dose\n0.5 1 2 3 4 5\n").labels.tolist() == [0.5, 1, 2, 3, 4, 5]
    data = labelled("6 2 1\n#A B\n1 1 1 0 0 0\n")
    assert list(data.labels) == list("BBBAAA") and any("GSEA" in note for note in data.notes)
    with pytest.raises(DataError, match="5 samples in 2 classes"):
        labelled("6 2 1\n#A B\n1 1 1 0 0\n")
    with pytest.raises(DataError, match="holds only labels"):
        data_of("2 2 1\n# A B\n0 1\n")


@pytest.mark.parametrize("ink", [0, 255])
def test_ink_on_a_transparent_ground_stays_visible(ink):
    random = np.random.default_rng(1)
    drawn = random.random((4, 6, 5)) < 0.5
    layers = np.stack([np.full(drawn.shape, ink)] * 3 + [255 * drawn], axis=-1).astype(np.uint8)
    data = pictures_of(layers, lambda array: saved(Image.fromarray(array).save, "PNG"))
    assert np.array_equal(data.X[:, data.images], np.where(drawn, ink, 128))


def test_hdf5_behind_a_user_block_and_arff_with_comments():
    assert np.array_equal(data_of(hdf5({"X": X}, userblock_size=1024), "a.h5").X, X)
    text = "@relation r\n@attribute a real % cm\n@attribute class {x,'5%'} % k\n"
    text += "@data\n1,x % one\n2,'5%'"
    assert list(data_of(text).labels) == ["x", "5%"]


@pytest.mark.parametrize(
    ("start", "name"),
    [
        ("# made\no cube\nv 1 2 3\nv 2 3 4\nf 1 2 3\n", "OBJ mesh"),
        ("ply\nformat ascii 1.0\n1 2 3\n", "mesh"),
        ("OFF\n3 1 0\n1 2 3\n", "mesh"),
        ("^SERIES = GSE1\n", "SOFT"),
        ('{"matrix_type": "sparse", "rows": [{"id": 1}], "columns": [], "data": []}', "BIOM"),
        (hdf5({"observation/matrix/data": X}), "BIOM"),
        ("HEADER RECORD*******LIBRARY HEADER RECORD!!!!!!!", "SAS"),
        (b"2 3\nthe " + np.float32([0.5, 1, 2]).tobytes(), "binary word2vec"),
        (struct.pack("<2i", 793712314, 12), "fastText"),
        (zipped([("a.zarr/.zgroup", b"{}"), ("a.zarr/X/0.0", b"1")]), "Zarr"),
    ],
)
def test_other_formats_are_refused_by_name(start, name):
    with pytest.raises(DataError, match=name):
        data_of(start)
