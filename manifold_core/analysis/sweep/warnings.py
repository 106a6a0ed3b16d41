"""What a reader of one picture should be told, with the changes that would help."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from manifold_core.analysis.recognition.held_out import FOLDS, held_out
from manifold_core.analysis.sweep.choice import FEW_KS, Choice, choose_k, rank_of, scores_by_k
from manifold_core.analysis.sweep.diagnosis import way_out
from manifold_core.analysis.sweep.series import after_pca, pca_scores, pca_sizes, usable_ks
from manifold_core.analysis.sweep.stability import RESAMPLES
from manifold_core.arrays import Integers
from manifold_core.data.offers import Changes, Offer
from manifold_core.errors import LabError
from manifold_core.notes import Note, as_note, remark, warning
from manifold_core.pipeline import Prepared, Result, Settings, cached, embed
from manifold_core.runtime.progress import report
from manifold_core.scores.sheet import Shape, shape_of
from manifold_core.solvers.repulsion import MAX_AXES, is_installed

_TRIALS, _MAX_TRIED_ROWS, _PCA_SIZE = len(FEW_KS) + RESAMPLES + 5, 5000, 20
# A smaller shortfall in visible recall could be reversed by another sample.
_BEHIND_PCA = 0.9
_REG_STEP, _MOST_REG, _LEAST_REG = 10, 0.1, 1e-5
_RIDGES = (0.1, 1.0, 10.0)


@dataclass(frozen=True)
class Remedy:
    label: str
    changes: dict[str, Any] = field(default_factory=dict)
    """To the settings."""
    pca: int | None = None
    """The principal components to keep first."""
    tried: bool = False
    """Whether it is known to give a good picture."""
    data: Changes = field(default_factory=dict)
    """Changes to how the file is read or prepared."""


@dataclass(frozen=True, eq=False)
class Finding:
    note: Note
    remedies: tuple[Remedy, ...] = ()
    rows: Integers | None = None
    """The rows that the note counts, if it states a measurement."""


def further_fits(result: Result, *, trying: bool) -> int:
    """The most refits that `warnings_about` will take."""
    if result.settings.uses_labels:
        return FOLDS
    return _TRIALS if trying and _worth_trying(result) and result.scores.verdict.fault else 0


def warnings_about(result: Result, *, trying: bool = True) -> list[Finding]:
    """If `trying`, and refits are quick, each remedy but Spread is offered only if it cures."""
    findings = [
        Finding(note, tuple(Remedy(action, data=changes) for action, changes in note.choices))
        for note in result.notes
        if isinstance(note, Offer)
    ]
    if result.settings.uses_labels:
        return [*findings, *_about_labels(result)]
    findings += _about_picture(result, trying and _worth_trying(result))
    offered = any(remedy.pca for finding in findings for remedy in finding.remedies)
    if not offered and any(as_note(note).kind == "wide" for note in result.notes):
        said = "There are more features than rows, so new rows will land badly without PCA first."
        findings += [Finding(remark("wide", said), (remedy,)) for remedy in _pca_first(result)]
    return findings


def _about_labels(result: Result) -> Iterator[Finding]:
    found = held_out(result.prepared, result.settings)
    if found is None:
        said = "The picture was drawn from the labels, and could not be tested on held-out rows."
        yield Finding(warning("held out", said))
        return
    said = (
        f"Of held-out rows, {found.held_out:.0%} land among their own class, against "
        f"{found.in_picture:.0%} of the rows in the picture and {found.chance:.0%} by guessing."
    )
    if not found.misleads:
        yield Finding(remark("held out", said))
        return
    said = f"The picture separates the classes much better than new rows would. {said}"
    yield Finding(warning("held out", said), (*_pca_first(result), *_ridges(result)[:1]))


def _about_picture(result: Result, trying: bool) -> Iterator[Finding]:
    settings, fault = result.settings, result.scores.verdict.fault
    shape, linear = shape_of(result.prepared.point_set()), settings.method_info.linear
    if fault is None:
        if shape != "sheet":
            yield from _beside_pca(result)
        return
    said = f"The picture {fault}."
    # That a projection cannot unroll a sheet is the nature of the method, and no fault of the fit.
    if linear and shape == "sheet":
        yield Finding(remark(fault.kind, said), rows=fault.rows)
        return
    remedies = _cures(result, shape) if trying else _untried(result)
    if trying and (reg := next((one for one in remedies if "reg" in one.changes), None)):
        amount = "little" if reg.changes["reg"] > settings.reg else "much"
        said += f" With this k, there is too {amount} regularisation."
    # Repulsion tears a surface, so it is no remedy there.
    if shape == "solid":
        remedies = [*_spread(result), *remedies]
    if not remedies:
        said += f" {way_out(settings, shape)}"
    # Every projection of thick data loses some of their directions.
    note = remark if linear and fault.lost_direction else warning
    yield Finding(note(fault.kind, said), tuple(remedies), fault.rows)


def _beside_pca(result: Result) -> Iterator[Finding]:
    """A picture may have no fault, and still show less than the simplest method does."""
    prepared, d, own = result.prepared, result.settings.n_components, result.scores.visible_recall
    pca = pca_scores(prepared, d) if d < prepared.X.shape[1] else None
    if pca and own < _BEHIND_PCA * pca.visible_recall:
        said = (
            f"Plain PCA keeps more neighbours together: {pca.visible_recall:.0%} against {own:.0%}."
        )
        yield Finding(remark("pca", said), tuple(_spread(result)))


def _cures(result: Result, shape: Shape) -> list[Remedy]:
    """The changes that, when tried, give a good picture. The best comes first."""
    settings = result.settings
    candidates = [*_other_k(result), *_ridges(result), *_other_regs(settings)]
    if shape != "sheet":
        candidates += _pca_first(result)
    cured = []
    for remedy in candidates:
        report("Trying remedies")
        data = after_pca(result.prepared, remedy.pca)
        try:
            scores = embed(data, replace(settings, **remedy.changes)).scores
        except LabError:
            continue
        if scores.verdict.good:
            cured.append((rank_of(scores), replace(remedy, tried=True)))
    best: dict[str, Remedy] = {}
    for _, remedy in sorted(cured, key=lambda pair: -pair[0]):
        best.setdefault(remedy.label, remedy)
    return list(best.values())


def _untried(result: Result) -> list[Remedy]:
    """Where trials would be slow: a ridge, and the defaults."""
    settings, remedies = result.settings, _ridges(result)[:1]
    for name, label in ("n_neighbors", "Default k"), ("reg", "Default regularisation"):
        if settings.method_info.reads(name) and getattr(settings, name) != getattr(Settings, name):
            remedies.append(Remedy(label, {name: getattr(Settings, name)}))
    return remedies


def _other_k(result: Result) -> Iterator[Remedy]:
    if result.settings.parameters().get("radius"):
        return
    choice = _choice(result.prepared, replace(result.settings.without_unused(), n_neighbors=0))
    if choice and choice.good_range:
        yield Remedy(f"Use k = {choice.k}", {"n_neighbors": choice.k})


@cached("choice of k")
def _choice(prepared: Prepared, settings: Settings) -> Choice | None:
    scores = scores_by_k(prepared, settings, usable_ks(prepared, settings, FEW_KS))
    return choose_k(prepared, settings, scores)


def _other_regs(settings: Settings) -> Iterator[Remedy]:
    if not settings.method_info.reads("reg"):
        return
    more = min(max(settings.reg * _REG_STEP, Settings.reg), _MOST_REG)
    less = min(settings.reg / _REG_STEP, Settings.reg)
    if more > settings.reg:
        yield Remedy("More regularisation", {"reg": float(f"{more:.2g}")})
    if less >= _LEAST_REG:
        yield Remedy("Less regularisation", {"reg": float(f"{less:.2g}")})


def _worth_trying(result: Result) -> bool:
    """Whether these are small data under one of our graph methods, whose fits are quick."""
    method = result.settings.method_info
    ours = method.reads("n_neighbors") and not (method.reference or method.registration)
    return ours and not result.settings.spreads and result.prepared.n_rows <= _MAX_TRIED_ROWS


def _spread(result: Result) -> Iterator[Remedy]:
    settings = result.settings
    if not is_installed() or settings.n_components > MAX_AXES:
        return
    if settings.method_info.free and settings.spread < 1:
        yield Remedy("Spread", {"spread": 1.0})
    elif settings.method_info.linear:
        yield Remedy("LLE with Spread", {"method": "lle", "spread": 1.0})


def _pca_first(result: Result) -> Iterator[Remedy]:
    sizes = pca_sizes(result.prepared, result.settings.n_components)
    if sizes:
        yield Remedy("PCA first", pca=min(sizes, key=lambda size: abs(size - _PCA_SIZE)))


def _ridges(result: Result) -> list[Remedy]:
    settings = result.settings
    larger = [ridge for ridge in _RIDGES if ridge > settings.ridge]
    remedies = [
        Remedy("More ridge" if settings.ridge else "Add a ridge", {"ridge": r}) for r in larger
    ]
    return remedies if settings.method_info.reads("ridge") else []
