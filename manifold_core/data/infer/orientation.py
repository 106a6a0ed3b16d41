"""Whether samples lie in rows or in columns. Only strong evidence turns a table."""

import re
from collections import Counter
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from manifold_core.data import limits
from manifold_core.data.cells import is_number, text_of
from manifold_core.data.infer.blocks import like_named, restarts_of, sampled_numbers
from manifold_core.data.infer.pictures import find_pictures
from manifold_core.data.matrix import scale_ratio
from manifold_core.data.parsed import Parsed
from manifold_core.wording import counted, quoted

_FEATURE_HEADER = re.compile(
    r"(?i)#?(ensembl|entrez|hgnc|hugo)?[ _.]?(gene|probe|probeset|transcript|protein|feature"
    r"|metabolite|otu|asv|mirna|peak|variable)s?[ _.]?(id|name|symbol)?s?|id_ref|hugo_symbol"
)
_SPECTRAL_AXIS = re.compile(r"(?i)(wave ?(length|number)|raman ?shift|m/z|ppm)s?\b.*")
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
_ABOUT_GENES = {"start", "end", "length", "chr", "chromosome", "strand", "entrez_gene_id"}
# Values that differ by this factor are on different scales.
_OTHER_SCALE = 10
# The answers to a questionnaire agree as replicates do, but have no more values than this.
_MOST_RATINGS = 11


class Evidence(NamedTuple):
    """The reason to think that the samples are in columns, if there is one."""

    reason: str = ""
    strong: bool = False


def _mostly(pattern: re.Pattern[str], names: list[str]) -> bool:
    some = names[:: max(1, len(names) // 500)]
    return 2 * sum(pattern.match(name) is not None for name in some) > len(some)


def names_column(table: pd.DataFrame, named: bool) -> str | None:
    """The column that names the rows. Genes and wavelengths come before the first column."""
    texts = table.select_dtypes(exclude="number").columns[:5]
    for name in texts:
        if _mostly(_GENE_ID, text_of(table[name][:: 1 + len(table) // 50]).tolist()):
            return name
    for name in filter(_SPECTRAL_AXIS.fullmatch, table.columns[:2]):
        if table[name].dtype.kind in "iuf" and table[name].is_unique:
            return name
    first = table.iloc[:, 0]
    title = str(first.name)
    if first.dtype.kind not in "iuf":
        cells = text_of(first[:50])
        words = 2 * sum(map(is_number, cells)) <= len(cells) or cells[0].startswith("00")
        return title if words else None
    titled = title in ("Column 1", "Unnamed: 0") or _FEATURE_HEADER.fullmatch(title)
    counts = len(first) > 2 and bool((first.diff()[1:] == 1).all())
    if first.dtype.kind in "iu" and (counts or (named and titled)):
        return title
    return next(filter(_FEATURE_HEADER.fullmatch, texts), None)


def sample_columns(table: pd.DataFrame, names: list[str]) -> list[str]:
    """Those of the columns `names` that could be samples, and do not describe the rows.

    Beside like-named columns, one with another name is a sample unless it counts the rows or
    lies on another scale, as the molecular weight does beside intensities.
    """
    names = [name for name in names if name.lower() not in _ABOUT_GENES]
    alike = [name for family in like_named(names) for name in family]
    if not 0 < len(names) - len(alike) < len(alike):
        return names
    some = sampled_numbers(table, names)
    sizes = some.abs().mean()
    low, high = sizes[alike].min() / _OTHER_SCALE, sizes[alike].max() * _OTHER_SCALE
    off_scale = (sizes < low) | (sizes > high)
    others = set(names).difference(alike)
    unlike = {n for n in others if off_scale[n] or restarts_of(some[n].to_numpy()) is not None}
    return [name for name in names if name not in unlike]


def _has_rows(labels: pd.DataFrame | None, count: int) -> bool:
    """Whether the labels file has `count` rows, with or without a header."""
    return labels is not None and len(labels) - count in (0, 1)


def table_evidence(parsed: Parsed, labels: pd.DataFrame | None) -> Evidence:
    """It takes two independent signs to turn a table. With one, turning is only offered."""
    table = parsed.table
    title = names_column(table, parsed.named)
    rows = text_of(table[title]).tolist() if title else []
    numeric = table.select_dtypes("number").columns.tolist()
    columns = sample_columns(table, [name for name in numeric if name != title])
    if len(columns) < 2 or _has_rows(labels, len(table)):
        return Evidence()
    if labels is not None:
        known = set(map(str, labels.to_numpy().ravel().tolist()))
        by_name = sum(name in known for name in columns) > len(columns) / 2
        if by_name or (
            len(columns) > 5 and _has_rows(labels, len(columns)) and not known & set(rows)
        ):
            return Evidence("the labels file has a row for each column", True)
    if len(columns) == table.shape[1] and not parsed.named and table.size < limits.LARGE_CELLS:
        return _matrix_evidence(table.to_numpy(np.float64)) or Evidence()
    about_samples = _mostly(_SAMPLE_NAME, rows) or _mostly(_GENE_ID, columns)
    if not parsed.named or about_samples:
        return Evidence()
    if 2 * len(set(rows)) <= len(table):
        like_samples = _mostly(_SAMPLE_NAME, columns)
        return Evidence("the columns are named like samples") if like_samples else Evidence()

    some = rows[:: 1 + len(rows) // 5000]
    symbols = sum(_GENE_SYMBOL.match(name) is not None for name in some) >= max(3, len(some) / 200)
    replicates = _in_replicates(columns) and len(table) >= max(200, 5 * len(columns))
    titled = _FEATURE_HEADER.fullmatch(title or "") or _SPECTRAL_AXIS.fullmatch(title or "")
    named = {
        "the rows are named like genes": symbols or _mostly(_GENE_ID, rows),
        f"the columns have names such as {quoted(columns[-1])}": _mostly(_SAMPLE_NAME, columns),
        f"the rows' names are in {quoted(title)}": titled,
    }
    signs = [sign for sign, found in named.items() if found]
    if not (signs or replicates or (len(table) >= 1000 and len(columns) >= 6)):
        return Evidence()
    values = table[columns].iloc[:: max(1, len(table) // 2000)].to_numpy(float, na_value=np.nan)
    ratio = scale_ratio(values)
    if ratio <= _OTHER_SCALE and _columns_agree(values):
        signs.append("the values rise and fall together, on one scale")
        if replicates and len(columns) >= 20 and len(table) >= 1000:
            signs.append("the columns are named like groups of replicates")
    # A table about genes, with statistics or a class for each, has genes as its samples.
    after = table.iloc[:, table.columns.get_loc(columns[0]) :].select_dtypes(exclude="number")
    classed = after.shape[1] == 1 and after.iloc[:, 0].nunique() <= 20
    classed &= not _mostly(_SAMPLE_NAME, columns)
    about_genes = classed or any(map(_STATISTIC.match, numeric)) or ratio > 100
    return Evidence(" and ".join(signs[:2]), len(signs) > 1 and not about_genes)


def _in_replicates(names: list[str]) -> bool:
    """Whether names run A1, A2, B1, B2: several groups, each numbered."""
    stems = Counter(match[1] for name in names if (match := re.fullmatch(r"(.*\D)\d+", name)))
    groups = [size for size in stems.values() if size > 1]
    return len(groups) > 1 and sum(groups) >= 0.7 * len(names)


def _columns_agree(values: NDArray[Any]) -> bool:
    """Whether the columns correlate in rank, as they do where each row has a level of its own."""
    some = values[:, :: max(1, values.shape[1] // 30)]
    correlations = pd.DataFrame(some).rank().corr().to_numpy()[np.triu_indices(some.shape[1], 1)]
    ratings = len(np.unique(some[np.isfinite(some)])) <= min(_MOST_RATINGS, some.size / 10)
    return bool(np.median(np.nan_to_num(correlations)) >= 0.3) and not ratings


def _matrix_evidence(array: NDArray[Any]) -> Evidence | None:
    """What the values say where there are no names."""
    if find_pictures(array):
        return Evidence()
    # A few columns that look like pictures are more likely the coordinates of a grid.
    if array.shape[1] >= 16 and find_pictures(array.T):
        return Evidence("each column forms a picture", True)
    some = array[:: 1 + len(array) // 500, :: 1 + array.shape[1] // 500].astype(np.float64)
    if min(some.shape) > 2 and _scale_ratio(some.T) > _OTHER_SCALE * _scale_ratio(some):
        return Evidence("each row has a scale of its own, as a variable does")
    return None


def _scale_ratio(values: NDArray[Any]) -> float:
    """How many times as large the large columns are as the small ones."""
    sizes = np.abs(np.nan_to_num(values, posinf=0, neginf=0)).mean(axis=0)
    low, high = np.percentile(sizes[sizes > 0], [10, 90]) if sizes.any() else (1, 1)
    return float(high / low)


def _factors_of(count: int, variables: dict[str, NDArray[Any]]) -> tuple[str, ...]:
    """Two of a file's single numbers, such as nRow and nCol, whose product is `count`."""
    single = {n: v.item() for n, v in variables.items() if v.size == 1 and v.dtype.kind in "iuf"}
    pairs = combinations([name for name in single if 1 < single[name] < count][:20], 2)
    return next((pair for pair in pairs if single[pair[0]] * single[pair[1]] == count), ())


def array_evidence(
    parsed: Parsed, vectors: dict[str, Any], labels: pd.DataFrame | None
) -> Evidence:
    """`vectors` are those of the file's other variables that have one axis."""
    array, matlab = parsed.array, parsed.format == "MATLAB"
    assert array is not None
    first, last = array.shape[0], array.shape[-1]
    # A vector with repeated values holds classes. One of names might name the features instead.
    classes = {len(v): name for name, v in vectors.items() if len(pd.unique(v)) <= len(v) / 2}
    if first != last and (_has_rows(labels, first) or first in classes):
        return Evidence()
    if first != last and (_has_rows(labels, last) or last in classes):
        holder = quoted(classes[last]) if last in classes else "the labels file"
        return Evidence(f"{holder} has a value for each column", True)
    if array.ndim > 2:
        sides = [side for side in array.shape if side != 3]
        square_first = len(sides) == 3 and sides[0] == sides[1] != sides[2]
        square_last = len(sides) == 3 and sides[0] != sides[1] == sides[2]
        counts = (square_first or (matlab and not square_last)) and array.shape[3:] != (3,)
        return Evidence("the last axis counts the pictures", True) if counts else Evidence()
    # The rows may be the bands of one scene or pictures of their own, so this is weak evidence.
    if lengths := _factors_of(last, parsed.others):
        return Evidence(f"{' × '.join(map(quoted, lengths))} counts a pixel for each column")
    if evidence := _matrix_evidence(array):
        return evidence
    if (first <= 3 and last >= 10 * first) or (matlab and last > first):
        return Evidence(f"it has only {counted(first, 'row')} for {last:,} columns")
    return Evidence()
