"""A method and the values of its parameters, frozen so that they can key a cache."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from manifold_core.methods.method import Method
from manifold_core.methods.registration import describe
from manifold_core.methods.registry import method_named
from manifold_core.methods.spread import Spread
from manifold_core.parameters import PARAMETERS

USES_LABELS = " (uses labels)"


def _default(name: str) -> Any:
    return PARAMETERS[name].default


@dataclass(frozen=True)
class Settings:
    """A method and its parameters. Those that the method does not read have no effect.

    Parameters
    ----------
    method : a key, such as "lle", "lpp" or one that was registered.
    n_neighbors, n_components, reg, weight, t, t_scale, radius, ridge, repair, supervised, metric,
    kernel_width, landmarks, class_gap : as the estimators take them.
    true_proportions : stretch the axes so that the graph's edges have their input lengths.
    spread : the strength of `Spread`, from 0 to 1.
    own : values for a registered method's own parameters, by name.

    Examples
    --------
    >>> Settings("lpp", supervised=True).title
    'Supervised LPP (uses labels)'
    """

    method: str = "lle"
    n_neighbors: int = _default("n_neighbors")
    n_components: int = _default("n_components")
    reg: float = _default("reg")
    weight: str = _default("weight")
    t: float | None = _default("t")
    t_scale: float = _default("t_scale")
    radius: float | None = _default("radius")
    ridge: float = _default("ridge")
    repair: bool = _default("repair")
    supervised: bool = _default("supervised")
    true_proportions: bool = _default("true_proportions")
    metric: str = _default("metric")
    spread: float = _default("spread")
    kernel_width: float = _default("kernel_width")
    landmarks: int = _default("landmarks")
    class_gap: float = field(default=_default("class_gap"), kw_only=True)
    own: Mapping[str, Any] | tuple[tuple[str, Any], ...] = ()
    """Values for a registered method's own parameters. They are kept as sorted pairs."""
    _method: Method | None = field(default=None, repr=False, kw_only=True)
    """Carried along, since another process may not know a registered method by its key."""

    def __post_init__(self) -> None:
        if self._method is None or self._method.key != self.method:
            object.__setattr__(self, "_method", method_named(self.method))
        object.__setattr__(self, "own", tuple(sorted(dict(self.own).items())))
        # The estimator checks the parameters that it takes, and these are not among them.
        for name in "metric", "spread":
            PARAMETERS[name].check(getattr(self, name))
        for name, value in dict(self.own).items():
            self.method_info.own_parameter(name).check(value)

    @classmethod
    def of(cls, method: Any) -> "Settings":
        """The settings that a key or any scikit-learn style transformer stands for."""
        if isinstance(method, Settings):
            return method
        if isinstance(method, str):
            return cls(method)
        if type(method) is Spread and method.random_state == 0:
            inner = cls.of(method.estimator)
            if inner.method_info.free:
                return replace(inner, spread=method.strength)
        described, values = describe(method)
        return cls(described.key, _method=described, **values)

    @property
    def method_info(self) -> Method:
        assert self._method is not None
        return self._method

    @property
    def uses_labels(self) -> bool:
        return self.method_info.needs_labels or bool(self.parameters().get("supervised"))

    @property
    def spreads(self) -> bool:
        return bool(self.spread) and self.method_info.reads("spread")

    @property
    def title(self) -> str:
        """The method's name, with all that makes the picture something other than that method's."""
        title = self.method_info.name
        if self.parameters().get("supervised"):
            title = f"Supervised {title}"
        if self.uses_labels:
            title += USES_LABELS
        if self.spreads:
            title += " + Spread" + ("" if self.spread == 1 else f" {self.spread:g}")
        return title

    def axis_name(self, axis: int) -> str:
        """Such as "LLE 1" for axis 0, in pictures and downloads alike."""
        name = f"{self.method_info.name} {axis + 1}"
        return f"Spread {name}" if self.spreads else name

    def parameters(self) -> dict[str, Any]:
        """What the method's estimator takes."""
        names = ("n_components", *self.method_info.parameters)
        return {name: getattr(self, name) for name in names} | dict(self.own)

    def differences(self, others: Iterable["Settings"]) -> dict[str, Any]:
        """The parameters that tell this from `others` of the same title, for a panel's name."""

        def values(one: Settings) -> dict[str, Any]:
            return {own.name: own.default for own in one.method_info.own} | one.parameters()

        twins = [values(other) for other in others if other.title == self.title]
        return {
            name: value
            for name, value in values(self).items()
            if any(twin.get(name) != value for twin in twins)
        }

    def estimator(self) -> Any:
        """The method's estimator, unfitted. It takes its metric from the point set."""
        parameters = self.parameters()
        parameters.pop("metric", None)
        with self.method_info.wrapping_errors():
            return self.method_info.estimator(**parameters)

    def arguments(self) -> dict[str, Any]:
        """The keywords that repeat these settings, without those that have no effect."""
        always = ("n_components", *self.method_info.parameters)
        arguments: dict[str, Any] = {"method": self.method}
        for name in filter(self.method_info.reads, PARAMETERS):
            value = getattr(self, name)
            if value != _default(name) or (name in always and name != "metric"):
                arguments[name] = value
        return arguments | ({"own": dict(self.own)} if self.own else {})

    def without_unused(self) -> "Settings":
        """With all that the method ignores at its default, to key a cache."""
        return Settings(**self.arguments(), _method=self._method)
