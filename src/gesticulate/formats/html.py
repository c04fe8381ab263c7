"""A page that plays the motion on its avatar, with the speech: one file that works offline."""

import json
from base64 import b64encode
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


def write(path: Path, animation: Animation, face: Face | None, options: WriteOptions) -> None:
    seconds = len(animation) / animation.fps
    rig = SMPLX_RIG
    if options.avatar and options.avatar.suffix.lower() != ".bvh":  # which `to_glb` stands upright
        rig = options.once(avatar_of).rig
    settings = {
        "seconds": seconds,
        "fps": float(animation.fps),
        "silent": options.audio is None,
        "stance": stance_of(rig),
    }
    page = Template(_asset("page.html")).substitute(
        title=escape(path.stem),
        style=_asset("page.css"),
        script=_asset("player.min.js"),
        settings=json.dumps(settings),
        glb=b64encode(to_glb(animation, face, options)).decode(),
        mp3=b64encode(_mp3(options.audio, seconds)).decode(),
    )
    path.write_bytes(page.encode(errors="replace"))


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
