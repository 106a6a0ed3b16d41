"""Orange's header, whose three rows give each column's name, type and role."""

import re

from manifold_core.data.cells import is_number
from manifold_core.data.options import ReadOptions
from manifold_core.data.readers.layout import Layout, Rows, padded

_TYPE = re.compile(r"|c|continuous|d|discrete|s|string|text|t|time|basket|\S+( +\S+)+")
_FLAGS = re.compile(r"(( |^)(c|class|m|meta|w|weight|i|ignore|-dc|\S+=.*))*")


def orange_layout(head: Rows, options: ReadOptions) -> Layout | None:
    if options.header is False:
        return None
    filled = [at for at, row in enumerate(head) if any(row) and at >= (options.skip_rows or 0)]
    for top, second, third in zip(filled[:10], filled[1:], filled[2:], strict=False):
        width = len(head[top])
        types, flags = padded(head[second], width), padded(head[third], width)
        flagged = all(map(_FLAGS.fullmatch, flags))
        typed = {"c", "d", "continuous", "discrete"} & set(types) or (flagged and "class" in flags)
        # The row of flags may be empty, or left out.
        ends = flagged or third > second + 1 or any(map(is_number, flags))
        if width > 1 and typed and ends and all(map(_TYPE.fullmatch, types)):
            roles = map(_role, types, flags if flagged else [""] * width)
            declared = {at: role for at, role in enumerate(roles) if role}
            titles = [" ".join(filter(None, head[at])) for at in filled if at < top]
            return Layout(top, third + flagged, width, head[top], titles, [], declared, "rows")
    return None


def _role(kind: str, flags: str) -> str:
    letters = {word[0] for word in flags.split() if "=" not in word}
    numbers = kind in ("c", "continuous")
    if "c" in letters:
        return "label"
    if letters & {"i", "w"} or (numbers and "m" in letters):
        return "other"
    return "measure" if numbers else "text" if kind or "m" in letters else ""
