"""What a column's name says about it."""

import re

# In order of preference. A name matches if one of these is its last word.
CLASS_WORDS = re.split(
    " ",
    "label labels class classes target gnd species celltype type category diagnosis outcome "
    "variety cultivar digit quality cluster louvain leiden group condition y 类别 标签 分类",
)
ID_WORDS = {"id", "idx", "index", "no", "nr", "number", "code", "key", "serial", "编号", "序号"}
ID_NAMES = {"row", "rownames", "name", "sample", "subject", "patient", "obs", "unnamed 0", ""}
DESIGN_NAMES = {"batch", "replicate", "rep", "fold", "split", "month", "day", "date", "timestamp"}
DESIGN_NAMES |= {"year", "zip", "zipcode", "postcode", "zip code", "postal code"}
YEAR_WORDS = {"year", "yr", "jahr", "年份"}
_NUMBER = re.compile(r"\d+([.,]\d+)?([eE][-+]\d+)?( \(\d+\)$)?")


def words_of(name: str) -> list[str]:
    """The words of a name, in lower case. bulk_labels and MouseID have two each."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()) or [""]


def name_pattern(name: str) -> str:
    """The name with each number as 0, so that wl12 and wl400.5 are alike."""
    return _NUMBER.sub("0", name)


def class_rank(name: str) -> int | None:
    """The place of a name's last word in `CLASS_WORDS`; None if it is not named like a class."""
    *before, last = [w for w in words_of(name) if w not in ("train", "test", "true")] or [""]
    if before and last in ("id", "code", "no", "num", "number", "name"):
        last = before.pop()
    if last not in CLASS_WORDS or (last == "y" and before):
        return None
    return CLASS_WORDS.index(last)
