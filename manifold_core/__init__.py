"""LLE, LPP and their relatives, as scikit-learn estimators."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from manifold_core import textbook as textbook
    from manifold_core.analysis.checker.verdict import check as check
    from manifold_core.analysis.sweep.recommend import recommend as recommend
    from manifold_core.analysis.sweep.stability import stability as stability
    from manifold_core.data.load import load as load
    from manifold_core.export.notebook import show as show
    from manifold_core.methods.eigenmaps import LaplacianEigenmaps as LaplacianEigenmaps
    from manifold_core.methods.klpp import KernelLPP as KernelLPP
    from manifold_core.methods.lle import LLE as LLE
    from manifold_core.methods.lpp import LPP as LPP
    from manifold_core.methods.mlle import ModifiedLLE as ModifiedLLE
    from manifold_core.methods.npe import NPE as NPE
    from manifold_core.methods.registration import register as register
    from manifold_core.methods.slle import SupervisedLLE as SupervisedLLE
    from manifold_core.methods.spp import SPP as SPP
    from manifold_core.methods.spread import Spread as Spread
    from manifold_core.scores.assess import assess as assess

# Imported on first use, so that the command starts without waiting for scikit-learn.
_HOMES = {
    "KernelLPP": "methods.klpp",
    "LLE": "methods.lle",
    "LPP": "methods.lpp",
    "LaplacianEigenmaps": "methods.eigenmaps",
    "ModifiedLLE": "methods.mlle",
    "NPE": "methods.npe",
    "SPP": "methods.spp",
    "Spread": "methods.spread",
    "SupervisedLLE": "methods.slle",
    "assess": "scores.assess",
    "check": "analysis.checker.verdict",
    "load": "data.load",
    "show": "export.notebook",
    "stability": "analysis.sweep.stability",
    "register": "methods.registration",
    "recommend": "analysis.sweep.recommend",
}
__all__ = [*_HOMES, "textbook"]


def __getattr__(name: str) -> Any:
    if name == "textbook":
        return import_module(f"{__name__}.textbook")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted([*globals(), *__all__])
