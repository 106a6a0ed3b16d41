"""Text tables of genes that state their own layout: GCT with its CLS, and GEO's series matrix."""

import csv
import re

import numpy as np
import pandas as pd

from manifold_core.data.options import ReadOptions
from manifold_core.data.parsed import Parsed
from manifold_core.data.readers.layout import Layout, Rows, padded
from manifold_core.data.readers.text import as_utf8
from manifold_core.errors import DataError
from manifold_core.notes import warning
from manifold_core.wording import counted, quoted

GCT = re.compile(rb"#1\.[23]\s*\n\d+\s+\d+")
GEO = re.compile(rb'"?!(Series|Sample)_\w+"?\t')


def gct_layout(data: bytes) -> Layout:
    """Line 2 counts the genes and samples and, in version 1.3, the annotations of each."""
    genes, samples, *more = map(int, data[:1000].split(b"\n")[1].split())
    about_genes, about_samples = more or (1, 0)
    *head, body = data.split(b"\n", 3 + about_samples)
    names, *captions = _cells(head[2:])
    width = 1 + about_genes + samples
    if len(names) < width or any(names[width:]) or body.rstrip().count(b"\n") + 1 != genes:
        raise DataError(
            f"The GCT file announces {counted(genes, 'row')} and {counted(samples, 'sample')}, "
            "but its table has another size. It may be cut short."
        )
    declared = dict.fromkeys(range(1, 1 + about_genes), "other")
    captions = [padded(row, width) for row in captions]
    return Layout(2, len(head), width, names[:width], [], captions, declared, "columns")


def read_classes(content: bytes, options: ReadOptions) -> Parsed:
    """GenePattern's CLS: counts, the classes' names and a class for each sample; or quantities."""
    text = "\n".join(as_utf8(content, options.encoding)[0].decode().splitlines())
    counts, titles, rest = (text + "\n\n").split("\n", 2)
    if text.startswith("#numeric"):
        profiles = (part.partition("\n") for part in text.split("#")[2:])
        table = {name.strip(): np.array(values.split(), float) for name, _, values in profiles}
        return Parsed("CLS", pd.DataFrame(table))
    names, codes = titles.lstrip("# \t").split(), rest.split()
    seen = list(dict.fromkeys(codes))
    if len(codes) != int(counts.split()[0]) or len(seen) > len(names):
        raise DataError(
            f"The CLS file has {counted(len(codes), 'sample')} in {len(seen):,} classes, which "
            "is not what its first two lines announce."
        )
    # A class is given by its name, by its number from 0, or else in the order of first use.
    numbers = list(map(str, range(len(names))))
    keys = next(keys for keys in (names, numbers, seen) if set(seen) <= set(keys))
    notes: list[str] = []
    if keys is numbers and seen != sorted(seen, key=int):
        message = f"Class 0 is taken as {quoted(names[0])}, which GSEA would call class {seen[0]}."
        notes.append(warning("labels", message))
    classes = pd.DataFrame({"Class": codes})["Class"].map(dict(zip(keys, names, strict=False)))
    return Parsed("CLS", classes.to_frame(), notes=notes, declared={"Class": "text"})


def geo_layout(data: bytes) -> tuple[bytes, Layout]:
    """The file without its closing line, and the table with a caption for each characteristic."""
    begin, end = data.find(b"!series_matrix_table_begin"), data.rfind(b"\n!series_matrix_table_end")
    if min(begin, end) < 0:
        raise DataError("The GEO series matrix is cut short: its table does not end.")
    *head, header = data[: data.index(b"\n", data.index(b"\n", begin) + 1)].split(b"\n")
    if data.find(b"\n", begin) + len(header) + 1 >= end:
        raise DataError(
            "The GEO series matrix describes its samples, but holds no measurements. "
            "For sequencing data, GEO gives them in the supplementary files."
        )
    (names,) = _cells([header])
    found: dict[str, list[str]] = {}
    titles = []
    for key, *cells in filter(None, _cells(head[:-1])):
        if len(cells) != len(names) - 1 or not re.match("!Sample_(charac|title|source_name)", key):
            titles.append(key)
            continue
        # Samples need not list their characteristics in the same order.
        for at, cell in enumerate(cells):
            name, colon, value = cell.partition(": ")
            if not (colon and "characteristics" in key):
                name, value = key.removeprefix("!Sample_"), cell
            elif not key.endswith("ch1"):
                name = f"{name} ({key[-3:]})"
            if value:
                row = found.setdefault(name, [""] * len(cells))
                row[at] = f"{row[at]}; {value}" if row[at] else value
    order = sorted(found, key=lambda name: name.startswith(("title", "source_name")))
    captions = [[name, *found[name]] for name in order]
    layout = Layout(len(head), len(head) + 1, len(names), names, titles, captions, {}, "columns")
    return data[: end + 1], layout


def _cells(lines: list[bytes]) -> Rows:
    return [next(csv.reader([line.decode()], delimiter="\t"), []) for line in lines]
