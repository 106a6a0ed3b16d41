"""Judge reductions by classifying after them, over repeated splits."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from manifold_core.analysis.curves import Curve, Recognition, accuracy_and_kappa
from manifold_core.analysis.splits import Pool, Split, labelled_pool
from manifold_core.analysis.trial import MAX_SVM_ROWS, Outcome, Protocol, run_trial
from manifold_core.analysis.trial import classify as classify
from manifold_core.data.dataset import Dataset
from manifold_core.errors import DataError, SettingError
from manifold_core.runtime.parallel import run_all
from manifold_core.settings import USES_LABELS, Settings
from manifold_core.wording import counted

NO_REDUCTION = "No reduction"


def recognise(
    dataset: Dataset, methods: Sequence[Any], protocol: Protocol | None = None, jobs: int = -1
) -> Recognition:
    """Score each method, and no reduction, on the same splits.

    A method is a `Settings`, a key or an estimator. Its `n_components` is not read: the protocol
    sets the dimensions. `jobs` is joblib's `n_jobs`.
    """
    protocol, methods = protocol or Protocol(), list(map(Settings.of, methods))
    for settings in methods:
        if not settings.method_info.places_new:
            raise SettingError(
                f"{settings.method_info.name} cannot place test rows, as it has no transform."
            )
    if dataset.distances:
        raise DataError("Recognition needs features to classify, and these data are distances.")
    pool = labelled_pool(dataset)
    sizes = pool.training_sizes(protocol.share, protocol.per_class)
    splits = [pool.split(sizes, protocol.seed, number) for number in range(protocol.splits)]
    if protocol.classifier == "svm" and (rows := len(splits[0].train)) > MAX_SVM_ROWS:
        raise SettingError(
            f"An SVM would be too slow on {rows:,} training rows; the limit is {MAX_SVM_ROWS:,}. "
            "Train on fewer, or choose k-NN."
        )
    trial = partial(
        run_trial, replace(dataset, table=None), pool.class_of, methods=methods, protocol=protocol
    )
    trials = run_all(trial, splits, "Scoring the splits", jobs)

    curves, problems = [], {}
    entries = zip([NO_REDUCTION, *_names(methods)], [None, *methods], strict=True)
    for (name, entry), outcomes in zip(entries, zip(*trials, strict=True), strict=True):
        if problem := next((outcome.problem for outcome in outcomes if outcome.problem), ""):
            problems[name] = problem
        else:
            curves.append(_curve(name, entry, outcomes, pool, splits))
    notes = list(pool.notes)
    if dataset.filled is not None:
        notes.append("Blank cells were filled anew in each split, from its training rows alone.")
    if protocol.classifier == "knn" and protocol.voters > 2 * sizes.min():
        notes.append(
            f"The smallest class trains on {counted(int(sizes.min()), 'row')}, so it can be "
            f"outvoted among {protocol.voters} neighbours however well it stands apart."
        )
    return Recognition(pool.names, pool.class_of, splits, curves, problems, notes)


def name_of(settings: Settings) -> str:
    """The table has a column for the use of labels, so the name need not say it."""
    return settings.title.replace(USES_LABELS, "")


def _names(methods: list[Settings]) -> list[str]:
    names = list(map(name_of, methods))
    return [
        name if names.count(name) == 1 else f"{name} ({names[: place + 1].count(name)})"
        for place, name in enumerate(names)
    ]


def _curve(
    name: str,
    settings: Settings | None,
    outcomes: Sequence[Outcome],
    pool: Pool,
    splits: list[Split],
) -> Curve:
    if settings is None:
        # PCA in the preparation may keep fewer columns in one split than in another.
        dimensions = [max(max(outcome.predicted) for outcome in outcomes)]
        predicted = [np.array([*outcome.predicted.values()]) for outcome in outcomes]
    else:
        dimensions = sorted(set.intersection(*(set(outcome.predicted) for outcome in outcomes)))
        predicted = [np.array([outcome.predicted[d] for d in dimensions]) for outcome in outcomes]
    scores = np.array(
        [
            [accuracy_and_kappa(pool.class_of[split.test], row, len(pool.names)) for row in answers]
            for split, answers in zip(splits, predicted, strict=True)
        ]
    )
    used_labels = settings is not None and settings.uses_labels
    accuracy, kappa = scores[..., 0], scores[..., 1]
    return Curve(
        name, settings, used_labels, dimensions, accuracy, kappa, predicted, outcomes[0].notes
    )
