"""From a script to one file with the whole scene, or to a clip for each character."""

import math
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from gesticulate import formats
from gesticulate.audio.source import Audio
from gesticulate.audio.wav import write_wav
from gesticulate.body.smplx import FPS, SMPLX
from gesticulate.constraints.posture import SUNKEN
from gesticulate.errors import GesticulateError
from gesticulate.files import PathLike, check_vacant, check_writable, whole
from gesticulate.formats import html
from gesticulate.formats.gltf.avatar import avatar_of
from gesticulate.formats.gltf.ensemble import Member, ensemble_glb, size_of
from gesticulate.formats.options import WriteOptions
from gesticulate.formats.video import filming
from gesticulate.motion import Motion
from gesticulate.progress import Progress, unwatched
from gesticulate.representation.channels import turned
from gesticulate.runtime.model import Model, load
from gesticulate.scene.acting import MIX_RATE, Company
from gesticulate.scene.script import Script, read_script

TOGETHER = ".glb", ".html", ".mp4"
"""The kinds of file that hold a whole scene."""


def make_scene(
    script: PathLike,
    output: PathLike,
    *,
    format: str | None = None,
    seed: int | None = None,
    model: Model | PathLike | None = None,
    progress: Progress = unwatched,
) -> dict[str, Motion]:
    """Act a script, and write it as a `.glb`, `.html` or `.mp4`. Returns each character's motion,
    in the scene's frame.

    With `format`, a suffix, `output` is a new folder that gets a clip for each character, and the
    mixed sound as `sound.wav`.
    """
    read, output = read_script(Path(script)), Path(output)
    suffix = f".{format.lstrip('.')}" if format else output.suffix.lower()
    writings = _checked(read, output, suffix, is_apart=bool(format))
    rigs = {name: writing.once(avatar_of).rig for name, writing in writings.items()}
    sizes = {name: size_of(rig) for name, rig in rigs.items()}
    company = Company(read, model if isinstance(model, Model) else load(model), rigs, seed)
    motions, sound = company.act(progress)

    members = [
        Member(name, motion.animation, motion.face, writings[name], *read.cast[name].stand)
        for name, motion in motions.items()
    ]
    placed = {each.name: _placed(motions[each.name], each, sizes[each.name]) for each in members}
    with whole(output) as draft:
        if format:
            _write_apart(draft, suffix, placed, writings, sound)
        else:
            _write_together(draft, members, sizes, sound, progress)
    return placed


def _checked(script: Script, output: Path, suffix: str, is_apart: bool) -> dict[str, WriteOptions]:
    """Each character's options for writing, once all that could be refused later has been tried."""
    if is_apart:
        formats.check_suffix(output / f"clip{suffix}")
        check_vacant(output)
    elif suffix not in TOGETHER:
        raise GesticulateError(
            f"a whole scene is {', '.join(TOGETHER)}; for a clip each, give a folder and --format"
        )
    else:
        inputs = [turn.audio.file for turn in script.turns]
        inputs += [path for c in script.cast.values() for path in (c.avatar, c.options.get("pose"))]
        check_writable(output, [script.path, *inputs])
        if suffix == ".mp4":
            filming.check()
    writings = {name: WriteOptions(avatar=each.avatar) for name, each in script.cast.items()}
    for name, writing in writings.items():
        try:
            writing.once(avatar_of)
            if suffix in (".html", ".mp4"):
                html.check(writing)
        except GesticulateError as error:
            raise script.fault(script.cast[name].row, error) from error
    return writings


def _placed(motion: Motion, member: Member, size: float) -> Motion:
    """Retargeting scales a path with the character, so its place is scaled the other way."""
    animation = turned(motion.animation, member.facing)
    animation.root[:, ::2] += np.divide((member.x, member.z), size)
    return replace(Motion.from_animation(animation), face=motion.face)


def _write_apart(
    folder: Path,
    suffix: str,
    motions: Mapping[str, Motion],
    writings: Mapping[str, WriteOptions],
    sound: Audio,
) -> None:
    folder.mkdir()
    write_wav(folder / "sound.wav", sound.samples(MIX_RATE), MIX_RATE)
    for name, motion in motions.items():
        writing = writings[name] if suffix.lower() in formats.TAKE_AVATARS else WriteOptions()
        writing = replace(writing, audio=sound)
        formats.write(folder / f"{name}{suffix}", motion.animation, motion.face, writing)


def _write_together(
    path: Path, members: list[Member], sizes: Mapping[str, float], sound: Audio, progress: Progress
) -> None:
    seats = [m.name for m in members if m.animation.root[0, 1] < SMPLX.rest[0, 1] - SUNKEN]
    glb, frames = ensemble_glb(path.stem, members, seats), len(members[0].animation)
    if path.suffix.lower() == ".glb":
        path.write_bytes(glb)
        return
    across = max(math.dist((a.x, a.z), (b.x, b.z)) for a in members for b in members)
    stance = {"axes": np.eye(3).tolist(), "floor": 0, "across": across + max(sizes.values())}
    page = html.Page(path.stem, glb, stance, frames, FPS, sound)
    if path.suffix.lower() == ".html":
        page.write(path)
    else:
        filming.film(path, page, progress)
