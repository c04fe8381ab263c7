"""How deep a hand goes into each character, and how far it stays from its head, in the GLB.

    python benchmarks/touch.py AVATAR...

A cell has the centimetres inside, and then those from the head, at the stroke and 0.2 s later.
They are for the whole skinned mesh, on a body scaled to 170 cm.
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

import gesticulate
from gesticulate.arrays import Floats
from gesticulate.files import DEMO_SPEECH
from gesticulate.formats.gltf.accessors import Accessors
from gesticulate.formats.gltf.avatar import avatar_of, perform
from gesticulate.formats.gltf.clips import Track
from gesticulate.formats.gltf.document import Document
from gesticulate.formats.gltf.meshopt import decompress
from gesticulate.formats.gltf.nodes import NodeTree, set_transform, transform_of
from gesticulate.formats.options import WriteOptions

GESTURES = "facepalm", "hush", "thinking", "salute", "me"
FRAMES = 60, 66
_ON_A_FACE = np.array([(a, b, 6 - a - b) for a in range(7) for b in range(7 - a)]) / 6


def skinned(document: Document, tracks: list[Track], frame: int) -> tuple[Floats, Floats, Floats]:
    """The vertices, the node that moves each most, and the triangles."""
    for node, path, values in tracks:
        entry = document.get("nodes", node)
        if path != "weights":
            set_transform(entry, transform_of(entry) | {path: values[frame].tolist()})
    world, read = NodeTree(document).world, Accessors(document)
    vertices, owners, faces = [], [], []
    for node in (node for node in document.all("nodes") if "skin" in node):
        skin = document.get("skins", node["skin"])
        bones = world[skin["joints"]] @ read[skin["inverseBindMatrices"]].reshape(-1, 4, 4).mT
        for part in document.get("meshes", node["mesh"])["primitives"]:
            points, slots, weights = (
                read[part["attributes"][name]] for name in ("POSITION", "JOINTS_0", "WEIGHTS_0")
            )
            blend = np.einsum("vk,vkij->vij", weights, bones[slots.astype(int)])
            faces.append(read[part["indices"]].astype(int).reshape(-1, 3) + sum(map(len, vertices)))
            vertices.append(np.matvec(blend[:, :3, :3], points) + blend[:, :3, 3])
            strongest = slots[np.arange(len(slots)), weights.argmax(axis=1)].astype(int)
            owners.append(np.array(skin["joints"])[strongest])
    return np.concatenate(vertices), np.concatenate(owners), np.concatenate(faces)


def is_inside(point: Floats, triangles: Floats) -> bool:
    """By the winding number, which bears holes and overlaps."""
    corners = triangles - point
    a, b, c = np.unstack(corners / np.linalg.norm(corners, axis=-1, keepdims=True), axis=1)
    below = 1 + np.vecdot(a, b) + np.vecdot(b, c) + np.vecdot(c, a)
    return np.arctan2(np.vecdot(a, np.cross(b, c)), below).sum() > np.pi


def distances(points: Floats, triangles: Floats) -> Floats:
    return KDTree((_ON_A_FACE @ triangles).reshape(-1, 3)).query(points)[0]


def measure(avatar: Path, motion: gesticulate.Motion) -> tuple[float, float]:
    options = WriteOptions(avatar=avatar)
    loaded = options.once(avatar_of)
    document, tracks = perform(motion.animation, None, options)
    decompress(document)
    rig, depth, gap = loaded.rig, 0.0, 0.0
    height = np.ptp(skinned(document, [], 0)[0] @ rig.axes[:, 1])

    def below(*names: str) -> list[int]:
        return [loaded.nodes[j] for name in names for j in rig.skeleton.subtree(rig.joints[name])]

    for frame in FRAMES:
        vertices, owners, faces = skinned(document, tracks, frame)
        hand = vertices[np.isin(owners, below("right_wrist"))]
        hand = hand[:: len(hand) // 150 + 1]
        body = vertices[
            faces[~np.isin(owners, below("left_shoulder", "right_shoulder"))[faces].any(1)]
        ]
        head = vertices[faces[np.isin(owners, below("head"))[faces].any(axis=1)]]
        inside = hand[[is_inside(point, body) for point in hand]]
        depth = max(depth, distances(inside, body).max(initial=0))
        gap = max(gap, distances(hand, head).min())
    return 170 * depth / height, 170 * gap / height


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("avatars", type=Path, nargs="+")
    model = gesticulate.load()
    motions = [model.generate(DEMO_SPEECH, seed=0, cues=[f"{name}@2"])[:70] for name in GESTURES]
    print("| |", " | ".join(f"`{name}`" for name in GESTURES), "|\n|---|" + "--:|" * len(GESTURES))
    for avatar in parser.parse_args().avatars:
        *touches, chest = (measure(avatar, motion) for motion in motions)
        cells = [*(f"{depth:.1f}, {gap:.1f}" for depth, gap in touches), f"{chest[0]:.1f}"]
        print(f"| {avatar.stem} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
