"""The options as constraints, for files and streams alike."""

import numpy as np

from gesticulate.arrays import Floats
from gesticulate.body.rotations import rotvec_to_matrix
from gesticulate.constraints.aiming import Looks
from gesticulate.constraints.constraint import Constraint, constrain
from gesticulate.constraints.gestures import Gestures
from gesticulate.constraints.joins import Past
from gesticulate.constraints.posture import posed, standing, swaying
from gesticulate.cues.joints import ARM, SIDES, parts_to_joints
from gesticulate.cues.points import Point, check_outside
from gesticulate.representation.space import Space
from gesticulate.runtime.options import Options
from gesticulate.settings import Preset


class Staging:
    """All that one motion's body must do, but for its joins. Frames are at the model's rate."""

    def __init__(self, options: Options, space: Space, preset: Preset, past: Past) -> None:
        self._space, self._past = space, past
        self.gestures = Gestures(options.bank, preset.integration, space, self.local)
        kept = parts_to_joints(options.keep)
        free = [side for side in SIDES if set(ARM[side]).isdisjoint(kept)]
        self.gestures.free_hand = free[0] if len(free) == 1 else None
        self.looks = Looks(space)
        for seconds, point in options.look_at:
            # The first look has been made before the motion begins.
            frame = round(seconds * space.layout.fps) if seconds else -preset.windows.frames
            self.looks.turn(frame, self.local(point))
        self._posture = constraints_for(options, space)
        self._is_posed = options.pose is not None

    @property
    def constraints(self) -> list[Constraint]:
        return self._throughout + self.gestures.constraints

    @property
    def is_unfamiliar(self) -> bool:
        """Whether the body is held in a way that the network has never seen."""
        return self._is_posed or bool(self.looks)

    def rest_at(self, frame: int) -> Floats:
        """The rest pose as it is shown at that frame, (channels,)."""
        constrain(rest := self._space.rest[None].copy(), frame, self._throughout)
        return rest[0]

    def familiar(self, frames: Floats) -> Floats:
        """These frames as the network may be given them: with what is staged back at rest."""
        frames = frames.copy()
        for each in self._throughout if self.is_unfamiliar else ():
            frames[:, each.channels] = self._space.rest[each.channels]
        return frames

    def local(self, point: Point) -> Floats:
        """A point of the motion's own frame, from the place and heading at which it starts."""
        place = np.zeros(2) if self._past.place is None else self._past.place
        check_outside(point, place)
        turn = rotvec_to_matrix(np.array([0, self._past.facing, 0.0]))
        return (np.array(point) - (place[0], 0, place[1])) @ turn

    @property
    def _throughout(self) -> list[Constraint]:
        return [*self._posture, self.looks.constraint] if self.looks else self._posture


def constraints_for(options: Options, space: Space) -> list[Constraint]:
    """Those that hold from the first frame to the last."""
    constraints = []
    if options.stays_in_place:
        constraints.append(standing(space))
    elif options.planted:
        constraints.append(swaying(space))
    if options.pose is not None:
        constraints += posed(space, options.pose.animation, parts_to_joints(options.keep))
    return constraints
