"""Motion files, chosen by suffix. A format's module is imported only when it is used.

A module that reads has `read(path) -> Contents`: the file's own skeleton and movement, which are
retargeted here. If its files can be avatars it also has `read_avatar(path) -> Contents`, which
needs no movement and may give no frames.

A module that writes has `write(path, animation, face, options)`. The animation is on SMPL-X, and
the face may be None. Both are at `options.fps`, with excluded parts at rest. The writer retargets
them to `options.avatar`. The path is a draft, so it need not clean up.
It may have `check(options)`, which refuses options that it cannot honour before any long work.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from types import ModuleType

import numpy as np

from gesticulate.body.animation import Animation
from gesticulate.body.retargeting import SMPLX_RIG, Rig, retarget
from gesticulate.body.retargeting.names import same_name
from gesticulate.body.smplx import FACE, FPS, SMPLX
from gesticulate.errors import GesticulateError
from gesticulate.face import morphs
from gesticulate.face.sets import channels_of_joints, completed
from gesticulate.face.track import Face
from gesticulate.files import check_readable, check_writable, explained, whole
from gesticulate.formats.contents import Contents, check_length
from gesticulate.formats.options import WriteOptions

AVATARS = {".glb": "gltf", ".gltf": "gltf", ".vrm": "gltf", ".fbx": "fbx", ".bvh": "bvh"}
READERS = {".npz": "npz", ".pkl": "aistpp", ".vrma": "vrma", **AVATARS}
WRITERS = {
    ".npz": "npz",
    ".bvh": "bvh",
    ".glb": "gltf",
    ".vrma": "vrma",
    ".fbx": "fbx",
    ".mp4": "mp4",
    ".html": "html",
    ".csv": "live_link",
}
TAKE_AVATARS = (".bvh", ".glb", ".fbx", ".html", ".mp4")
_PICTURES = (".mp4", ".html")


def read(path: Path, joint_map: Mapping[str, str] = {}) -> tuple[Animation, Face | None]:
    """The file's movement on SMPL-X at 30 fps, and its face if it has one."""
    return on_smplx(read_contents(path), path, joint_map)


def on_smplx(
    contents: Contents, path: Path, joint_map: Mapping[str, str] = {}
) -> tuple[Animation, Face | None]:
    """As `read`, for what has been read from `path` already."""
    animation, face = contents.animation, contents.face
    with naming(path):
        if not len(animation):
            raise GesticulateError("it has no frames")
        check_length(len(animation), animation.fps)
        if animation.skeleton is SMPLX:
            if joint_map:
                raise GesticulateError("its joints are SMPL's, so it takes no joint map")
            return _resampled(animation, face, FPS)
        rig = contents.rig(joint_map)
    animation = retarget(contents.on(rig).resampled(FPS), rig, SMPLX_RIG)
    if contents.morphed is not None and np.ptp(contents.morphed, axis=0).any():
        by_bones = channels_of_joints(animation.rotations[:, FACE])
        face = completed(np.maximum(contents.morphed, by_bones))
    return animation, face


def find_joint_map(path: Path, joint_map: Mapping[str, str] = {}) -> dict[str, str]:
    """Which joint of a motion file or an avatar is which of SMPL-X's, as a joint map gives it."""
    is_avatar = path.suffix.lower() in AVATARS
    rig = read_rig(path, joint_map) if is_avatar else read_contents(path).rig(joint_map)
    names = [name for name in SMPLX.names if name in rig.joints]
    return {name: rig.skeleton.names[rig.joints[name]] for name in names}


def share_joint_map(
    joint_map: Mapping[str, str], source: Path, avatar: Path | None
) -> tuple[Mapping[str, str], Mapping[str, str]]:
    """Split one map between a motion file and an avatar.

    Each takes the joints that it has, and the avatar takes the morph targets.
    """
    if not (avatar and joint_map):
        return joint_map, {}

    def part_for(contents: Contents) -> dict[str, str]:
        skeleton = contents.animation.skeleton
        names = () if skeleton is SMPLX else ("", *skeleton.names)
        return {k: its for k, its in joint_map.items() if any(same_name(its, n) for n in names)}

    shapes = {ours: its for ours, its in joint_map.items() if ours not in SMPLX.names}
    joint_map = {ours: its for ours, its in joint_map.items() if ours not in shapes}
    parts = part_for(read_contents(source)), part_for(read_avatar(avatar)) | shapes
    for ours in sorted(joint_map.keys() - parts[0].keys() - parts[1].keys()):
        raise GesticulateError(f"neither {source} nor {avatar} has the joint {joint_map[ours]!r}")
    return parts


def read_contents(path: Path) -> Contents:
    module = _module(path, READERS, "read")
    check_readable(path)
    with explained("read", path):
        return module.read(path)


def read_avatar(path: Path) -> Contents:
    module = _module(path, AVATARS, "use the avatar")
    check_readable(path)
    with explained("read", path):
        return module.read_avatar(path)


def read_rig(avatar: Path, joint_map: Mapping[str, str] = {}) -> Rig:
    contents = read_avatar(avatar)
    with naming(avatar):
        return contents.rig(joint_map)


def check_target(path: Path, options: WriteOptions | None = None) -> None:
    """Refuse now what `write` would refuse after the work is done."""
    options = options or WriteOptions()
    _writer(path, options)
    if options.avatar:
        _avatar_face(path, options)


def describe_face(path: Path, options: WriteOptions) -> str | None:
    """One line on which parts of the avatar's face `path` will move; None if none are wanted."""
    if options.avatar is None or "face" in options.exclude:
        return None
    return f"Face of {options.avatar.name}: {_avatar_face(path, options).summary(options.exclude)}"


def _avatar_face(path: Path, options: WriteOptions) -> morphs.FaceMap:
    assert options.avatar
    _module(options.avatar, AVATARS, "use the avatar")
    check_readable(options.avatar)
    if path.suffix.lower() == ".bvh":
        joints = read_rig(options.avatar, options.joint_map).joints
        return morphs.bind([], joints=joints, exclude=options.exclude)
    from gesticulate.formats.gltf.avatar import face_of

    return face_of(options, options.exclude).map


def check_suffix(path: Path) -> None:
    _module(path, WRITERS, "write")


def write(path: Path, animation: Animation, face: Face | None, options: WriteOptions) -> None:
    writer = _writer(path, options)
    if not len(animation):
        raise GesticulateError(f"cannot write {path}: the motion has no frames")
    if face is not None and len(face) != len(animation):
        raise GesticulateError(f"the face has {len(face)} frames, and the body {len(animation)}")
    with whole(path) as draft:
        writer.write(draft, *_resampled(*_rested(animation, face, options), options.fps), options)


def _writer(path: Path, options: WriteOptions) -> ModuleType:
    module = _module(path, WRITERS, "write")
    suffix = path.suffix.lower()
    if options.avatar and suffix not in TAKE_AVATARS:
        raise GesticulateError(f"{suffix} cannot hold an avatar; use {', '.join(TAKE_AVATARS)}")
    if options.animation_only and suffix in _PICTURES:
        raise GesticulateError(f"{suffix} shows a body, so it cannot be animation only")
    if options.close_up and suffix not in _PICTURES:
        raise GesticulateError(f"{suffix} has no camera, so it cannot be a close-up")
    if options.joint_map and not options.avatar:
        raise GesticulateError("the joint map is for an avatar, and none was given")
    check_writable(path, [options.avatar, options.audio and options.audio.file])
    if hasattr(module, "check"):
        module.check(options)
    return module


def _rested(
    animation: Animation, face: Face | None, options: WriteOptions
) -> tuple[Animation, Face | None]:
    """With the excluded parts at rest."""
    if not options.exclude:
        return animation, face
    rotations, root = animation.rotations.copy(), animation.root
    rotations[:, SMPLX.indices(*options.unkeyed)] = 0
    if "pelvis" in options.unkeyed:
        root = np.tile(SMPLX.rest[0], (len(root), 1))
    if face is not None:
        rested = (channel for part in options.exclude for channel in morphs.PARTS.get(part, ()))
        face = None if "face" in options.exclude else face.without(rested)
    return replace(animation, rotations=rotations, root=root), face


def _resampled(
    animation: Animation, face: Face | None, fps: float
) -> tuple[Animation, Face | None]:
    resampled = animation.resampled(fps)
    if face is not None and fps != animation.fps:
        face = face.resampled(len(resampled), animation.fps / fps)
    return resampled, face


def _module(path: Path, modules: dict[str, str], action: str) -> ModuleType:
    name = modules.get(path.suffix.lower())
    if name is None:
        problem = f"unknown suffix {path.suffix}" if path.suffix else "it has no suffix"
        raise GesticulateError(f"cannot {action} {path}: {problem}; use {', '.join(modules)}")
    return import_module(f"{__name__}.{name}")


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Say which file a complaint is about."""
    try:
        yield
    except GesticulateError as error:
        raise GesticulateError(f"{path}: {error}") from error
