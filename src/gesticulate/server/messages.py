"""What a client may send on a stream, and how the server's answers are written."""

from typing import Annotated, Any, Literal, Self

from pydantic import Discriminator, Field, Tag, TypeAdapter, ValidationError, model_validator
from pydantic_core import to_json

from gesticulate.errors import GesticulateError
from gesticulate.records import Settings, first_problem
from gesticulate.server.limits import LIMITS

Name = Annotated[str, Field(max_length=200)]
Time = Annotated[float, Field(ge=0)]
Vector = tuple[float, float, float]


class OwnSkeleton(Settings):
    """A client's nodes at rest, as glTF has them."""

    names: list[Name] = Field(min_length=1, max_length=LIMITS.joints)
    parents: list[int]
    translations: list[Vector]
    rotations: list[tuple[float, float, float, float]] | None = None
    scales: list[Vector] | None = None
    humanoid: dict[Name, Name] = Field({}, max_length=LIMITS.joints)
    """VRM 1.0's names to the skeleton's."""
    map: dict[Name, Name] = Field({}, max_length=LIMITS.joints)

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        for name in ("parents", "translations", "rotations", "scales"):
            if (values := getattr(self, name)) is not None and len(values) != len(self.names):
                raise ValueError(f"there are {len(self.names)} names but {len(values)} {name}")
        if not all(-1 <= parent < len(self.names) for parent in self.parents):
            raise ValueError("a parent must be an index into names, or -1")
        return self


RigChoice = Annotated[
    Annotated[Literal["smplx", "vrm"], Tag("name")] | Annotated[OwnSkeleton, Tag("skeleton")],
    Discriminator(lambda rig: "name" if isinstance(rig, str) else "skeleton"),
]


class Start(Settings):
    type: Literal["start"]
    sample_rate: int = 16_000
    lookahead: float = Field(0.1, le=LIMITS.lookahead_seconds)
    seed: int = Field(0, ge=0, lt=2**64)
    style: Name | None = None
    energy: float = 1
    in_place: bool = False
    rig: RigChoice = "smplx"
    idle: bool = True
    token: str | None = Field(None, repr=False)


class CueRequest(Settings):
    type: Literal["cue"]
    name: Name
    at: Time | None = None
    hand: Name | None = None
    strength: float | None = None
    now: Time | None = None


class Adjust(Settings):
    type: Literal["adjust"]
    energy: float | None = None
    style: Name | None = None
    now: Time | None = None


class Interrupt(Settings):
    type: Literal["interrupt"]
    at: Time | None = None


class Clock(Settings):
    type: Literal["clock"]
    now: Time


class End(Settings):
    type: Literal["flush", "finish"]


Message = Start | CueRequest | Adjust | Interrupt | Clock | End
_MESSAGES: TypeAdapter[Message] = TypeAdapter(Annotated[Message, Field(discriminator="type")])
_RIGS: TypeAdapter[RigChoice] = TypeAdapter(RigChoice)


def parse_message(text: str) -> Message:
    try:
        return _MESSAGES.validate_json(text)
    except ValidationError as error:
        raise GesticulateError(f"malformed message: {first_problem(error):.300}") from error


def parse_rig(text: str) -> RigChoice:
    """From a form's field: a name, or a skeleton as JSON."""
    text = text.removeprefix("\ufeff").strip()
    try:
        return _RIGS.validate_python(text.lower()) if text.isalpha() else _RIGS.validate_json(text)
    except ValidationError as error:
        raise GesticulateError(f"rig.{first_problem(error):.300}") from error


def encode(kind: str, **fields: Any) -> str:
    return to_json({"type": kind, **fields}).decode()
