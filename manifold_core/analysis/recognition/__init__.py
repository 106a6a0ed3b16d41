"""Judge reductions by classifying after them, over repeated splits.

`study.py` runs it from top to bottom: draw the `splits`, let `tuning` choose each method's settings
on the training rows, classify the test rows in a `trial`, and gather the `results`.
"""

from manifold_core.analysis.recognition.difference import differences
from manifold_core.analysis.recognition.protocol import Entry, Protocol, name_of
from manifold_core.analysis.recognition.results import Curve, Recognition
from manifold_core.analysis.recognition.study import recognise
from manifold_core.analysis.recognition.trial import classify
from manifold_core.analysis.recognition.variation import vary

__all__ = [
    "Curve",
    "Entry",
    "Protocol",
    "Recognition",
    "classify",
    "differences",
    "name_of",
    "recognise",
    "vary",
]
