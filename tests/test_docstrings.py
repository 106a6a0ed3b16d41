"""Every public name documents itself. Pytest runs the examples as doctests."""

import inspect
import re

import numpy as np
import pytest

import manifold_core
from manifold_core.data.prepare import Preparation
from manifold_core.pipeline import Settings, embed, prepare

PUBLIC = [getattr(manifold_core, name) for name in manifold_core.__all__ if name != "textbook"]
ESTIMATORS = [one for one in PUBLIC if hasattr(one, "fit")]
# The first three are for the pages, and scikit-learn defines the last.
INTERNAL = {"rows_", "distinct_", "graph_", "n_features_in_"}


def undocumented(names, public):
    return set(names) - set(re.findall(r"\w+", public.__doc__))


@pytest.mark.parametrize("public", [*PUBLIC, Preparation, Settings, embed, prepare])
def test_a_docstring_names_every_parameter_and_has_an_example(public):
    parameters = inspect.signature(public).parameters.values()
    names = [one.name for one in parameters if one.kind != one.VAR_KEYWORD and one.name[0] != "_"]
    assert not undocumented(names, public)
    assert ">>>" in public.__doc__


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_a_docstring_names_every_fitted_attribute(estimator):
    model = estimator(manifold_core.LLE(), 0) if estimator is manifold_core.Spread else estimator()
    model.fit(np.random.default_rng(0).normal(size=(40, 4)), np.arange(40) % 2)
    fitted = {
        name
        for name, value in vars(model).items()
        if re.fullmatch("[a-z]\\w*_", name) and value is not None
    }
    assert not undocumented(fitted - INTERNAL, estimator)
