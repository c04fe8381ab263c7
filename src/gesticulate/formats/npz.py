"""SMPL parameters in a NumPy archive. Those that are written are laid out as BEAT2's are."""

import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from gesticulate.body.animation import Animation
from gesticulate.body.smplx import FPS, PELVIS_OFFSET, SMPLX
from gesticulate.errors import GesticulateError
from gesticulate.face.track import BLENDSHAPES, VISEMES, Face
from gesticulate.formats.contents import Contents
from gesticulate.formats.options import WriteOptions
from gesticulate.formats.smpl import animation_of, stood_up

MAX_BYTES = 2**31
_RATES = ("mocap_frame_rate", "mocap_framerate", "fps")
_AMASS_KEYS = {"mocap_framerate", "surface_model_type", "dmpls"}
_BAD_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)
_BAD_HEADER = (MemoryError, OverflowError, SyntaxError, TokenError, TypeError)


def read(path: Path) -> Contents:
    try:
        with zipfile.ZipFile(path) as members:
            if sum(member.file_size for member in members.infolist()) > MAX_BYTES:
                raise ValueError(f"it holds over {MAX_BYTES >> 30} GB")
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            animation = _animation(archive)
            return Contents(animation, face=_face(archive, len(animation)))
    except (*_BAD_ZIP, *_BAD_HEADER) as error:
        raise GesticulateError(f"cannot read {path}: it is cut off or no NumPy archive") from error
    except (ValueError, GesticulateError) as error:
        problem = "it holds pickled objects" if "allow_pickle" in str(error) else str(error)
        raise GesticulateError(f"cannot read {path}: {problem.splitlines()[0]}") from error


def _animation(archive: Mapping[str, Any]) -> Animation:
    keys = set(archive)
    if missing := sorted({"poses", "trans"} - keys):
        raise ValueError(f"it has no {' or '.join(missing)}, so it is not SMPL motion")
    poses = np.asarray(archive["poses"])
    is_beat = poses.shape[1:] in ((3 * len(SMPLX),), (len(SMPLX), 3)) and not keys & _AMASS_KEYS
    rate = next((np.asarray(archive[key]) for key in _RATES if key in keys), None)
    if rate is None and is_beat:
        rate = np.array(FPS)
    if rate is None or rate.size != 1 or rate.dtype.kind not in "fiu":
        raise ValueError(f"it gives no frame rate: add a number named {_RATES[0]}")
    animation = animation_of(poses, archive["trans"], float(rate.item()))
    if is_beat and keys & {"model", "expressions"}:
        return animation
    stood = stood_up(animation, usual_up=2 if keys & _AMASS_KEYS else 1)
    # SMPL-X parameters that already stand with Y up are ours in all but their spare keys.
    return animation if is_beat and np.allclose(stood.root, animation.root, atol=0.1) else stood


def _face(archive: Mapping[str, Any], frames: int) -> Face | None:
    if not {"visemes", "blendshapes"} <= set(archive):
        return None
    names = np.ravel(archive.get("blendshape_names", BLENDSHAPES)).astype(str).tolist()
    if missing := [name for name in BLENDSHAPES if name not in names]:
        raise ValueError(f"its blendshape_names lack {missing[0]}")
    sets = []
    for key, width in (("visemes", len(VISEMES)), ("blendshapes", len(names))):
        sets.append(weights := np.asarray(archive[key]))
        if weights.shape != (frames, width) or weights.dtype.kind not in "fiu":
            raise ValueError(f"its {key} must be {frames} by {width} numbers, a row for each pose")
        if not np.isfinite(weights).all():
            raise ValueError(f"its {key} hold a number that is not finite")
    return Face.of_channels(np.hstack([sets[0], sets[1][:, [*map(names.index, BLENDSHAPES)]]]))


def write(path: Path, animation: Animation, face: Face | None, options: WriteOptions) -> None:
    fps = animation.fps
    arrays: dict[str, Any] = {}
    if face is not None:
        arrays = {"visemes": face.visemes, "blendshapes": face.blendshapes}
        arrays["blendshape_names"] = BLENDSHAPES
    with path.open("wb") as file:
        np.savez(
            file,
            poses=animation.rotations.reshape(len(animation), 3 * len(SMPLX)),
            trans=animation.root - PELVIS_OFFSET,
            betas=np.zeros(300, np.float32),
            expressions=np.zeros((len(animation), 100), np.float32),
            gender="neutral",
            model="smplx2020",
            mocap_frame_rate=int(fps) if fps == int(fps) else fps,
            **arrays,
        )
