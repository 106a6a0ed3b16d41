"""Estimates the cost of what a page asks for, and puts it in words."""

from collections.abc import Sequence
from dataclasses import replace

from manifold_core.methods.external.scikit_learn import MAX_ROWS
from manifold_core.pipeline import Prepared, Settings
from manifold_core.runtime.cost import Cost, CostEstimate, Dimension, Tier, tier, total
from manifold_core.ui.server import limits

# Measured on two cores, for the methods that do more than search and solve.
_SECONDS_PER_ROW = {
    "tsne": 5e-3,
    "spp": 5e-3,
    "isomap": 1e-3,
    "hlle": 1e-3,
    "ltsa": 1e-3,
    "klpp": 3e-5,
}
_SPREAD_SECONDS_PER_ROW, _REGISTERED_SECONDS_PER_ROW = 1e-3, 3e-3
_BYTES_PER_ROW = {"klpp": 3200, "isomap": 24 * MAX_ROWS}
# Of the memory that a fit takes: what its result keeps, and what placing as many rows takes.
_KEPT_SHARE, _PLACING_SHARE = 0.25, 0.6
# A radius can join any number of points.
_RADIUS_NEIGHBOURS = 200
# Of the formats, JSON is the slowest to read and takes the most memory.
_READING_SECONDS_PER_BYTE, _READING_BYTES_PER_BYTE = 1e-7, 20


def reading(size: int) -> Cost:
    """Of reading files of `size` bytes.

    Most formats take far less, so this never refuses a file that the limits on files allow.
    """
    memory = min(_READING_BYTES_PER_BYTE * size, limits.current().request_memory)
    return Cost(_READING_SECONDS_PER_BYTE * size, memory)


def fitting(
    prepared: Prepared, settings: Sequence[Settings], fits: int = 1, rows: int | None = None
) -> Cost:
    """Of fitting each of `settings`, `fits` times over, and placing the rows that are not fitted.

    `rows` is how many are fitted: unless it is given, the sample of `prepared`, or all.
    """
    n = min(rows or prepared.sample or len(prepared.X), len(prepared.X))
    parts = [_cost_of_one(prepared, one, n, fits) for one in settings]
    # Single fits are kept side by side, while a series keeps little of each.
    kept = sum(part.memory for part in parts) * _KEPT_SHARE * (fits == 1 < len(parts))
    return replace(whole := total(parts), memory=whole.memory + kept)


def _cost_of_one(prepared: Prepared, settings: Settings, n: int, fits: int) -> Cost:
    method, features = settings.method_info, prepared.X.shape[1]
    used, dimension = settings.parameters(), _dimension_of(prepared)
    k = _RADIUS_NEIGHBOURS if used.get("radius") else used.get("n_neighbors", 1)
    k = min(method.costs_like(k), n)
    placed = (len(prepared.X) - n) * method.factors
    if method.reference and method.factors and not method.registration:
        # These refuse many more rows at once.
        n = min(n, MAX_ROWS)
    fit = CostEstimate(n, features, dimension, k, method.factors, fits).cost(n)
    seconds, memory = fit.seconds, fit.memory
    per_row = _SECONDS_PER_ROW.get(method.key, 0) + _SPREAD_SECONDS_PER_ROW * settings.spreads
    seconds += fits * n * (per_row + _REGISTERED_SECONDS_PER_ROW * bool(method.registration))
    memory += n * _BYTES_PER_ROW.get(method.key, 0)
    if placed:
        search = CostEstimate(placed, features, dimension, k, False, fits).cost(placed)
        seconds, memory = seconds + search.seconds, memory + _PLACING_SHARE * search.memory
    # The data, a centred copy and the solver's workspace take this much more.
    memory += 3.0 * prepared.X.nbytes
    return Cost(seconds, memory, fits, may_hang=bool(method.registration))


def _dimension_of(prepared: Prepared) -> Dimension:
    """It is that of all rows, so that a sample costs the same before and after it is chosen."""
    return replace(prepared, sample=0).point_set().dimension


def refusal(cost: Cost) -> str:
    """Why the server will not do this, if so. No click overrides that."""
    allowed = limits.current()
    if tier(cost, allowed) < Tier.REFUSED:
        return ""
    computer = "This shared computer" if allowed.shared else "This computer"
    if cost.memory > allowed.request_memory:
        return f"{computer} allows one request {allowed.request_memory / 1e9:.2g} GB."
    return f"{computer} allows one request {_duration(allowed.seconds)}."


def in_words(cost: Cost) -> str:
    gigabytes = cost.memory / 1e9
    memory = f"{gigabytes:,.0f}" if gigabytes >= 10 else f"{max(0.1, gigabytes):.1f}"
    return f"roughly {_duration(cost.seconds)} and {memory} GB of memory"


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(5, 5 * round(seconds / 5))} seconds"
    return f"{seconds / 60:.0f} minutes" if seconds < 5400 else f"{seconds / 3600:,.0f} hours"
