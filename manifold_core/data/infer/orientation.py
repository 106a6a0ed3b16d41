"""Whether samples lie in rows or in columns. Only strong evidence turns a table."""

import re
from collections import Counter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from manifold_core.data import limits
from manifold_core.data.cells import is_number
from manifold_core.data.infer.pictures import find_pictures
from manifold_core.data.matrix import spread_ratio, text_of
from manifold_core.data.parsed import Parsed
from manifold_core.wording import counted, quoted

_FEATURE_HEADER = re.compile(
    r"(?i)#?(ensembl|entrez|hgnc|hugo)?[ _.]?(gene|probe|probeset|transcript|protein|feature"
    r"|metabolite|otu|asv|mirna|peak|variable)s?[ _.]?(id|name|symbol)?s?|id_ref|hugo_symbol"
)
_GENE_ID = re.compile(
    r"ENS[A-Z]*[GTP]\d{6}|\w+_at$|ILMN_\d|[NX][MR]_\d|FBgn\d|WBGene|AT[1-5]G\d|cg\d{8}"
    r"|Y[A-P][LR]\d{3}[WC]|hsa-|(?i:gene|probe|otu|transcript)[ _.-]?\d"
)
_GENE_SYMBOL = re.compile(
    r"(?i)(RP[LS]\d+|MT-\w+|ZNF\d+|ZFP\d+|SLC\d+A\d+|ABC[A-G]\d+|COL\d+A\d|TMEM\d+|CYP\d\w+|C\d+orf\d+"
    r"|ACTB|GAPDH|TP53|BRCA\d|EGFR|MYC|KRAS|PTEN|A1BG|A2M|SEPT\d+|MARCH\d+|CD\d+[A-Z]|\w+Rik)$"
)
_SAMPLE_NAME = re.compile(
    r"(?i)(sample|patient|subject|donor|cell|mouse|ctrl|control|treated|tumou?r|normal|wt|ko)"
    r"[ _.-]?[a-z]?\d|.*rep[ _.-]?\d+$|GS[M]\d|[SED]RR\d|TCGA[-.]|GTEX[-.]"
    r"|.*[ACGT]{12}|.*\.(bam|cel)$"
)
_STATISTIC = re.compile(r"(?i)(adj.)?p.?(val|adj)|fdr|log2?.?(fc|fold)")
ABOUT_GENES = {"start", "end", "length", "chr", "chromosome", "strand", "entrez_gene_id"}


class Evidence(NamedTuple):
    """What speaks for samples in columns."""

    reason: str = ""
    strong: bool = False


def _mostly(pattern: re.Pattern[str], names: list[str]) -> bool:
    some = names[:: max(1, len(names) // 500)]
    return 2 * sum(pattern.match(name) is not None for name in some) > len(some)


def names_column(table: pd.DataFrame, named: bool) -> str | None:
    """The column that names the rows: one of gene identifiers, or else perhaps the first."""
    for name in table.select_dtypes(exclude="number").columns[:5]:
        if _mostly(_GENE_ID, text_of(table[name][:50]).tolist()):
            return name
    first = table.iloc[:, 0]
    title = str(first.name)
    if first.dtype.kind not in "iuf":
        cells = text_of(first[:50])
        words = 2 * sum(map(is_number, cells)) <= len(cells) or cells[0].startswith("00")
        return title if words else None
    titled = title in ("Column 1", "Unnamed: 0") or _FEATURE_HEADER.fullmatch(title)
    counts = len(first) > 2 and bool((first.diff()[1:] == 1).all())
    return title if first.dtype.kind in "iu" and (counts or (named and titled)) else None


def _fits(labels: pd.DataFrame | None, count: int) -> bool:
    return labels is not None and len(labels) - count in (0, 1)


def table_evidence(parsed: Parsed, labels: pd.DataFrame | None) -> Evidence:
    """It takes two independent signs to turn a table. With one, turning is only offered."""
    table = parsed.table
    title = names_column(table, parsed.named)
    rows = text_of(table[title]).tolist() if title else []
    numeric = table.select_dtypes("number").columns.tolist()
    columns = [name for name in numeric if name != title and name.lower() not in ABOUT_GENES]
    if len(columns) < 2 or _fits(labels, len(table)):
        return Evidence()
    if labels is not None:
        known = set(map(str, labels.to_numpy().ravel().tolist()))
        by_name = sum(name in known for name in columns) > len(columns) / 2
        if by_name or (len(columns) > 5 and _fits(labels, len(columns)) and not known & set(rows)):
            return Evidence("the labels file has a row for each column", True)
    if len(columns) == table.shape[1] and not parsed.named and table.size < limits.LARGE_CELLS:
        return _picture_evidence(table.to_numpy(np.float64)) or Evidence()
    about_samples = _mostly(_SAMPLE_NAME, rows) or _mostly(_GENE_ID, columns)
    if not parsed.named or about_samples:
        return Evidence()
    if 2 * len(set(rows)) <= len(table):
        return Evidence("the columns are named like samples" * _mostly(_SAMPLE_NAME, columns))

    some = rows[:: 1 + len(rows) // 5000]
    symbols = sum(_GENE_SYMBOL.match(name) is not None for name in some) >= max(3, len(some) / 200)
    replicates = _in_replicates(columns) and len(table) >= max(200, 5 * len(columns))
    many = len(columns) >= 20 and len(table) >= 1000
    named = {
        "the rows are named like genes": symbols or _mostly(_GENE_ID, rows),
        f"the columns have names such as {quoted(columns[-1])}": _mostly(_SAMPLE_NAME, columns),
        f"the rows' names are in {quoted(title)}": _FEATURE_HEADER.fullmatch(title or ""),
        "the columns are named like groups of replicates": replicates and many,
    }
    signs = [sign for sign, found in named.items() if found]
    if not (signs or replicates or (len(table) >= 1000 and len(columns) >= 6)):
        return Evidence()
    values = table[columns].iloc[:: max(1, len(table) // 2000)].to_numpy(float, na_value=np.nan)
    ratio = spread_ratio(values)
    if ratio <= 10 and _agreement(values) >= 0.3:
        signs.append("the values rise and fall together, on one scale")
    # A table about genes, with statistics or a class for each, has genes as its samples.
    after = table.iloc[:, table.columns.get_loc(columns[0]) :].select_dtypes(exclude="number")
    classed = after.shape[1] == 1 and after.iloc[:, 0].nunique() <= 20
    classed &= not _mostly(_SAMPLE_NAME, columns)
    about_genes = classed or any(map(_STATISTIC.match, columns)) or ratio > 100
    return Evidence(" and ".join(signs[:2]), len(signs) > 1 and not about_genes)


def _in_replicates(names: list[str]) -> bool:
    """Whether names run A1, A2, B1, B2: several groups, each numbered."""
    stems = Counter(match[1] for name in names if (match := re.fullmatch(r"(.*\D)\d+", name)))
    groups = [size for size in stems.values() if size > 1]
    return len(groups) > 1 and sum(groups) >= 0.7 * len(names)


def _agreement(values: NDArray[Any]) -> float:
    """The median rank correlation of columns: high where each row has a level of its own."""
    ranks = pd.DataFrame(values[:, :: max(1, values.shape[1] // 30)]).rank()
    correlations = ranks.corr().to_numpy()[np.triu_indices(ranks.shape[1], 1)]
    return float(np.median(np.nan_to_num(correlations)))


def _picture_evidence(array: NDArray[Any]) -> Evidence | None:
    if find_pictures(array):
        return Evidence()
    # A few columns that look like pictures are more likely the coordinates of a grid.
    in_columns = array.shape[1] >= 16 and find_pictures(array.T)
    return Evidence("each column forms a picture", True) if in_columns else None


def array_evidence(
    array: NDArray[Any], vectors: dict[str, Any], labels: pd.DataFrame | None, matlab: bool
) -> Evidence:
    first, last = array.shape[0], array.shape[-1]
    # Repeated values make a vector one of classes; names could be those of features.
    classes = {len(v): name for name, v in vectors.items() if len(pd.unique(v)) <= len(v) / 2}
    if first != last and (_fits(labels, first) or first in classes):
        return Evidence()
    if first != last and (_fits(labels, last) or last in classes):
        holder = quoted(classes[last]) if last in classes else "the labels file"
        return Evidence(f"{holder} has a value for each column", True)
    if array.ndim > 2:
        sides = [side for side in array.shape if side != 3]
        square_first = len(sides) == 3 and sides[0] == sides[1] != sides[2]
        square_last = len(sides) == 3 and sides[0] != sides[1] == sides[2]
        counts = (square_first or (matlab and not square_last)) and array.shape[3:] != (3,)
        return Evidence("the last axis counts the pictures" * counts, counts)
    if evidence := _picture_evidence(array):
        return evidence
    doubtful = (first <= 3 and last >= 10 * first) or (matlab and last > first)
    return Evidence(f"it has only {counted(first, 'row')} for {last:,} columns" * doubtful)
