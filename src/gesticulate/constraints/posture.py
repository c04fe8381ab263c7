"""Constraints that hold part of the body in one pose throughout."""

import numpy as np
from numpy.typing import NDArray

from gesticulate.constraints.constraint import FOREVER, Constraint, Layer
from gesticulate.cues.joints import LEGS
from gesticulate.representation.channels import Representation
from gesticulate.representation.space import Space


def stance_channels(layout: Representation) -> NDArray[np.intp]:
    """Those of the pelvis, the legs, the root and the feet's contacts."""
    legs = layout.channels_of(sorted({0, *LEGS}))
    return np.array([*legs, *range(layout.root.start, layout.count)])


def standing(space: Space) -> Constraint:
    """The root and the legs stay in the rest pose."""
    channels = stance_channels(space.layout)
    always = range(-FOREVER, FOREVER)
    return Constraint(always, channels, space.rest[None, channels], layer=Layer.POSTURE)
