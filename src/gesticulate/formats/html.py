"""A page that plays the motion on its avatar, with the speech: one file that works offline."""

import json
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from importlib.resources import files
from io import BytesIO
from pathlib import Path
from string import Template

import av

from gesticulate.audio.source import Audio
from gesticulate.body.animation import Animation
from gesticulate.body.retargeting import SMPLX_RIG
from gesticulate.body.retargeting.rig import Rig
from gesticulate.errors import GesticulateError
from gesticulate.face.track import Face
from gesticulate.formats.gltf import to_glb
from gesticulate.formats.gltf.avatar import avatar_of
from gesticulate.formats.options import WriteOptions
from gesticulate.formats.soundtrack import soundtrack


def check(options: WriteOptions) -> None:
    if options.avatar and options.avatar.suffix.lower() in (".glb", ".gltf", ".vrm"):
        document = options.once(avatar_of).document
        if "KHR_texture_basisu" in document.json.get("extensionsRequired", ()):
            raise GesticulateError(
                f"a page cannot show the KTX2 textures of {options.avatar}: "
                "export it with PNG, JPEG or WebP textures, or write .glb"
            )


@dataclass(frozen=True)
class Page:
    title: str
    glb: bytes
    """With one clip."""
    stance: Mapping[str, object]
    """As from `stance_of`. For a group, `across` is its width in metres."""
    frames: int
    fps: float
    audio: Audio | None
    close_up: bool = False

    def write(self, path: Path) -> None:
        seconds = self.frames / self.fps
        settings = {
            "seconds": seconds,
            "fps": float(self.fps),
            "silent": self.audio is None,
            "stance": self.stance,
            "closeUp": self.close_up,
        }
        page = Template(_asset("page.html")).substitute(
            title=escape(self.title),
            style=_asset("page.css"),
            script=_asset("player.min.js"),
            settings=json.dumps(settings).replace("<", "\\u003c"),  # a bone's name stays text
            glb=b64encode(self.glb).decode(),
            mp3=b64encode(_mp3(self.audio, seconds)).decode(),
        )
        path.write_bytes(page.encode(errors="replace"))


def write(path: Path, animation: Animation, face: Face | None, options: WriteOptions) -> None:
    page_of(path.stem, animation, face, options).write(path)


def page_of(title: str, animation: Animation, face: Face | None, options: WriteOptions) -> Page:
    rig = SMPLX_RIG
    if options.avatar and options.avatar.suffix.lower() != ".bvh":  # which `to_glb` stands upright
        rig = options.once(avatar_of).rig
    glb, frames = to_glb(animation, face, options), len(animation)
    return Page(title, glb, stance_of(rig), frames, animation.fps, options.audio, options.close_up)


def stance_of(rig: Rig) -> dict[str, object]:
    """What a viewer needs to stand a character upright, and to find its face."""
    head = rig.skeleton.names[rig.joints["head"]] if "head" in rig.joints else None
    return {"axes": rig.axes.T.tolist(), "floor": float(rig.floor), "head": head}


def _asset(name: str) -> str:
    return (files("gesticulate") / "assets" / "viewer" / name).read_text(encoding="utf-8")


def _mp3(audio: Audio | None, seconds: float) -> bytes:
    """The page's clock, so a motion without audio gets silence.

    Every browser plays MP3, and at a constant bit rate seeks in it exactly.
    """
    rate, bit_rate = (8000, 8000) if audio is None else (32_000, 64_000)
    file = BytesIO()
    with av.open(file, "w", format="mp3") as container:
        quick = {"compression_level": "7"}
        stream = container.add_stream("mp3", rate, quick, layout="mono", bit_rate=bit_rate)
        for frame in soundtrack(audio, seconds, rate):
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return file.getvalue()
