"""glTF's animations: choosing one, sampling it, and adding one."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count, product
from typing import NamedTuple

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.body.interpolation import slerp
from gesticulate.errors import GesticulateError
from gesticulate.formats.gltf.accessors import Accessors, add_accessor
from gesticulate.formats.gltf.document import Document, Json
from gesticulate.formats.gltf.nodes import set_transform, transform_of, unit

_WIDTHS = {"rotation": 4, "translation": 3, "scale": 3}
_ROUNDING = 1e-3
"""Seconds by which a key, in single precision, may miss the frame that it was meant for."""


class Track(NamedTuple):
    node: int
    path: str
    """What it drives: "rotation", "translation" or "weights"."""
    values: Floats
    """(frames, width)"""


@dataclass(frozen=True, eq=False)
class Curve:
    times: Floats
    keys: Floats
    """(keys, 1, width); for a spline (keys, 3, width): in-tangent, value, out-tangent."""
    steps: bool
    rotates: bool

    @property
    def values(self) -> Floats:
        return self.keys[:, self.keys.shape[1] // 2]

    def at(self, times: Floats) -> Floats:
        """The curve's values, which hold before its first key and after its last."""
        rotates = self.rotates
        values = unit(self.values) if rotates else self.values
        following = np.searchsorted(self.times, times + self.steps * _ROUNDING, side="right")
        before, after = np.maximum(following - 1, 0), np.minimum(following, len(values) - 1)
        if self.steps:
            return values[before]
        span = (self.times[after] - self.times[before])[:, None]
        t = np.clip((times - self.times[before])[:, None] / np.maximum(span, 1e-9), 0, 1)
        start, end = values[before], values[after]
        if self.keys.shape[1] == 1:
            return slerp(start, end, t[:, 0]) if rotates else start + (end - start) * t
        slopes = (1 - t) * self.keys[before, 2] - t * self.keys[after, 0]
        spline = start + (end - start) * t * t * (3 - 2 * t) + span * t * (1 - t) * slopes
        return unit(spline) if rotates else spline


Curves = dict[tuple[int, str], Curve]
"""By node and path."""


def choose_clip(
    document: Document, nodes: Collection[int], name: str, morphed: Collection[int] = ()
) -> Curves:
    """The first clip that moves `nodes`, with those called `name` ahead of the others.

    Libraries often start with a T-pose, and exporters with an empty take. The curves include the
    morph weights of the nodes in `morphed`.
    """

    def rank(clip: Json) -> bool:
        return name.casefold() not in _names(clip)

    accessors = Accessors(document)
    held: Curves = {}
    for clip in sorted(document.all("animations"), key=rank):
        bones = dict(_curves(accessors, clip, set(product(nodes, _WIDTHS))))
        curves = dict(bones)
        for part in [*filter(partial(_is_same_take, clip), document.all("animations")), clip]:
            curves.update(_curves(accessors, part, set(product(morphed, ["weights"]))))
        if any(np.ptp(curve.values, axis=0).max() > 1e-3 for curve in bones.values()):
            return curves
        held = held or (curves if bones else {})
    if not held:
        raise GesticulateError("it has no animation of its skeleton")
    return held


def _is_same_take(clip: Json, other: Json) -> bool:
    """Blender splits an FBX's take into a clip for each object, named OBJECT|TAKE."""
    ours, theirs = (str(each.get("name")).partition("|")[2] for each in (clip, other))
    return bool(ours) and ours.rpartition("|")[2] == theirs.rpartition("|")[2]


def _names(clip: Json) -> tuple[str, str]:
    """With and without the number that `add_clip` or Blender may have given it."""
    name = str(clip.get("name")).casefold()
    return name, name.rpartition(".")[0]


def _curves(
    accessors: Accessors, clip: Json, wanted: Collection[tuple[int, str]]
) -> Iterator[tuple[tuple[int, str], Curve]]:
    targets = {(c["target"].get("node"), c["target"]["path"]): c for c in clip["channels"]}
    for (node, path), channel in targets.items():
        if (node, path) not in wanted:
            continue
        sampler = clip["samplers"][channel["sampler"]]
        interpolation = sampler.get("interpolation", "LINEAR")
        times, keys = accessors[sampler["input"]].ravel(), accessors[sampler["output"]]
        rows = {"STEP": 1, "LINEAR": 1, "CUBICSPLINE": 3}[interpolation]
        if path == "weights":
            keys = keys.reshape(len(times) * rows, -1)
        shape = len(times), rows, _WIDTHS[path] if path in _WIDTHS else keys.shape[1]
        if keys.shape != (shape[0] * shape[1], shape[2]):
            raise ValueError(f"node {node}'s {path} does not have a value for each time")
        if times[-1] < 0 or (np.diff(times) < 0).any() or (len(times) > 2 and not times.any()):
            raise ValueError(f"the times of node {node}'s {path} are out of order")
        yield (
            (node, path),
            Curve(times, keys.reshape(shape), interpolation == "STEP", path == "rotation"),
        )


def add_clip(document: Document, name: str, tracks: list[Track], fps: float) -> None:
    """Put the clip ahead of the document's own, since most programs play the first."""
    clips = document.json.setdefault("animations", [])
    taken = {clip.get("name") for clip in clips}
    numbered = (f"{name}.{number:03}" if number else name for number in count())
    times = add_accessor(document, np.arange(len(tracks[0].values)) / fps, bounds=True)
    samplers, channels = [], []
    for index, (node, path, values) in enumerate(tracks):
        entry = document.get("nodes", node)
        if "matrix" in entry:  # which an animated node may not have
            set_transform(entry, transform_of(entry))
        output = add_accessor(document, values.ravel() if path == "weights" else values)
        samplers.append({"input": times, "output": output, "interpolation": "LINEAR"})
        channels.append({"sampler": index, "target": {"node": node, "path": path}})
    free = next(candidate for candidate in numbered if candidate not in taken)
    clips.insert(0, {"name": free, "samplers": samplers, "channels": channels})
