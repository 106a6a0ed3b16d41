"""Users' text in a Matplotlib figure: made printable, wrapped, and given a font that has it."""

import re
from collections.abc import Iterable

from matplotlib.font_manager import FontProperties, fontManager, get_font
from matplotlib.textpath import text_to_path

from manifold_core.wording import printable

_FAMILY = "DejaVu Sans"


def width_of(text: str, size: float, weight: str = "normal") -> float:
    """The width of one line of text, in points."""
    font = FontProperties(size=size, weight=weight)
    return float(text_to_path.get_text_width_height_descent(text, font, ismath=False)[0])


def wrapped(text: str, width: float, size: float, weight: str = "normal") -> str:
    """Lines of at most `width` points. A word is broken only if it is longer than a line."""
    lines, used, space = [""], 0.0, width_of("n n", size, weight) - width_of("nn", size, weight)
    # A panel's letter stays with the word after it.
    for word in re.findall(r"\(\w\) \S{1,12}(?!\S)|\S+", printable(text)):
        # Measured outlines are a little narrower than the text as it is set.
        length = 1.02 * width_of(word, size, weight)
        step = max(1, int(0.85 * len(word) * width / length)) if length > width else len(word)
        for start in range(0, len(word), step):
            part = word[start : start + step]
            if lines[-1] and used + length * len(part) / len(word) > width:
                lines.append("")
                used = 0
            lines[-1] += f"{part} "
            used += length * len(part) / len(word) + space
    return "\n".join(line.rstrip() for line in lines)


def families_for(texts: Iterable[str]) -> tuple[list[str], str]:
    """The font families that the texts need, and the characters that no installed font has."""
    families, missing = [], set(printable("".join(texts)))
    regular = {
        font.name: font.fname
        for font in fontManager.ttflist
        if (font.weight, font.style) == (400, "normal") and "Last Resort" not in font.name
    }
    for family in _FAMILY, *sorted(regular):
        if not missing:
            break
        font = get_font(regular[family])
        if found := {sign for sign in missing if font.get_char_index(ord(sign))}:
            families.append(family)
            missing -= found
    return [*families, "sans-serif"], "".join(sorted(missing))
