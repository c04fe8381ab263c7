"""The user's own choice of joints: a JSON object from SMPL-X's names to a skeleton's."""

import json
from collections.abc import Mapping
from pathlib import Path

from gesticulate.body.smplx import SMPLX
from gesticulate.errors import GesticulateError, unknown
from gesticulate.files import PathLike, check_readable

type JointMapLike = Mapping[str, str] | PathLike


def read_joint_map(source: JointMapLike | None) -> dict[str, str]:
    if source is None:
        return {}
    pairs = source if isinstance(source, Mapping) else _load(Path(source))
    if not isinstance(pairs, Mapping) or not all(isinstance(its, str) for its in pairs.values()):
        raise GesticulateError('a joint map must look like {"left_wrist": "hand_l"}')
    joint_map = {str(ours).strip().lower(): its for ours, its in pairs.items()}
    for ours in joint_map:
        if ours not in SMPLX.names:
            raise unknown("SMPL-X joint in the joint map,", ours[:60], SMPLX.names)
    return joint_map


def _load(path: Path) -> object:
    check_readable(path)
    try:
        return json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise GesticulateError(f"the joint map {path} is not JSON: {error}") from error
