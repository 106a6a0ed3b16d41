"""What a study is asked: how to split and classify, and which methods to try at which settings."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from manifold_core.data.prepare import Preparation
from manifold_core.errors import SettingError
from manifold_core.methods.registry import method_named, recognition_entries
from manifold_core.parameters import PARAMETERS, Parameter
from manifold_core.settings import USES_LABELS, Settings
from manifold_core.wording import quoted

NO_REDUCTION = "No reduction"
CLASSIFIERS = {"knn": "k-NN", "svm": "SVM"}
TUNING: dict[str, bool | str] = {"tuned": True, "fixed": "dimension", "test": False}
"""`Protocol.tune`, by its name in links and commands."""
TUNING_TITLES: dict[bool | str, str] = {
    True: "Tuned on the training rows",
    "dimension": "Fixed settings",
    False: "Best on the test curve",
}

DEFAULT_METHODS = ("lle", "lpp", "lpp-supervised", "npe-supervised", "pca", "lda")
DEFAULT_RIDGE = 0.01
"""The page and the command start from it, as their data often have more features than rows."""

PCA_STEP = Parameter("pca", int, None, "PCA step", lowest=1, app_range=(1, 10_000))
DIMENSION = Parameter("dimension", int, None, "Target dimension", lowest=1, app_range=(1, 200))
_SHORT_NAMES = {"n_neighbors": "k", "t_scale": "t", "dimension": "d"}


@dataclass(frozen=True)
class Protocol:
    """How the rows are split, prepared and classified, and how each method's settings are chosen.

    Parameters
    ----------
    splits : how many random splits are drawn.
    seed : the same seed draws the same splits.
    share : the share of each class that trains, unless `per_class` is given.
    per_class : how many rows of each class train.
    max_dimension : where the curves end. Tuning goes beyond it while the last is the best.
    classifier : "knn", or "svm" for scikit-learn's `SVC` with a Gaussian kernel and C=10.
    voters : the k of k-NN.
    preparation : a `Preparation`, which is learnt from the training rows of each split. None
        standardises data in mixed units and leaves others alone.
    tune : True chooses each method's settings and dimension on the training rows of each split.
        "dimension" chooses only that, at fixed settings. False keeps the settings too, and
        reports the best dimension on the test curve, as many papers do.
    min_class : classes with fewer distinct rows than this are left out.

    Attributes
    ----------
    training_size, classifier_name : these choices in words, as the tables give them.

    >>> protocol = Protocol(splits=20, per_class=5, tune=True)
    >>> protocol.training_size, protocol.classifier_name
    ('5 per class', '1-NN')
    """

    splits: int = 5
    seed: int = 0
    share: float = 0.5
    per_class: int | None = None
    max_dimension: int = 40
    classifier: str = "knn"
    voters: int = 1
    preparation: Preparation | None = None
    tune: bool | str = False
    min_class: int = 0

    def __post_init__(self) -> None:
        for name in ("splits", "per_class", "max_dimension", "voters"):
            if (value := getattr(self, name)) is not None and value < 1:
                raise SettingError(f"{name} must be at least 1, not {value}.")
        if not 0 < self.share < 1:
            raise SettingError(f"share must lie between 0 and 1, not {self.share}.")
        if not 0 <= self.seed < 2**32:
            raise SettingError(f"seed must be between 0 and {2**32 - 1:,}, not {self.seed}.")
        if self.classifier not in CLASSIFIERS:
            raise SettingError(f'classifier must be "knn" or "svm", not {self.classifier!r}.')
        if self.tune not in TUNING_TITLES:
            raise SettingError(f'tune must be True, False or "dimension", not {self.tune!r}.')

    @property
    def training_size(self) -> str:
        return f"{self.per_class} per class" if self.per_class else f"{100 * self.share:g}%"

    @property
    def classifier_name(self) -> str:
        return f"{self.voters}-NN" if self.classifier == "knn" else CLASSIFIERS[self.classifier]


@dataclass(frozen=True)
class Reduction:
    """A method at definite settings, after its own PCA step. `settings=None` is no reduction."""

    settings: Settings | None
    pca: int | None = None
    dimension: int | None = None

    def value(self, name: str) -> Any:
        if name in ("pca", "dimension"):
            return getattr(self, name)
        assert self.settings is not None
        values = self.settings.parameters()
        if name in values:
            return values[name]
        return self.settings.method_info.own_parameter(name).default

    def with_value(self, name: str, value: Any) -> "Reduction":
        if name in ("pca", "dimension"):
            return replace(self, **{name: value})
        assert self.settings is not None
        changes = {name: value}
        if name not in self.settings.method_info.parameters:
            changes = {"own": dict(self.settings.own) | changes}
        elif name == "t_scale":
            changes["weight"] = "heat"  # Binary weights would ignore it.
        return replace(self, settings=replace(self.settings, **changes))


@dataclass(frozen=True, init=False)
class Entry:
    """A method in a study, with the settings that are fixed for it and the ranges to tune over.

    Parameters
    ----------
    method : a `Settings`, a key or an estimator.
    given : by name, `pca`, `dimension` or a parameter of the method. One value fixes it. A list is
        the range that tuning starts from.

    >>> Entry("lpp", pca=40, k=[3, 5, 8]).ranges
    {'n_neighbors': (3, 5, 8)}
    """

    settings: Settings | None
    given: tuple[tuple[str, tuple[Any, ...]], ...]

    def __init__(self, method: Any, **given: Any) -> None:
        settings = None if method is None else Settings.of(method)
        if settings and not settings.method_info.places_new:
            raise SettingError(
                f"{settings.method_info.name} cannot place test rows, as it has no transform."
            )
        checked = {}
        for name, values in given.items():
            parameter = parameter_of(settings, name)
            if parameter is None:
                raise SettingError(f"{name_of(settings)} has no setting {name!r}.")
            is_list = isinstance(values, Iterable) and not isinstance(values, str)
            checked[parameter.name] = tuple(dict.fromkeys(values)) if is_list else (values,)
            if not checked[parameter.name]:
                raise SettingError(f"The list of values for {name} is empty.")
            for value in checked[parameter.name]:
                parameter.check(value)
        object.__setattr__(self, "settings", settings)
        object.__setattr__(self, "given", tuple(sorted(checked.items())))

    @property
    def fixed(self) -> dict[str, Any]:
        return {name: values[0] for name, values in self.given if len(values) == 1}

    @property
    def ranges(self) -> dict[str, tuple[Any, ...]]:
        return {name: values for name, values in self.given if len(values) > 1}

    @property
    def start(self) -> Reduction:
        """The settings that hold unless tuning finds better ones."""
        reduction = Reduction(self.settings)
        for name, values in self.given:
            searched = name == "dimension" and len(values) > 1
            if not searched and reduction.value(name) not in values:
                reduction = reduction.with_value(name, values[len(values) // 2])
        return reduction


def parameter_of(settings: Settings | None, name: str) -> Parameter | None:
    """The setting of this method that has `name` as its full or its short name."""
    if settings is None:
        return None
    method = settings.method_info
    ours = [PCA_STEP, DIMENSION, *(PARAMETERS[one] for one in method.parameters)]
    known = {one.name: one for one in ours}
    # This also makes "t" mean `t_scale`, as it does on the pages.
    known |= {short: known[full] for full, short in _SHORT_NAMES.items() if full in known}
    return (known | {one.name: one for one in method.own}).get(name)


def settings_named(key: str) -> Settings:
    """The method that the page and the command call `key`, such as "lpp-supervised"."""
    method, supervised = recognition_entries().get(key) or (method_named(key).key, False)
    return Settings(method, ridge=DEFAULT_RIDGE, supervised=supervised)


def read_setting(text: str) -> tuple[str, str, list[str]]:
    """The method's key, if one is named, the setting's name, and its values as text.

    >>> read_setting("lpp.k=3,5"), read_setting("pca:none")
    (('lpp', 'k', ['3', '5']), ('', 'pca', ['none']))
    """
    if not (found := re.fullmatch(r"(?:([\w-]+)\.)?(\w+)[=:](.+)", text)):
        raise SettingError(f"Write a setting as k=5, lpp.k=5 or lpp.k=3,5,8, not {quoted(text)}.")
    return found[1] or "", found[2], [value.strip() for value in found[3].split(",")]


def linked_setting(text: str) -> str:
    """`text`, if a link may hold it: one value for one method, within the page's limits."""
    key, name, values = read_setting(text)
    parameter = parameter_of(settings_named(key), name)
    if parameter is None or len(values) > 1:
        raise SettingError(f"{quoted(text)} does not give one value to a setting of {key}.")
    value, limits = parameter.parse(values[0]), parameter.app_range
    if limits and value is not None and not limits[0] <= value <= limits[1]:
        raise SettingError(f"Here {name} must lie between {limits[0]:g} and {limits[1]:g}.")
    return text


def entry_with(key: str, settings: Settings, texts: Iterable[str]) -> Entry:
    """A method with those of the settings in `texts` that are meant for it, or for all."""
    given = {}
    # A setting for this method comes last, so that it replaces one for all methods.
    for owner, name, values in sorted(map(read_setting, texts), key=lambda read: bool(read[0])):
        parameter = parameter_of(settings, name)
        if owner == key and parameter is None:
            raise SettingError(f"{name_of(settings)} has no setting {name!r}.")
        if owner in ("", key) and parameter:
            given[name] = [parameter.parse(value) for value in values]
    return Entry(settings, **given)


def short_name(name: str) -> str:
    return _SHORT_NAMES.get(name, name)


def name_of(settings: Settings | None) -> str:
    """A method's name in a study. It leaves out the use of labels, which has its own column."""
    return NO_REDUCTION if settings is None else settings.title.replace(USES_LABELS, "")


def value_text(value: Any) -> str:
    """The value in the form that `Parameter.parse` reads."""
    return "none" if value is None else str(value).removesuffix(".0")
