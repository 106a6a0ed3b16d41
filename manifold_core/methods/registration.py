"""Makes a method of any scikit-learn style transformer."""

import inspect
import re
import uuid
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any

from sklearn.base import clone

from manifold_core.errors import SettingError
from manifold_core.methods.base import Embedder
from manifold_core.methods.external.adapter import adapted, needs_labels, own_parameter
from manifold_core.methods.method import Method
from manifold_core.methods.registry import METHODS, built_in_method
from manifold_core.parameters import PARAMETERS

_KEY = re.compile(r"(?!none$|.*-supervised$)[a-z][a-z0-9_-]{0,39}")
_PUBLIC_STEPS = ("fit", "fit_transform", "transform")


def register(key: str, estimator: Any, name: str | None = None) -> None:
    """Offer a transformer to `Settings(key)`, the commands and the pages.

    Parameters
    ----------
    key : its name in links, flags and `Settings`.
    estimator : an instance. Its `n_components` and `n_neighbors` follow the settings. Its other
        parameters keep their values, until a control, `--set` or `Settings.own` changes them.
    name : its name on the pages; by default, that of its class.

    Examples
    --------
    >>> from sklearn.decomposition import KernelPCA
    >>> register("kpca", KernelPCA(kernel="rbf"), name="Kernel PCA")
    >>> METHODS.pop("kpca").name
    'Kernel PCA'
    """
    if not isinstance(key, str) or not _KEY.fullmatch(key):
        raise SettingError(
            f"{key!r} cannot be a method's key. Use up to 40 small letters, digits, - and _, "
            'beginning with a letter; not "none", nor an ending of "-supervised".'
        )
    if key in METHODS and not METHODS[key].registration:
        raise SettingError(f"The key {key!r} belongs to {METHODS[key].name}. Choose another.")
    method = _method(key, estimator)
    taken = any(other.name == method.name for other in METHODS.values() if other.key != key)
    METHODS[key] = replace(
        method, name=name or (f"{method.name} ({key})" if taken else method.name)
    )


def describe(estimator: Any) -> tuple[Method, dict[str, Any]]:
    """The method of an estimator that was not registered, and its values for `Settings`."""
    _check(estimator)
    given = estimator.get_params(deep=False)
    method = built_in_method(type(estimator))
    if method is None or given.get("sample") is not None:
        method = _method(type(estimator).__name__, estimator)
    names = ("n_components", *method.parameters)
    return method, {name: given[name] for name in names if PARAMETERS[name].allows(given.get(name))}


def _check(estimator: Any) -> None:
    if isinstance(estimator, type):
        raise SettingError(f"Give an instance, such as {estimator.__name__}(), not the class.")
    fits = hasattr(estimator, "fit_transform") or (
        hasattr(estimator, "fit") and hasattr(estimator, "transform")
    )
    if not (fits and hasattr(estimator, "get_params")):
        raise SettingError(
            f"{type(estimator).__name__} is not a scikit-learn style transformer: it needs "
            "get_params, and either fit_transform, or fit and transform."
        )


def _method(key: str, estimator: Any) -> Method:
    _check(estimator)
    prototype, name = clone(estimator), type(estimator).__name__
    given = prototype.get_params(deep=False)
    summary = (inspect.cleandoc(type(estimator).__doc__ or "") or name).split("\n\n")[0]
    shared = [one for one, value in given.items() if _follows_settings(prototype, one, value)]
    if parent := _parent_recipe(prototype):
        method = replace(parent, estimator=partial(_configured, prototype), ignores={})
    else:
        method = Method(
            key,
            name,
            summary,
            partial(adapted, prototype),
            (),
            places_new=hasattr(prototype, "transform"),
            descending=not isinstance(prototype, Embedder),
        )
    others = sorted(given.keys() - {"n_components", "supervised", "metric", *shared})
    return replace(
        method,
        key=key,
        name=name,
        summary=" ".join(summary.split()),
        parameters=tuple(shared),
        own=tuple(filter(None, (own_parameter(prototype, other) for other in others))),
        needs_labels=needs_labels(prototype),
        nested=False,
        registration=uuid.uuid4().hex,
    )


def _follows_settings(estimator: Any, name: str, value: object) -> bool:
    """Whether the app's own control sets this parameter.

    Another library's `reg` or `weight` need not mean what ours do, so it shares only k.
    """
    if name == "n_neighbors":
        return isinstance(value, Integral)
    if not isinstance(estimator, Embedder) or name in ("n_components", "metric"):
        return False
    return name in PARAMETERS and value == PARAMETERS[name].default


def _parent_recipe(estimator: Any) -> Method | None:
    """The built-in method whose shared stages this estimator can use.

    Shared stages bypass `fit` and `transform`, so a subclass that overrides those gets None.
    """
    given = estimator.get_params(deep=False)
    if given.get("sample") is not None or given.get("metric", "euclidean") != "euclidean":
        return None
    for ancestor in type(estimator).__mro__:
        if method := built_in_method(ancestor):
            return method if "n_components" in given else None
        if any(step in vars(ancestor) for step in _PUBLIC_STEPS):
            return None
    return None


def _configured(prototype: Any, **parameters: Any) -> Any:
    return clone(prototype).set_params(**parameters)
