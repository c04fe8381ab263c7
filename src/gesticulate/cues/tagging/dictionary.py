"""What a tagger needs to know of a gesture."""

from collections.abc import Sequence
from typing import Protocol


class GestureText(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def description(self) -> str: ...

    @property
    def meaning(self) -> str: ...

    @property
    def examples(self) -> Sequence[str]:
        """Sentences, with the words that carry the gesture marked as in "Well, *hello* there"."""
