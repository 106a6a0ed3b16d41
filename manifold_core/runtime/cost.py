"""What work will cost, and the one rule that says whether it is quick, long or refused.

The constants come from two cores. They tell seconds from minutes, and no more.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from enum import IntEnum, auto

LONG_SECONDS, MOST_BYTES = 90.0, 5e9
"""Past either, a person wants to be asked first."""
SHORT_SHARE = 0.1
"""Of a server's memory, the most that short work takes."""
SAMPLES = (2000, 5000, 10_000, 20_000, 50_000, 100_000, 200_000, 500_000)

_LIVE_SECONDS, _SHORT_SECONDS = 0.5, 30.0
# Nobody is asked in Python, so data of this size are always fitted whole there.
_LEAST_UNASKED_SAMPLE = 5000
_DENSE_FLOPS, _SPARSE_FLOPS = 6e10, 5e9
_ALWAYS_TREE_FEATURES, _MAX_TREE_FEATURES, _FEW_POINTS = 6, 64, 3000

Dimension = Callable[[], float | None]
"""Estimates the intrinsic dimension. That takes time, so it is called only where it matters."""


@dataclass(frozen=True)
class Cost:
    """Rough figures for `steps` pieces of work in a row, between which it can be called off."""

    seconds: float
    memory: float = 0.0
    steps: int = 1
    may_hang: bool = False
    """Whether it runs a plugin's code, for which no estimate can be trusted."""


def total(costs: Iterable[Cost], times: int = 1) -> Cost:
    """All of them one after another, so many times over."""
    parts = list(costs)
    return Cost(
        times * sum(part.seconds for part in parts),
        max((part.memory for part in parts), default=0.0),
        max(1, times * sum(part.steps for part in parts)),
        any(part.may_hang for part in parts),
    )


@dataclass(frozen=True)
class Limits:
    shared: bool = False
    """Whether other people wait for the same computer."""
    memory: float = math.inf
    """The bytes that the server and its workers together may hold."""
    seconds: float = math.inf
    """The longest that one request may take."""

    @property
    def request_memory(self) -> float:
        """The bytes for one request. The rest is for the data, the cache and other requests."""
        return self.memory * (0.3 if self.shared else 0.7)


_NO_LIMITS = Limits()


class Tier(IntEnum):
    LIVE = auto()
    """It can follow a drag."""
    QUICK = auto()
    """It can run in the server, where it slows the rest and stops only between its steps."""
    SHORT = auto()
    """It runs in a worker, and never waits for long work."""
    LONG = auto()
    VERY_LONG = auto()
    """A person is asked first, or a sample is taken."""
    REFUSED = auto()


def tier(cost: Cost, limits: Limits = _NO_LIMITS) -> Tier:
    """How work of this cost is treated. Nothing else compares a cost with a threshold."""
    if cost.seconds > limits.seconds or cost.memory > limits.request_memory:
        return Tier.REFUSED
    if cost.seconds > LONG_SECONDS or cost.memory > MOST_BYTES:
        return Tier.VERY_LONG
    # Alone, a person waits only for the step under way. In a room, the others wait for all steps.
    seconds, memory = (1.0, 1e8) if limits.shared else (2.0 * cost.steps, 5e8)
    if cost.seconds <= seconds and cost.memory <= memory and not cost.may_hang:
        return Tier.LIVE if cost.seconds <= _LIVE_SECONDS else Tier.QUICK
    is_short = cost.seconds <= _SHORT_SECONDS and cost.memory <= SHORT_SHARE * limits.memory
    return Tier.SHORT if is_short else Tier.LONG


def sample_size(n: int, cost_of: Callable[[int], Cost], limits: Limits = _NO_LIMITS) -> int | None:
    """How many of n rows to fit in place of all. None if every sample would be refused.

    It is the largest sample that stays short of a question even after the next change of a
    setting, or else the smallest.
    """
    for size in (size for size in reversed(SAMPLES) if size < n):
        cost = cost_of(size)
        with_margin = replace(cost, seconds=1.5 * cost.seconds, memory=2 * cost.memory)
        if tier(with_margin, limits) < Tier.VERY_LONG:
            return size
        if size == SAMPLES[0] and tier(cost, limits) < Tier.REFUSED:
            return size
    return None


def prefers_tree(n: int, features: int, dimension: Dimension) -> bool:
    """A tree visits about 2ᵐ leaves in intrinsic dimension m; past that, products are faster."""
    if features <= _ALWAYS_TREE_FEATURES:
        return True
    if features > _MAX_TREE_FEATURES or n <= _FEW_POINTS:
        return False
    return (dimension() or features) < math.log2(n) - 8


@dataclass(frozen=True)
class CostEstimate:
    """`fits` fits of n points at k. Only a `free` method factors an n × n matrix."""

    n: int
    features: int
    dimension: Dimension
    k: int
    free: bool
    fits: int = 1

    @property
    def too_large(self) -> bool:
        # Below the smallest sample there is nothing to offer, so nothing is estimated.
        if self.n <= _LEAST_UNASKED_SAMPLE:
            return False
        # Most data pass even if they fill all their features, which spares the estimate.
        return all(tier(self.cost(self.n, m)) >= Tier.VERY_LONG for m in (self.features, None))

    @property
    def sample(self) -> int:
        return max(sample_size(self.n, self.cost) or 0, _LEAST_UNASKED_SAMPLE)

    def cost(self, n: int, dimension: float | None = None) -> Cost:
        """For n of the points, at the intrinsic dimension given or found."""
        features, k = self.features, self.k
        m = max(1.0, dimension or self.dimension() or 1.0)
        search = n * n * (features + 150) / _DENSE_FLOPS
        if prefers_tree(n, features, lambda: m):
            search = min(10 * search, 2e-7 * n * k * 1.5 ** max(m - 2, 0))
        seconds, memory = n * k * (8e-8 + 2e-9 * features), 100.0 * n * k
        if self.free:
            # The factor ends in a dense block, as large as a cut through the manifold.
            share = 3.5 * (k / 12 / n) ** (1 / m)
            block = n * min(share, 0.6 if k < 20 else 0.8)
            speed, copies = (_DENSE_FLOPS / 2, 1.5) if share >= 0.5 else (_SPARSE_FLOPS, 4)
            seconds += 2 * block**3 / 3 / speed + 2e-6 * n * k
            memory += 8 * copies * block**2 + 150.0 * n * k
        return Cost(search + self.fits * seconds, memory, self.fits)
