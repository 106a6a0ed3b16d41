"""Which limits a server gets, and what counts as quick, long or refused under them."""

from pathlib import Path

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from manifold_core.cli.main import parser
from manifold_core.errors import SettingError
from manifold_core.runtime.cost import SAMPLES, Cost, Limits, Tier, sample_size, tier, total
from manifold_core.ui.server.hosting import LOOPBACK, decide
from manifold_core.ui.server.launcher import jupyter_server
from manifold_core.ui.server.limits import available_memory

OWN, NAMED, ANY = [*LOOPBACK], [*LOOPBACK, "lab.test"], ["*"]
ROOM = Limits(True, 5e9, 600)


@pytest.mark.parametrize(
    ("address", "names", "prefix", "asked", "shared", "allowed"),
    [
        ("127.0.0.1", OWN, "", "", False, OWN),
        ("::1", OWN, "", "", False, OWN),
        ("0.0.0.0", OWN, "", "", True, ANY),
        ("0.0.0.0", NAMED, "", "", True, NAMED),
        ("127.0.0.1", NAMED, "", "", True, NAMED),
        ("127.0.0.1", [], "", "", True, []),
        ("127.0.0.1", OWN, "/class", "", True, ANY),
        ("127.0.0.1", OWN, "", "shared", True, ANY),
        ("127.0.0.1", OWN, "/class", "personal", False, OWN),
        ("0.0.0.0", OWN, "", "personal", False, ANY),
    ],
)
def test_only_a_plainly_personal_server_is_personal(address, names, prefix, asked, shared, allowed):
    hosting = decide(address, names, prefix, {"MANIFOLD_LAB_LIMITS": asked})
    assert (hosting.shared, hosting.allowed_hosts) == (shared, allowed)


def test_the_variables_are_checked():
    assert decide("::1", OWN, "", {"MANIFOLD_LAB_MEMORY": "2.5"}).memory == 2.5e9
    with pytest.raises(SettingError, match="at least 1 GB, not 2 GB"):
        decide("::1", OWN, "", {"MANIFOLD_LAB_MEMORY": "2 GB"})
    with pytest.raises(SettingError, match="personal or shared, not 'public'"):
        decide("::1", OWN, "", {"MANIFOLD_LAB_LIMITS": "public"})


@pytest.mark.parametrize(
    ("listing", "files", "expected"),
    [
        ("0::/", {"memory.max": "2000\n"}, 2000),
        ("0::/", {"memory.max": "max\n"}, None),
        ("0::/hub/ann", {"hub/memory.max": "900", "hub/ann/memory.max": "max"}, 900),
        ("0::/hub/ann", {"hub/bob/memory.max": "900"}, None),
        ("5:cpu:/\n4:memory:/docker/f00\n0::/", {"memory/memory.limit_in_bytes": "700"}, 700),
        ("4:memory:/", {"memory/memory.limit_in_bytes": str(2**63 - 4096)}, None),
        (None, {}, None),
    ],
)
def test_memory_is_the_lowest_limit_of_the_control_groups(tmp_path, listing, files, expected):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | ({"proc/self/cgroup": listing} if listing else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert available_memory(tmp_path) == (expected or psutil.virtual_memory().total)


@pytest.mark.parametrize(
    ("cost", "alone", "in_a_room"),
    [
        (Cost(0.1), Tier.LIVE, Tier.LIVE),
        (total([Cost(0.1)], times=40), Tier.QUICK, Tier.SHORT),
        (total([Cost(0), Cost(0, may_hang=True)]), Tier.SHORT, Tier.SHORT),
        (Cost(1, 1e9), Tier.SHORT, Tier.LONG),
        (Cost(200), Tier.VERY_LONG, Tier.VERY_LONG),
        (Cost(700), Tier.VERY_LONG, Tier.REFUSED),
        (Cost(1, 2e10), Tier.REFUSED, Tier.REFUSED),
    ],
)
def test_tiers(cost, alone, in_a_room):
    assert (tier(cost, Limits(memory=2e10)), tier(cost, ROOM)) == (alone, in_a_room)


@given(st.integers(10, 10**6), st.floats(0, 900), st.floats(0, 0.1), st.floats(0, 1e6))
def test_a_sample_is_offered_exactly_if_one_is_allowed(n, fixed, seconds_per_row, bytes_per_row):
    def cost_of(size):
        return Cost(fixed + seconds_per_row * size, bytes_per_row * size)

    allowed = [size for size in SAMPLES if size < n and tier(cost_of(size), ROOM) < Tier.REFUSED]
    assert sample_size(n, cost_of, ROOM) in (allowed or [None])


def test_jupyter_starts_a_shared_server_and_finds_its_icon():
    server = jupyter_server()
    words = [word.format(port=9000) for word in server["command"]]
    flags = parser().parse_args(words[words.index("manifold_core") + 1 :])
    assert (flags.port, flags.limits, flags.no_browser) == (9000, "shared", True)
    assert Path(server["launcher_entry"]["icon_path"]).is_file()
