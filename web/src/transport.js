// The page's buttons, slider and keys, which act on the audio element and the stage's camera.

import { minutes } from "./minutes.js";

const ORBIT_STEP = Math.PI / 12;
const ZOOM_STEP = 0.85;

const $ = (id) => document.getElementById(id);

export class Transport {
  constructor(audio, stage, { seconds, fps }) {
    Object.assign(this, { audio, seconds });
    const toggle = () => (audio.paused ? audio.play().catch(() => {}) : audio.pause());
    const mute = () => (audio.muted = !audio.muted);
    const closeUp = () => ($("close-up").ariaPressed = stage.closeUp = !stage.closeUp);
    const seek = (time) => (audio.currentTime = Math.min(Math.max(time, 0), seconds));
    const step = (frames) => {
      audio.pause();
      seek((Math.round(this.time * fps) + frames) / fps);
    };

    $("play").onclick = toggle;
    $("mute").onclick = mute;
    $("close-up").onclick = closeUp;
    $("reset").onclick = () => stage.resetView();
    $("scrub").max = seconds;
    $("scrub").oninput = ({ target }) => seek(target.valueAsNumber);
    audio.onplay = audio.onpause = () => ($("play").ariaLabel = audio.paused ? "Play" : "Pause");
    audio.onvolumechange = () => ($("mute").ariaPressed = audio.muted);

    const { controls } = stage;
    const keys = {
      " ": toggle,
      m: mute,
      c: closeUp,
      arrowleft: () => seek(this.time - 1),
      arrowright: () => seek(this.time + 1),
      home: () => seek(0),
      end: () => seek(seconds),
      ",": () => step(-1),
      ".": () => step(1),
      a: () => controls.rotateLeft(ORBIT_STEP),
      d: () => controls.rotateLeft(-ORBIT_STEP),
      w: () => controls.rotateUp(ORBIT_STEP),
      s: () => controls.rotateUp(-ORBIT_STEP),
      "+": () => controls.dollyIn(ZOOM_STEP),
      "=": () => controls.dollyIn(ZOOM_STEP),
      "-": () => controls.dollyOut(ZOOM_STEP),
      r: () => stage.resetView(),
    };
    addEventListener("keydown", (event) => {
      const action = keys[event.key.toLowerCase()];
      const pressesButton = event.key === " " && event.target.matches("button");
      if (!action || pressesButton || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    });
    // A button that was clicked, and not reached by keys, must not keep Space for itself.
    $("transport").onpointerup = () => document.activeElement.closest("button")?.blur();
    $("transport").disabled = false;
  }

  /** Seconds into the clip. The audio is the only clock, so the two cannot drift apart. */
  get time() {
    return Math.min(this.audio.currentTime, this.seconds);
  }

  show(time) {
    const scrub = $("scrub");
    scrub.value = time;
    scrub.style.setProperty("--played", `${(100 * time) / this.seconds}%`);
    scrub.ariaValueText = $("time").textContent = `${minutes(time)} / ${minutes(this.seconds)}`;
  }
}
