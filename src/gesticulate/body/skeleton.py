"""A tree of joints in its rest pose."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gesticulate.arrays import Floats


@dataclass(frozen=True, eq=False)
class Skeleton:
    """Joint 0 is the root, and parents come before their children.

    At rest every joint's axes are the world's, so the rest pose is all identity rotations.
    """

    names: tuple[str, ...]
    parents: tuple[int, ...]
    """The root's parent is -1."""
    rest: Floats
    """World positions at rest, (joints, 3)."""

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def offsets(self) -> Floats:
        """Each joint's position relative to its parent; the root's, to the origin."""
        return self.rest - np.vstack([self.rest, np.zeros(3, self.rest.dtype)])[list(self.parents)]

    def indices(self, *names: str) -> list[int]:
        return [self.names.index(name) for name in names]

    @cached_property
    def children(self) -> tuple[list[int], ...]:
        children: tuple[list[int], ...] = tuple([] for _ in self.names)
        for joint, parent in enumerate(self.parents[1:], start=1):
            children[parent].append(joint)
        return children

    def lineage(self, joint: int) -> list[int]:
        """The joints from the root down to this one."""
        line = [joint]
        while line[-1]:
            line.append(self.parents[line[-1]])
        return line[::-1]

    def subtree(self, joint: int) -> list[int]:
        """This joint and all below it, in the skeleton's order."""
        below = [joint]
        for parent in below:
            below.extend(self.children[parent])
        return sorted(below)

    def subset(self, joints: Sequence[int]) -> Skeleton:
        """The skeleton of these joints alone. All but the first must come with their parents."""
        joints = list(joints)
        place = {joint: index for index, joint in enumerate(joints)}
        parents = (-1, *(place[self.parents[joint]] for joint in joints[1:]))
        return Skeleton(tuple(self.names[joint] for joint in joints), parents, self.rest[joints])
