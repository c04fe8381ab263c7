"""What a bank says about each of its gestures."""

import re
import unicodedata
from typing import Annotated

from pydantic import AfterValidator

from gesticulate.errors import GesticulateError
from gesticulate.records import Settings

LONGEST_NAME = 60


def gesture_name(text: str) -> str:
    """The name as banks spell it: "Thumbs up" is `thumbs_up`. It can never be a path."""
    text = unicodedata.normalize("NFC", text)  # macOS keeps accents apart from their letters
    if not re.fullmatch(rf"\w[\w -]{{0,{LONGEST_NAME - 1}}}", text.strip()):
        raise GesticulateError(
            f"{text!r} is no gesture's name: use up to {LONGEST_NAME} letters, digits and _"
        )
    return re.sub(r"[ -]+", "_", text.strip().lower())


class Entry(Settings):
    """A gesture's name and the texts by which it is chosen."""

    name: Annotated[str, AfterValidator(gesture_name)]
    description: str = ""
    """What it looks like."""
    meaning: str = ""
    """When a speaker would make it."""
    examples: tuple[str, ...] = ()
    """Sentences that call for it, with the word that carries it marked as `*word*`."""

    @property
    def entry(self) -> Entry:
        """A plain `Entry`, without the fields that a subclass adds."""
        return Entry(**{field: getattr(self, field) for field in Entry.model_fields})
