// Plays the avatar, clip and audio that are embedded in the page.

import { AnimationMixer, LoopOnce } from "three";
import { Avatar } from "./avatar.js";
import { Stage } from "./stage.js";
import { Transport } from "./transport.js";

const BACKDROP = 0xe9e5de;
const LONGEST_STEP = 0.25; // seconds; a longer one is a seek

function embedded(id) {
  const text = atob(document.getElementById(id).textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes.buffer;
}

/** A function from each frame's time, in order, to its picture as a JPEG's data URL. */
function camera(stage, pose, fps) {
  stage.renderer.setClearColor(BACKDROP);
  return (time) => {
    pose(time);
    stage.follow(1 / fps);
    stage.render();
    return stage.renderer.domElement.toDataURL("image/jpeg", 0.95);
  };
}

async function start() {
  const settings = JSON.parse(document.getElementById("settings").textContent);
  const audio = new Audio(URL.createObjectURL(new Blob([embedded("mp3")], { type: "audio/mpeg" })));
  const stage = new Stage(document.querySelector("canvas"));
  const avatar = await Avatar.load(embedded("glb"));
  avatar.stand(settings.stance);
  const transport = new Transport(audio, stage, settings);
  document.getElementById("mute").hidden = settings.silent;

  const mixer = new AnimationMixer(avatar.object);
  const action = mixer.clipAction(avatar.clips.at(-1)).setLoop(LoopOnce).play();
  action.paused = true; // its time is set, never advanced
  function pose(time) {
    const step = time - action.time;
    action.time = time;
    mixer.update(0);
    avatar.update(step > 0 && step < LONGEST_STEP ? step : 0);
    transport.show(time);
    stage.invalidate();
  }

  pose(0);
  stage.closeUp = document.getElementById("close-up").ariaPressed = settings.closeUp;
  stage.show(avatar);
  if (location.hash === "#filming") return { picture: camera(stage, pose, settings.fps) };
  let before = performance.now();
  stage.renderer.setAnimationLoop((now) => {
    if (transport.time !== action.time) pose(transport.time);
    stage.follow(Math.max(now - before, 0) / 1000);
    stage.render();
    before = now;
  });
  return { audio, avatar, stage };
}

/** Its `ready` resolves to the page's parts, for scripts that drive it. */
export function play() {
  const [ready, status] = [start(), document.getElementById("status")];
  ready.then(
    () => (status.hidden = true),
    (error) => (status.textContent = `This page cannot play: ${error.message ?? error.error}`),
  );
  return { ready };
}
