// The studio: ties its controls to an avatar's stream.

import { Cast, isAvatar } from "./cast.js";
import { download, offerFormats, retake } from "./download.js";
import { offerGestures } from "./gestures.js";
import { manner, offerManner } from "./manner.js";
import { $, onDrop, onPick, reporting, tell, write } from "./page.js";
import { Recorder } from "./recorder.js";
import { Server } from "./server.js";

const NOTICED_LAG = 0.5; // seconds

const server = new Server();
const recorder = new Recorder(server);

function start() {
  const cast = new Cast(server, (cue) => recorder.onCued(cue));
  let connecting; // settles when the change of stream that is under way is over

  /** One change of stream at a time. One that leaves none offers to try again. */
  async function connectBy(change) {
    while (connecting) await connecting;
    $("reconnect").hidden = true;
    tell();
    const changing = change().finally(() => {
      [connecting, $("reconnect").hidden] = [undefined, cast.connected];
      $("character").disabled = !cast.avatar;
    });
    connecting = changing.catch(() => {});
    await changing;
  }

  async function enter() {
    await server.open();
    if (!cast.avatar) {
      offerGestures(server.info.gestures, (name) => recorder.press(cast.live, name));
      offerManner(server.info, (chosen) => cast.live.adjust(chosen));
      offerFormats(server.info);
    }
    await cast.reconnect();
  }

  const wear = (file) => connectBy(() => cast.change(file));
  const say = (file) => recorder.open(cast.live, file);
  const stop = () => recorder.stop(cast.live);

  async function takeFiles(files) {
    await connecting;
    if (!cast.connected) return;
    const kinds = await Promise.all(files.map(isAvatar));
    const [avatar, speech] = [true, false].map((kind) => files[kinds.indexOf(kind)]);
    if (avatar) await wear(avatar);
    if (speech) await say(speech);
  }

  function state() {
    if (!cast.connected) return connecting ? "Connecting…" : "Not connected";
    if (!recorder.state) return "Ready";
    if (cast.live.lag > NOTICED_LAG) return "The server is falling behind";
    // A dropped file does not count as a touch in every browser.
    return cast.live.context.state === "running" ? recorder.state : "Click to allow sound";
  }

  const actions = {
    demo: async () => say(await server.file("demo.ogg", "demo.ogg")),
    microphone: () => (recorder.state === "Recording" ? stop() : recorder.record(cast.live)),
    play: () => (recorder.state ? stop() : recorder.play(cast.live)),
    waveform: ({ offsetX, target }) => {
      const { take } = recorder;
      if (!take?.file || !cast.connected) return;
      return recorder.play(cast.live, (take.seconds * Math.max(offsetX, 0)) / target.clientWidth);
    },
    mannequin: () => wear(),
    "close-up": () => ($("close-up").ariaPressed = cast.stage.closeUp = !cast.stage.closeUp),
    download: () => download(server, recorder.take, cast.file, manner()),
    retake: () => retake(server, recorder.take, cast.file, manner()),
    reconnect: () => connectBy(enter),
  };
  for (const [id, action] of Object.entries(actions)) $(id).onclick = reporting(action);
  onPick($("choose-speech"), $("speech-file"), reporting((file) => takeFiles([file])));
  onPick($("choose-avatar"), $("avatar-file"), reporting(wear));
  onDrop(reporting(takeFiles));
  $("dismiss").onclick = () => tell();
  addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !event.target.matches("[type=search]")) stop();
    if (event.key !== "/" || event.target.matches("[type=search], [type=password]")) return;
    event.preventDefault();
    $("search").select();
  });

  let before = performance.now();
  cast.stage.renderer.setAnimationLoop((now) => {
    cast.draw(Math.max(now - before, 0) / 1000);
    before = now;
    recorder.showTime(cast.live?.position);
    write("state", state());
  });
  $("reconnect").onclick();
}

try {
  start();
} catch ({ message }) {
  tell(`The studio cannot start: ${message}`);
}
