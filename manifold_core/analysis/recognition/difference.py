"""Whether one method is really better than another, from their scores on the same splits."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from manifold_core.analysis.recognition.protocol import NO_REDUCTION
from manifold_core.analysis.recognition.results import SCORES, Curve, Recognition, row_scores
from manifold_core.arrays import Floats, Integers
from manifold_core.errors import SettingError
from manifold_core.wording import counted

LEVEL = 0.95
# More splits are advised when Student's t makes an interval this much wider than a normal one.
_MUCH_WIDER = 1.3


@dataclass(frozen=True)
class Difference:
    """A method's score less another's. All of a study's intervals hold at once at `LEVEL`."""

    method: str
    against: str
    score: str
    mean: float
    low: float
    high: float
    comparisons: int
    picked_on_test: bool
    too_few_splits: bool
    """Whether the interval is wide mainly because the splits' variance is poorly known."""

    @property
    def real(self) -> bool:
        return self.low > 0 or self.high < 0

    @property
    def interval(self) -> str:
        return f"{self.number(self.low)} to {self.number(self.high)}"

    def number(self, value: float) -> str:
        """With its sign; accuracies are in points of per cent."""
        text = f"{value:+.3f}" if self.score == "kappa" else f"{100 * value:+.1f}"
        return text.replace("-", "−")

    def __str__(self) -> str:
        gap = self.number(abs(self.mean))[1:] + ("" if self.score == "kappa" else " points")
        side = "below" if self.mean < 0 else "above"
        verdict = "the difference is real" if self.real else "that could be chance"
        if self.real and self.picked_on_test:
            verdict = "that is more than chance, but the dimensions were picked on the test rows"
        advice = "; more splits would narrow it" if self.too_few_splits and not self.real else ""
        score = SCORES[self.score].replace("Overall", "overall").replace("Average", "average")
        against = self.against.lower() if self.against == NO_REDUCTION else self.against
        several = f" and {counted(self.comparisons, 'comparison')}" if self.comparisons > 1 else ""
        return (
            f"{self.method} is {gap} {side} {against} in {score}, and {verdict} ({LEVEL:.0%} "
            f"interval {self.interval}, allowing for overlapping splits{several}{advice})."
        )


def differences(
    result: Recognition, against: str = NO_REDUCTION, score: str = "accuracy"
) -> list[Difference]:
    """Compare each method of a study with one of them. `str` makes a sentence of each.

    Parameters
    ----------
    result : what `recognise` gave, for two splits or more.
    against : a method's name, as the table has it.
    score : "accuracy", "average_accuracy" or "kappa".

    >>> from manifold_core.analysis.recognition import Entry, recognise
    >>> from manifold_core.data.builtin import builtin
    >>> (difference,) = differences(recognise(builtin("wine"), [Entry("pca", d=1)]))
    >>> difference.mean < 0, difference.real
    (True, True)
    """
    from scipy.stats import norm

    if len(result.splits) < 2:
        raise SettingError("Telling a difference from chance takes at least 2 splits.")
    reference = result.curve(against)
    others = [curve for curve in result.curves if curve is not reference]

    def scored_rows(curve: Curve) -> list[Floats]:
        pairs = zip(result.splits, curve.answers(), strict=True)
        return [row_scores(result.class_of[split.test], given, score) for split, given in pairs]

    found, theirs, trained = [], scored_rows(reference), len(result.splits[0].train)
    groups = [result.group_of[split.test] for split in result.splits]
    # Two kappas can differ by 2, and two accuracies by 1.
    widest = 2.0 if score == "kappa" else 1.0
    for curve in others:
        gains = [own - other for own, other in zip(scored_rows(curve), theirs, strict=True)]
        # Bonferroni's rule: each comparison gets an equal share of the chance of a false finding.
        risk = (1 - LEVEL) / len(others)
        mean, error, half_width = paired_interval(gains, groups, trained, risk)
        found.append(
            Difference(
                curve.name,
                against,
                score,
                mean,
                low=max(mean - half_width, -widest),
                high=min(mean + half_width, widest),
                comparisons=len(others),
                picked_on_test=any(
                    one.picked_on_test(result.protocol) for one in (curve, reference)
                ),
                too_few_splits=bool(half_width > _MUCH_WIDER * norm.isf(risk / 2) * error),
            )
        )
    return found


def paired_interval(
    gains: Sequence[Floats], groups: Sequence[Integers], trained: int, risk: float
) -> tuple[float, float, float]:
    """The mean gain, its standard error and its interval's half-width, from each test row's gain.

    The splits reuse one sample of N rows, so more splits cannot average away that sample's luck.
    With J splits whose mean gains have variance s², the variance of the mean is taken as

        s²/J + v/N + min(n₁/n₂, n₂/n₁) · max(0, s² − v/n₂ + v/N),

    for n₁ training rows, n₂ test rows, and a variance v among the rows' gains. The second term is
    the luck of the rows as test rows, and the third their luck as training rows. Nadeau and Bengio
    ("Inference for the Generalization Error", 2003) put s² · n₂/n₁ for both, which is about the
    same at n₁ = n₂, but far too wide when few rows train.
    """
    from scipy.stats import t

    means = np.array([gain.mean() for gain in gains])
    tested = np.mean([len(gain) for gain in gains])
    between, rows = means.var(ddof=1), trained + tested
    # Replicates are right or wrong together, so their gains are summed before squaring.
    within = np.mean(
        [
            (np.bincount(group, gain - gain.mean()) ** 2).sum() / len(gain)
            for gain, group in zip(gains, groups, strict=True)
        ]
    )
    training = max(0.0, between - within / tested + within / rows)
    of_splits = between / len(gains) + min(trained / tested, tested / trained) * training
    variance = of_splits + within / rows
    # Satterthwaite's degrees of freedom: only the part that rests on s² is poorly known.
    freedom = (len(gains) - 1) * (variance / of_splits) ** 2 if of_splits else np.inf
    error = float(np.sqrt(variance))
    return float(means.mean()), error, float(t.isf(risk / 2, freedom)) * error
