"""What the pages and commands know about a method."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from manifold_core.errors import LabError, SettingError
from manifold_core.graph.point_set import PointSet
from manifold_core.methods import axes
from manifold_core.parameters import Parameter


@dataclass(frozen=True, eq=False)
class Method:
    key: str
    name: str
    summary: str
    estimator: Callable[..., Any]
    """Takes `n_components`, `parameters` and `own`; the result has `fit_point_set`."""
    parameters: tuple[str, ...]
    """The fields of `Settings` that the method reads."""
    own: tuple[Parameter, ...] = ()
    """A registered method's other parameters, which `Settings.own` sets."""
    linear: bool = False
    trivial: str | None = None
    """What became of the trivial solution, if the method has one."""
    ignores: Mapping[str, str] = field(default_factory=dict)
    """Why a parameter has no effect, where there is more to say than that it has none."""
    reference: bool = False
    """Whether it is scikit-learn's, offered for comparison."""
    needs_labels: bool = False
    descending: bool = False
    """Whether its spectrum is read from the largest value."""
    places_new: bool = True
    """Whether the estimator has `transform`."""
    free: bool = False
    """Whether it gives each point free coordinates from a graph, which `Spread` can lay out."""
    max_axes: Callable[[PointSet, NDArray[Any] | None], int] = axes.one_below_rows
    """The highest target dimension it accepts, given the data and their labels."""
    min_k: Callable[[int], int] = axes.any_k
    """The smallest k it accepts for a target dimension."""
    nested: bool = True
    """Whether fewer axes are the first of more, so that one fit serves every dimension."""
    factors: bool = True
    """Whether it solves with an n × n matrix, which makes large data slow."""
    costs_like: Callable[[int], int] = int
    """Takes a k, and gives the k at which LLE takes about as long as this method then does."""
    registration: str = ""
    """A token that tells apart two estimators registered under one key. Empty if built in."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Method) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> tuple[str, str]:
        return self.key, self.registration

    @contextmanager
    def wrapping_errors(self) -> Iterator[None]:
        """Turn any error of a registered estimator into a `LabError`, so only its panel fails."""
        try:
            yield
        except Exception as error:
            if not self.registration or isinstance(error, LabError | MemoryError):
                raise
            raise LabError(f"{self.name} failed with {type(error).__name__}: {error}") from error

    def own_parameter(self, name: str) -> Parameter:
        for parameter in self.own:
            if parameter.name == name:
                return parameter
        names = ", ".join(parameter.name for parameter in self.own) or "none"
        raise SettingError(f"{self.name} has no parameter {name!r} of its own. It has {names}.")

    def reads(self, parameter: str) -> bool:
        if parameter == "spread":
            return self.free
        return parameter in (*self.parameters, "n_components", "metric", "true_proportions")

    def why_ignored(self, parameter: str) -> str | None:
        if self.reads(parameter):
            return None
        return self.ignores.get(parameter, f"{self.name} has no such setting.")
