// An open stream: speech and cues go out, and poses come back onto the character.

import { Clock } from "./clock.js";
import { unpack } from "./poses.js";
import { Speech } from "./speech.js";
import { Timeline } from "./timeline.js";

const TICK = 100; // milliseconds. Work goes on in a hidden tab, where no frames are drawn.
const TICKS_TO_A_REPORT = 10;
const TICKS_OF_PATIENCE = 200;

/** Fires `error` when a request is refused, `cued`, and `close` when the stream is lost. */
export class Live extends EventTarget {
  #socket;
  #puppet;
  #timeline;
  #clock;
  #speech;
  #timer;
  #closing = new AbortController();
  #ticks = 0;
  #starved = 0; // ticks for which there has been no pose to show, and no word from the server
  #interrupts = 0;
  #shown = [];

  constructor({ socket, context, puppet, ready, lookahead }) {
    super();
    const { gestures, styles, stance } = ready;
    Object.assign(this, { context, gestures, styles, stance, output: new GainNode(context) });
    /** How much of our pose each part of the body takes, from 0 to 1. */
    this.weights = puppet.weights;
    this.output.connect(context.destination);
    [this.#socket, this.#puppet] = [socket, puppet];
    const timeline = (this.#timeline = new Timeline(ready.fps));
    const clock = (this.#clock = new Clock(context, timeline));
    const send = (message) => this.#send(message);
    this.#speech = new Speech({ context, clock, timeline, output: this.output, send, lookahead });
    const parse = (data) =>
      typeof data === "string" ? JSON.parse(data) : unpack(data, ready.joints.length);
    socket.onmessage = ({ data }) => this.#receive(parse(data));
    socket.onclose = ({ reason }) => this.#lose(reason || "the connection to the server was lost");
    context.onstatechange = () => this.#speech.pump();
    // Browsers hold sound back until the page is touched. Speech that is waiting starts then.
    const { signal } = this.#closing;
    for (const touch of ["pointerup", "keydown"]) {
      window.addEventListener(touch, this.#resume, { capture: true, signal });
    }
    this.#timer = setInterval(() => this.#tick(), TICK);
  }

  get closed() {
    return this.#closing.signal.aborted;
  }

  /** Seconds into the utterance that is playing, or undefined between utterances. */
  get position() {
    return this.#speech.secondsAt(this.#clock.read());
  }

  /** Seconds by which playback has outrun the poses, when the server or the network is slow. */
  get lag() {
    return Math.max(this.#clock.read() - this.#timeline.end, 0);
  }

  /** Pose the character for this moment. Call it each frame. Returns whether it has moved. */
  update() {
    const pose = !this.closed && this.#timeline.around(this.#clock.read());
    if (!pose) return false;
    this.#puppet.pose(...pose);
    const moved = pose.some((part, index) => part !== this.#shown[index]);
    this.#shown = pose;
    return moved;
  }

  /** Play mono samples at `context.sampleRate`, after any that were given before. */
  speak(samples) {
    const isPcm = samples instanceof Int16Array;
    if (!isPcm && !(samples instanceof Float32Array)) {
      throw new TypeError("samples must be a Float32Array or an Int16Array");
    }
    this.#wake();
    this.#speech.speak(isPcm ? Float32Array.from(samples, (sample) => sample / 32768) : samples);
  }

  /** Play an audio file, given as a Blob or a URL, as one utterance. Resolves when it is over. */
  async say(file) {
    const interrupts = this.#interrupts;
    const samples = await this.decode(file);
    if (interrupts !== this.#interrupts || this.closed) return;
    this.speak(samples);
    await this.flush();
  }

  /** An audio file's samples, as `speak` takes them. */
  async decode(file) {
    this.#wake();
    const source = file instanceof Blob ? file : await fetch(file);
    if (source.ok === false) throw new Error(`cannot fetch ${file}: ${source.status}`);
    const audio = await this.context.decodeAudioData(await source.arrayBuffer());
    const [mono, count] = [new Float32Array(audio.length), audio.numberOfChannels];
    for (let channel = 0; channel < count; channel++) {
      const samples = audio.getChannelData(channel);
      for (let i = 0; i < mono.length; i++) mono[i] += samples[i] / count;
    }
    return mono;
  }

  /** Follow a MediaStreamTrack until it ends, or until `flush` or `interrupt`. Resolves then. */
  async listen(track, { play = false } = {}) {
    if (track?.kind !== "audio") throw new TypeError("listen takes an audio MediaStreamTrack");
    this.#wake();
    await this.#speech.listen(track, play);
  }

  /** End the utterance. Resolves when it has been played, or interrupted. */
  flush() {
    return this.#speech.flush();
  }

  /** Fall silent now, and drop all speech and cues that are waiting. */
  interrupt() {
    this.#interrupts++;
    this.#speech.interrupt();
  }

  /** Make a gesture as soon as it can, or with its stroke `at` seconds into the last utterance. */
  cue(name, { at, hand, strength, hold, target } = {}) {
    const cue = { type: "cue", name, hand, strength, hold, target };
    if (at === undefined) this.#send({ ...cue, now: this.#clock.read() });
    else if (Number.isFinite(at) && at >= 0) this.#speech.cue({ ...cue, at });
    else throw new RangeError("a cue's `at` must be 0 seconds or more");
  }

  adjust({ energy, style, mood, lookAt }) {
    this.#send({ type: "adjust", energy, style, mood, look_at: lookAt, now: this.#clock.read() });
  }

  close() {
    if (this.closed) return;
    this.#closing.abort();
    clearInterval(this.#timer);
    this.#speech.stop();
    this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    this.context.close();
  }

  #wake() {
    if (this.closed) throw new Error("the stream is closed");
    this.#resume();
  }

  #resume = () => {
    if (this.context.state === "running") return;
    this.context.resume().catch(() => {}); // it fails only if the stream closes first
  };

  #send(message) {
    if (this.#socket.readyState !== WebSocket.OPEN) return;
    this.#socket.send(ArrayBuffer.isView(message) ? message : JSON.stringify(message));
  }

  #receive(message) {
    this.#starved = 0;
    const { type, reason } = message;
    if (type === "poses") {
      this.#timeline.add(message);
      this.#speech.onPoses(message);
    } else if (type === "utterance") this.#speech.onUtterance(message);
    else if (type === "listening") this.#speech.onListening(message);
    else if (type === "cued") {
      this.#fire("cued", { name: message.name, at: this.#speech.secondsAt(message.at) });
    } else if (type === "error") {
      if (message.fatal) this.#lose(reason);
      else this.#fire("error", { reason });
    }
    this.#speech.pump();
  }

  #tick() {
    const now = this.#clock.read();
    this.#timeline.forgetBefore(now);
    this.#speech.pump();
    if (++this.#ticks % TICKS_TO_A_REPORT === 0) this.#send({ type: "clock", now });
    const starved = now >= this.#timeline.end && ++this.#starved > TICKS_OF_PATIENCE;
    if (starved) this.#lose("the server stopped answering");
  }

  #lose(reason) {
    this.close();
    this.#fire("close", { reason });
  }

  #fire(type, fields) {
    this.dispatchEvent(Object.assign(new Event(type), fields));
  }
}
