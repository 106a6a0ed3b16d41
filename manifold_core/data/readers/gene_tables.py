"""Text tables of genes that state their own layout: GCT, and GEO's series matrix."""

import csv
import re

from manifold_core.data.readers.layout import Layout, Rows, padded
from manifold_core.errors import DataError
from manifold_core.wording import counted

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
