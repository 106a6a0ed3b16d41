"""The sentence for each k of a sweep: the state of the graph, each verdict, and what to try."""

from dataclasses import dataclass

from manifold_core.analysis.sweep.frames import Frame, Sweep, Track
from manifold_core.pipeline import Settings
from manifold_core.scores.sheet import Shape
from manifold_core.wording import counted


@dataclass(frozen=True)
class Phrase:
    text: str
    track: int | None = None
    """Set if it states a measurement: the track whose frame has the rows to mark."""
    k: int | None = None
    """Set if it names a k to try."""


@dataclass(frozen=True)
class Diagnosis:
    fault: str | None
    """One of pieces, groups, jumps and picture, or None if this k is good."""
    phrases: list[Phrase]

    @property
    def sentence(self) -> str:
        return "".join(phrase.text for phrase in self.phrases)

    @property
    def suggestion(self) -> int | None:
        return next((phrase.k for phrase in self.phrases if phrase.k), None)


def diagnose(sweep: Sweep, place: int) -> Diagnosis:
    """Only the first method that has a good k suggests one, so that no two pull in turn."""
    k = sweep.ks[place]
    lead = next((track for track in sweep.tracks if track.good), None)
    fault, graph = _about_graph(sweep, place)
    phrases = [Phrase(f"At k={k}{graph}.")]
    for number, track in enumerate(sweep.tracks):
        phrases += _about_picture(track, number, track.frames[place])
        if k not in track.good:
            phrases += _advice(sweep, track, k, leads=track is lead)
    return Diagnosis(None if lead and k in lead.good else fault, phrases)


def _about_graph(sweep: Sweep, place: int) -> tuple[str, str]:
    pieces, groups = sweep.pieces[place], sweep.groups[place]
    if pieces > 1:
        frames = ((track.settings, track.frames[place]) for track in sweep.tracks)
        names = [
            settings.method_info.name
            for settings, frame in frames
            if isinstance(frame, Frame) and frame.pieces > 1
        ]
        gaps = f", and the gaps between them mean nothing in {' or '.join(names)}" if names else ""
        return "pieces", f" the graph is in {pieces:,} pieces{gaps}"
    if groups > 1 and any(track.minds_groups for track in sweep.tracks):
        return "groups", f" the graph has {groups:,} closed groups, whose neighbours all lie inside"
    if jumps := sweep.jumps.count(sweep.ks[place]):
        edges = counted(jumps, "red edge jumps", "red edges jump")
        return "jumps", f", {'' if sweep.jumps.exact else 'by estimate, '}{edges} between folds"
    if sweep.shape != "sheet":
        return "picture", " the graph is in one piece"
    verb = "jumps" if sweep.jumps.exact else "seems to jump"
    return "picture", f" the graph is in one piece and no edge {verb} between folds"


def _about_picture(track: Track, number: int, frame: Frame | str) -> list[Phrase]:
    name = track.settings.method_info.name
    if isinstance(frame, str):
        return [Phrase(f" {name} has no result.")]
    verdict = frame.scores.verdict
    said = f" {name}'s picture {verdict}."
    if verdict.worst is None:
        return [Phrase(said)]
    before, evidence, after = said.rpartition(verdict.worst.evidence)
    return [Phrase(before), Phrase(evidence, track=number), Phrase(after)]


def _advice(sweep: Sweep, track: Track, k: int, *, leads: bool) -> list[Phrase]:
    choice = track.choice
    if choice is None:
        return []
    if choice.good_range is None:
        return [Phrase(_no_k_helps(sweep, track))]
    if not leads:
        return [Phrase(f" It does better with {'more' if choice.k > k else 'fewer'} neighbours.")]
    low, high = choice.good_range
    said = f": every k from {low} to {high} is good."
    if low == high:
        said = ", which is good, unlike the values beside it."
    if not choice.holds:
        said += f" But that picture {choice.movement}."
    return [Phrase(" "), Phrase(f"Try k={choice.k}", k=choice.k), Phrase(said)]


def _no_k_helps(sweep: Sweep, track: Track) -> str:
    method, low, high = track.settings.method_info, sweep.ks[0], sweep.ks[-1]
    said = "" if track.good else f" No k from {low} to {high} is good for {method.name}."
    if sweep.shape == "sheet" and not method.linear and not low <= Settings.n_neighbors <= high:
        return f"{said} Try {'fewer' if low > Settings.n_neighbors else 'more'} neighbours."
    return f"{said} {way_out(track.settings, sweep.shape)}"


def way_out(settings: Settings, shape: Shape) -> str:
    """What could help where no k does. It names no button, since a saved sweep has none."""
    method = settings.method_info
    if shape == "closed" and settings.n_components <= 2:
        return (
            "The data look like a closed or crumpled surface, which no flat picture keeps whole: "
            "try a third axis, or more points."
        )
    if method.linear:
        spread = "" if shape == "sheet" else ", with Spread"
        return f"A linear map can only project: try a method with free coordinates{spread}."
    if shape == "sheet":
        reg = "another regularisation, " if method.reads("reg") else ""
        return f"Try {reg}more points, less noise or another method."
    if settings.spreads:
        return "Try more Spread, or a third axis." if settings.spread < 1 else "Try a third axis."
    return f"Try {'Spread' if method.free else 'another method'}, or a third axis."
