"""Compiles a piece of LaTeX, as a user's document would take it in."""

import os
import shutil
import subprocess

import pytest


def typeset(body, folder, packages=("booktabs",)):
    preamble = "".join(f"\\usepackage{{{package}}}" for package in packages)
    document = (
        f"\\documentclass{{article}}{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"
    )
    return typeset_document(document, folder)


def typeset_document(document, folder):
    """The log of pdfLaTeX, which must have made a PDF. CI lets no such test skip."""
    if shutil.which("pdflatex") is None:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("this test needs pdflatex on PATH")
    (folder / "main.tex").write_text(document, encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "main"]
    run = subprocess.run(command, cwd=folder, capture_output=True, timeout=120)
    log = run.stdout.decode(errors="replace")
    assert run.returncode == 0, log[-1500:]
    assert (folder / "main.pdf").stat().st_size
    return log
