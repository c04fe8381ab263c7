import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from gesticulate.cli.display import progress_bar, tell
from gesticulate.cli.options import AnimationOnly, Avatar, CloseUp, Exclude, Fps, Map
from gesticulate.errors import GesticulateError
from gesticulate.files import protect_inputs


def convert(
    source: Annotated[
        Path, Argument(metavar="IN", help="A .npz, .bvh, .pkl, .glb, .gltf, .vrma or .fbx file.")
    ],
    target: Annotated[
        Path | None,
        Argument(metavar="OUT", help="A .npz, .bvh, .glb, .vrma, .fbx, .csv, .mp4 or .html file."),
    ] = None,
    audio: Annotated[
        Path | None,
        Option(metavar="FILE", help="The sound track. A motion with no face gets one from it."),
    ] = None,
    avatar: Avatar = None,
    animation_only: AnimationOnly = False,
    close_up: CloseUp = False,
    fps: Fps = None,
    exclude: Exclude = None,
    map: Map = None,
    print_map: Annotated[
        bool,
        Option("--print-map", help="Print the joints of IN, which may be an avatar, as a map."),
    ] = False,
    smooth: Annotated[
        float, Option(metavar="SECONDS", help="Take out jitter; 0.04 is light.", show_default=False)
    ] = 0,
    clean_up: Annotated[bool, Option("--clean-up", help="Pin planted feet by IK.")] = False,
) -> None:
    """Move motion between formats and skeletons."""
    from gesticulate import formats
    from gesticulate.formats.joint_map import read_joint_map
    from gesticulate.formats.options import WriteOptions
    from gesticulate.motion import Motion

    if target is None and not print_map:
        raise GesticulateError("name a file to write, as in: convert take.bvh take.glb")
    source_map, avatar_map = formats.share_joint_map(read_joint_map(map), source, avatar)
    if print_map:
        print(json.dumps(formats.find_joint_map(source, source_map), indent=2))
    if target is None:
        return
    saving: dict[str, Any] = dict(  # noqa: C408
        avatar=avatar,
        animation_only=animation_only,
        close_up=close_up,
        fps=fps,
        exclude=exclude,
        map=avatar_map,
    )
    protect_inputs([target], [source, avatar, audio, map])
    formats.check_target(target, writing := WriteOptions.parse(**saving))
    if found := formats.describe_face(target, writing):
        tell(found)
    motion = Motion.load(source, map=source_map, smooth=smooth, clean_up=clean_up)
    with progress_bar() as progress:
        motion.save(target, **saving, audio=audio, progress=progress)
