"""A retake of a character's own clip keeps that clip's keys, which retargeting would not."""

from collections.abc import Collection

import numpy as np

from gesticulate.arrays import smoothstep
from gesticulate.formats.gltf import resources
from gesticulate.formats.gltf.clips import Track, choose_clip
from gesticulate.formats.gltf.document import Document, reporting
from gesticulate.formats.gltf.nodes import transform_of, unit
from gesticulate.formats.options import Retaken

_FADE = 0.15
"""Seconds at each end of the range, over which the new keys take over."""


def spliced(
    document: Document, tracks: list[Track], legs: Collection[int], retaken: Retaken, fps: float
) -> list[Track]:
    """The `tracks` within the range, but for the nodes of the `legs`; and the clip's elsewhere.

    They are returned as they are unless the clip is on a character with the same nodes at rest.
    """
    with reporting(retaken.clip):
        source = resources.load(retaken.clip, images=False)
        places = {node.get("name"): place for place, node in enumerate(document.all("nodes"))}
        ours = {
            theirs: places[node["name"]]
            for theirs, node in enumerate(source.all("nodes"))
            if node.get("name") and node["name"] in places
            if _rest_alike(node, document.get("nodes", places[node["name"]]))
        }
        if not {track.node for track in tracks} <= set(ours.values()):
            return tracks
        morphed = {track.node for track in tracks if track.path == "weights"}
        faces = [theirs for theirs, node in ours.items() if node in morphed]
        curves = choose_clip(source, ours, retaken.clip.stem, faces)
        times = np.arange(len(tracks[0].values)) / fps
        kept = {(ours[node], path): curve.at(times) for (node, path), curve in curves.items()}

    inside = np.minimum(times - retaken.first, retaken.last - times)[:, None]
    share, merged = smoothstep(inside, 0, _FADE), dict(kept)
    for node, path, values in tracks:
        old = kept.get((node, path))
        if old is None or old.shape != values.shape:
            merged[node, path] = values
        elif node not in legs and path == "rotation":
            nearest = values * np.copysign(1, np.vecdot(values, old))[:, None]
            merged[node, path] = unit(old + share * (nearest - old))
        elif node not in legs:
            merged[node, path] = old + share * (values - old)
    return [Track(node, path, values) for (node, path), values in merged.items()]


def _rest_alike(first: dict[str, object], second: dict[str, object]) -> bool:
    pairs = zip(transform_of(first).values(), transform_of(second).values(), strict=True)
    return all(np.allclose(one, other, atol=1e-3) for one, other in pairs)
