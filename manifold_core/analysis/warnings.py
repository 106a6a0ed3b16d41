"""What a reader of one picture should be told, with the changes that would help."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from manifold_core.analysis.complaints import complaint, way_out
from manifold_core.analysis.held_out import FOLDS, held_out
from manifold_core.analysis.judgement import HALF_UNROLLED, Judgement, Merit, Standard, standard_of
from manifold_core.analysis.search import after_pca, pca_sizes
from manifold_core.data.offers import Changes, Offer
from manifold_core.errors import LabError
from manifold_core.notes import Note, as_note, remark, warning
from manifold_core.pipeline import Result, Settings, embed
from manifold_core.runtime.progress import report
from manifold_core.solvers.repulsion import MAX_AXES, is_installed

_TRIALS, _MAX_TRIED_ROWS, _PCA_SIZE = 5, 5000, 20
_REG_STEP, _MOST_REG, _LEAST_REG = 10, 0.1, 1e-5
_RIDGES = (0.1, 10.0)


@dataclass(frozen=True)
class Remedy:
    label: str
    changes: dict[str, Any] = field(default_factory=dict)
    """To the settings."""
    pca: int | None = None
    """The principal components to keep first."""
    merit: Merit | None = None
    """What it gave, if it was tried."""
    data: Changes = field(default_factory=dict)
    """Changes to how the file is read or prepared."""


@dataclass(frozen=True)
class Finding:
    note: Note
    remedies: tuple[Remedy, ...] = ()


def further_fits(result: Result, *, trying: bool) -> int:
    """The most refits that `warnings_about` will take."""
    return FOLDS if result.settings.uses_labels else _TRIALS * (trying and _worth_trying(result))


def warnings_about(result: Result, *, trying: bool = True) -> list[Finding]:
    """If `trying`, and refits are quick, each remedy but Spread is offered only if it helps."""
    findings = [
        Finding(note, tuple(Remedy(action, data=changes) for action, changes in note.choices))
        for note in result.notes
        if isinstance(note, Offer)
    ]
    if result.settings.uses_labels:
        return [*findings, *_about_labels(result)]
    findings += _about_picture(result, trying and _worth_trying(result), explained=bool(findings))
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


def _about_picture(result: Result, trying: bool, explained: bool) -> Iterator[Finding]:
    """A collapse is `explained` if an axis has been named as an artefact."""
    settings, collapse = result.settings, result.scores.collapse
    standard = standard_of(result.prepared, settings.n_components)
    merit = standard.judge(result).merit
    judgement = Judgement(merit, standard.flaw(result.scores, merit))
    # That a projection cannot unroll a sheet is the nature of the method, and no fault of the fit.
    if settings.method_info.linear and standard.sheet is not None:
        return
    lost = judgement.flaw == "sheet" and (merit.flatness or 0) < HALF_UNROLLED
    if not (lost or judgement.flaw in ("collapse", "pca")):
        return
    helpful = _helpful(result, standard, merit) if trying else _likely(result, standard)
    said = [f"The picture {complaint(judgement, result.scores, standard)}."]
    if collapse:
        said += [] if explained else [collapse.explanation()]
        said += ["Plain PCA keeps more neighbours."] * standard.behind_pca(result.scores)
    if trying and judgement.flaw != "pca":
        said += [_about_reg(settings.reg, one) for one in helpful if "reg" in one.changes][:1]
    remedies = [*_spread(result, standard), *helpful]
    if not remedies and not settings.method_info.reads("n_neighbors"):
        said.append(way_out(judgement, settings, standard))
    yield Finding(warning(str(judgement.flaw), " ".join(said)), tuple(remedies))


def _about_reg(reg: float, remedy: Remedy) -> str:
    amount = "little" if remedy.changes["reg"] > reg else "much"
    return f"There is too {amount} regularisation for these data."


def _helpful(result: Result, standard: Standard, merit: Merit) -> list[Remedy]:
    """The remedies that, when tried, gain more than chance could. The best comes first."""
    settings = result.settings
    method = settings.method_info
    candidates = [*_ridges(result), *([] if standard.sheet else _pca_first(result))]
    if method.reads("reg"):
        more = min(max(settings.reg * _REG_STEP, Settings.reg), _MOST_REG)
        less = min(settings.reg / _REG_STEP, Settings.reg)
        for word, reg in ("More", more), ("Less", less):
            if reg >= _LEAST_REG and (reg > settings.reg) == (word == "More"):
                candidates.append(Remedy(f"{word} regularisation", {"reg": float(f"{reg:.2g}")}))
    helpful = []
    for remedy in candidates:
        report("Trying remedies")
        try:
            refit = embed(
                after_pca(result.prepared, remedy.pca), replace(settings, **remedy.changes)
            )
        except LabError:
            continue
        if (reached := standard.merit(refit)).value > merit.value + standard.tolerance:
            helpful.append((reached.value, replace(remedy, merit=reached)))
    best: dict[str, Remedy] = {}
    for _, remedy in sorted(helpful, key=lambda pair: -pair[0]):
        best.setdefault(remedy.label, remedy)
    return list(best.values())


def _likely(result: Result, standard: Standard) -> list[Remedy]:
    """The remedies that usually help, untried."""
    settings = result.settings
    if not settings.method_info.reads("n_neighbors"):
        return []
    remedies = [*_ridges(result)[:1], *([] if standard.sheet else _pca_first(result))]
    if settings.method_info.reads("reg") and settings.reg != Settings.reg:
        remedies.append(Remedy("Default regularisation", {"reg": Settings.reg}))
    return remedies


def _worth_trying(result: Result) -> bool:
    """Whether these are small data under one of our graph methods, whose fits are quick."""
    method = result.settings.method_info
    ours = method.reads("n_neighbors") and not (method.reference or method.registration)
    return ours and not result.settings.spreads and len(result.prepared.X) <= _MAX_TRIED_ROWS


def _spread(result: Result, standard: Standard) -> Iterator[Remedy]:
    settings = result.settings
    # Repulsion tears a sheet, so it is no remedy there.
    if not is_installed() or standard.sheet or settings.n_components > MAX_AXES:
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
