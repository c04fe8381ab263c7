// Playback time: the audio's clock while there is speech, and the wall's in between. An
// AudioContext stands still until the user has touched the page, and the avatar must not.

export class Clock {
  #context;
  #timeline;
  #reading = 0;
  #readAt = performance.now();
  #tie = { offset: 0, until: -Infinity };

  constructor(context, timeline) {
    [this.#context, this.#timeline] = [context, timeline];
  }

  /** The context's time of the sound that is leaving the speakers. */
  get heard() {
    const { currentTime, state } = this.#context;
    const { contextTime, performanceTime } = this.#context.getOutputTimestamp();
    if (state !== "running" || !performanceTime) return currentTime;
    return Math.min(contextTime + (performance.now() - performanceTime) / 1000, currentTime);
  }

  /** Stream time. It never goes back, and without speech it waits for poses that are late. */
  read() {
    const [now, heard] = [performance.now(), this.heard];
    const running = Math.min(this.#reading + (now - this.#readAt) / 1000, this.#timeline.end);
    const time = heard < this.#tie.until ? heard - this.#tie.offset : running;
    this.#readAt = now;
    return (this.#reading = Math.max(this.#reading, time));
  }

  /** Go forward to a time, if it is behind that. */
  catchUp(time) {
    this.#reading = Math.max(this.read(), Math.min(time, this.#timeline.end));
  }

  /** Run `offset` seconds behind the context, up to its time `until`. */
  tie(offset, until) {
    this.#tie = { offset, until };
  }

  release() {
    this.read();
    this.#tie.until = -Infinity;
  }
}
