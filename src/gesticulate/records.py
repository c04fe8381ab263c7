"""Validated settings, and the versioned JSON file that describes each kind of stored folder."""

import json
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from gesticulate.errors import GesticulateError
from gesticulate.files import read_text, whole


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Record(Settings):
    """What describes one kind of stored folder, in its file `FILE`."""

    FILE: ClassVar[str]
    KIND: ClassVar[str]
    FORMAT: ClassVar[int]
    """Raise it, and add a step to `upgrade`, whenever what is stored changes."""

    format: int

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / cls.FILE
        if not path.is_file():
            raise GesticulateError(f"{folder} is not {cls.KIND}: there is no {path}")
        try:
            stored = json.loads(read_text(path))
            if stored["format"] > cls.FORMAT:
                raise GesticulateError(f"{folder} needs a newer version of gesticulate")
            return cls.parse(stored)
        except ValidationError as error:
            raise GesticulateError(f"{path} is damaged: {first_problem(error)}") from error
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise GesticulateError(f"{path} is damaged: it does not describe {cls.KIND}") from error

    @classmethod
    def parse(cls, stored: dict[str, Any]) -> Self:
        """The record for its parsed JSON, in this format or an earlier one."""
        for version in range(max(stored["format"], 1), cls.FORMAT):
            cls.upgrade(stored, version)
        return cls.model_validate(stored | {"format": cls.FORMAT})

    @classmethod
    def upgrade(cls, stored: dict[str, Any], version: int) -> None:
        """Edit the parsed JSON of format `version`, in place, into that of the next."""

    def write(self, folder: Path) -> None:
        with whole(folder / self.FILE) as draft:
            draft.write_text(self.model_dump_json(indent=1) + "\n", "utf-8")


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    place = ".".join(map(str, problem["loc"]))
    return f"{place}: {problem['msg']}" if place else problem["msg"]
