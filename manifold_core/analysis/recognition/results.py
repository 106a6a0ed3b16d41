"""The results of a study: scores against dimension, the choices made, confusions and mistakes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from manifold_core.analysis.recognition.protocol import (
    Entry,
    Protocol,
    Reduction,
    short_name,
    value_text,
)
from manifold_core.analysis.recognition.ranges import tunable_parameters
from manifold_core.analysis.recognition.splits import Split
from manifold_core.arrays import Floats, Integers
from manifold_core.errors import SettingError
from manifold_core.settings import Settings
from manifold_core.wording import counted, quoted

SCORES = {
    "accuracy": "Overall accuracy",
    "average_accuracy": "Average accuracy",
    "kappa": "Cohen's kappa",
}
_HOW_CHOSEN: dict[bool | str, str] = {
    True: "Each method's settings and dimension are chosen on the training rows of each split.",
    "dimension": "The settings are fixed; each method's dimension is chosen on the training rows.",
    False: "The settings are fixed, and each method's best dimension is picked on its test curve, "
    "as many papers do. That flatters it against no reduction, which has nothing to pick.",
}


def row_scores(truth: Integers, given: Integers, score: str) -> Floats:
    """What each test row adds to a score, which is their mean.

    Average accuracy weighs every class alike. Cohen's kappa is (p − e)/(1 − e), where p is the
    accuracy, and e that of guessing at these rates.

    >>> truth, given = np.array([0, 0, 0, 1]), np.array([0, 0, 1, 1])
    >>> [round(float(row_scores(truth, given, score).mean()), 3) for score in SCORES]
    [0.75, 0.833, 0.5]
    """
    right, sizes = (truth == given).astype(float), np.bincount(truth)
    if score == "accuracy":
        return right
    if score == "average_accuracy":
        return right * len(truth) / (np.count_nonzero(sizes) * sizes[truth])
    if score != "kappa":
        raise SettingError(f"There is no score {score!r}. Choose from {', '.join(SCORES)}.")
    chance = sizes @ np.bincount(given, minlength=len(sizes))[: len(sizes)] / len(truth) ** 2
    return (right - chance) / (1 - chance)


def mean_and_sd(values: Floats) -> tuple[Any, Any]:
    """Over the splits, which are the first axis. One split has a standard deviation of NaN."""
    mean = values.mean(axis=0)
    return mean, values.std(axis=0, ddof=1) if len(values) > 1 else mean * np.nan


def score_text(values: Floats, score: str, unit: str = "") -> str:
    """The mean of the splits' scores and, if they are several, their standard deviation.

    >>> score_text(np.array([0.9, 0.92]), "accuracy", "%"), score_text(np.array([0.9]), "kappa")
    ('91.0% ± 1.4', '0.900')
    """
    scale, digits, unit = (1, 3, "") if score == "kappa" else (100, 1, unit)
    mean, sd = mean_and_sd(scale * values)
    return f"{mean:.{digits}f}{unit}" + ("" if np.isnan(sd) else f" ± {sd:.{digits}f}")


def best_column(accuracy: Floats) -> int:
    """The first column with the highest mean over the splits."""
    return int(accuracy.mean(axis=0).round(12).argmax())


@dataclass(frozen=True, eq=False)
class Curve:
    """One method's results. Without a `dimension`, its functions give what is reported.

    Attributes
    ----------
    name : as the tables have it.
    entry : the method, as it was given.
    dimensions : those that were scored. Where a split's tuned settings give fewer axes than
        another's, its last score is repeated.
    accuracy, average_accuracy, kappa : arrays of splits × dimensions.
    predicted : for each split, dimensions × test rows of indices into `Recognition.classes`.
    choices : for each split, the settings and the dimension that are reported.
    highest : for each split, the highest dimension that it reached.
    split_notes : for each split, the notes of its fit.
    seconds : the time to fit, place and classify the first split, without the tuning.
    """

    name: str
    entry: Entry
    dimensions: list[int]
    accuracy: Floats
    average_accuracy: Floats
    kappa: Floats
    predicted: list[Integers]
    choices: list[Reduction]
    highest: list[int]
    split_notes: list[tuple[str, ...]]
    seconds: float = np.nan

    @property
    def settings(self) -> Settings | None:
        """The settings as they were given, or None for no reduction."""
        return self.entry.settings

    @property
    def used_labels(self) -> bool:
        """Whether the reduction saw the training labels. The classifier always does."""
        settings = self.entry.start.settings
        return settings is not None and settings.uses_labels

    @property
    def notes(self) -> tuple[str, ...]:
        return self.split_notes[0]

    @property
    def best(self) -> int:
        """The lowest dimension with the highest mean test accuracy."""
        return self.dimensions[best_column(self.accuracy)]

    def picked_on_test(self, protocol: Protocol) -> bool:
        return not (protocol.tune or self.settings is None or self.entry.start.dimension)

    def columns(self, dimension: int | None = None) -> list[int]:
        """Each split's column for this dimension, or for the one that is reported."""
        return [self.dimensions.index(dimension or one.dimension or 0) for one in self.choices]

    def scores(self, dimension: int | None = None, score: str = "accuracy") -> Floats:
        """Each split's score, at this dimension or at the one that is reported."""
        return getattr(self, score)[np.arange(len(self.choices)), self.columns(dimension)]

    def at(self, dimension: int | None = None, score: str = "accuracy") -> tuple[float, float]:
        """The mean over the splits, and the standard deviation, which is NaN for one split."""
        mean, sd = mean_and_sd(self.scores(dimension, score))
        return float(mean), float(sd)

    def answers(self, dimension: int | None = None) -> list[Integers]:
        """For each split, the class given to each test row."""
        return [rows[at] for rows, at in zip(self.predicted, self.columns(dimension), strict=True)]

    def chosen(self) -> list[dict[str, Any]]:
        """For each split, the value of each setting that tuning could choose, by its short name."""
        names = [*(one.name for one in tunable_parameters(self.settings)), *dict(self.entry.given)]
        rows = [{name: one.value(name) for name in (*names, "dimension")} for one in self.choices]
        for row in rows:
            if row.get("weight") == "binary":
                row.pop("t_scale", None)
        return [{short_name(name): value for name, value in row.items()} for row in rows]

    def dimension_text(self) -> str:
        """The dimension that is reported, or its lowest and highest if the splits differ."""
        reported = [choice.dimension or 0 for choice in self.choices]
        return "–".join(f"{d:,}" for d in sorted({min(reported), max(reported)}))

    def usual_settings(self) -> str:
        """The value of each setting that was chosen most often, apart from the dimension."""
        rows = self.chosen()
        names = dict.fromkeys(name for row in rows for name in row if name != "d")
        counts = {name: Counter(row[name] for row in rows if name in row) for name in names}
        return settings_text({name: count.most_common(1)[0][0] for name, count in counts.items()})


def settings_text(values: dict[str, Any]) -> str:
    """The settings as the tables give them.

    >>> settings_text({"pca": 40, "k": 5, "weight": "heat", "t": 0.3})
    'PCA 40, k=5, heat, t=0.3'
    """
    words = []
    for name, value in values.items():
        if name == "pca":
            words.append(f"PCA {value}" if value else "no PCA")
        else:
            words.append(str(value) if name == "weight" else f"{name}={value_text(value)}")
    return ", ".join(words)


@dataclass(frozen=True)
class Mistake:
    row: int
    truth: Any
    taken_for: Any
    """The wrong class that it was given most often."""
    times: int
    tested: int


@dataclass(frozen=True, eq=False)
class Recognition:
    """The result of `recognise`. Without a `dimension`, its functions give what is reported.

    `summary()` has a row for each method, and `table()` one for each method, dimension and split.
    `by_class`, `confusion` and `mistakes` take one of the `curves`.

    Attributes
    ----------
    data_name : the name of the data set.
    label : the name of the label that is scored.
    protocol : how the study was run.
    classes : the names of the classes.
    class_of : for each row of the data, an index into `classes`, or -1 if it took no part.
    group_of : for each row, a number that it shares with its copies and replicates.
    splits : each has the row numbers `train` and `test`.
    curves : a `Curve` for no reduction, then for each method that has a result in every split.
    problems : by name, why each of the other methods has none.
    notes : what a reader of the scores should know.

    >>> from manifold_core.analysis.recognition import recognise
    >>> from manifold_core.data.builtin import builtin
    >>> result = recognise(builtin("wine"), ["lda"], Protocol(3, per_class=10, tune=True))
    >>> len(result.table().query("chosen and method == 'LDA'"))
    3
    >>> result.confusion(result.curve("LDA")).sum(axis=1).tolist()  # Test rows in all 3 splits.
    [147, 183, 114]
    """

    data_name: str
    label: str
    protocol: Protocol
    classes: NDArray[Any]
    class_of: Integers
    group_of: Integers
    splits: list[Split]
    curves: list[Curve]
    problems: dict[str, str]
    notes: list[str]

    @property
    def title(self) -> str:
        return f"{self.data_name} ({self.label})"

    @property
    def description(self) -> str:
        """What is scored and on how many rows, in a sentence."""
        first = self.splits[0]
        return (
            f"{self.protocol.classifier_name} recognises {quoted(self.label)} "
            f"({len(self.classes)} classes) in {counted(len(self.splits), 'random split')}; the "
            f"first trains on {len(first.train):,} rows and tests {len(first.test):,}."
        )

    @property
    def how_chosen(self) -> str:
        return _HOW_CHOSEN[self.protocol.tune]

    def curve(self, name: str) -> Curve:
        """The method of this name, as the table has it."""
        for curve in self.curves:
            if curve.name == name:
                return curve
        names = ", ".join(curve.name for curve in self.curves)
        raise SettingError(f"The study has no result for {quoted(name)}, only for {names}.")

    def can_compare(self, against: str) -> bool:
        """Whether `differences` has anything to say of the others and this method."""
        names = [curve.name for curve in self.curves]
        return len(self.splits) > 1 and len(names) > 1 and against in names

    def joined(self, others: Sequence["Recognition"]) -> "Recognition":
        """This result with the methods of other studies that used the same splits."""
        parts = [self, *others]
        return replace(
            self,
            curves=[curve for part in parts for curve in part.curves],
            problems={name: why for part in parts for name, why in part.problems.items()},
            notes=list(dict.fromkeys(note for part in parts for note in part.notes)),
        )

    def confusion(self, curve: Curve, dimension: int | None = None) -> Integers:
        """Entry (i, j): how often class i was taken for class j, over all the splits."""
        rows, given = self._answers(curve, dimension)
        counts = np.zeros((len(self.classes), len(self.classes)), dtype=int)
        np.add.at(counts, (self.class_of[rows], given), 1)
        return counts

    def by_class(self, curve: Curve, dimension: int | None = None) -> Floats:
        """Splits × classes: the share of each class's test rows that were recognised."""
        count, shares = len(self.classes), []
        for split, given in zip(self.splits, curve.answers(dimension), strict=True):
            truth = self.class_of[split.test]
            shares.append(
                np.bincount(truth, truth == given, count) / np.bincount(truth, None, count)
            )
        return np.array(shares)

    def mistakes(self, curve: Curve, dimension: int | None = None) -> list[Mistake]:
        """The rows that were misclassified, most often first."""
        rows, given = self._answers(curve, dimension)
        tested, wrong = np.bincount(rows), given != self.class_of[rows]
        times = np.bincount(rows[wrong], minlength=len(tested))
        pairs, counts = np.unique(np.c_[rows[wrong], given[wrong]], axis=0, return_counts=True)
        commonest = dict(pairs[np.argsort(counts, kind="stable")].tolist())
        return [
            Mistake(
                row,
                self.classes[self.class_of[row]],
                self.classes[commonest[row]],
                int(times[row]),
                int(tested[row]),
            )
            for row in sorted(commonest, key=lambda row: (-times[row], tested[row], row))
        ]

    def table(self) -> pd.DataFrame:
        """One row for each method, dimension and split.

        After tuning, `chosen` marks the row that is reported for each method and split, and
        `settings` says what was chosen there.
        """
        rows = []
        for curve in self.curves:
            best, chosen = curve.settings and curve.best, curve.chosen()
            for place, dimension in enumerate(curve.dimensions):
                for number, split in enumerate(self.splits):
                    if dimension > curve.highest[number]:
                        continue
                    row = {
                        "method": curve.name,
                        "used_labels": curve.used_labels,
                        "dimension": dimension,
                        "best_on_test": dimension == best,
                        "split": number + 1,
                        "train_rows": len(split.train),
                        "test_rows": len(split.test),
                    }
                    for score in ("accuracy", "kappa", "average_accuracy"):
                        row[score] = getattr(curve, score)[number, place]
                    if self.protocol.tune:
                        settings = dict(chosen[number])
                        row["chosen"] = dimension == settings.pop("d")
                        row["settings"] = settings_text(settings)
                    rows.append(row)
        return pd.DataFrame(rows)

    def summary(self) -> pd.DataFrame:
        """One row for each method: each score's mean and standard deviation, as reported."""
        rows = []
        for curve in self.curves:
            row: dict[str, Any] = {"method": curve.name, "used_labels": curve.used_labels}
            for score in SCORES:
                row[score], row[f"{score}_sd"] = curve.at(score=score)
            row["dimension"] = float(np.median([one.dimension or 0 for one in curve.choices]))
            rows.append(row | {"settings": curve.usual_settings(), "seconds": curve.seconds})
        return pd.DataFrame(rows)

    def _answers(self, curve: Curve, dimension: int | None) -> tuple[Integers, Integers]:
        rows = np.concatenate([split.test for split in self.splits])
        return rows, np.concatenate(curve.answers(dimension))
