"""The normalised channels in which one model works."""

from dataclasses import dataclass

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.body.animation import Animation
from gesticulate.representation.channels import Representation
from gesticulate.representation.normalisation import Normalisation


@dataclass(frozen=True, eq=False)
class Space:
    layout: Representation
    normalisation: Normalisation
    rest: Floats
    """The model's rest pose, normalised, (channels,)."""

    @staticmethod
    def resting_in(pose: Floats, layout: Representation, normalisation: Normalisation) -> Space:
        """A space whose rest pose is `pose`, (channels,), standing still on both feet."""
        pose = np.array(pose, np.float32)
        pose[layout.travel], pose[layout.contacts] = 0, 1
        return Space(layout, normalisation, normalisation.apply(pose))

    def encode(self, animation: Animation) -> Floats:
        """The normalised channels of an SMPL-X animation, (frames, channels)."""
        return self.normalisation.apply(self.layout.encode(animation))
