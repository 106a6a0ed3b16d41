"""Runs the recognition page's study one method at a time, so that the page fills in as it goes."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from time import monotonic
from typing import Any

import pandas as pd

from manifold_core.analysis.recognition import Entry, Protocol, Recognition, name_of, vary
from manifold_core.analysis.recognition.ranges import searched_names
from manifold_core.analysis.recognition.splits import ENOUGH_HELD_OUT, FOLDS, MAX_TUNING_POINTS
from manifold_core.analysis.recognition.study import progress_between, score_entries
from manifold_core.analysis.recognition.trial import dimensions
from manifold_core.analysis.recognition.variation import (
    Variation,
    by_dimension,
    parameter_to_vary,
    unvaried,
)
from manifold_core.data.dataset import Dataset
from manifold_core.pipeline import Prepared
from manifold_core.wording import counted
from pages.widgets.shell import messages, sampling, state, work

# The time to classify in some 50 dimensions, for each pair of a training row and any row.
_SECONDS_PER_PAIR, _FEATURES_IN_A_PAIR = {"knn": 1e-9, "svm": 2e-8}, 50
# A task counts as at most this many steps, so that a long one is sent to a worker process.
_MOST_STEPS = 15
_SMALLEST_FIT_SECONDS = 0.005
# How many values of a setting are typically tuned over or varied.
_VALUES_TUNED, _VALUES_VARIED, _SIZES_VARIED = 6, 9, 6
# Quick tasks are done together for this long, as drawing the page between them takes time too.
_BATCH_SECONDS = 1.0
# Tasks that the page no longer shows are kept up to this number, for a visitor who goes back.
_SPARE_TASKS = 20


@dataclass(frozen=True)
class _Task:
    name: str
    cost: work.Cost
    compute: Callable[[], Any]


class Run:
    """What is known so far of a study, and of its methods over the `names` that are varied."""

    def __init__(
        self, prepared: Prepared, entries: Sequence[Entry], protocol: Protocol, names: Sequence[str]
    ) -> None:
        self.prepared, self.protocol, self.names = prepared, protocol, tuple(names)
        self.entries = [Entry(None), *entries]
        self._done: dict[Hashable, Any] = state.remembered("recognition", prepared.dataset, dict)
        tasks = self._tasks()
        spare = [key for key in self._done if key not in tasks]
        for key in spare[:-_SPARE_TASKS]:
            del self._done[key]
        self._waiting = {key: task for key, task in tasks.items() if key not in self._done}

    @property
    def waiting(self) -> list[str]:
        """The names of the methods that are still to come."""
        return list(dict.fromkeys(task.name for task in self._waiting.values()))

    def start(self) -> None:
        """Ask before long work, and do enough that there is something to draw."""
        cost = work.total(task.cost for task in self._waiting.values())
        task = f"Scoring {counted(self.protocol.splits, 'split')}"
        fewer = "Try fewer splits, methods or training rows"
        remedy = f"{fewer}, or fixed settings." if self.protocol.tune is True else f"{fewer}."
        sampling.confirm(cost, task, remedy, self.prepared.dataset)
        self.advance(at_least_one=(self.entries[0], self.protocol) not in self._done)

    def advance(self, at_least_one: bool = True) -> None:
        end = monotonic() + _BATCH_SECONDS
        for key, task in list(self._waiting.items()):
            if not at_least_one and monotonic() + task.cost.seconds > end:
                return
            self._done[key], at_least_one = task.compute(), False
            del self._waiting[key]

    def finish(self) -> None:
        """End the page. If tasks are missing, it is drawn again once the next is done."""
        if self._waiting:
            raise messages.Unfinished(self.advance)

    def result(self) -> Recognition:
        keys = [(entry, self.protocol) for entry in self.entries]
        first, *others = (self._done[key] for key in keys if key in self._done)
        joined: Recognition = first.joined(others)
        return joined

    def variations(self) -> list[Variation]:
        """The variations of the methods that are ready."""
        found = []
        for curve in self.result().curves:
            if self._refits(curve.entry):
                found += self._done.get((curve.entry, self.protocol, self.names), [])
            else:
                found.append(
                    by_dimension(curve) if self.names == ("dimension",) else unvaried(curve)
                )
        return found

    def _refits(self, entry: Entry) -> bool:
        has_all = all(parameter_to_vary(entry.settings, name, self.protocol) for name in self.names)
        return has_all and self.names != ("dimension",)

    def _tasks(self) -> dict[Hashable, _Task]:
        """No reduction comes first, and then the quickest."""
        costs = {entry: self._cost(entry) for entry in self.entries}
        tasks: dict[Hashable, _Task] = {}
        for entry in sorted(costs, key=lambda one: (bool(one.settings), costs[one].seconds)):
            name, key = name_of(entry.settings), (entry, self.protocol)
            score = partial(work.run, _scored, self.prepared.dataset, *key, cost=costs[entry])
            tasks[key] = _Task(name, costs[entry], score)
            if self._refits(entry):
                cost = self._cost_of_varying(entry)
                tasks[*key, self.names] = _Task(name, cost, partial(self._varied, key, cost))
        return tasks

    def _varied(self, key: Hashable, cost: work.Cost) -> list[Variation]:
        part = self._done[key]
        return (
            work.run(vary, self.prepared.dataset, part, self.names, cost=cost)
            if part.curves
            else []
        )

    def _cost_of_varying(self, entry: Entry) -> work.Cost:
        fits = _VALUES_VARIED ** len({*self.names} - {"dimension", "size"})
        if "size" not in self.names:
            return self._cost(entry, fits, tuning=False)
        return _task_cost([self._cost(entry, fits)], _SIZES_VARIED)

    def _cost(self, entry: Entry, fits: int = 1, tuning: bool = True) -> work.Cost:
        """The cost of scoring the entry at `fits` settings in every split, after any tuning."""
        prepared, protocol, settings = self.prepared, self.protocol, entry.start.settings
        rows, labels = len(prepared.X), prepared.dataset.labels
        classes = 1 if labels is None else len(pd.unique(labels))
        train = min(
            rows, classes * protocol.per_class if protocol.per_class else rows * protocol.share
        )
        pair = _SECONDS_PER_PAIR[protocol.classifier]
        if settings is None:
            at_full_width = pair * (1 + prepared.X.shape[1] / _FEATURES_IN_A_PAIR)
            return _task_cost([work.Cost(train * rows * at_full_width)], protocol.splits)
        tried = len(dimensions(min(protocol.max_dimension, prepared.X.shape[1]), classes))

        def of_runs(runs: int, train: float, rows: float, fits_in_each: int) -> work.Cost:
            cost = work.cost(prepared, [settings], runs * fits_in_each, rows=max(2, round(train)))
            more = runs * (_SMALLEST_FIT_SECONDS + tried * train * rows * pair)
            return replace(cost, seconds=cost.seconds + more)

        method = settings.method_info
        parts = [of_runs(fits, train, rows, 1 if method.nested else tried)]
        if tuning and protocol.tune:
            points = min(train, MAX_TUNING_POINTS)
            folds = min(FOLDS, math.ceil(ENOUGH_HELD_OUT * FOLDS / points))
            runs = folds * (1 + _VALUES_TUNED * len(searched_names(entry, protocol)))
            # Most plugins turn out to need only one fit for all dimensions.
            fits_in_each = 1 if method.nested or method.registration else tried
            parts.append(of_runs(runs, points * (1 - 1 / FOLDS), points, fits_in_each))
        return _task_cost(parts, protocol.splits)


def _task_cost(parts: list[work.Cost], times: int) -> work.Cost:
    whole = work.total(parts, times)
    return replace(whole, steps=min(whole.steps, _MOST_STEPS))


def _scored(dataset: Dataset, entry: Entry, protocol: Protocol) -> Recognition:
    with progress_between(0, 1, f"{name_of(entry.settings)}: "):
        return score_entries(dataset, [entry], protocol)
