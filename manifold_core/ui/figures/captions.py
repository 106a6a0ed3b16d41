"""Sentences that record how a picture was made, so that a reader can make it again."""

from collections.abc import Collection
from importlib.metadata import version

from manifold_core.analysis.checker.elsewhere import ELSEWHERE
from manifold_core.notes import as_note
from manifold_core.pipeline import Prepared, Result, Settings
from manifold_core.scores.assess import Scores
from manifold_core.wording import counted

LEADING_SCORES = {
    "agreement": "Match with the true shape",
    "visible_recall": "Neighbours kept together",
}
"""Scores by their names in plain words. A page leads with the first that the data allow."""


def leading_score(scores: Scores) -> str:
    return next(name for name in LEADING_SCORES if getattr(scores, name) is not None)


def score(scores: Scores) -> str:
    """Such as "match with the true shape: 98%"."""
    name = leading_score(scores)
    return f"{LEADING_SCORES[name].lower()}: {max(getattr(scores, name), 0):.0%}"


def data(prepared: Prepared) -> str:
    dataset = prepared.dataset
    samples, features = dataset.X.shape
    parts = [f"{counted(samples, 'sample')} of {counted(features, 'feature')}"]
    if dataset.distances:
        parts = [f"distances between {counted(samples, 'sample')}"]
    if dataset.seed is not None:
        parts.append(f"noise {dataset.noise:g}, seed {dataset.seed}")
    if options := dataset.read_options:
        parts += [
            f"{part} {name}" for part in ("sheet", "variable") if (name := getattr(options, part))
        ]
    if dataset.filled is not None:
        parts.append(f"{counted(int(dataset.filled.sum()), 'blank')} filled with the median")
    if dataset.table is not None and len(dataset.table) > samples:
        parts.append(f"{counted(len(dataset.table) - samples, 'row')} left out")
    subsets = [note for note in dataset.notes if as_note(note).kind == "subset"]
    return " ".join([f"{dataset.name}: {', '.join(parts)}.", *subsets])


def preparation(prepared: Prepared) -> str:
    return f"Preparation: {', '.join(prepared.preparer.preparation.described()) or 'none'}."


def method(settings: Settings, varied: Collection[str] = ()) -> str:
    """The parameters in force, by their names in Python, apart from those that are `varied`."""
    if settings.method == ELSEWHERE:
        return f"{settings.title}: coordinates made elsewhere"
    given = settings.arguments()
    given |= {own.name: own.default for own in settings.method_info.own} | dict(settings.own)
    omitted = {"method", "own", *varied}
    if given.get("weight") == "binary":
        omitted |= {"t", "t_scale"}
    if given.get("radius") is not None:
        omitted.add("n_neighbors")
    values = [
        f"{name}={value}"
        for name, value in given.items()
        if name not in omitted and value is not None
    ]
    return f"{settings.title} with {', '.join(values)}"


def neighbourhood(settings: Settings) -> str:
    """Such as "k=12" or "radius=0.5", and empty for a method that reads neither."""
    method = settings.method_info
    if method.reads("radius") and settings.radius:
        return f"radius={settings.radius:g}"
    return f"k={settings.n_neighbors}" if method.reads("n_neighbors") else ""


def with_neighbourhood(name: str, settings: Settings) -> str:
    """A panel's name with its k or radius, unless the name holds that already."""
    detail = neighbourhood(settings)
    return name if detail in name else f"{name}, {detail}"


def fit(result: Result) -> str:
    parts = [method(result.settings)]
    if (fitted := result.prepared.point_set()).whole is not None:
        parts.append(f"fitted on a seeded sample of {fitted.n:,} rows")
    if added := len(getattr(result.estimator, "added_edges_", ())):
        parts.append(f"{counted(added, 'edge')} added by repair")
    text = f"{'; '.join(parts)}; trustworthiness {result.scores.trustworthiness:.3f}."
    if result.pieces is not None and (count := int(result.pieces.max()) + 1) > 1:
        text += f" Its {count:,} pieces are laid side by side; the gaps between them have no scale."
    return text


def colour(prepared: Prepared, title: str) -> str:
    dataset = prepared.dataset
    genes = dataset.all_features.names if dataset.all_features else ()
    if prepared.preparer.preparation.log and (title in dataset.feature_names or title in genes):
        return f"Colour: {title}, in raw values, whereas the fit is of log(1+x)."
    return f"Colour: {title}."


def software() -> str:
    return f"Made with Manifold Lab {version('manifold-lab')}."
