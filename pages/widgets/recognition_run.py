"""Runs the recognition page's study one method at a time, so that the page fills in as it goes."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from time import monotonic
from typing import Any

import pandas as pd

from manifold_core.analysis.recognition import Entry, Protocol, Recognition, name_of, vary
from manifold_core.analysis.recognition.ranges import tuned
from manifold_core.analysis.recognition.splits import ENOUGH_HELD_OUT, FOLDS, MAX_TUNING_POINTS
from manifold_core.analysis.recognition.study import part_of_work, score_entries
from manifold_core.analysis.recognition.trial import dimensions
from manifold_core.analysis.recognition.variation import Variation, by_dimension, unvaried, varied
from manifold_core.data.dataset import Dataset
from manifold_core.pipeline import Prepared
from manifold_core.wording import counted
from pages.widgets import messages, sampling, state, work

# To classify in some 50 dimensions, for each training row and row of the data.
_SECONDS_PER_PAIR, _FEATURES_IN_A_PAIR = {"knn": 1e-9, "svm": 2e-8}, 50
# A piece of more steps than this counts as so many, which sends a long one to a worker process.
_MOST_STEPS = 15
# What the smallest fit takes, and how many values of a setting are tuned over or varied.
_LEAST_SECONDS, _VALUES_TUNED, _VALUES_VARIED, _SIZES_VARIED = 0.005, 6, 9, 6
# Quick pieces are done together for this long, as drawing the page between them takes time too.
_BATCH_SECONDS = 1.0
# Pieces that the page no longer shows are kept up to this number, for a visitor who goes back.
_SPARE_PIECES = 20


@dataclass(frozen=True)
class _Piece:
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
        pieces = self._pieces()
        spare = [key for key in self._done if key not in pieces]
        for key in spare[:-_SPARE_PIECES]:
            del self._done[key]
        self._waiting = {key: piece for key, piece in pieces.items() if key not in self._done}

    @property
    def waiting(self) -> list[str]:
        """The names of the methods that are still to come."""
        return list(dict.fromkeys(piece.name for piece in self._waiting.values()))

    def start(self) -> None:
        """Ask before long work, and do enough that there is something to draw."""
        cost = work.total(piece.cost for piece in self._waiting.values())
        task = f"Scoring {counted(self.protocol.splits, 'split')}"
        fewer = "Try fewer splits, methods or training rows"
        remedy = f"{fewer}, or fixed settings." if self.protocol.tune is True else f"{fewer}."
        sampling.confirm(cost, task, remedy, self.prepared.dataset)
        self.advance(at_least_one=(self.entries[0], self.protocol) not in self._done)

    def advance(self, at_least_one: bool = True) -> None:
        end = monotonic() + _BATCH_SECONDS
        for key, piece in list(self._waiting.items()):
            if not at_least_one and monotonic() + piece.cost.seconds > end:
                return
            self._done[key], at_least_one = piece.compute(), False
            del self._waiting[key]

    def finish(self) -> None:
        """End the page. If pieces are missing, it is drawn again once the next is done."""
        if self._waiting:
            raise messages.Unfinished(self.advance)

    def result(self) -> Recognition:
        keys = [(entry, self.protocol) for entry in self.entries]
        first, *others = (self._done[key] for key in keys if key in self._done)
        joined: Recognition = first.joined(others)
        return joined

    def variations(self) -> list[Variation]:
        """Of the methods that are ready."""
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
        has_all = all(varied(entry.settings, name, self.protocol) for name in self.names)
        return has_all and self.names != ("dimension",)

    def _pieces(self) -> dict[Hashable, _Piece]:
        """No reduction comes first, and then the quickest."""
        costs = {entry: self._cost(entry) for entry in self.entries}
        pieces: dict[Hashable, _Piece] = {}
        for entry in sorted(costs, key=lambda one: (bool(one.settings), costs[one].seconds)):
            name, key = name_of(entry.settings), (entry, self.protocol)
            score = partial(work.run, _scored, self.prepared.dataset, *key, cost=costs[entry])
            pieces[key] = _Piece(name, costs[entry], score)
            if self._refits(entry):
                cost = self._cost_of_varying(entry)
                pieces[*key, self.names] = _Piece(name, cost, partial(self._varied, key, cost))
        return pieces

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
        return _piece_cost([self._cost(entry, fits)], _SIZES_VARIED)

    def _cost(self, entry: Entry, fits: int = 1, tuning: bool = True) -> work.Cost:
        """Of scoring the entry at `fits` settings in every split, after any tuning."""
        prepared, protocol, settings = self.prepared, self.protocol, entry.start.settings
        rows, labels = len(prepared.X), prepared.dataset.labels
        classes = 1 if labels is None else len(pd.unique(labels))
        train = min(
            rows, classes * protocol.per_class if protocol.per_class else rows * protocol.share
        )
        pair = _SECONDS_PER_PAIR[protocol.classifier]
        if settings is None:
            at_full_width = pair * (1 + prepared.X.shape[1] / _FEATURES_IN_A_PAIR)
            return _piece_cost([work.Cost(train * rows * at_full_width)], protocol.splits)
        tried = len(dimensions(min(protocol.max_dimension, prepared.X.shape[1]), classes))

        def of_runs(runs: int, train: float, rows: float, fits_in_each: int) -> work.Cost:
            cost = work.cost(prepared, [settings], runs * fits_in_each, rows=max(2, round(train)))
            more = runs * (_LEAST_SECONDS + tried * train * rows * pair)
            return replace(cost, seconds=cost.seconds + more)

        method = settings.method_info
        parts = [of_runs(fits, train, rows, 1 if method.nested else tried)]
        if tuning and protocol.tune:
            points = min(train, MAX_TUNING_POINTS)
            folds = min(FOLDS, math.ceil(ENOUGH_HELD_OUT * FOLDS / points))
            runs = folds * (1 + _VALUES_TUNED * len(tuned(entry, protocol)))
            # Most plugins turn out to need only one fit for all dimensions.
            fits_in_each = 1 if method.nested or method.registration else tried
            parts.append(of_runs(runs, points * (1 - 1 / FOLDS), points, fits_in_each))
        return _piece_cost(parts, protocol.splits)


def _piece_cost(parts: list[work.Cost], times: int) -> work.Cost:
    whole = work.total(parts, times)
    return replace(whole, steps=min(whole.steps, _MOST_STEPS))


def _scored(dataset: Dataset, entry: Entry, protocol: Protocol) -> Recognition:
    with part_of_work(0, 1, f"{name_of(entry.settings)}: "):
        return score_entries(dataset, [entry], protocol)
