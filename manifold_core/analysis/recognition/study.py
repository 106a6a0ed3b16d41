"""Runs a study: split the rows, choose each method's settings, and score it on the test rows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import copy_context
from dataclasses import dataclass, replace
from itertools import product
from time import perf_counter
from typing import Any, TypeVar

import numpy as np

from manifold_core.analysis.recognition.protocol import Entry, Protocol, Reduction, name_of
from manifold_core.analysis.recognition.results import (
    SCORES,
    Curve,
    Recognition,
    best_column,
    row_scores,
)
from manifold_core.analysis.recognition.splits import LabelledRows, Split, labelled_rows
from manifold_core.analysis.recognition.trial import Outcome, Trial, dimensions
from manifold_core.analysis.recognition.tuning import choose
from manifold_core.arrays import Floats, Integers
from manifold_core.data.dataset import Dataset
from manifold_core.errors import SettingError
from manifold_core.runtime.parallel import run_all
from manifold_core.runtime.progress import listening, report
from manifold_core.runtime.threads import one_thread
from manifold_core.wording import counted

T = TypeVar("T")

MAX_SVM_ROWS = 10_000


def recognise(
    dataset: Dataset, methods: Sequence[Any], protocol: Protocol | None = None, jobs: int = -1
) -> Recognition:
    """Score each method, and no reduction, on the same splits.

    Parameters
    ----------
    dataset : data with class labels, as from `load`.
    methods : each is a `Settings`, a key, an estimator, or an `Entry` that fixes some of its
        settings. Its `n_components` is not read: the protocol sets the dimensions.
    protocol : how to split and classify. For a fair comparison, give `Protocol(tune=True)`.
    jobs : joblib's `n_jobs`. The splits run in threads, unless `joblib.parallel_config` names
        another back end.

    Returns
    -------
    A `Recognition`. Pass it to `differences` to compare the methods, or to `vary`.

    >>> from manifold_core.data.builtin import builtin
    >>> result = recognise(builtin("wine"), ["lpp", Entry("lda", d=2)], Protocol(2, tune=True))
    >>> result.summary().method.tolist()
    ['No reduction', 'LPP', 'LDA']
    >>> result.curve("LDA").at()[0] > 0.95
    True
    """
    entries = [one if isinstance(one, Entry) else Entry(one) for one in (None, *methods)]
    return score_entries(dataset, entries, protocol or Protocol(), jobs)


def score_entries(
    dataset: Dataset, entries: Sequence[Entry], protocol: Protocol, jobs: int = -1
) -> Recognition:
    """`recognise` for just these entries, so that a page can run one method at a time."""
    if not protocol.tune and any(entry.ranges for entry in entries):
        raise SettingError("A list of values is a range to tune over, and tuning is off.")
    study = Study.of(dataset, protocol, jobs)
    tuning_share = 0.9 if protocol.tune else 0.0
    with progress_between(0, tuning_share):
        choices = study.choices(entries)
    with progress_between(tuning_share, 1):
        tasks = [(own, study.dimensions_for(own)) for own in choices]
        outcomes = study.on_splits(_run, tasks, "Scoring the splits")

    curves, problems = [], {}
    for name, entry, own, found in zip(_names(entries), entries, choices, outcomes, strict=True):
        if problem := next((outcome.problem for outcome in found if outcome.problem), ""):
            problems[name] = problem
        else:
            curve = study.curve(name, entry, own, found)
            curves.append(replace(curve, seconds=study.seconds(curve.choices[0])))
    labelled, notes = study.labelled, study.notes(curves)
    group_of = np.full(len(labelled.class_of), -1)
    group_of[labelled.rows] = labelled.group_of
    return Recognition(
        dataset.name,
        dataset.label_name or "label",
        protocol,
        labelled.names,
        labelled.class_of,
        group_of,
        study.splits,
        curves,
        problems,
        notes,
    )


@dataclass(frozen=True, eq=False)
class Study:
    """The splits that every method is tried on."""

    dataset: Dataset
    protocol: Protocol
    labelled: LabelledRows
    splits: list[Split]
    jobs: int

    @classmethod
    def of(cls, dataset: Dataset, protocol: Protocol, jobs: int = -1) -> "Study":
        labelled = labelled_rows(dataset, protocol.min_class, protocol.preparation)
        sizes = labelled.training_sizes(protocol.share, protocol.per_class)
        splits = [labelled.split(sizes, protocol.seed, number) for number in range(protocol.splits)]
        if protocol.classifier == "svm" and (rows := len(splits[0].train)) > MAX_SVM_ROWS:
            raise SettingError(
                f"An SVM would be too slow on {rows:,} training rows; the limit is "
                f"{MAX_SVM_ROWS:,}. Train on fewer, or choose k-NN."
            )
        return cls(dataset.without_file(), protocol, labelled, splits, jobs)

    def trial(self, number: int) -> Trial:
        return Trial.of(self.dataset, self.labelled.class_of, self.splits[number], self.protocol)

    def on_splits(
        self, task: Callable[["Study", int, Any], T], items: Sequence[Any], activity: str
    ) -> list[list[T]]:
        """For each item, `task(self, number, item)` for the number of each split."""
        count = len(self.splits)
        pairs = list(product(items, range(count)))
        done = run_all(lambda pair: task(self, pair[1], pair[0]), pairs, activity, self.jobs)
        return [done[start : start + count] for start in range(0, len(done), count)]

    def choices(self, entries: Sequence[Entry]) -> list[list[Reduction]]:
        """Each entry's settings in each split. The dimension is None if the test curve picks it."""
        if not self.protocol.tune:
            return [[entry.start] * len(self.splits) for entry in entries]
        return self.on_splits(_choose, entries, "Tuning on the training rows")

    def dimensions_for(self, choices: Sequence[Reduction]) -> list[int]:
        """A curve takes in the dimension of every split's choice, and one step more."""
        chosen = {choice.dimension for choice in choices if choice.dimension}
        top, classes = self.protocol.max_dimension, len(self.labelled.names)
        if (highest := max(chosen, default=0)) >= top:
            top = next(d for d in dimensions(2 * highest, classes) if d > highest)
        return sorted({*dimensions(top, classes), *chosen})

    def scores(self, number: int, answers: Iterable[Integers]) -> Floats:
        """Each of `SCORES`, for each array of answers to a split's test rows."""
        truth = self.labelled.class_of[self.splits[number].test]
        return np.array(
            [[row_scores(truth, one, score).mean() for score in SCORES] for one in answers]
        ).T

    def curve(
        self, name: str, entry: Entry, choices: Sequence[Reduction], outcomes: Sequence[Outcome]
    ) -> Curve:
        reached = [set(outcome.predicted) for outcome in outcomes]
        if entry.settings is None:
            # PCA in the preparation may keep fewer columns in one split than in another.
            reached = [{max(set.union(*reached))}] * len(reached)
        tried = sorted((set.union if choices[0].dimension else set.intersection)(*reached))
        predicted = [np.array([outcome.at(d) for d in tried]) for outcome in outcomes]
        scores = np.stack([self.scores(*pair) for pair in enumerate(predicted)], axis=1)
        best = tried[best_column(scores[0])]
        reported = [
            replace(
                choice, dimension=outcome.reached(choice.dimension) if choice.dimension else best
            )
            for choice, outcome in zip(choices, outcomes, strict=True)
        ]
        return Curve(
            name,
            entry,
            tried,
            **dict(zip(SCORES, scores, strict=True)),
            predicted=predicted,
            choices=reported,
            highest=list(map(max, reached)),
            split_notes=[outcome.notes for outcome in outcomes],
        )

    def seconds(self, reduction: Reduction) -> float:
        """Times a run of its own, as the scored runs share stages and run side by side."""
        trial = self.trial(0)
        with progress_between(1, 1), one_thread():
            start = perf_counter()
            trial.run(reduction, [reduction.dimension or 1])
            return perf_counter() - start

    def notes(self, curves: Sequence[Curve]) -> list[str]:
        protocol, notes = self.protocol, list(self.labelled.notes)
        if self.dataset.filled is not None:
            notes.append(
                "Blank cells were filled anew in each split, from its training rows alone."
            )
        fewest = int(self.labelled.training_sizes(protocol.share, protocol.per_class).min())
        if protocol.classifier == "knn" and protocol.voters > 2 * fewest:
            notes.append(
                f"The smallest class trains on {counted(fewest, 'row')}, so it can be "
                f"outvoted among {protocol.voters} neighbours however well it stands apart."
            )
        if protocol.tune and not self.labelled.folds(self.splits[0], protocol.seed):
            notes.append(
                "With one training row in each class, none can be held out to tune on. The "
                "settings stay as they were given, at the highest dimension."
            )
        for curve in curves:
            picked = curve.picked_on_test(protocol)
            if picked and curve.best == protocol.max_dimension < self.dataset.X.shape[1]:
                notes.append(
                    f"{curve.name} is best at d={curve.best}, where its curve was stopped."
                )
        return notes


@contextmanager
def progress_between(start: float, end: float, title: str = "") -> Iterator[None]:
    """Report the progress of the work inside as this stretch of the whole."""
    outer = copy_context()

    def listener(activity: str, share: float | None) -> None:
        outer.run(report, title + activity, start + (end - start) * (share or 0))

    with listening(listener):
        yield


def _choose(study: Study, number: int, entry: Entry) -> Reduction:
    folds = study.labelled.folds(study.splits[number], study.protocol.seed)
    return choose(study.trial(number), folds, entry)


def _run(study: Study, number: int, task: tuple[list[Reduction], list[int]]) -> Outcome:
    choices, wanted = task
    return study.trial(number).run(choices[number], wanted)


def _names(entries: Sequence[Entry]) -> list[str]:
    """Methods that share a name are numbered."""
    names = [name_of(entry.start.settings) for entry in entries]
    return [
        name if names.count(name) == 1 else f"{name} ({names[: place + 1].count(name)})"
        for place, name in enumerate(names)
    ]
