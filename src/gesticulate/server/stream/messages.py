"""What a client may send on a stream, and how the server's answers are written."""

from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter, ValidationError
from pydantic_core import to_json

from gesticulate.cues.points import Point
from gesticulate.errors import GesticulateError
from gesticulate.records import Settings, first_problem
from gesticulate.server.limits import LIMITS, Name
from gesticulate.server.rigs import RigChoice

Time = Annotated[float, Field(ge=0)]


class Start(Settings):
    type: Literal["start"]
    sample_rate: int = 16_000
    lookahead: float = Field(0.1, le=LIMITS.lookahead_seconds)
    seed: int | None = Field(None, ge=0, lt=2**64)
    style: Name | None = None
    energy: float = 1
    mood: Name = "auto"
    in_place: bool = False
    look_at: Point | None = None
    pose: Literal["sit"] | None = None
    rig: RigChoice = "smplx"
    idle: bool = True
    encoding: Literal["json", "binary"] = "json"
    token: str | None = Field(None, repr=False)


class CueRequest(Settings):
    type: Literal["cue"]
    name: Name
    at: Time | None = None
    hand: Name | None = None
    strength: float | None = None
    hold: float | None = None
    target: Point | None = None
    now: Time | None = None


class Adjust(Settings):
    type: Literal["adjust"]
    energy: float | None = None
    style: Name | None = None
    mood: Name | None = None
    look_at: Point | None = None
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


def parse_message(text: str) -> Message:
    try:
        return _MESSAGES.validate_json(text)
    except ValidationError as error:
        raise GesticulateError(f"malformed message: {first_problem(error):.300}") from error


def encode(kind: str, **fields: Any) -> str:
    return to_json({"type": kind, **fields}).decode()
