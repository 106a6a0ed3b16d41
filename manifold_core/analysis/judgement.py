"""The one judgement behind Recommend, the sentence on Sensitivity and the warnings."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from manifold_core.arrays import Integers
from manifold_core.errors import LabError
from manifold_core.pipeline import Prepared, Result, Settings, embed
from manifold_core.scores.assess import Scores, span_of
from manifold_core.scores.quality import Scorer, scorer_of
from manifold_core.scores.sheet import Sheet, is_thin, sheet_of

Flaw = Literal["pieces", "collapse", "sheet", "overlap", "pca", "mixed", "truth"]

UNROLLED = 0.8
"""From this R² against the flat layout, a picture shows the sheet."""
HALF_UNROLLED = 0.5
"""Below this R², one picture is as wrong as another."""
_TRUSTED, _TRUSTED_SURFACE = 0.9, 0.97
_BEHIND_PCA, _TIE_BREAK = 0.9, 0.1
# Few points never reach a high trustworthiness, so a picture that keeps this much is excused.
_AMPLE_RECALL = 0.4
_ALIKE_AGREEMENT, _ALIKE_RECALL = 0.05, 0.015
# A point's own recall varies by about 0.2, so this over √n is two standard errors of the mean.
_SAMPLING_NOISE = 0.4


@dataclass(frozen=True)
class Merit:
    """What pictures of the same data are ranked by."""

    visible_recall: float
    flatness: float | None
    """R² against the flat layout, where the data are a sheet."""

    @property
    def value(self) -> float:
        if self.flatness is None:
            return self.visible_recall
        if self.flatness < HALF_UNROLLED:
            return HALF_UNROLLED * self.visible_recall
        return self.flatness + _TIE_BREAK * self.visible_recall

    def __str__(self) -> str:
        if self.flatness is None:
            return f"visible recall {self.visible_recall:.2f}"
        return f"R² {max(self.flatness, 0):.2f} with the flat layout"


@dataclass(frozen=True)
class Judgement:
    merit: Merit
    flaw: Flaw | None
    """Why the picture cannot be called good, whatever other settings give."""


@dataclass(frozen=True)
class Standard:
    """What the points alone say that a picture of them should be."""

    scorer: Scorer
    rows: Integers
    sheet: Sheet | None
    """The layout to agree with, if the data are a sheet and the picture has room for it."""
    unflattenable: bool
    """Whether they are a surface that does not lie flat, such as a sphere."""
    pca_recall: float | None

    @property
    def tolerance(self) -> float:
        """Merits that differ by less are alike: another sample could reverse their order."""
        if self.sheet is not None:
            return _ALIKE_AGREEMENT
        return max(_ALIKE_RECALL, _SAMPLING_NOISE / float(np.sqrt(len(self.scorer.sample))))

    def merit(self, result: Result) -> Merit:
        """The result may come from the same rows after PCA, and is still held to these points."""
        picture = result.coordinates
        span = span_of(picture, result.far)
        recall = self.scorer.visible_trust_and_recall(picture[self.rows], span)[1]
        return Merit(recall, self._flatness(result))

    def judge(self, result: Result) -> Judgement:
        scores = result.scores
        merit = Merit(scores.visible_recall, self._flatness(result))
        return Judgement(merit, "pieces" if shatters(result) else self.flaw(scores, merit))

    def flaw(self, scores: Scores, merit: Merit) -> Flaw | None:
        if scores.collapse:
            return "collapse"
        if merit.flatness is not None and merit.flatness < UNROLLED:
            return "sheet"
        if self.unflattenable and scores.trustworthiness < _TRUSTED_SURFACE:
            return "overlap"
        # True coordinates never rank pictures, but they can show that the points misled.
        if scores.agreement is not None and scores.agreement < HALF_UNROLLED:
            return "truth"
        if self.behind_pca(scores):
            return "pca"
        if scores.trustworthiness < _TRUSTED and scores.visible_recall < _AMPLE_RECALL:
            return "mixed"
        return None

    def behind_pca(self, scores: Scores) -> bool:
        return scores.visible_recall < _BEHIND_PCA * (self.pca_recall or 0.0)

    def good(self, judgements: Mapping[int, Judgement]) -> list[int]:
        """The values of k whose pictures are flawless and about as good as any, the best first."""
        return [k for k in self.leading(judgements) if judgements[k].flaw is None]

    def leading(self, judgements: Mapping[int, Judgement]) -> list[int]:
        """The values of k whose pictures are about as good as any, the best first."""
        merits = {k: one.merit.value for k, one in judgements.items() if one.flaw != "pieces"}
        least = max(merits.values(), default=0.0) - self.tolerance
        return sorted((k for k in merits if merits[k] >= least), key=lambda k: -merits[k])

    def _flatness(self, result: Result) -> float | None:
        return None if self.sheet is None else self.sheet.agreement(result.coordinates)


def shatters(result: Result) -> bool:
    """Whether k is so small that it cuts what the default k holds together."""
    used, point_set = result.settings.parameters(), result.prepared.point_set()
    k, default = used.get("n_neighbors"), min(Settings.n_neighbors, point_set.n - 1)
    if k is None or k >= default or used.get("radius"):
        return False
    return point_set.structure(k).pieces > point_set.structure(default).pieces


def standard_of(prepared: Prepared, d: int) -> Standard:
    point_set = prepared.point_set()
    sheet, reduces = sheet_of(point_set), d < prepared.X.shape[1]
    # Given three axes, any bend of a sheet agrees with its layout.
    fits = sheet is not None and sheet.layout.shape[1] <= d <= 2
    pca = pca_scores(prepared, d) if sheet is None and reduces else None
    return Standard(
        scorer_of(point_set),
        point_set.in_table.rows,
        sheet if fits else None,
        unflattenable=sheet is None and d <= 2 and is_thin(point_set),
        pca_recall=pca.visible_recall if pca else None,
    )


def pca_scores(prepared: Prepared, d: int) -> Scores | None:
    """PCA, for scale. For a table of distances it is classical MDS, which draws the same."""
    settings = Settings(
        "mds" if prepared.metric == "precomputed" else "pca", metric=prepared.metric
    )
    most = settings.method_info.max_axes(prepared.point_set(), None)
    try:
        return embed(prepared, replace(settings, n_components=min(d, most))).scores
    except LabError:
        return None
