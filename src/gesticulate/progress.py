"""How long work reports on itself without knowing who is watching."""

from collections.abc import Callable

type Progress = Callable[[str, float], None]
"""Called with the name of a stage and the fraction of it that is done."""


def unwatched(stage: str, done: float) -> None:
    """The default `Progress`."""
