"""Held-out scores against one setting or two: sensitivity as the papers measure it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from manifold_core.analysis.recognition.protocol import (
    DIMENSION,
    Protocol,
    Reduction,
    parameter_of,
    short_name,
)
from manifold_core.analysis.recognition.ranges import range_of, tunable_parameters
from manifold_core.analysis.recognition.results import SCORES, Curve, Recognition, best_column
from manifold_core.analysis.recognition.study import Study, progress_between
from manifold_core.arrays import Floats
from manifold_core.data.dataset import Dataset
from manifold_core.errors import SettingError
from manifold_core.parameters import Parameter
from manifold_core.settings import Settings

PER_CLASS = Parameter("size", int, 5, "Training rows per class", lowest=1)
SHARE = Parameter("size", float, 0.5, "Training share", highest=1, above_lowest=True)
_USUAL_SIZES = (2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 50, 100, 200)
_USUAL_SHARES = (0.1, 0.2, 0.3, 0.5, 0.7, 0.9)
# Each training size is a whole study, and a large k is slow.
_MOST_SIZES, _HIGHEST_K = 6, 50


@dataclass(frozen=True, eq=False)
class Variation:
    """One method's scores over those of the varied settings that it has, which may be none."""

    curve: Curve
    axes: dict[Parameter, list[Any]]
    scores: dict[str, Floats]
    """By score: the splits, then one axis for each setting. NaN where a fit failed."""

    def table(self) -> pd.DataFrame:
        """One row for each split and combination of values."""
        numbers = range(1, len(self.curve.choices) + 1)
        columns = ["split", *(parameter.name for parameter in self.axes)]
        table = pd.DataFrame(product(numbers, *self.axes.values()), columns=columns)
        table.insert(0, "method", self.curve.name)
        return table.assign(**{score: values.ravel() for score, values in self.scores.items()})


def unvaried(curve: Curve) -> Variation:
    return Variation(curve, {}, {score: curve.scores(score=score) for score in SCORES})


def by_dimension(curve: Curve) -> Variation:
    """The scores against the dimension, which the study has measured already."""
    if curve.settings is None:
        return unvaried(curve)
    scores = {score: getattr(curve, score) for score in SCORES}
    return Variation(curve, {DIMENSION: curve.dimensions}, scores)


def offered_parameters(settings: Settings | None, protocol: Protocol) -> dict[str, Parameter]:
    """What the page offers to vary for a method, by short name."""
    numbers = [one for one in tunable_parameters(settings) if one.kind is not str]
    parameters = [DIMENSION, *numbers] if settings else []
    return {
        one.name if one == DIMENSION else short_name(one.name): one
        for one in (*parameters, size_parameter(protocol))
    }


def parameter_to_vary(settings: Settings | None, name: str, protocol: Protocol) -> Parameter | None:
    """What `name` stands for in this method, if anything."""
    return size_parameter(protocol) if name == "size" else parameter_of(settings, name)


def size_parameter(protocol: Protocol) -> Parameter:
    return PER_CLASS if protocol.per_class else SHARE


def vary(
    dataset: Dataset,
    result: Recognition,
    settings: Sequence[str] | Mapping[str, Sequence[Any] | None],
    jobs: int = -1,
    others: Sequence[Recognition] = (),
) -> list[Variation]:
    """Score each method of a study again, over the values of one setting or two.

    The other settings stay as the study chose them in each split. For another training size they
    are chosen anew.

    Parameters
    ----------
    dataset, result : the data, and what `recognise` gave for them.
    settings : names, or a dict from names to the values to try. A name is "dimension", "size",
        "pca" or any parameter of a method. A size is as in the protocol: a number or a share.
    jobs : joblib's `n_jobs`.
    others : the same study at other training sizes, whose choices need not be made again.

    Returns
    -------
    A `Variation` for each of the result's curves. Its `table()` is a DataFrame.

    >>> from manifold_core.analysis.recognition import recognise
    >>> from manifold_core.data.builtin import builtin
    >>> wine = builtin("wine")
    >>> _, lpp = vary(wine, recognise(wine, ["lpp"], Protocol(2)), {"k": [3, 5, 8]})
    >>> lpp.scores["accuracy"].shape  # Splits × values of k.
    (2, 3)
    """
    names = [settings] if isinstance(settings, str) else settings
    asked = dict(names) if isinstance(names, Mapping) else dict.fromkeys(names)
    if not 1 <= len(asked) <= 2:
        raise SettingError(f"One setting or two can be varied, not {len(asked)}.")
    for name in asked:
        if not any(
            parameter_to_vary(curve.settings, name, result.protocol) for curve in result.curves
        ):
            raise SettingError(f"No method of this study has a setting {name!r}.")
    variations = []
    for place, curve in enumerate(result.curves):
        axes = _axes(dataset, result, curve, asked)
        made = {
            study.protocol: same.choices
            for study in (*others, result)
            for same in study.curves
            if same.entry == curve.entry
        }
        with progress_between(place / len(result.curves), (place + 1) / len(result.curves)):
            variations.append(_variation(dataset, result.protocol, curve, axes, made, jobs))
    return variations


def _axes(
    dataset: Dataset, result: Recognition, curve: Curve, asked: Mapping[str, Sequence[Any] | None]
) -> dict[Parameter, list[Any]]:
    """The settings among those `asked` that a method has, with the given or the usual values."""
    axes = {}
    for name, given in asked.items():
        if parameter := parameter_to_vary(curve.settings, name, result.protocol):
            values = [] if given is None else list(dict.fromkeys(given))
            axes[parameter] = values or _usual_values(dataset, result, curve, parameter)
            for value in axes[parameter]:
                parameter.check(value)
    return axes


def _variation(
    dataset: Dataset,
    protocol: Protocol,
    curve: Curve,
    axes: dict[Parameter, list[Any]],
    made: dict[Protocol, list[Reduction]],
    jobs: int,
) -> Variation:
    """One method over these values. `made` holds the choices that are known already."""
    if not axes:
        return unvaried(curve)
    if axes == {DIMENSION: curve.dimensions}:
        return by_dimension(curve)
    size = size_parameter(protocol)
    others = {parameter: values for parameter, values in axes.items() if parameter != size}
    if size not in axes:
        scores = _scores(Study.of(dataset, protocol, jobs), curve, curve.choices, others)
    else:
        layers, count = [], len(axes[size])
        for place, value in enumerate(axes[size]):
            resized = replace(protocol, **{"per_class" if protocol.per_class else "share": value})
            study = Study.of(dataset, resized, jobs)
            # A choice made on more training rows would have seen some of these test rows.
            with progress_between(place / count, (place + 0.9) / count):
                choices = made.get(resized) or study.choices([curve.entry])[0]
            with progress_between((place + 0.9) / count, (place + 1) / count):
                layers.append(_scores(study, curve, choices, others))
        scores = np.stack(layers, axis=2 + list(axes).index(size))
    return Variation(curve, axes, dict(zip(SCORES, scores, strict=True)))


def _scores(
    study: Study, curve: Curve, choices: list[Reduction], axes: dict[Parameter, list[Any]]
) -> Floats:
    """Scores × splits × the axes."""
    refitted = {one.name: values for one, values in axes.items() if one != DIMENSION}
    changes = [dict(zip(refitted, values, strict=True)) for values in product(*refitted.values())]
    wanted = axes.get(DIMENSION)
    on_test = not wanted and curve.picked_on_test(study.protocol)
    if on_test:
        wanted = study.dimensions_for([])
    (found,) = study.on_splits(_score_split, [(choices, changes, wanted)], f"Varying {curve.name}")
    # The axes are now the scores, the splits, the changes and the dimensions.
    scores = np.array(found).transpose(2, 0, 1, 3)
    if on_test:
        best = [best_column(scores[0, :, change]) for change in range(len(changes))]
        scores = scores[:, :, np.arange(len(changes)), best]
    shape = (*scores.shape[:2], *map(len, refitted.values()))
    if DIMENSION not in axes:
        return scores.reshape(shape)
    return np.moveaxis(scores.reshape(*shape, -1), -1, 2 + list(axes).index(DIMENSION))


def _score_split(
    study: Study, number: int, task: tuple[list[Reduction], list[dict[str, Any]], list[int] | None]
) -> list[Floats]:
    """Changes × scores × dimensions. Without `wanted` ones, the dimension is the split's own."""
    choices, changes, wanted = task
    trial = study.trial(number)
    scores: list[Floats] = []
    wanted = wanted or [choices[number].dimension or 1]
    # A method that is fitted anew for each dimension may reach only lower ones at some values.
    lower = study.dimensions_for([])
    for change in changes:
        reduction = choices[number]
        for name, value in change.items():
            reduction = reduction.with_value(name, value)
        outcome = trial.run(reduction, sorted(wanted))
        if outcome.problem:
            outcome = trial.run(reduction, [d for d in lower if d < min(wanted)] or [1])
        if outcome.problem:
            scores.append(np.full((len(SCORES), len(wanted)), np.nan))
        else:
            scores.append(study.scores(number, [outcome.at(d) for d in wanted]))
    return scores


def _usual_values(
    dataset: Dataset, result: Recognition, curve: Curve, parameter: Parameter
) -> list[Any]:
    protocol = result.protocol
    if parameter == DIMENSION:
        return curve.dimensions
    if parameter == SHARE:
        return sorted({*_USUAL_SHARES, protocol.share})
    if parameter == PER_CLASS:
        smallest = Study.of(dataset, protocol).labelled.sizes.min()
        sizes = [size for size in _USUAL_SIZES if size < smallest]
        return sorted({*sizes[:: max(1, round(len(sizes) / _MOST_SIZES))], protocol.per_class or 1})
    shape = len(result.splits[0].train), dataset.X.shape[1]
    steps = range_of(parameter, curve.entry.start.value(parameter.name), shape).steps
    return [one for one in steps if parameter.name != "n_neighbors" or one <= _HIGHEST_K]
