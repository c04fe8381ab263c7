"""Motion files, chosen by suffix. A format's module is imported only when it is used.

A module that reads has `read(path) -> Take`: the file's own skeleton and movement, which are
retargeted here. If its files can be avatars it also has `read_avatar(path) -> Take`, which needs
no movement and may give no frames.

A module that writes has `write(path, animation, options)`. The animation is on SMPL-X, at
`options.fps`, with excluded parts at rest; the writer retargets it to `options.avatar`, whose rig
is `read_rig(options.avatar, options.joint_map)`. The path is a draft, so it need not clean up.
It may have `check(options)`, to refuse before any long work what only it knows that it cannot do.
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
from gesticulate.body.smplx import FPS, SMPLX
from gesticulate.errors import GesticulateError
from gesticulate.files import check_readable, check_writable, explained, whole
from gesticulate.formats.options import EYES, WriteOptions
from gesticulate.formats.take import Take, check_length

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
}
_TAKE_AVATARS = (".bvh", ".glb", ".fbx", ".html")
_PICTURES = (".mp4", ".html")


def read(path: Path, joint_map: Mapping[str, str] = {}) -> Animation:
    """The file's movement on SMPL-X at 30 fps."""
    take = read_take(path)
    with naming(path):
        if not len(take.animation):
            raise GesticulateError("it has no frames")
        check_length(len(take.animation), take.animation.fps)
        if take.animation.skeleton is SMPLX:
            if joint_map:
                raise GesticulateError("its joints are SMPL's, so it takes no joint map")
            return take.animation.resampled(FPS)
        rig = take.rig(joint_map)
    return retarget(take.on(rig).resampled(FPS), rig, SMPLX_RIG)


def find_joint_map(path: Path, joint_map: Mapping[str, str] = {}) -> dict[str, str]:
    """Which joint of a motion file or an avatar is which of SMPL-X's, as a joint map gives it."""
    is_avatar = path.suffix.lower() in AVATARS
    rig = read_rig(path, joint_map) if is_avatar else read_take(path).rig(joint_map)
    names = [name for name in SMPLX.names if name in rig.joints]
    return {name: rig.skeleton.names[rig.joints[name]] for name in names}


def share_joint_map(
    joint_map: Mapping[str, str], source: Path, avatar: Path | None
) -> tuple[Mapping[str, str], Mapping[str, str]]:
    """Split one map between a motion file and an avatar: each takes the joints that it has."""
    if not (avatar and joint_map):
        return joint_map, {}

    def part_for(take: Take) -> dict[str, str]:
        skeleton = take.animation.skeleton
        names = () if skeleton is SMPLX else ("", *skeleton.names)
        return {k: its for k, its in joint_map.items() if any(same_name(its, n) for n in names)}

    parts = part_for(read_take(source)), part_for(read_avatar(avatar))
    for ours in sorted(joint_map.keys() - parts[0].keys() - parts[1].keys()):
        raise GesticulateError(f"neither {source} nor {avatar} has the joint {joint_map[ours]!r}")
    return parts


def read_take(path: Path) -> Take:
    module = _module(path, READERS, "read")
    check_readable(path)
    with explained("read", path):
        return module.read(path)


def read_avatar(path: Path) -> Take:
    module = _module(path, AVATARS, "use the avatar")
    check_readable(path)
    with explained("read", path):
        return module.read_avatar(path)


def read_rig(avatar: Path, joint_map: Mapping[str, str] = {}) -> Rig:
    take = read_avatar(avatar)
    with naming(avatar):
        return take.rig(joint_map)


def check_target(path: Path, options: WriteOptions | None = None) -> None:
    """Refuse now what `write` would refuse after the work is done."""
    options = options or WriteOptions()
    _writer(path, options)
    if options.avatar:
        read_rig(options.avatar, options.joint_map)


def check_suffix(path: Path) -> None:
    _module(path, WRITERS, "write")


def write(path: Path, animation: Animation, options: WriteOptions) -> None:
    writer = _writer(path, options)
    if not len(animation):
        raise GesticulateError(f"cannot write {path}: the motion has no frames")
    with whole(path) as draft:
        writer.write(draft, _rested(animation, options).resampled(options.fps), options)


def _writer(path: Path, options: WriteOptions) -> ModuleType:
    module = _module(path, WRITERS, "write")
    suffix = path.suffix.lower()
    if options.avatar and suffix not in _TAKE_AVATARS:
        raise GesticulateError(f"{suffix} cannot hold an avatar; use {', '.join(_TAKE_AVATARS)}")
    if options.animation_only and suffix in _PICTURES:
        raise GesticulateError(f"{suffix} shows a body, so it cannot be animation only")
    if options.joint_map and not options.avatar:
        raise GesticulateError("the joint map is for an avatar, and none was given")
    check_writable(path, [options.avatar, options.audio and options.audio.file])
    if hasattr(module, "check"):
        module.check(options)
    return module


def _rested(animation: Animation, options: WriteOptions) -> Animation:
    if not options.exclude:
        return animation
    rotations, root = animation.rotations.copy(), animation.root
    rotations[:, SMPLX.indices(*options.unkeyed - EYES)] = 0
    if "pelvis" in options.unkeyed:
        root = np.tile(SMPLX.rest[0], (len(root), 1))
    return replace(animation, rotations=rotations, root=root)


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
