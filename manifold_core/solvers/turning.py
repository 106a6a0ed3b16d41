"""Turns a projection as little as possible, so that it shows the far groups that it would hide."""

import numpy as np

from manifold_core.arrays import Floats, Integers, Mask
from manifold_core.graph.spaces import Space

# These three are in standard deviations of the picture. With this gap, a group is seen to be apart.
_CLEARANCE = 0.5
# A group is moved outwards by the first of these distances that opens such a gap.
_PUSHES = (1, 1.5, 2, 3, 4, 5, 6, 8, 12, 16)
# All turns together may move the other rows this far, so that the picture stays the method's own.
_MOST_CHANGE = 0.6
# Each group costs a pass over the data. Further ones are only checked.
_MOST_GROUPS = 30


def turned_towards(
    components: Floats, table: Space, ordinary: Integers, groups: list[Integers]
) -> tuple[Floats, Integers]:
    """The axes, as rows, and the far rows that the first two of them still hide.

    `ordinary` and `groups` are rows of the `table`. If nothing is turned, `components` itself is
    returned.
    """
    X, bulk = table.points, table.take(ordinary)
    start = X @ components[:2].T
    deviations = start[ordinary].std(axis=0)
    deviations[deviations == 0] = 1
    start = (start - start[ordinary].mean(axis=0)) / deviations
    picture, turn = start, np.zeros_like(components[:2])
    for group in groups[:_MOST_GROUPS]:
        if _stands_apart(picture[group], picture[ordinary]):
            continue
        # The group is most clearly apart along the direction from its nearest ordinary rows.
        nearest = bulk.points[bulk.nearest_to(X[group]).indices[:, 0]]
        away = np.ones(len(group)) @ (X[group] - nearest) / len(group)
        along = X @ away
        along -= along[ordinary].mean()
        if (distance := along[group].mean()) <= 0:
            continue
        way = _heading(picture[group]) / distance
        for push in _PUSHES:
            moved = picture + np.outer(along, push * way)
            if np.linalg.norm((moved - start)[ordinary].std(axis=0)) > _MOST_CHANGE:
                break
            if _stands_apart(moved[group], moved[ordinary]):
                picture, turn = moved, turn + np.outer(push * way * deviations, away)
                break
    others = picture[ordinary]
    hidden = [group[~_beyond(picture[group], others).any(axis=1)] for group in groups]
    if picture is not start:
        components = np.vstack([components[:2] + turn, components[2:]])
        components /= np.linalg.norm(components, axis=1, keepdims=True)
    return components, np.sort(np.concatenate([ordinary[:0], *hidden]))


def _heading(group: Floats) -> Floats:
    """The unit vector from the picture's centre towards a group."""
    centre = group.mean(axis=0)
    return centre / np.linalg.norm(centre) if centre.any() else np.eye(len(centre))[0]


def _stands_apart(group: Floats, others: Floats) -> bool:
    return bool(_beyond(group, others).all(axis=0).any())


def _beyond(group: Floats, others: Floats) -> Mask:
    """Whether a clear gap parts each row from the others, along the group's heading or an axis."""
    axes = np.eye(group.shape[1])
    ways = np.vstack([_heading(group), axes, -axes]).T
    return group @ ways > (others @ ways).max(axis=0) + _CLEARANCE
