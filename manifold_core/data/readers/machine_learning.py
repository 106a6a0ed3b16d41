"""The plain formats of machine learning: word vectors, libsvm and MNIST's idx."""

import io
import math
import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from manifold_core.data import limits
from manifold_core.data.dataset import Features
from manifold_core.data.options import ReadOptions
from manifold_core.data.parsed import Parsed
from manifold_core.data.readers import delimited
from manifold_core.data.readers.text import as_utf8
from manifold_core.data.readers.variables import parse_array, parse_matrix
from manifold_core.errors import DataError
from manifold_core.wording import counted

_IDX_TYPES = {8: "u1", 9: "i1", 11: ">i2", 12: ">i4", 13: ">f4", 14: ">f8"}


def read_words(content: bytes, options: ReadOptions) -> Parsed:
    """A word and its numbers on each line. The word may be any signs, quotation marks too."""
    data, encoding = as_utf8(content, options.encoding)
    lines = data.rstrip().splitlines()
    counts = re.fullmatch(rb"(\d+) (\d+) ?", lines[0])
    width = int(counts[2]) if counts else len(lines[0].split()) - 1
    lines = lines[bool(counts) :]
    if counts and len(lines[0].split()) != width + 1:
        return delimited.read(content, options)  # The size of a plain matrix, or a row of one.
    if counts and int(counts[1]) != len(lines):
        raise DataError(
            f"The first line announces {counted(int(counts[1]), 'word')}, but {len(lines):,} "
            "follow. Mend that line, or delete it if the file was cut on purpose."
        )
    limits.check_cells((len(lines), width))
    words, values = [], np.empty((len(lines), width))
    for at, line in enumerate(lines):
        word, *numbers = line.rstrip(b" ").rsplit(b" ", width)
        words.append(word.decode())
        try:
            values[at] = np.array(numbers, dtype=np.float64).reshape(width)
        except ValueError:
            number = at + 1 + bool(counts)
            raise DataError(f"Line {number:,} is not a word and {width:,} numbers.") from None
    parsed = parse_matrix("Word vectors", values, Word=words)
    return replace(parsed, options=ReadOptions(encoding=encoding))


def read_libsvm(content: bytes, options: ReadOptions) -> Parsed:
    from sklearn.datasets import load_svmlight_file

    source = io.BytesIO(content.removeprefix(b"\xef\xbb\xbf").replace(b"\r", b"\n"))
    try:
        X, labels, query = load_svmlight_file(source, query_id=True, multilabel=True)
    except ValueError as error:
        raise DataError(f"The file breaks the libsvm format: {error}") from None
    limits.check_columns(X.shape[1])
    y: list[Any] = [value for row in labels for value in row]
    if any(len(row) != 1 for row in labels):  # Each combination of labels is then a class.
        y = [",".join(f"{value:g}" for value in row) or None for row in labels]
    about = pd.DataFrame({"Label": y} | ({"qid": query} if len(query) == len(y) else {}))
    # Named by their indices, so that further rows match even if they leave out the last ones.
    first = 0 if re.search(rb"[ \t]0:", content) else 1
    matrix = Features([f"Feature {at + first}" for at in range(X.shape[1])], X)
    return Parsed("libsvm", about, matrix=matrix, declared={"Label": "label"})


def read_idx(content: bytes, options: ReadOptions) -> Parsed:
    shape = np.frombuffer(content, ">u4", content[3], 4).tolist()
    limits.check_cells(shape)
    values = np.frombuffer(content, _IDX_TYPES[content[2]], math.prod(shape), 4 + 4 * len(shape))
    return replace(
        parse_array("idx", values.reshape(shape)), options=ReadOptions(samples_in="rows")
    )
