"""`POST /v1/generate`: its form, and the way from that to a `Job` and back."""

import asyncio
import os
import re
import shutil
from pathlib import Path
from typing import Any, Literal

from fastapi import Request, UploadFile
from pydantic import BaseModel, ConfigDict, Field, Json

from gesticulate import formats
from gesticulate.errors import GesticulateError, unknown
from gesticulate.server.isolation import isolated
from gesticulate.server.job import Job
from gesticulate.server.limits import LIMITS
from gesticulate.server.messages import Name, parse_rig
from gesticulate.server.options import Options
from gesticulate.server.racing import first_of

FORMATS = [*(suffix[1:] for suffix in formats.WRITERS), "json"]
AVATARS = [suffix for suffix in formats.AVATARS if suffix != ".fbx"]
"""An FBX names its textures by path, and Blender would read them from the server's disk."""

_MAKING = {"seed", "style", "energy", "in_place", "rest_ends", "lookahead", "gestures"}
_SAVING = {"animation_only", "fps", "exclude", "map"}


class Order(BaseModel):
    """Nothing in it is a path or a URL. What is left out is as for `gesticulate generate`."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    speech: UploadFile = Field(description="An audio or video file.")
    format: Name | None = Field(None, description=f"One of {', '.join(FORMATS)}; else glb.")
    avatar: UploadFile | None = Field(None, description=f"A {', '.join(AVATARS)} character.")
    transcript: UploadFile | None = Field(None, description="The words, with any [tags].")
    rig: str | None = Field(None, description="As for a stream. The format is then json.")
    cue: list[Name] = Field([], description="Such as wave@3.2.")
    gestures: Literal["off", "auto"] | None = None
    seed: int | None = None
    style: Name | None = None
    energy: float | None = None
    in_place: bool | None = None
    rest_ends: bool | None = None
    lookahead: float | None = None
    animation_only: bool | None = None
    fps: float | None = None
    exclude: list[Name] | None = Field(None, description="Of jaw, head, fingers and legs.")
    map: Json[dict[Name, Name]] | None = Field(None, description="A joint map, as JSON text.")

    def given(self, names: set[str]) -> dict[str, Any]:
        return {name: value for name, value in self if name in names and value is not None}


class Workshop:
    """Does one job at a time, so that files take one core at most."""

    def __init__(self, options: Options) -> None:
        self._options, self._bench = options, asyncio.Lock()

    async def fulfil(self, order: Order, folder: Path, request: Request) -> Path:
        """The file, made in `folder`. The work stops if the client leaves."""
        try:
            job = await asyncio.to_thread(self._job, order, folder)
            await first_of(self._run(job), _departure(request))
        except GesticulateError as error:
            inside = rf"{re.escape(f'{folder}{os.sep}')}(\w+{re.escape(os.sep)})?"
            raise GesticulateError(re.sub(inside, "", str(error))) from error
        return job.target

    async def _run(self, job: Job) -> None:
        async with self._bench:
            await isolated(job, LIMITS.job_seconds)

    def _job(self, order: Order, folder: Path) -> Job:
        format = (order.format or ("json" if order.rig else "glb")).strip(". ").lower()
        if format not in FORMATS:
            raise unknown("format", format, FORMATS)
        making = order.given(_MAKING) | {"cues": order.cue, "bank": self._options.bank}
        saving = order.given(_SAVING)
        if order.transcript:
            making["transcript"] = _kept(order.transcript, folder, "transcript")
        if order.avatar:
            saving["avatar"] = _kept(order.avatar, folder, "avatar")
            if saving["avatar"].suffix not in AVATARS:
                raise GesticulateError(f"an uploaded avatar must be {', '.join(AVATARS)}")
        if format == "json" and saving:
            raise GesticulateError(f"the format json takes a rig, and no {next(iter(saving))}")
        if format != "json" and order.rig:
            raise GesticulateError(f"a rig is for the format json, not {format}")
        rig = parse_rig(order.rig or "smplx") if format == "json" else None
        speech, target = _kept(order.speech, folder, "speech"), folder / f"motion.{format}"
        return Job(self._options.model, speech, LIMITS.speech_seconds, target, making, saving, rig)


def _kept(upload: UploadFile, folder: Path, role: str) -> Path:
    """Under a name of ours, and alone in a folder, since a glTF may refer to files beside it."""
    suffix = re.search(r"\.[a-z0-9]{1,10}\Z", (upload.filename or "").lower())
    path = folder / role / (role + (suffix[0] if suffix else ""))
    path.parent.mkdir()
    with path.open("wb") as file:
        shutil.copyfileobj(upload.file, file)
    return path


async def _departure(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
    raise GesticulateError("the client has gone")
