"""Centring and scaling channels, which also decides how soon noise hides each of them."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from gesticulate.arrays import Array, Floats
from gesticulate.representation.channels import Representation


@dataclass(frozen=True)
class Normalisation:
    mean: Array
    scale: Array

    @staticmethod
    def fit(representation: Representation, takes: Iterable[Floats]) -> Normalisation:
        """From the takes' channels and their mirror images, one take in memory at a time."""
        frames, sums = 0, np.zeros((2, representation.count))
        for take in takes:
            for side in (take.astype(np.float64), representation.mirror(take).astype(np.float64)):
                frames += len(side)
                sums += side.sum(axis=0), np.square(side).sum(axis=0)
        mean, mean_square = sums / frames
        variance = np.maximum(mean_square - mean**2, 1e-6)

        # A rotation's six numbers share a scale, or those near 1 would be magnified out of all
        # sense. It is halfway to the scale of all joints, so that an elbow still outweighs a toe.
        scale = np.sqrt(variance)
        for part in representation.parts:
            spread = np.sqrt(variance[representation.table[:, part]].mean(axis=1, keepdims=True))
            scale[representation.table[:, part]] = np.sqrt(spread * spread.mean())
        scale[representation.hands] *= 1.5  # thirty joints that move as one would outvote the body
        return Normalisation(mean.astype(np.float32), scale.astype(np.float32))

    def apply(self, channels: Array) -> Array:
        return (channels - self.mean) / self.scale

    def undo(self, normalised: Array) -> Array:
        return normalised * self.scale + self.mean
