import copyreg
import pickle

import numpy as np
import pytest
from textbook import roll

from manifold_core import LLE, LPP, pickling


@pytest.mark.parametrize("method", [LLE, LPP])
def test_a_pickle_opens_only_in_the_version_that_made_it(method, monkeypatch):
    X, _ = roll(150)
    model = method().fit(X)
    saved = pickle.dumps(model)
    np.testing.assert_array_equal(pickle.loads(saved).transform(X + 0.1), model.transform(X + 0.1))
    monkeypatch.setattr(pickling, "_build", lambda: "9.9")
    with pytest.raises(pickle.UnpicklingError, match=r"made by version 0\..*this is version 9\.9"):
        pickle.loads(saved)


def test_a_pickle_that_names_no_version_is_refused():
    class Earlier:
        def __reduce__(self):
            return copyreg._reconstructor, (LLE, object, None), {"n_neighbors": 12}

    with pytest.raises(pickle.UnpicklingError, match=r"an earlier version.*fit the model again"):
        pickle.loads(pickle.dumps(Earlier()))
