"""Validated settings, and the versioned JSON file that describes each kind of stored folder."""

from pathlib import Path
from typing import ClassVar, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from gesticulate.errors import GesticulateError
from gesticulate.files import read_text, whole


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class _Version(BaseModel):
    format: int


class Record(Settings):
    FILE: ClassVar[str]
    KIND: ClassVar[str]
    FORMAT: ClassVar[int]
    """Raise it, and migrate on reading, whenever older code would misread the folder."""

    format: int

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / cls.FILE
        if not path.is_file():
            raise GesticulateError(f"{folder} is not {cls.KIND}: there is no {path}")
        text = read_text(path)
        try:
            if _Version.model_validate_json(text).format > cls.FORMAT:
                raise GesticulateError(f"{folder} needs a newer version of gesticulate")
            return cls.model_validate_json(text)
        except ValidationError as error:
            raise GesticulateError(f"{path} is damaged: {first_problem(error)}") from error

    def write(self, folder: Path) -> None:
        with whole(folder / self.FILE) as draft:
            draft.write_text(self.model_dump_json(indent=1) + "\n", "utf-8")


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    place = ".".join(map(str, problem["loc"]))
    return f"{place}: {problem['msg']}" if place else problem["msg"]
