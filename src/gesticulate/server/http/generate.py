"""`POST /v1/generate`: its form, and the job that the form becomes."""

import asyncio
import os
import re
import shutil
from functools import partial
from pathlib import Path
from typing import Any, Literal

from fastapi import Request, UploadFile
from pydantic import BaseModel, ConfigDict, Field, Json

from gesticulate import formats
from gesticulate.errors import GesticulateError, unknown
from gesticulate.formats.options import PARTS
from gesticulate.server.config import ServerConfig
from gesticulate.server.http.job import Job, warm_up
from gesticulate.server.limits import LIMITS, Name
from gesticulate.server.racing import first_of
from gesticulate.server.rigs import parse_rig
from gesticulate.server.sandbox import Sandbox

FORMATS = [*(suffix[1:] for suffix in formats.WRITERS), "json"]
AVATARS = [suffix for suffix in formats.AVATARS if suffix != ".fbx"]
"""An FBX names its textures by path, and Blender would read them from the server's disk."""
CLIPS = ".npz", ".bvh", ".glb", ".vrma"

_MAKING = {"seed", "style", "energy", "mood", "in_place", "rest_ends", "lookahead", "gestures"}
_MAKING |= {"look_at", "pose", "planted", "between"}
_SAVING = {"animation_only", "fps", "exclude", "map"}


class GenerateForm(BaseModel):
    """No field is a path or a URL. The defaults are those of `gesticulate generate`."""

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
    mood: Name | None = None
    in_place: bool | None = None
    planted: bool | None = None
    look_at: list[Name] | None = Field(None, description="Such as 0,1.6,2@3.5.")
    pose: Literal["sit"] | None = None
    retake: UploadFile | None = Field(None, description="A clip of this speech, to redo a part of.")
    between: Name | None = Field(None, description="The seconds to redo, such as 2:4.5.")
    rest_ends: bool | None = None
    lookahead: float | None = None
    animation_only: bool | None = None
    fps: float | None = None
    exclude: list[Name] | None = Field(None, description=f"Of {', '.join(PARTS)}.")
    map: Json[dict[Name, Name]] | None = Field(None, description="A joint map, as JSON text.")

    def given(self, names: set[str]) -> dict[str, Any]:
        return {name: value for name, value in self if name in names and value is not None}


class FileMaker:
    """Does one job at a time, so that files take one core at most."""

    def __init__(self, config: ServerConfig) -> None:
        self._config = config
        self.sandbox = Sandbox(partial(warm_up, config.model, config.bank))

    async def make(self, form: GenerateForm, folder: Path, request: Request) -> Path:
        """Make the file in `folder`, and return its path. The work stops if the client leaves."""
        try:
            job = await asyncio.to_thread(self._job, form, folder)
            await first_of(self.sandbox.run(job, LIMITS.job_seconds), _departure(request))
        except GesticulateError as error:
            inside = rf"{re.escape(f'{folder}{os.sep}')}(\w+{re.escape(os.sep)})?"
            raise GesticulateError(re.sub(inside, "", str(error))) from error
        return job.target

    def _job(self, form: GenerateForm, folder: Path) -> Job:
        format = (form.format or ("json" if form.rig else "glb")).strip(". ").lower()
        if format not in FORMATS:
            raise unknown("format", format, FORMATS)
        making = form.given(_MAKING) | {"cues": form.cue, "bank": self._config.bank}
        saving = form.given(_SAVING)
        if form.transcript:
            making["transcript"] = _stored(form.transcript, folder, "transcript")
        if form.retake:
            making["retake"] = clip = _stored(form.retake, folder, "retake")
            if clip.suffix not in CLIPS:
                raise GesticulateError(f"a clip to retake must be {', '.join(CLIPS)}")
        if form.avatar:
            saving["avatar"] = _stored(form.avatar, folder, "avatar")
            if saving["avatar"].suffix not in AVATARS:
                raise GesticulateError(f"an uploaded avatar must be {', '.join(AVATARS)}")
            if format == "mp4":  # which would run a browser on the server
                raise GesticulateError("the server cannot film an avatar; ask for html or glb")
        if format == "json" and saving:
            raise GesticulateError(f"the format json takes a rig, and no {next(iter(saving))}")
        if format != "json" and form.rig:
            raise GesticulateError(f"a rig is for the format json, not {format}")
        rig = parse_rig(form.rig or "smplx") if format == "json" else None
        speech, target = _stored(form.speech, folder, "speech"), folder / f"motion.{format}"
        return Job(self._config.model, speech, LIMITS.speech_seconds, target, making, saving, rig)


def _stored(upload: UploadFile, folder: Path, role: str) -> Path:
    """Write an upload under a name of ours, alone in a folder: a glTF can name files beside it."""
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
