"""The studio, the three.js example and the client under both, in Chromium with a real server."""

import json
import re
import shutil
import threading
import time
from base64 import b64decode, b64encode
from contextlib import ExitStack, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
import soundfile
from browser import chromium
from gltf_reference import Glb, character
from PIL import Image
from playwright.sync_api import expect
from served import server, serving  # noqa: F401

import gesticulate
from gesticulate.audio.source import Audio

ROOT = Path(__file__).parents[2]
RATE = 16_000
SPOKEN = 2
"""Seconds of speech: few enough for the client to send them all at once."""
PATIENCE = 120
"""Seconds. Nothing waits this long unless the machine is starved, or the test is failing."""
STEP = 0.02
"""Seconds between the points at which the mouth and the voice are compared."""
DROP = """files => {
    const dataTransfer = new DataTransfer();
    for (const [name, text] of files) {
        dataTransfer.items.add(new File([Uint8Array.from(atob(text), c => c.charCodeAt(0))], name));
    }
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


@pytest.fixture(scope="module")
def speech(tmp_path_factory):
    demo = Audio.open(ROOT / "src/gesticulate/assets/demo/speech.ogg")
    path = tmp_path_factory.mktemp("speech") / "talk.wav"
    soundfile.write(path, np.concatenate([*demo.blocks(RATE)])[: SPOKEN * RATE], RATE)
    return path


@pytest.fixture(scope="module")
def browser(speech):
    """Its microphone hears a pause, then `speech`, and nothing more."""
    heard = speech.with_name("microphone.wav")
    soundfile.write(heard, np.pad(soundfile.read(speech)[0], RATE), RATE)  # it repeats its end
    fake = "--use-fake-device-for-media-stream", f"--use-file-for-fake-audio-capture={heard}%noloop"
    offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with chromium(*fake, offline, "--disable-gpu-compositing") as launched:
        yield launched


class Tab:
    def __init__(self, page):
        self.page = page

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).dispatch_event("click")

    def drop(self, *paths):
        self.page.evaluate(DROP, [(p.name, b64encode(p.read_bytes()).decode()) for p in paths])

    def shows(self, selector, text):
        expect(self.page.locator(selector)).to_contain_text(text, timeout=1000 * PATIENCE)

    def until(self, condition):
        self.page.wait_for_function(f"() => {condition}", polling=100)

    def saved(self, button, folder):
        with self.page.expect_download() as started:
            self.press(button)
        started.value.save_as(path := folder / started.value.suggested_filename)
        return path

    def frames(self):
        """What the probe has noted since it was last asked, as an array for each field."""
        noted = json.loads(self.page.evaluate("JSON.stringify(probe.frames.splice(0))"))
        assert noted
        return {field: np.array([frame[field] for frame in noted]) for field in noted[0]}

    def hears(self, start):
        """The frames of the speech that `start` starts."""
        self.page.evaluate("probe.holding = true")
        start()
        self.until(
            f"!probe.holding && probe.frames.at(-1)?.time > probe.frames[0]?.time + {SPOKEN}"
        )
        return self.frames()

    def raises_a_hand(self, button):
        """Above the neck, where listening never takes it."""
        self.page.evaluate("probe.frames = []")
        self.press(button)
        self.until("probe.frames.some(({ hands }) => hands.some(([, height]) => height > 0))")

    def replay(self):
        self.page.locator("#waveform").dispatch_event("click")  # at its left end

    def picture(self):
        """Which pixels the figure covers."""
        png = b64decode(self.page.evaluate("probe.picture()").partition(",")[2])
        return np.array(Image.open(BytesIO(png)))[..., 3] == 255


@pytest.fixture
def visit(browser):
    @contextmanager
    def opened(url):
        size, faults = {"width": 480, "height": 240}, []
        with browser.new_context(viewport=size, permissions=["microphone"]) as context:
            context.set_default_timeout(1000 * PATIENCE)
            context.add_init_script(path=Path(__file__).with_name("probe.js"))
            page = context.new_page()
            page.on("pageerror", faults.append)
            page.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
            context.route(re.compile("^https:"), from_node_modules)
            page.goto(url)
            yield Tab(page)
        assert not faults

    return opened


def from_node_modules(route):
    """In place of the CDN that the example names, which must be for the versions that we have."""
    name, version, file = re.search(r"/npm/(.+)@([\d.]+)/(.+)", route.request.url).groups()
    package = ROOT / "web/node_modules" / name
    assert json.loads((package / "package.json").read_text("utf-8"))["version"] == version
    route.fulfill(path=package / file, content_type="text/javascript")


@pytest.fixture
def studio(visit, server):  # noqa: F811
    with visit(server.url) as tab:
        yield tab
        loaded = tab.page.evaluate("performance.getEntriesByType('resource').map(r => r.name)")
        assert all(url.startswith(server.url) for url in loaded)


@pytest.fixture
def site(server, speech, tmp_path):  # noqa: F811
    """The example, served as it says, from an origin of its own."""
    page = (ROOT / "integrations/three/index.html").read_text("utf-8")
    page = page.replace("http://127.0.0.1:8765/demo.ogg", speech.name)
    page = page.replace("http://127.0.0.1:8765", server.url)
    shutil.copy(speech, tmp_path)
    (tmp_path / "index.html").write_text(page, "utf-8")
    (tmp_path / "blank.html").write_text(page.partition("<button")[0], "utf-8")
    character(["A"], vrm=1, scale=(1, 1, 1)).save(tmp_path / "avatar.vrm")
    files = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as host:
        threading.Thread(target=host.serve_forever).start()
        yield f"http://127.0.0.1:{host.server_port}"
        host.shutdown()


def eventually(check):
    """A starved machine plays late or drops frames, so it gets further tries."""
    deadline = time.monotonic() + PATIENCE
    while not (passed := check()) and time.monotonic() < deadline:
        pass
    return passed


def follows(frames):
    """Whether the hands move, and the mouth goes with the voice, better than with it shifted."""
    times = np.arange(*frames["time"][[0, -1]], STEP)
    voice = np.interp(times, frames["time"], frames["level"] ** 0.5)
    delays = np.arange(-0.6, 0.6, STEP)
    mouths = [np.interp(times + delay, frames["time"], frames["mouth"]) for delay in delays]
    with np.errstate(invalid="ignore"):
        likeness = np.corrcoef(voice, mouths)[0, 1:]
    in_time = likeness.max() > 0.7 and abs(delays[likeness.argmax()]) < 0.11
    return in_time and travel(frames) > 0.05


def travel(frames):
    """The hands' mean speed from the neck, in metres a second."""
    steps = np.linalg.norm(np.diff(frames["hands"], axis=0), axis=-1)
    return steps.sum(axis=0).mean() / np.ptp(frames["time"])


def test_the_avatar_moves_with_a_dropped_file(studio, speech, tmp_path):
    studio.drop(speech)  # at once, while it is still connecting
    studio.shows("#take-name", "talk.wav")

    assert eventually(lambda: follows(studio.hears(studio.replay)))
    studio.shows("#state", "Ready")
    assert 0.03 < studio.picture().mean() < 0.3

    studio.page.fill("#search", "wave")
    studio.page.evaluate("probe.holding = true")
    studio.replay()
    wave = "document.querySelector('#gestures button')"
    studio.until(f"!probe.holding && ({wave}.click(), true)")  # in the page, to be quick
    name, at = studio.page.inner_text("#cues li").split()[:2]
    assert name == "wave"

    studio.page.select_option("#format", "npz")
    studio.page.get_by_label("Feet still").dispatch_event("click")
    motion = gesticulate.Motion.load(studio.saved("Download", tmp_path))
    assert len(motion) == pytest.approx(30 * SPOKEN, abs=1)
    assert np.ptp(motion.trans, axis=0).max() < 0.01
    joints = motion.animation.world()[1][min(round(30 * float(at)), len(motion) - 1)]
    neck, *wrists = joints[motion.animation.skeleton.indices("neck", "left_wrist", "right_wrist")]
    assert max(wrist[1] for wrist in wrists) > neck[1]


def test_a_dropped_vrm_moves_with_the_microphone(studio, tmp_path):
    studio.drop(character(["A"], vrm=0).save(tmp_path / "&amp;me.vrm"))
    studio.shows("#avatar-name", "&amp;me.vrm")
    studio.page.get_by_role("button", name="Microphone").click()
    # A slow server can only fall behind a microphone, so this goes by the order of things.
    studio.page.evaluate("probe.frames.length = 0")
    opened = "(frame => frame.mouth > 0.2)"
    studio.until(f"probe.frames.some({opened}) && !probe.frames.slice(-30).some({opened})")
    frames = studio.frames()
    loud, agape = np.flatnonzero(frames["level"] > 0.01), np.flatnonzero(frames["mouth"] > 0.2)
    assert loud[0] <= agape[0] < agape[-1]
    assert np.ptp(frames["hands"][agape[0] :], axis=0).max() > 0.02
    studio.press("Microphone")
    studio.shows("#take-name", "microphone.")

    tracks = Glb(studio.saved("Download", tmp_path)).tracks()
    studio.press("Demo")  # the recording outlasts its take
    studio.shows("#take-name", "demo")
    sound = np.concatenate([*Audio.open(studio.saved("Save", tmp_path)).blocks(RATE)])
    assert sound.std() > 0.01
    assert len(tracks["face", "weights"]) / 30 == pytest.approx(len(sound) / RATE, abs=0.2)


def test_energy_and_style_change_live(studio, speech, tmp_path):
    model = gesticulate.load()
    style, last_change = model.styles[-1], "probe.sent.findLast(({ type }) => type === 'adjust')"
    studio.drop(speech)
    studio.shows("#take-name", "talk.wav")

    def travel_at(energy):
        studio.page.get_by_label("Energy").fill(energy)
        studio.until(f"{last_change}?.energy === {energy}")
        return travel(studio.hears(studio.replay))

    assert eventually(lambda: 2 * travel_at("0") < travel_at("2"))
    studio.page.get_by_label("Style").select_option(style)
    studio.page.select_option("#format", "npz")
    motion = gesticulate.Motion.load(studio.saved("Download", tmp_path))
    expected = model.generate(speech, style=style, energy=2)
    np.testing.assert_allclose(motion.poses, expected.poses, atol=1e-3)
    assert studio.page.evaluate(f"{last_change}.style") == style
    assert studio.page.locator("#notice").is_hidden()


def test_retakes_add_up_and_a_download_keeps_them(studio, speech, tmp_path):
    def saved(button):
        return gesticulate.Motion.load(studio.saved(button, tmp_path)).poses

    studio.drop(speech)
    studio.shows("#take-name", "talk.wav")
    studio.page.select_option("#format", "npz")
    takes = [saved("Download")]
    for first in (0, 1):
        studio.page.fill("#retake-from", str(first))
        studio.page.fill("#retake-to", str(first + 1))
        takes.append(saved("Retake"))
        changed = np.flatnonzero(np.abs(takes[-1] - takes[-2]).max(axis=1) > 1e-4) // 30
        assert set(changed) == {first}
    assert np.array_equal(saved("Download"), takes[-1])


def test_a_token_bad_files_and_a_lost_server(visit, speech, tmp_path):
    (tmp_path / "notes.txt").write_text("Not speech.")
    (tmp_path / "cut.glb").write_bytes(character().save(tmp_path / "a.glb").read_bytes()[:999])
    (tmp_path / "me.fbx").write_bytes(b"Kaydara FBX Binary")
    prop = Glb()
    prop.json["scene"] = prop.add("scenes", nodes=[prop.add("nodes", name="chair")])
    prop.save(tmp_path / "chair.glb")
    refusals = {
        tmp_path / "notes.txt": "notes.txt is not audio",
        tmp_path / "cut.glb": "cut.glb cannot be used",
        tmp_path / "me.fbx": "Export me.fbx as a VRM or a GLB",
        tmp_path / "chair.glb": "it has no bones",
        speech: "talk.wav is over the server's limit of 1 s",
    }
    with ExitStack() as running:
        guarded = running.enter_context(serving("--token", "open-sesame", speech_seconds=1))
        with visit(guarded.url) as tab:
            for asked, token in {"needs its token": "guess", "is wrong": "open-sesame"}.items():
                tab.shows("#gate-reason", asked)
                tab.page.fill("#token", token)
                tab.page.keyboard.press("Enter")
            for path, reason in refusals.items():
                tab.drop(path)
                tab.shows("#message", reason)
            tab.shows("#state", "Ready")
            tab.raises_a_hand("wave")

            running.close()
            tab.shows("#state", "Not connected")
            tab.press("Reconnect")
            tab.shows("#message", "The server cannot be reached.")


def test_the_three_js_example(visit, site):
    with visit(site) as tab:
        tab.until("probe.frames.length")
        assert eventually(lambda: follows(tab.hears(tab.page.get_by_text("Talk").click)))
        tab.raises_a_hand("Wave")


def test_a_part_blends_with_the_pages_own_pose(visit, site, server):  # noqa: F811
    with visit(f"{site}/blank.html") as tab:
        own, half, ours = tab.page.evaluate(
            """async (url) => {
            const { GLTFLoader } = await import("three/addons/loaders/GLTFLoader.js");
            const { connect } = await import(`${url}/client.js`);
            const { scene } = await new GLTFLoader().loadAsync(`${url}/mannequin.glb`);
            const live = await connect(scene);
            while (!live.update()) await new Promise((resolve) => setTimeout(resolve, 20));
            const { quaternion } = scene.getObjectByName("left_shoulder");
            return [0, 0.5, 1].map((weight) => {
                live.weights.arms = weight;
                quaternion.identity();
                live.update();
                return 2 * Math.acos(Math.abs(quaternion.w));
            });
            }""",
            server.url,
        )
    assert own == 0 < 0.5 < ours
    assert half == pytest.approx(ours / 2, abs=0.02)


def test_the_client_takes_samples_in_pieces_and_leaves_parts_alone(visit, site, server, speech):  # noqa: F811
    with visit(f"{site}/blank.html") as tab:
        tab.page.evaluate(
            """async ([url, pcm]) => {
            const { GLTFLoader } = await import("three/addons/loaders/GLTFLoader.js");
            const { connect } = await import(`${url}/client.js`);
            const { scene } = await new GLTFLoader().loadAsync(`${url}/mannequin.glb`);
            const live = await connect(scene, { sampleRate: 16000, exclude: ["jaw"] });
            const samples = new Int16Array(Uint8Array.from(atob(pcm), c => c.charCodeAt(0)).buffer);
            scene.getObjectByName("jaw").rotation.x = 0.125;
            setInterval(() => live.update() && probe.note(scene), 40);
            Object.assign(window, { live, samples });
            }""",
            [server.url, b64encode(soundfile.read(speech, dtype="int16")[0].tobytes()).decode()],
        )
        cued, refusal, silence = tab.page.evaluate("""async () => {
            const next = (type) => new Promise((resolve) => live.addEventListener(type, resolve));
            probe.holding = true;
            live.cue("nod", { at: 1.5 });
            for (let i = 0; i < samples.length; i += 1001) live.speak(samples.slice(i, i + 1001));
            const played = live.flush();
            const { name, at } = await next("cued");
            while (!(live.position > 1)) await new Promise((resolve) => setTimeout(resolve, 20));
            live.interrupt();
            await played;
            live.cue("no_such_gesture");
            return [[name, at], (await next("error")).reason, live.position];
        }""")
        frames = tab.frames()
        assert frames["level"].max() > 0.02
        assert np.ptp(frames["hands"], axis=0).max() > 0.01
        assert frames["mouth"] == pytest.approx(0.125)
        assert cued == ["nod", pytest.approx(1.5, abs=0.05)]
        assert "no_such_gesture" in refusal
        assert silence is None
        tab.until("probe.frames.at(-1)?.level === 0")

        # Stopping a track ends its utterance, and a click lets speech that was held back be heard.
        tab.page.evaluate("""async () => {
            const [track] = live.context.createMediaStreamDestination().stream.getAudioTracks();
            setTimeout(() => track.stop(), 300);
            await live.listen(track);
            live.speak(samples);
            await live.context.suspend();
        }""")
        tab.page.mouse.click(9, 9)
        tab.until("live.position > 0.2 && probe.frames.at(-1).level > 0.02")
