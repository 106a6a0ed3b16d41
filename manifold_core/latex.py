"""Users' text as LaTeX that compiles with any engine and no package."""

import unicodedata
from itertools import groupby

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho "
    "varsigma sigma tau upsilon phi chi psi omega"
)
_IN_MATHS = {
    **{chr(ord("α") + place): f"\\{name}" for place, name in enumerate(_GREEK.split())},
    **{"ο": "o", "µ": r"\mu", "Δ": r"\Delta", "Σ": r"\Sigma", "Ω": r"\Omega", "−": "-"},
    **{"±": r"\pm", "×": r"\times", "°": r"^\circ", "≤": r"\le", "≥": r"\ge", "→": r"\to"},
}
_SIGNS = {
    **{sign: f"\\{sign}" for sign in "#$%&_{}"},
    # After the end of a table's row, a bare [ or * would be read as its argument.
    **{sign: f"{{{sign}}}" for sign in "[]*`"},
    **{sign: f"${formula}$" for sign, formula in _IN_MATHS.items()},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': "''"},
}
# What pdfLaTeX's default fonts have: these signs, and a Latin letter under one of these accents.
_PLAIN_SIGNS = "ßæÆœŒøØłŁı–—‘’“”…"
_ACCENTS = {"\u0327": "c", "\u030a": "r", "\u030b": "H", "\u030c": "v", "\u0306": "u"}
_ACCENTS |= dict(zip("\u0300\u0301\u0302\u0303\u0304\u0307\u0308", "`'^~=.\"", strict=True))


def escaped(text: object) -> str:
    r"""`text` on one line, with nothing in it that LaTeX would take for a command.

    Other scripts, such as Chinese, are kept for XeLaTeX and LuaLaTeX. pdfLaTeX would stop at them,
    so it prints their code points.

    >>> print(escaped("5% of α_1"))
    5\% of $\alpha$\_1
    """
    line = "".join(
        sign if sign.isprintable() else " " for sign in unicodedata.normalize("NFC", str(text))
    )
    parts: list[str] = []
    for is_known, signs in groupby(line, lambda sign: bool(_spelled(sign))):
        run = "".join(signs)
        if is_known:
            parts += map(_spelled, run)
        else:
            codes = " ".join(f"U+{ord(sign):04X}" for sign in run)
            parts.append(rf"{{\ifdefined\Umathcode {run}\else {codes}\fi}}")
    # Two hyphens would be set as a dash.
    return "".join(parts).replace("--", "-{}-").replace("--", "-{}-")


def _spelled(sign: str) -> str:
    """The sign as pdfLaTeX can set it, or "" if it cannot."""
    if sign in _SIGNS:
        return _SIGNS[sign]
    if sign.isascii() or sign in _PLAIN_SIGNS:
        return sign
    parts = unicodedata.normalize("NFD", sign)
    letter, accent = parts[0], _ACCENTS.get(parts[1:])
    if not (letter.isascii() and letter.isalpha() and accent):
        return ""
    return f"\\{accent}{{{letter}}}"
