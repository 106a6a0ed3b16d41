"""Pickles carry fitted models between processes. They are not a stored format."""

from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

_CHECKED = "_version_checked"


class Versioned:
    """Refuses a pickle from another version, which would otherwise fail later or mislead."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _empty, (type(self), _build()), self.__getstate__() or {}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if not vars(self).pop(_CHECKED, False):
            raise _refusal("an earlier version")
        vars(self).update(state)


def _empty(kind: type, build: str) -> Any:
    """This runs before the state is read, which may name modules that no longer exist."""
    if build != _build():
        raise _refusal(f"version {build}")
    empty: Any = object.__new__(kind)
    vars(empty)[_CHECKED] = True
    return empty


def _refusal(origin: str) -> UnpicklingError:
    return UnpicklingError(
        f"This pickle was made by {origin} of Manifold Lab, and this is version {_build()}. "
        "Pickles are not a stored format: fit the model again from its data."
    )


@cache
def _build() -> str:
    """The release and a digest of the models' code, which also changes between releases."""
    root = Path(__file__).parent
    sources = sorted(path for part in ("graph", "methods") for path in (root / part).rglob("*.py"))
    code = "".join(path.read_text(encoding="utf-8") for path in sources)
    return f"{version('manifold-lab')}+{sha256(code.encode()).hexdigest()[:8]}"
