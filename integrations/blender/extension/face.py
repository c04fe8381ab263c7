"""The shape keys of the meshes that an armature moves. The server says which make the face."""

from collections.abc import Iterator

import bpy
import numpy as np

from .clip import Clip


class ShapeKeys:
    def __init__(self, armature: bpy.types.Object) -> None:
        meshes = (o for o in bpy.data.objects if o.type == "MESH" and o.data.shape_keys)
        own = (o for o in meshes if armature in (o.find_armature(), o.parent))
        sets = dict.fromkeys(o.data.shape_keys for o in own if not o.data.shape_keys.library)
        self._ids = [keys.session_uid for keys in sets]
        self.names = [[block.name for block in keys.key_blocks[1:]] for keys in sets]
        """Of each mesh's shape keys, as the server's `morphs`."""

    def values(
        self, clip: Clip, times: np.ndarray
    ) -> Iterator[tuple[bpy.types.ShapeKey, np.ndarray]]:
        """Each shape key of the face that is still there, and its value at these times."""
        present = {keys.session_uid: keys.key_blocks for keys in bpy.data.shape_keys}
        for (mesh, name), values in zip(clip.shapes, clip.weights_at(times).T, strict=True):
            if block := present.get(self._ids[mesh], {}).get(name):
                yield block, values
