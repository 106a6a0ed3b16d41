"""The one table of methods. Every page, and the command, offers what stands here."""

import inspect
from collections.abc import Mapping
from typing import Any

from manifold_core.errors import SettingError
from manifold_core.methods import axes
from manifold_core.methods.base import Embedder
from manifold_core.methods.eigenmaps import LaplacianEigenmaps
from manifold_core.methods.external.scikit_learn import (
    LDA,
    LTSA,
    PCA,
    TSNE,
    ClassicalMDS,
    HessianLLE,
    Isomap,
)
from manifold_core.methods.klpp import KernelLPP
from manifold_core.methods.lle import LLE
from manifold_core.methods.lpp import LPP
from manifold_core.methods.method import Method
from manifold_core.methods.mlle import ModifiedLLE
from manifold_core.methods.npe import NPE
from manifold_core.methods.slle import SupervisedLLE
from manifold_core.methods.spp import SPP
from manifold_core.parameters import PARAMETERS

_HEAT = ("weight", "t", "t_scale")
_GRAPH = ("n_neighbors", *_HEAT, "radius", "reg")


def _rebuilding(name: str) -> dict[str, str]:
    """Why a method that rebuilds points from their neighbours ignores some parameters."""
    return {
        **dict.fromkeys(_HEAT, f"{name} computes its own weights."),
        "radius": f"{name} rebuilds each point from its k nearest.",
    }


def _free(name: str, supervised_form: str) -> dict[str, str]:
    """Why a method with free coordinates ignores some parameters."""
    return {
        "ridge": f"{name} learns no linear map to penalise.",
        "supervised": f"{name} never uses labels. {supervised_form} can.",
    }


def _row(key: str, name: str, summary: str, estimator: type[Embedder], **traits: Any) -> Method:
    """Describe a built-in method. It reads those of `PARAMETERS` that its estimator takes."""
    taken = inspect.signature(estimator).parameters
    parameters = tuple(name for name in taken if name in PARAMETERS and name != "n_components")
    if traits.get("free"):
        traits["max_axes"] = axes.free
    traits |= {"factors": estimator._factors, "places_new": estimator._places_new}
    return Method(
        key, name, summary, estimator, parameters, costs_like=estimator.costs_like, **traits
    )


def _reference(
    key: str, estimator: Any, summary: str, ignores: Mapping[str, str] | None = None, **traits: Any
) -> Method:
    name = estimator.title
    on_graph = "n_neighbors" in estimator().get_params()
    graph = f"{name} reads only k." if on_graph else f"{name} builds no neighbour graph."
    reasons = {
        **dict.fromkeys(_GRAPH, graph),
        **dict.fromkeys(("ridge", "repair"), f"{name} is run as scikit-learn provides it."),
        "supervised": f"{name} never uses labels.",
        **(ignores or {}),
    }
    return _row(key, name, summary, estimator, ignores=reasons, reference=True, **traits)


def _local_variant(key: str, estimator: Any, summary: str) -> Method:
    return _reference(
        key, estimator, summary, max_axes=estimator.max_axes, min_k=estimator.min_k, nested=False
    )


_BUILT_IN = (
    _row(
        "lle",
        "LLE",
        "Locally Linear Embedding keeps the weights that rebuild each point from its neighbours.",
        LLE,
        free=True,
        trivial="constant, dropped",
        ignores={**_rebuilding("LLE"), **_free("LLE", "Supervised LLE")},
    ),
    _row(
        "lpp",
        "LPP",
        "Locality Preserving Projections finds the linear map that keeps neighbours closest.",
        LPP,
        linear=True,
        trivial="constant, removed by centring",
        ignores={"reg": "LPP solves no local systems; its regulariser is the ridge."},
        max_axes=axes.rank_of_fitted,
    ),
    _row(
        "eigenmaps",
        "Laplacian Eigenmaps",
        "Laplacian Eigenmaps finds the coordinates that keep neighbours closest. It is LPP without "
        "the linear map.",
        LaplacianEigenmaps,
        free=True,
        trivial="constant, dropped",
        ignores={"reg": "Eigenmaps solves no local systems.", **_free("Eigenmaps", "LPP")},
    ),
    _row(
        "npe",
        "NPE",
        "Neighborhood Preserving Embedding finds the linear map that best keeps LLE's weights.",
        NPE,
        linear=True,
        trivial="constant, removed by centring",
        ignores=_rebuilding("NPE"),
        max_axes=axes.rank_of_fitted,
    ),
    _row(
        "spp",
        "SPP",
        "Sparsity Preserving Projections rebuilds each point from a few of all the others, and "
        "finds the linear map that keeps those weights. It is meant for many dimensions.",
        SPP,
        linear=True,
        trivial="constant, removed by centring",
        ignores={
            **_rebuilding("SPP"),
            **dict.fromkeys(("n_neighbors", "radius"), "SPP picks each point's neighbours itself."),
            "supervised": "SPP draws on all the points, whatever their labels.",
        },
        max_axes=axes.rank_of_fitted,
    ),
    _row(
        "mlle",
        "Modified LLE",
        "Modified LLE keeps several sets of weights for each point, so that k and the "
        "regularisation matter far less.",
        ModifiedLLE,
        free=True,
        trivial="constant, dropped",
        ignores={**_rebuilding("Modified LLE"), **_free("Modified LLE", "NPE")},
        min_k=axes.one_above_axes,
        nested=False,
    ),
    _row(
        "slle",
        "Supervised LLE",
        "Supervised LLE counts points of other classes as further away, and so draws each class "
        "together.",
        SupervisedLLE,
        needs_labels=True,
        trivial="constant, dropped",
        max_axes=axes.free,
        ignores={
            **_rebuilding("Supervised LLE"),
            **_free("Supervised LLE", "NPE"),
            "supervised": "Supervised LLE always uses the labels.",
        },
    ),
    _row(
        "klpp",
        "Kernel LPP",
        "Kernel LPP is LPP on Gaussian features. It can unroll a curved sheet, and still places "
        "new rows by a formula.",
        KernelLPP,
        max_axes=axes.free,
        nested=False,
        trivial="constant, removed by centring",
        ignores={
            "reg": "Kernel LPP solves no local systems.",
            "radius": "Kernel LPP joins each point to its k nearest.",
            "ridge": "Kernel LPP sets its own small ridge; a wider kernel smooths it more.",
            "supervised": "Kernel LPP never uses labels. LPP can.",
        },
    ),
    _reference(
        "pca",
        PCA,
        "Principal Component Analysis finds the linear map that keeps the most variance.",
        linear=True,
        descending=True,
        max_axes=axes.rank,
    ),
    _reference(
        "lda",
        LDA,
        "Linear Discriminant Analysis finds the linear map that best separates the classes.",
        {"supervised": "LDA always uses the labels."},
        linear=True,
        descending=True,
        needs_labels=True,
        max_axes=axes.lda,
    ),
    _reference(
        "mds",
        ClassicalMDS,
        "Classical multidimensional scaling keeps straight-line distances, and so draws as PCA.",
        descending=True,
        max_axes=axes.rank,
    ),
    _reference(
        "isomap",
        Isomap,
        "Isomap keeps the lengths of the shortest paths through the neighbour graph.",
        descending=True,
        max_axes=axes.isomap,
    ),
    _local_variant(
        "hlle", HessianLLE, "Hessian LLE finds the coordinates that curve least along the manifold."
    ),
    _local_variant(
        "ltsa",
        LTSA,
        "Local Tangent Space Alignment fits a flat patch at each point and aligns them.",
    ),
    _reference(
        "tsne",
        TSNE,
        "t-SNE keeps near neighbours near. Its gaps and cluster sizes mean little.",
        dict.fromkeys(_GRAPH, "t-SNE sets its own neighbourhoods, at a perplexity of 30."),
        max_axes=axes.tsne,
        nested=False,
    ),
)
METHODS = {method.key: method for method in _BUILT_IN}
"""By key. `register` adds to it."""


def method_named(key: str) -> Method:
    if key not in METHODS:
        raise SettingError(f"There is no method {key!r}. Choose from {', '.join(METHODS)}.")
    return METHODS[key]


def built_in_method(estimator_class: type) -> Method | None:
    """The built-in method of exactly this class."""
    return next((method for method in _BUILT_IN if method.estimator is estimator_class), None)


def recognition_entries() -> dict[str, tuple[str, bool]]:
    """The methods that can place test rows, each with whether it is supervised."""
    entries = {}
    for key, method in METHODS.items():
        if method.places_new:
            entries[key] = key, False
            if method.reads("supervised"):
                entries[f"{key}-supervised"] = key, True
    return entries
