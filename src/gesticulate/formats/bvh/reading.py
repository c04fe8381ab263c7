"""BVH in."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np

from gesticulate.arrays import Floats, spans
from gesticulate.body.animation import BLOCK, Animation
from gesticulate.body.euler import euler_to_quaternion
from gesticulate.body.rotations import quaternion_to_rotvec
from gesticulate.errors import GesticulateError
from gesticulate.files import open_text
from gesticulate.formats.bvh import hierarchy
from gesticulate.formats.bvh.hierarchy import POSITIONS, Node
from gesticulate.formats.contents import MAX_FRAMES, Contents, check_length

_USUAL_RATES = (24, 25, 30, 50, 60, 100, 120, 240)


@dataclass(frozen=True)
class BvhFile:
    nodes: list[Node]
    values: Floats
    """(frames, channels)"""
    fps: float

    def positions(self) -> dict[int, tuple[Floats, Floats]]:
        """For each joint that translates: its place in its parent, and what its channels omit.

        Position channels stand in place of the offset, as Blender has it. Where they are nearer
        to zero than to the offset, the exporter meant them to be added to it.
        """
        found = {}
        for joint, columns in enumerate(hierarchy.columns(self.nodes)):
            if self.nodes[joint].translates and len(self.values):
                offset = np.array(self.nodes[joint].offset)
                place = np.tile(offset, (len(self.values), 1))
                for axis, channel in enumerate(POSITIONS):
                    if channel in columns:
                        place[:, axis] = self.values[:, columns[channel]]
                usual = np.median(place, axis=0)
                added = joint > 0 and np.linalg.norm(usual) < 0.2 * np.linalg.norm(offset)
                found[joint] = (place + offset * added, offset * added)
        return found

    def contents(self) -> Contents:
        places = {joint: place for joint, (place, _) in self.positions().items()}
        offsets = np.array([node.offset for node in self.nodes], float)
        root = places.pop(0, np.tile(offsets[0], (len(self.values), 1)))
        for joint, place in places.items():
            offsets[joint] = np.median(place, axis=0)
        animation = Animation(
            hierarchy.skeleton(self.nodes, offsets), self._rotations(), root, self.fps
        )
        return Contents(animation, shifts={j: place - offsets[j] for j, place in places.items()})

    def _rotations(self) -> Floats:
        rotations = np.zeros((len(self.values), len(self.nodes), 3), np.float32)
        columns = hierarchy.columns(self.nodes)
        for order in {node.order for node in self.nodes} - {""}:
            joints = [joint for joint, node in enumerate(self.nodes) if node.order == order]
            picks = [[columns[joint][f"{axis}rotation"] for axis in order] for joint in joints]
            for span in spans(len(rotations), BLOCK):
                angles = np.radians(self.values[span][:, picks])
                rotations[span, joints] = quaternion_to_rotvec(euler_to_quaternion(angles, order))
        return rotations


def read(path: Path) -> Contents:
    return load(path).contents()


read_avatar = read


def load(path: Path, *, trust_count: bool = True) -> BvhFile:
    """Without `trust_count`, every row is a frame, however many the file declares."""
    try:
        with open_text(path) as file:
            nodes = hierarchy.parse(file)
            # A decimal comma is what exporters write on much of the world's computers.
            lines = (line.replace(",", ".") for line in file if not line.isspace())
            count, fps = _timing(lines)
            check_length(count, fps)
            width = sum(len(node.channels) for node in nodes)
            return BvhFile(nodes, _values(lines, count if trust_count else None, width), fps)
    except (ValueError, GesticulateError) as error:
        raise GesticulateError(f"cannot read {path}: {error}") from error


def _timing(lines: Iterator[str]) -> tuple[int, float]:
    heading = " ".join(islice(lines, 2))
    pattern = r"\s*frames\s*:?\s*(\d{1,30})\s+frame\s*time\s*:?\s*(\d*\.?\d+(?:e[-+]?\d+)?)\s*"
    if not (match := re.fullmatch(pattern, heading[:1000], re.IGNORECASE)):
        raise ValueError("MOTION is not followed by a count of Frames and a Frame Time")
    count, seconds = int(match[1]), float(match[2])
    if not seconds:
        if count > 1:
            raise ValueError("its Frame Time is 0")
        return count, 30
    # Exporters cut the time short: 0.033 and 0.0333 are 30 fps, though 0.008342 is not 120.
    cut = 10.0 ** -len(match[2].partition(".")[2].rstrip("0"))
    rates = [rate for rate in _USUAL_RATES if abs(1 / rate - seconds) < min(cut, seconds / 20)]
    whole = min(rates, key=lambda rate: abs(1 / rate - seconds), default=round(1 / seconds, 0))
    return count, whole if rates or abs(whole * seconds - 1) < 1e-4 else 1 / seconds


def _values(lines: Iterator[str], count: int | None, width: int) -> Floats:
    first = next(lines, None)
    values = np.zeros((0, width), np.float32)
    if first is not None:
        try:
            rows = islice(chain([first], lines), MAX_FRAMES + 1 if count is None else count + 2)
            values = np.loadtxt(rows, np.float32, comments=None, ndmin=2)
        except ValueError as error:
            row = re.search(r"at row (\d+)", str(error))
            ragged = "number of columns" in str(error)
            frame = f"frame {int(row[1]) + (not ragged)}" if row else "a frame"
            problem = (
                f"is cut off or does not have {width} numbers" if ragged else "has a non-number"
            )
            raise ValueError(f"{frame} {problem}") from error
    if values.shape[1] != width:
        raise ValueError(f"its frames have {values.shape[1]} numbers for {width} channels")
    if count is not None and len(values) < count - 1:
        raise ValueError(f"it is cut off: it declares {count} frames and holds {len(values)}")
    if count is not None and len(values) > count + 1:
        raise ValueError(f"it declares {count} frames and holds more")
    if not -1e9 < values.min(initial=0) <= values.max(initial=0) < 1e9:
        raise ValueError("its frames have a number that is not finite or is absurdly large")
    return values
