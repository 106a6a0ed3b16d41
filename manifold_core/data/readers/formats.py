"""Telling a file's format from its first bytes, and unpacking it if it is compressed."""

import io
import re
import zipfile
from importlib import import_module
from pathlib import PurePosixPath
from typing import NamedTuple

from manifold_core.data import limits
from manifold_core.data.readers.text import as_utf8
from manifold_core.errors import DataError
from manifold_core.notes import remark


class Format(NamedTuple):
    name: str
    reader: str
    signature: bytes
    extensions: str = ""
    """A file with one of these extensions is expected to be in this format."""


class Identified(NamedTuple):
    format: Format
    content: bytes
    notes: list[str]


_BOM = rb"(?:\xef\xbb\xbf)?"
_NUMBER = rb" -?[\d.]++(?:[eE][-+]?\d+)?"
TEXT = Format("text", "delimited:read", b"", "csv tsv txt")
EXCEL = Format("Excel", "excel:read", rb"\xd0\xcf\x11\xe0", "xlsx xlsm xlsb xls ods")
NUMPY = Format("NumPy", "npy:read", rb"\x93NUMPY", "npy npz")
MATLAB = Format("MATLAB", "matlab:read", rb"MATLAB \d.\d M|(?s:.{124})(\0\x01IM|\x01\0MI)", "mat")
MARKET = Format("Matrix Market", "tenx:read_market", rb"%%?MatrixMarket", "mtx")
WORDS = Format(
    "word vector",
    "machine_learning:read_words",
    # A line of two counts; or else long lines, with a negative number that no header has.
    _BOM
    + rb"\d+ \d+ ?\r?\n\S+(?:%b){2,}+ ?\r?\n" % _NUMBER
    + rb"|(?=.* -)(?!-?\.?\d\S* )(?:\S+(?:%b){25,}+ ?\r?\n){2}" % _NUMBER,
)
IMAGES = Format(
    "zip or image",
    "images:read",
    rb"(?s)\x89PNG|\xff\xd8\xff|GIF8[79]a|II[*+]\0|MM\0[*+]|BM.{4}\0{4}|RIFF.{4}WEBP"
    rb"|P[1-6]\s+(#[^\n]*\n\s*)*\d+\s+\d+\s",
    "zip png jpg jpeg pgm bmp tif tiff",
)
ARFF = Format(
    "ARFF",
    "weka:read",
    rb"(?i)(\xef\xbb\xbf|\xff\xfe)?(?:[\s\0]|%[^\r\n]*+)*+@\0?r\0?e\0?l\0?a",
    "arff",
)
FORMATS = (
    EXCEL,
    NUMPY,
    MATLAB,
    MARKET,
    ARFF,
    IMAGES,
    Format("Parquet", "frames:read_parquet", rb"PAR1[\x15P\x00]", "parquet pq"),
    Format("HDF5", "hdf5:read", rb"(?s)(?:.{512})*?\x89HDF\r\n", "h5ad h5 hdf5"),
    Format("Stata", "statistics:read_stata", rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\0", "dta"),
    Format("SPSS", "statistics:read_spss", rb"\$FL[23]@", "zsav"),
    Format("R", "statistics:read_r", rb"RD[XAB][23]\r?\n|X\n\0\0\0", "rds rda rdata"),
    Format("GenePattern class", "gene_tables:read_classes",
           _BOM + rb"\d+[ \t]+\d+[ \t]+1\s*[\r\n]#|#numeric\s+#"),
    Format("JSON", "json_table:read", _BOM + rb'\s*(\{\s*"|\[\s*[\[{]|\[.*,.*\]\s*\n\s*\[)',
           "json jsonl"),
    Format("idx", "machine_learning:read_idx", rb"\0\0[\x08\x09\x0b-\x0e][\x01-\x04]"),
    Format("libsvm", "machine_learning:read_libsvm", _BOM + rb"(#.*\n|[-+\d.e,]+\s*\n)*[-+\d.e,]*"
           rb"([ \t]+(qid|\d+):[-+\d.eE]+)++[ \t]*(#.*)?[\r\n]"),
    WORDS,
)  # fmt: skip
_UTF8_NAME = 1 << 11
# Windows writes a zip's names in the code page of DOS.
_NAME_ENCODINGS = ("utf-8", "cp437", "gb18030")
_PACKINGS = {rb"\x1f\x8b": "gzip", rb"BZh[1-9]1AY": "bz2", rb"\xfd7zXZ": "lzma"}
BIOM_REFUSAL = "The file is a BIOM table, which is not read. Save it with biom convert --to-tsv."
_REFUSED = {
    rb"\x80[\x02-\x05]": "a Python pickle, which is never opened because it can run code",
    rb"version https://git-lfs": "a Git LFS pointer, not the data that it points to",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml|table|head)": "a web page or XML, not a table",
    rb"%PDF": "a PDF document",
    rb"((#|mtllib |[og] ).*\n|\s)*+v +-?[\d.]\S* +\S+ +\S+.*\nv": "a Wavefront OBJ mesh",
    rb"ply\s+format|[CN]?OFF\s+[\d#]|solid.*\s+facet|glTF|# vtk Data": "a mesh",
    rb"# \.PCD|LASF": "a PCD or LAS point cloud",
    rb"\d+ \d+\n\S+ (?s:.{0,999})[\0-\x08]|\xba\x16O/": "a binary word2vec or fastText model",
    rb"ARROW1": "a Feather file",
    rb"SQLite format": "an SQLite database",
    rb"\0{12}\xc2\xea\x81|HEADER RECORD\*{7}": "a SAS file",
    rb"(?s).{40}ASCII SPSS PORT FILE": "a portable SPSS file, not a .sav",
    rb"\^(DATABASE|SERIES|SAMPLE|PLATFORM) = ": "in GEO's SOFT format, not a series matrix",
    rb"FCS[23]\.\d  ": "a flow cytometry (FCS) file",
    rb"##fileformat=VCF": "a VCF file of variants",
    rb"(?s).{128}DICM|.{344}n[+i]1\0": "a DICOM or NIfTI scan",
    rb"CDF[\x01\x02\x05]|SIMPLE  =|ENVI\s*\n": "a NetCDF, FITS or ENVI file",
    rb"Rar!\x1a|7z\xbc\xaf|\(\xb5/\xfd|(?s:.{257})ustar": "a tar, rar, 7z or zstd archive",
}


def identify(content: bytes, filename: str) -> Identified:
    """Choose the reader by content. The extension only helps to explain a mismatch."""
    content, name = unpacked(content), filename
    notes: list[str] = []
    format = None
    if content.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        format, inner = _look_in_zip(content)
        if inner:
            name, content = inner
            notes.append(remark("zip", f"Read {name} from the zip."))
    if not content or content.isspace():
        raise DataError("The file is empty.")
    suffix = PurePosixPath(re.sub(r"\.(gz|bz2|xz)$", "", name.lower())).suffix
    format = format or _by_signature(content[:100_000])
    promised = next((f for f in (*FORMATS, TEXT) if suffix[1:] in f.extensions.split()), format)
    if format is TEXT and suffix == ".mat" and b"\0" in content[:1000]:
        format = MATLAB  # Version 4 has no signature.
    # Instruments and web sites often call tab-separated text .xls.
    elif format is TEXT and promised not in (TEXT, ARFF) and suffix != ".xls":
        raise DataError(
            f"The file is named {suffix} but is not in {promised.name} format. "
            "It is damaged or mislabelled; if it is a text table, rename it to .csv."
        )
    elif promised is not format and suffix not in (".zip", ".txt"):
        text = f"The file is named {suffix} but is in {format.name} format; read as such."
        notes.append(remark("format", text))
    return Identified(format, content, notes)


def open_zip(content: bytes, encoding: str | None = None) -> tuple[zipfile.ZipFile, str]:
    """The archive, and the encoding of its names. Only a name in UTF-8 can be marked as such."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    unmarked = (m.orig_filename for m in archive.infolist() if not m.flag_bits & _UTF8_NAME)
    if (names := "\n".join(unmarked).encode("cp437")).isascii():
        return archive, "utf-8"
    _, encoding = as_utf8(names, encoding, _NAME_ENCODINGS)
    return zipfile.ZipFile(io.BytesIO(content), metadata_encoding=encoding), encoding


def zip_members(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """The files of a zip, without its folders and the hidden files of operating systems."""
    hidden = re.compile(r"(^|/)(__MACOSX/|\.[^./]|Thumbs\.db$|desktop\.ini$)")
    return [m for m in archive.infolist() if not m.is_dir() and not hidden.search(m.filename)]


def unpacked(content: bytes) -> bytes:
    module = next((name for start, name in _PACKINGS.items() if re.match(start, content)), None)
    if module is None:
        return content
    sink = io.BytesIO()
    with import_module(module).open(io.BytesIO(content)) as source:
        while block := source.read(1 << 22):
            limits.check_unpacked(sink.tell() + len(block))
            sink.write(block)
    return sink.getvalue()


def _by_signature(start: bytes) -> Format:
    for format in FORMATS:
        if re.match(format.signature, start):
            return format
    for signature, what in _REFUSED.items():
        if re.match(signature, start):
            raise DataError(f"The file is {what}. Save the data as CSV or another listed format.")
    return TEXT


def _look_in_zip(content: bytes) -> tuple[Format | None, tuple[str, bytes] | None]:
    """The format of a zip, or else the one data file that it wraps."""
    archive, _ = open_zip(content)
    limits.check(len(archive.infolist()), limits.MAX_ARCHIVE_FILES, "files in the zip")
    # zipfile never yields more than the size that an entry declares.
    limits.check_unpacked(sum(member.file_size for member in archive.infolist()))
    members = zip_members(archive)
    names = [member.filename for member in members]
    if any(member.flag_bits & 1 for member in members):
        raise DataError("The zip is protected by a password. Save it without one.")
    if {"xl/workbook.xml", "xl/workbook.bin", "content.xml"} & set(names):
        return EXCEL, None
    if "[Content_Types].xml" in names:
        raise DataError("The file is an Office document, but not a workbook.")
    if any(name.endswith((".zgroup", ".zarray", "zarr.json")) for name in archive.namelist()):
        raise DataError("The file is a Zarr store, which is not read. Save it as .h5ad or .npy.")
    if names and all(name.endswith(".npy") for name in names):
        return NUMPY, None
    if any(name.endswith((".mtx", ".mtx.gz")) for name in names):
        return MARKET, None
    data = [name for name in names if not re.search(r"(?i)readme|licen[cs]e|\.(names|md)$", name)]
    if len(data) == 1 and not re.match(IMAGES.signature, inner := archive.read(data[0])):
        if any(re.match(start, inner) for start in (rb"PK\x03\x04", *_PACKINGS)):
            raise DataError(f"The zip holds {data[0]}, which is packed too. Take it out first.")
        return None, (data[0], inner)
    return IMAGES, None
