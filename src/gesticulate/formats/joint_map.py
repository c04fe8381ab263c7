"""The user's map: a JSON object from our names for joints and morph targets to a character's."""

import json
from collections.abc import Mapping
from pathlib import Path

from gesticulate.body.smplx import SMPLX
from gesticulate.errors import GesticulateError, unknown
from gesticulate.face.track import CHANNELS
from gesticulate.files import PathLike, check_readable

type JointMapLike = Mapping[str, str] | PathLike

_KEYS = {name.lower(): name for name in (*SMPLX.names, *CHANNELS)}


def read_joint_map(source: JointMapLike | None) -> dict[str, str]:
    """From a mapping or a JSON file. Its keys are SMPL-X's joints and the face's `CHANNELS`."""
    if source is None:
        return {}
    pairs = source if isinstance(source, Mapping) else _load(Path(source))
    if not isinstance(pairs, Mapping) or not all(isinstance(its, str) for its in pairs.values()):
        raise GesticulateError('a joint map must look like {"left_wrist": "hand_l"}')
    joint_map = {}
    for given, its in pairs.items():
        if (ours := _KEYS.get(str(given).strip().lower())) is None:
            raise unknown("SMPL-X joint or face shape in the map,", str(given)[:60], _KEYS.values())
        joint_map[ours] = its
    return joint_map


def _load(path: Path) -> object:
    check_readable(path)
    try:
        return json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise GesticulateError(f"the joint map {path} is not JSON: {error}") from error
