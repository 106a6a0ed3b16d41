from typesetting import typeset

from manifold_core.latex import escaped


def test_every_sign_compiles_even_at_the_start_of_a_row(tmp_path):
    signs = [*map(chr, range(0x460)), *"地区😀‘’…−≤→ẞạ", r"\input{x}", "^^5cundefined", "[3pt]"]
    tables = [
        "\\begin{tabular}{ll}\\toprule\n"
        + "".join(f"{escaped(sign)} & 1 \\\\\n" for sign in signs[start : start + 40])
        + "\\end{tabular}\n\n"
        for start in range(0, len(signs), 40)
    ]
    typeset("".join(tables), tmp_path)
    assert "Missing character" not in (tmp_path / "main.log").read_text(errors="replace")


def test_text_keeps_its_meaning():
    assert escaped("Ade\u0301lie -- R&D\n2") == r"Ad\'{e}lie -{}- R\&D 2"
    assert escaped("地区") == r"{\ifdefined\Umathcode 地区\else U+5730 U+533A\fi}"
