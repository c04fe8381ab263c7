// The take: speech from a file or the microphone, and the gestures that were pressed during it.

import { minutes } from "../minutes.js";
import { Microphone } from "./microphone.js";
import { $, element, spoken, write } from "./page.js";
import { keep } from "./recordings.js";
import { LEVELS_PER_SECOND, levelOf, levelsOf, Waveform } from "./waveform.js";

const RECORDING_SPAN = 10; // seconds that the waveform stands for, until a recording is longer

export class Recorder {
  /** `{file, seconds, samples, levels, cues}`, once there is one. */
  take;
  #server;
  #waveform = new Waveform($("waveform"));
  #run; // `{state, from}` for the playing or recording that is under way
  #pressed = []; // gestures that wait for the server to give their time

  constructor(server) {
    this.#server = server;
  }

  get state() {
    return this.#run?.state;
  }

  async open(live, file) {
    this.#server.checkSize(file);
    // Asked first, as hours of decoded audio would not fit in the tab's memory.
    this.#checkLength(file, await statedSeconds(file));
    await this.play(live, 0, { file, cues: [] });
  }

  /** Play a take, with its gestures, from so many seconds in. */
  async play(live, from = 0, take = this.take) {
    if (!take.samples) Object.assign(take, await this.#decode(live, take.file));
    await this.#perform(live, { state: "Speaking", from }, take, () => {
      const rest = take.samples.subarray(Math.round(from * live.context.sampleRate));
      if (!rest.length) return;
      live.speak(rest);
      for (const { name, at } of take.cues) if (at >= from) live.cue(name, { at: at - from });
      return live.flush();
    });
  }

  async record(live) {
    const microphone = await Microphone.open(live.context);
    const [take, began] = [{ levels: [], cues: [] }, performance.now()];
    const seconds = () => (performance.now() - began) / 1000;
    await this.#perform(live, { state: "Recording", from: 0 }, take, async () => {
      const meter = setInterval(() => {
        const level = levelOf(microphone.latest);
        while (take.levels.length < seconds() * LEVELS_PER_SECOND) take.levels.push(level);
        if (seconds() > this.#limit - 2) live.flush();
      }, 1000 / LEVELS_PER_SECOND);
      try {
        await live.listen(microphone.track);
      } finally {
        clearInterval(meter);
        take.seconds = seconds();
        take.file = await microphone.close();
        if (take.file) keep(take.file, take.seconds);
      }
    });
  }

  stop(live) {
    if (this.#run) live.interrupt();
  }

  press(live, name) {
    if (this.#run) this.#pressed.push(name);
    live.cue(name);
  }

  /** The server has said when a gesture's stroke comes. */
  onCued({ name, at }) {
    const index = this.#pressed.indexOf(name);
    if (index < 0) return;
    this.#pressed.splice(index, 1);
    if (at === undefined || !this.#run || this.#run.from + at >= this.take.seconds) return;
    this.take.cues.push({ name, at: this.#run.from + at });
    this.#show();
    $("cues").scrollLeft = $("cues").scrollWidth;
  }

  /** @param position Seconds since the playing or recording began. */
  showTime(position = 0) {
    const { take = { levels: [], cues: [] } } = this;
    const { seconds } = take;
    const played = this.#run ? Math.min(this.#run.from + position, seconds ?? Infinity) : 0;
    const times = seconds ? [played, seconds] : [played];
    write("time", this.take ? times.map(minutes).join(" / ") : "");
    const span = seconds ?? Math.max(take.levels.length / LEVELS_PER_SECOND, RECORDING_SPAN);
    this.#waveform.draw(take, span, played);
  }

  get #limit() {
    return this.#server.info.limits.speech_seconds;
  }

  #checkLength({ name }, seconds) {
    if (seconds <= this.#limit) return;
    throw new Error(`${name} is over the server's limit of ${this.#limit} s.`);
  }

  async #decode(live, file) {
    const samples = await live.decode(file).catch(() => {
      throw new Error(`${file.name} is not audio that this browser can play, nor a VRM or GLB.`);
    });
    const rate = live.context.sampleRate;
    this.#checkLength(file, samples.length / rate);
    return { samples, seconds: samples.length / rate, levels: levelsOf(samples, rate) };
  }

  async #perform(live, run, take, action) {
    this.stop(live);
    [this.#run, this.take, this.#pressed] = [run, take, []];
    this.#show();
    try {
      await action();
    } finally {
      if (this.#run === run) this.#run = undefined;
      if (this.take === take && !take.file) this.take = undefined;
      // A recording may have been stopped before its last gesture's stroke.
      take.cues = take.cues.filter(({ at }) => at < take.seconds);
      this.#show();
    }
  }

  #show() {
    const { take } = this;
    $("take").disabled = !take;
    write("take-name", take ? (take.file?.name ?? "Microphone") : "");
    $("play").ariaLabel = this.#run ? "Stop" : "Play";
    $("microphone").ariaPressed = this.state === "Recording";
    $("result").disabled = !take?.file;
    $("cues").replaceChildren(...(take?.cues ?? []).map((cue) => this.#chip(cue)));
  }

  #chip(cue) {
    const [text, item] = [`${spoken(cue.name)} ${cue.at.toFixed(1)} s`, element("li")];
    const onclick = () => {
      this.take.cues = this.take.cues.filter((other) => other !== cue);
      ((item.nextSibling ?? item.previousSibling)?.firstChild ?? $("play")).focus();
      item.remove();
    };
    item.append(element("button", text, { ariaLabel: `Remove ${text}`, onclick }));
    return item;
  }
}

/** The length that a file's header gives, or 0 if it gives none. */
function statedSeconds(file) {
  const audio = Object.assign(new Audio(), { preload: "metadata", src: URL.createObjectURL(file) });
  return new Promise((resolve) => {
    audio.onloadedmetadata = audio.onerror = () => {
      resolve(Number.isFinite(audio.duration) ? audio.duration : 0);
      URL.revokeObjectURL(audio.src);
    };
  });
}
