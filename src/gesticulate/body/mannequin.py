"""The figure that shows a motion when the user brings no avatar: a painted wooden mannequin.

Its hands are bare wood and its body is dark, so that a gesture in front of the chest stands out.
Lengths are metres in the rest pose of `SMPLX`.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gesticulate.arrays import Floats, smoothstep
from gesticulate.body.lofts import Surface, X, Y, Z, ellipsoid, loft, spindle
from gesticulate.body.mannequin_face import MOUTH_Y, lenses, morph_targets, surface_of
from gesticulate.body.smplx import SMPLX

MAPLE, WALNUT = (0.78, 0.50, 0.26), (0.36, 0.17, 0.07)
PAINT, INK = (0.022, 0.17, 0.21), (0.03, 0.014, 0.01)
COLORS = {"maple": MAPLE, "walnut": WALNUT, "ink": INK}
COLORS |= {"rose": (0.45, 0.14, 0.08), "ivory": (0.9, 0.86, 0.76)}
AT = dict(zip(SMPLX.names, SMPLX.rest.astype(float), strict=True))

# Rows of (height, forward, half width, half depth).
HIPS = [(0.8, -0.008, 0.035, 0.045), (0.865, -0.014, 0.138, 0.1), (0.945, -0.01, 0.152, 0.108),
        (1.03, 0.0, 0.128, 0.09), (1.048, 0.0, 0.121, 0.086)]  # fmt: skip
CHEST = [(1.082, 0.004, 0.119, 0.086), (1.11, 0.004, 0.125, 0.092), (1.2, 0.004, 0.141, 0.105),
         (1.3, 0.006, 0.166, 0.122), (1.385, -0.012, 0.172, 0.092), (1.422, -0.022, 0.125, 0.064),
         (1.452, -0.028, 0.055, 0.05)]  # fmt: skip
SKULL = [(1.5, 0.042, 0.022, 0.022), (1.522, 0.026, 0.055, 0.058), (1.572, 0.006, 0.074, 0.084),
         (1.635, -0.004, 0.083, 0.099), (1.692, -0.008, 0.069, 0.084),
         (1.724, -0.01, 0.028, 0.035)]  # fmt: skip

# Rows of (fraction of the bone, radius front to back, other radius).
THIGH = [(-0.04, 0.05, 0.04), (0.12, 0.092, 0.081), (0.45, 0.083, 0.075), (0.85, 0.054, 0.051),
         (0.955, 0.05, 0.048)]  # fmt: skip
SHIN = [(0.045, 0.046, 0.045), (0.1, 0.049, 0.047), (0.3, 0.06, 0.055), (0.68, 0.038, 0.035),
        (0.9, 0.031, 0.029), (0.96, 0.031, 0.029)]  # fmt: skip
UPPER_ARM = [(0.07, 0.044, 0.044), (0.16, 0.051, 0.051), (0.5, 0.047, 0.046), (0.86, 0.036, 0.036),
             (0.945, 0.034, 0.034)]  # fmt: skip
FOREARM = [(0.055, 0.031, 0.031), (0.12, 0.035, 0.034), (0.32, 0.041, 0.038), (0.75, 0.028, 0.023),
           (0.96, 0.025, 0.019)]  # fmt: skip
PALM = [(0.08, 0.024, 0.016), (0.35, 0.041, 0.02), (0.75, 0.047, 0.016), (1.02, 0.04, 0.011)]
FINGER_RADII = {"thumb": 0.0112, "index": 0.0094, "middle": 0.0096, "ring": 0.009, "pinky": 0.008}


@dataclass(frozen=True, eq=False)
class SkinnedMesh:
    vertices: NDArray[np.float32]
    """(vertices, 3), in the rest pose."""
    normals: NDArray[np.float32]
    faces: NDArray[np.uint32]
    """(faces, 3), counter-clockwise from outside."""
    joints: NDArray[np.uint8]
    """(vertices, 4): the joints that move each vertex, strongest first, 0 where unused."""
    weights: NDArray[np.float32]
    """(vertices, 4), each row summing to 1."""
    colors: NDArray[np.float32]
    """(vertices, 3), linear RGB."""
    morphs: NDArray[np.float32]
    """(morphs, vertices of the face, 3): how far each of `MORPHS` moves the first vertices."""


class Part(NamedTuple):
    surface: Surface
    color: tuple[float, float, float]
    joint: str
    shares: tuple[tuple[str, Floats], ...] = ()
    """Other joints, each of which takes a share of every vertex from those before it."""


@cache
def mannequin() -> SkinnedMesh:
    skull = _upright(SKULL, 32)
    front = partial(_front, skull.vertices[1:-1].reshape(-1, 32, 3))
    parts = [
        Part(surface_of(lens, front), COLORS[lens.color], "head", (("jaw", lens.jaw_shares),))
        for lens in lenses({})
    ]
    parts += [*_trunk(), *_head(skull, front)]
    for side in ("left", "right"):
        parts += [*_leg(side), *_arm(side), *_hand(side)]
    surfaces = [part.surface for part in parts]
    sizes = [len(surface.vertices) for surface in surfaces]
    starts = np.cumsum(sizes) - sizes
    influence = np.vstack([_influence(part) for part in parts])
    strongest = np.argsort(-influence, axis=1)[:, :4]
    weights = np.take_along_axis(influence, strongest, axis=1).astype(np.float32)
    faces = [surface.faces + start for surface, start in zip(surfaces, starts, strict=True)]
    return SkinnedMesh(
        vertices=np.vstack([surface.vertices for surface in surfaces]).astype(np.float32),
        normals=np.vstack([surface.normals for surface in surfaces]).astype(np.float32),
        faces=np.vstack(faces).astype(np.uint32),
        joints=np.where(weights > 0, strongest, 0).astype(np.uint8),
        weights=weights / weights.sum(axis=1, keepdims=True),
        colors=np.repeat([part.color for part in parts], sizes, axis=0).astype(np.float32),
        morphs=morph_targets(front).astype(np.float32),
    )


def _front(rings: Floats, x: Floats, y: Floats) -> Floats:
    """The Z of the front of the skull, whose level rings are (rings, sides, 3)."""
    outline = rings[:, 0, 0], rings[:, 0, 2], rings[..., 2].max(axis=1)
    wide, middle, front = (np.interp(y, rings[:, 0, 1], each) for each in outline)
    return middle + (front - middle) * np.sqrt(1 - (x / wide) ** 2)


def _influence(part: Part) -> Floats:
    influence = np.zeros((len(part.surface.vertices), len(SMPLX)))
    influence[:, SMPLX.names.index(part.joint)] = 1
    for joint, share in part.shares:
        influence *= 1 - share[:, None]
        influence[:, SMPLX.names.index(joint)] += share
    return influence


def _upright(rows: list[tuple[float, float, float, float]], sides: int) -> Surface:
    return loft([(0, *row) for row in rows], Y, X, sides)


def _ball(joint: str, radius: float, sides: int = 14) -> Part:
    return Part(ellipsoid(AT[joint], radius, sides), WALNUT, joint)


def _trunk() -> Iterator[Part]:
    yield Part(_upright(HIPS, 28), PAINT, "pelvis")
    yield Part(ellipsoid((0, 1.065, 0), (0.116, 0.11, 0.083), 20), WALNUT, "spine1")
    chest = _upright(CHEST, 28)
    x, y, _ = chest.vertices.T
    high = smoothstep(y, 1.24, 1.38)
    shares = (
        ("spine2", smoothstep(y, 1.06, 1.22)),
        ("spine3", smoothstep(y, 1.2, 1.3)),
        ("left_collar", high * smoothstep(x, 0.03, 0.15)),
        ("right_collar", high * smoothstep(-x, 0.03, 0.15)),
    )
    yield Part(chest, PAINT, "spine1", shares)


def _head(skull: Surface, front: Callable[[Floats, Floats], Floats]) -> Iterator[Part]:
    rows = [(1.41, -0.032, 0.05, 0.046), (1.48, -0.022, 0.039, 0.04), (1.58, -0.012, 0.042, 0.044)]
    neck = _upright(rows, 14)
    y = neck.vertices[:, 1]
    shares = (("neck", smoothstep(y, 1.41, 1.49)), ("head", smoothstep(y, 1.49, 1.57)))
    yield Part(neck, MAPLE, "spine3", shares)

    _, y, z = skull.vertices.T
    chin = smoothstep(MOUTH_Y - y, -0.008, 0.012) * smoothstep(z, -0.03, 0.06)
    yield Part(skull, MAPLE, "head", (("jaw", chin),))

    nose = np.array([(1.576, 0.014, 0.016), (1.588, 0.012, 0.018), (1.628, 0.005, 0.003)])
    sections = np.insert(nose, [0, 1], 0, axis=1)
    sections[:, 2] = front(sections[:, 0], sections[:, 1])
    yield Part(loft(sections, Y, X, 12), MAPLE, "head")
    for side in (1, -1):
        ear = ellipsoid((side * 0.078, 1.6, -0.006), (0.008, 0.023, 0.015), 10)
        yield Part(ear, MAPLE, "head")


def _leg(side: str) -> Iterator[Part]:
    hip, knee, ankle, ball = (f"{side}_{name}" for name in ("hip", "knee", "ankle", "foot"))
    # SMPL-X's hip joints lie well inside the thighs.
    top = AT[hip] + (np.sign(AT[hip][0]) * 0.022, 0.075, 0.005)
    yield Part(spindle(top, AT[knee], THIGH, Z, 20), PAINT, hip)
    yield _ball(knee, 0.046)
    yield Part(spindle(AT[knee], AT[ankle], SHIN, Z, 16), PAINT, knee)
    yield _ball(ankle, 0.03)

    # Rows of (fraction of the way from ankle to ball, half width, height).
    rows = [(-0.5, 0.025, 0.05), (-0.2, 0.036, 0.078), (0.3, 0.04, 0.078), (0.9, 0.05, 0.044),
            (1.35, 0.044, 0.032), (1.55, 0.026, 0.024)]  # fmt: skip
    heel, forward = AT[ankle] * (1, 0, 1), (AT[ball] - AT[ankle]) * (0.7, 0, 1)
    sections = [(*heel + t * forward + 0.3 * high * Y, wide, 0.7 * high) for t, wide, high in rows]
    foot = loft(sections, forward, X, 16)
    foot.vertices[:, 1] = np.maximum(foot.vertices[:, 1], 0)  # a flat sole
    toes = smoothstep(foot.vertices[:, 2] - AT[ball][2], -0.02, 0.02)
    yield Part(foot, MAPLE, ankle, ((ball, toes),))


def _arm(side: str) -> Iterator[Part]:
    shoulder, elbow, wrist = (f"{side}_{name}" for name in ("shoulder", "elbow", "wrist"))
    yield _ball(shoulder, 0.049, sides=24)
    yield Part(spindle(AT[shoulder], AT[elbow], UPPER_ARM, Z, 16), MAPLE, shoulder)
    yield _ball(elbow, 0.032)
    yield Part(spindle(AT[elbow], AT[wrist], FOREARM, Z, 16), MAPLE, elbow)
    yield _ball(wrist, 0.02)


def _hand(side: str) -> Iterator[Part]:
    wrist = f"{side}_wrist"
    knuckles = 0.6 * AT[f"{side}_middle1"] + 0.4 * AT[f"{side}_ring1"] + 0.003 * Z
    yield Part(spindle(AT[wrist], knuckles, PALM, Z, 14), MAPLE, wrist)
    for finger, radius in FINGER_RADII.items():
        names = [f"{side}_{finger}{number}" for number in (1, 2, 3)]
        points = [AT[name] for name in names]
        points.append(2 * points[2] - points[1])
        radii = radius * np.array([1.5 if finger == "thumb" else 1.08, 1, 0.92, 0.8])
        for k, name in enumerate(names):
            # Each end overlaps the next bone, and makes a knuckle when the finger bends.
            overlap = radii[k] / np.linalg.norm(points[k + 1] - points[k])
            stops = (-0.8 * overlap, 0.1, 0.9, 1 + (0.6 * overlap if k < 2 else 0.1))
            sizes = (0.8 * radii[k], radii[k], radii[k + 1], 0.8 * radii[k + 1])
            profile = np.column_stack([stops, sizes, sizes])
            yield Part(spindle(points[k], points[k + 1], profile, Y, 8), MAPLE, name)
