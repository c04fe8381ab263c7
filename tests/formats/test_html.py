import subprocess
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from browser import browser  # noqa: F401
from PIL import Image

from gesticulate import formats
from gesticulate.audio.source import Audio
from gesticulate.body.animation import Animation
from gesticulate.body.smplx import JAW, SMPLX
from gesticulate.errors import GesticulateError
from gesticulate.formats.gltf import vrm
from gesticulate.formats.gltf.building import mannequin_document
from gesticulate.formats.options import WriteOptions

WEB = Path(__file__).parents[2] / "web"
HUM = Audio.open((0.1 * np.sin(np.arange(16_000) / 10), 16_000))
AVATARS = [
    "AnimationLibrary_Godot_Standard.gltf",
    "Black_F_1_Casual.glb",
    "cryptovoxels.vrm",
    "human-male.glb",
    "human-zombie.glb",
]
WITH_DRACO = """
    import { NodeIO } from "@gltf-transform/core";
    import { KHRDracoMeshCompression } from "@gltf-transform/extensions";
    import draco from "draco3dgltf";
    const io = new NodeIO()
      .registerExtensions([KHRDracoMeshCompression])
      .registerDependencies({ "draco3d.encoder": await draco.createEncoderModule() });
    const document = await io.read(process.argv[1]);
    document.createExtension(KHRDracoMeshCompression).setRequired(true);
    await io.write(process.argv[1], document);
"""


def raising_the_left_arm(frames=91):
    """Over three seconds, from hanging to level, as the mouth opens."""
    rotations = np.zeros((frames, len(SMPLX), 3), np.float32)
    left, right = SMPLX.indices("left_shoulder", "right_shoulder")
    rotations[:, left, 2], rotations[:, right, 2] = np.linspace(-1.2, 0.1, frames), 1.2
    rotations[:, JAW, 0] = np.linspace(0, 0.2, frames)
    return Animation(SMPLX, rotations, np.tile(SMPLX.rest[0], (frames, 1)), 30)


class Viewer:
    def __init__(self, page):
        self.page = page

    def read(self, expression):
        """Evaluate it once the page has caught up and drawn."""
        return self.page.evaluate(f"""async () => {{
            const {{ audio, avatar, stage }} = await player.ready;
            for (const _ of [0, 1]) await new Promise(requestAnimationFrame);
            return {expression};
        }}""")

    def reach(self):
        """How far what is drawn extends to the left, right and top, in picture heights."""
        self.read("0")
        bare = "main { background: #0f0 } main > :not(canvas) { display: none !important }"
        self.page.add_style_tag(content=bare)
        picture = np.array(Image.open(BytesIO(self.page.screenshot())).convert("RGB"), int)
        rows, columns = np.nonzero(picture[..., 1] < picture[..., ::2].max(axis=-1) + 120)
        height, middle = len(picture), picture.shape[1] / 2
        return (
            np.array([middle - columns.min(), columns.max() - middle, height - rows.min()]) / height
        )


@pytest.fixture
def view(browser, tmp_path):  # noqa: F811
    @contextmanager
    def opened(name="talk", frames=91, size=(480, 400), **options):
        path, faults = tmp_path / f"{name}.html", []
        formats.write(path, raising_the_left_arm(frames), None, WriteOptions(**options))
        viewport = dict(zip(("width", "height"), size, strict=True))
        with browser.new_context(viewport=viewport, offline=True) as context:
            page, inline = context.new_page(), ("blob:", "data:")
            page.on("pageerror", faults.append)
            page.on("console", lambda line: line.type == "error" and faults.append(line.text))
            page.goto("about:blank")
            requests = []
            page.on("request", lambda request: requests.append(request.url))
            page.goto(path.as_uri())
            page.wait_for_selector("#status", state="hidden")
            yield Viewer(page)
        assert not faults
        assert len([url for url in requests if not url.startswith(inline)]) == 1  # the page

    return opened


def assert_it_raises_its_left_arm(viewer):
    left, right, top = viewer.reach()
    assert 0.8 < top < 0.95
    assert abs(right - left) < 0.06
    viewer.page.keyboard.press("End")
    new_left, new_right, _ = viewer.reach()
    assert new_right > right + 0.1  # it faces the camera, so its left is our right
    assert new_left == pytest.approx(left, abs=0.02)


def test_the_audio_is_the_clock(view):
    arm = "avatar.object.getObjectByName('left_shoulder').rotation.z"
    with view(audio=HUM) as viewer:
        assert viewer.read("audio.duration") == pytest.approx(91 / 30, abs=0.1)
        viewer.page.get_by_label("Play", exact=True).click()
        while viewer.read("audio.currentTime") < 0.3:
            assert not viewer.read("audio.paused")
        viewer.page.keyboard.press("Space")
        assert viewer.read("audio.paused")
        time, angle = viewer.read(f"[audio.currentTime, {arm}]")
        assert angle == pytest.approx(-1.2 + 1.3 * min(time, 3) / 3, abs=0.005)

        viewer.page.get_by_label("Time").click()
        assert viewer.read(f"[audio.currentTime, {arm}]") == pytest.approx([1.52, -0.54], abs=0.03)
        assert viewer.page.inner_text("#time") == "0:01 / 0:03"
        for key in ("Home", "ArrowRight", "ArrowRight", "ArrowLeft", ".", ".", ",", "m"):
            viewer.page.keyboard.press(key)
        assert viewer.read("audio.currentTime") == pytest.approx(31 / 30, abs=1e-3)
        assert viewer.read("audio.muted")


def test_the_view_turns_and_zooms(view):
    where = "[stage.controls.getAzimuthalAngle(), stage.controls.getDistance()]"
    with view() as viewer:
        _, distance = viewer.read(where)
        viewer.page.mouse.move(240, 200)
        viewer.page.mouse.down()
        viewer.page.mouse.move(240 - viewer.read("stage.renderer.domElement.clientHeight") / 4, 200)
        viewer.page.mouse.up()
        assert viewer.read(where) == pytest.approx([np.pi / 2, distance])
        for key in "d+":
            viewer.page.keyboard.press(key)
        assert viewer.read(where) == pytest.approx([7 * np.pi / 12, 0.85 * distance])
        viewer.page.get_by_label("Reset the view").click()
        assert viewer.read(where) == pytest.approx([0, distance], abs=1e-6)
        assert_it_raises_its_left_arm(viewer)


def test_one_silent_frame_with_an_odd_name_fits_a_phone(view):
    name = "Zoë's &lt;b&gt; $script " + "and so on " * 8 + "end"
    with view(name, frames=1, size=(320, 560)) as viewer:
        assert viewer.page.title() == viewer.page.text_content("h1") == name
        assert viewer.page.get_by_label("Mute").is_hidden()
        for part in ("h1", "#transport", "#reset"):
            box = viewer.page.locator(part).bounding_box()
            assert 0 < box["x"] < box["x"] + box["width"] < 320
        assert viewer.read("audio.error") is None


@pytest.mark.parametrize("name", AVATARS)
def test_real_avatars_stand_and_move(view, samples, name):
    with view(avatar=samples / "avatars" / name) as viewer:
        assert_it_raises_its_left_arm(viewer)


def test_a_draco_avatar(view, tmp_path):
    avatar = tmp_path / "draco.glb"
    avatar.write_bytes(mannequin_document().to_glb())
    subprocess.run(["node", "--input-type=module", "-e", WITH_DRACO, avatar], cwd=WEB, check=True)
    assert b"KHR_draco_mesh_compression" in avatar.read_bytes()
    with view(avatar=avatar) as viewer:
        assert_it_raises_its_left_arm(viewer)


def test_a_bare_rig_shows_its_bones(view, tmp_path):
    formats.write(tmp_path / "rig.bvh", raising_the_left_arm(1), None, WriteOptions())
    with view(avatar=tmp_path / "rig.bvh") as viewer:
        assert_it_raises_its_left_arm(viewer)


def test_an_avatar_in_centimetres_with_z_up(view, tmp_path):
    document = mannequin_document()
    scene = document.get("scenes", 0)
    holder = {
        "children": scene["nodes"],
        "rotation": [0.5**0.5, 0, 0, 0.5**0.5],
        "scale": [100] * 3,
    }
    scene["nodes"] = [document.add("nodes", holder)]
    (tmp_path / "lying.glb").write_bytes(document.to_glb())
    with view(avatar=tmp_path / "lying.glb") as viewer:
        assert_it_raises_its_left_arm(viewer)


def test_a_vrm_1_moves_and_opens_its_mouth(view, tmp_path):
    document = mannequin_document()
    nodes = {node.get("name"): index for index, node in enumerate(document.all("nodes"))}
    skinned = next(index for index, node in enumerate(document.all("nodes")) if "mesh" in node)
    for primitive in document.get("meshes", 0)["primitives"]:
        positions = document.get("accessors", primitive["attributes"]["POSITION"])
        zeros = {key: positions[key] for key in ("count", "type", "componentType")}
        zeros |= {"min": [0, 0, 0], "max": [0, 0, 0]}
        primitive["targets"] = [{"POSITION": document.add("accessors", zeros)}]
    bones = {bone: {"node": nodes[joint]} for joint, bone in vrm.BONES.items()}
    mouth = {"morphTargetBinds": [{"node": skinned, "index": 0, "weight": 1}]}
    document.json["extensionsUsed"] = ["VRMC_vrm"]
    document.json["extensions"] = {
        "VRMC_vrm": {
            "specVersion": "1.0",
            "meta": {"name": "", "authors": [""], "licenseUrl": "https://vrm.dev/licenses/1.0/"},
            "humanoid": {"humanBones": bones},
            "expressions": {"preset": {"aa": mouth}},
        }
    }
    (tmp_path / "one.vrm").write_bytes(document.to_glb())
    with view(avatar=tmp_path / "one.vrm") as viewer:
        assert viewer.read("avatar.vrm.meta.metaVersion") == "1"
        assert_it_raises_its_left_arm(viewer)
        mesh = "avatar.object.getObjectByProperty('type', 'SkinnedMesh')"
        assert viewer.read(f"{mesh}.morphTargetInfluences") == pytest.approx([1])


def test_textures_that_a_page_cannot_show_are_refused_before_any_work(tmp_path):
    document = mannequin_document()
    document.json["extensionsUsed"] = document.json["extensionsRequired"] = ["KHR_texture_basisu"]
    (tmp_path / "ktx.glb").write_bytes(document.to_glb())
    with pytest.raises(GesticulateError, match="KTX2"):
        formats.check_target(tmp_path / "talk.html", WriteOptions(avatar=tmp_path / "ktx.glb"))


def test_a_close_up_frames_the_face_and_space_still_plays_after_a_click(view):
    with view(size=(320, 560)) as viewer:
        assert viewer.page.locator("#scrub").bounding_box()["width"] > 200
        viewer.page.click("#close-up")
        assert viewer.read("stage.controls.target.y") == pytest.approx(1.6, abs=0.08)
        assert viewer.read("stage.controls.getDistance()") < 1.5
        viewer.page.keyboard.press("Space")
        assert viewer.read("[audio.paused, stage.closeUp]") == [False, True]
