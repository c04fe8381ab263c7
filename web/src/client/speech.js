// Audio on its way to the server, and then to the speakers once the server has given it a time.

import { capture } from "./capture.js";
import { Speaker } from "./speaker.js";
import { Utterance } from "./utterance.js";

// A long file is let out a little at a time, so that poses do not pile up. In seconds:
const CHUNK = 0.25;
const SCHEDULED_AHEAD = 1.5;
const SENT_AHEAD = 1.5; // beyond what is scheduled
const CUED_AHEAD = 5;
const ROUND_TRIP = 0.15; // allowed for a track's audio to come back as poses, beyond the lookahead

export class Speech {
  #context;
  #clock;
  #timeline;
  #send;
  #speaker;
  #delay;
  #utterances = []; // those that are not over
  #unsent = []; // chunks, where one with no samples is a flush
  #unplayed = [];
  #earlyCues = []; // given before the speech that they are for
  #sent = 0; // samples
  #lastBegun; // the utterance that the server spoke of last
  #track; // aborts the capture

  constructor({ context, clock, timeline, output, send, lookahead }) {
    [this.#context, this.#clock, this.#timeline, this.#send] = [context, clock, timeline, send];
    this.#speaker = new Speaker(context, clock, output);
    this.#delay = lookahead + ROUND_TRIP;
  }

  speak(samples) {
    if (this.#track) throw new Error("it is listening to a track: flush or interrupt first");
    if (!samples.length) return;
    const utterance = this.#opened();
    const size = Math.round(CHUNK * utterance.rate);
    for (let from = 0; from < samples.length; from += size) {
      const sample = utterance.next + from;
      this.#unsent.push({ utterance, sample, samples: samples.slice(from, from + size) });
    }
    utterance.next += samples.length;
    this.pump();
  }

  async listen(track, play) {
    if (this.#utterances.length) this.interrupt();
    const [context, delay, utterance] = [this.#context, this.#delay, this.#opened()];
    const { signal } = (this.#track = new AbortController());
    const delayed = play && new DelayNode(context, { delayTime: delay, maxDelayTime: delay });
    if (delayed) delayed.connect(this.#speaker.output);
    const take = (samples, captured) => {
      if (track.readyState === "ended") return this.flush(); // `track.stop()` fires no event
      const [time, due] = [utterance.timeOf(utterance.next), captured + delay];
      if (time !== undefined) this.#clock.tie(due - time, due);
      utterance.next += samples.length;
      this.#transmit(samples);
    };
    await capture(context, track, take, signal, delayed).catch((error) => {
      this.flush();
      throw error;
    });
    await utterance.played;
  }

  cue(cue) {
    (this.#utterances.at(-1)?.cues ?? this.#earlyCues).push(cue);
    this.pump();
  }

  flush() {
    this.#stopListening();
    const utterance = this.#utterances.at(-1);
    if (utterance?.open) {
      utterance.open = false;
      if (utterance.next > utterance.first) this.#unsent.push({ utterance });
      else this.#utterances.pop().settle();
      this.pump();
    }
    return utterance?.played ?? Promise.resolve();
  }

  interrupt() {
    this.stop();
    // A little ahead, so that the new poses come before they are needed.
    this.#send({ type: "interrupt", at: this.#clock.read() + 0.1 });
  }

  stop() {
    this.#stopListening();
    this.#speaker.stop();
    for (const utterance of this.#utterances) utterance.settle();
    [this.#utterances, this.#unsent, this.#unplayed, this.#earlyCues] = [[], [], [], []];
  }

  /** How many seconds into its utterance a stream time is, if it is in one. */
  secondsAt(time) {
    const seconds = this.#utterances.map((utterance) => utterance.secondsAt(time));
    return seconds.findLast((second) => second !== undefined);
  }

  /** A page that froze skips the listening that it missed, or its next speech would wait for it. */
  onPoses({ now }) {
    if (!this.#utterances.length) this.#clock.catchUp(now - ROUND_TRIP);
  }

  onUtterance(message) {
    this.#lastBegun = this.#utterances.findLast(({ first }) => first <= message.sample);
    this.#lastBegun?.begin(message);
  }

  onListening({ start }) {
    this.#timeline.cut(start); // after an interrupt, the rest belong to speech that was dropped
    this.#lastBegun?.end(start, this.#sent);
  }

  /** Do all that has become possible. */
  pump() {
    if (this.#context.state !== "running") return;
    const now = this.#clock.read();
    this.#sendCues(now);
    this.#play(now);
    const rate = this.#context.sampleRate;
    const waiting = () => this.#sent - (this.#unplayed[0]?.sample ?? this.#sent);
    while (this.#unsent.length && waiting() < SENT_AHEAD * rate) {
      const chunk = this.#unsent.shift();
      if (chunk.samples) {
        this.#transmit(chunk.samples);
        this.#unplayed.push(chunk);
      } else this.#send({ type: "flush" });
    }
    const unfinished = (this.#unplayed[0] ?? this.#unsent[0])?.utterance;
    while (this.#utterances[0]?.isOver(now) && this.#utterances[0] !== unfinished) {
      this.#utterances.shift().settle();
    }
  }

  #play(now) {
    while (this.#unplayed.length) {
      const { utterance, sample, samples } = this.#unplayed[0];
      const time = utterance.timeOf(sample);
      // Speech waits for its first pose, but once it has begun it waits for nothing.
      const horizon = this.#speaker.busy ? now + SCHEDULED_AHEAD : this.#timeline.end;
      if (time === undefined || time > horizon) return;
      this.#speaker.play(samples, time);
      this.#unplayed.shift();
    }
  }

  /** A cue is held until its audio is near, in case a stall moves that. */
  #sendCues(now) {
    for (const utterance of this.#utterances) {
      utterance.cues = utterance.cues.filter((cue) => {
        const at = utterance.timeOf(utterance.first + cue.at * utterance.rate);
        if (at === undefined || at > now + CUED_AHEAD) return true;
        this.#send({ ...cue, type: "cue", at, now });
        return false;
      });
    }
  }

  #opened() {
    const last = this.#utterances.at(-1);
    if (last?.open) return last;
    const utterance = new Utterance(last?.next ?? this.#sent, this.#context.sampleRate);
    utterance.cues = this.#earlyCues.splice(0);
    this.#utterances.push(utterance);
    return utterance;
  }

  #stopListening() {
    this.#track?.abort();
    this.#track = undefined;
  }

  #transmit(samples) {
    this.#send(Int16Array.from(samples, (sample) => 32767 * Math.min(Math.max(sample, -1), 1)));
    this.#sent += samples.length;
  }
}
