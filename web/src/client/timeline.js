// The poses that have come and are yet to be shown.

export class Timeline {
  #frames = [];
  #first = 0; // the stream's number for `#frames[0]`

  constructor(fps) {
    this.fps = fps;
  }

  /** The stream time of the last frame. */
  get end() {
    return (this.#first + this.#frames.length - 1) / this.fps;
  }

  /** The stream goes on from these, so all that was known past their start is dropped. */
  add({ start, rotations, root, visemes, blendshapes }) {
    const first = Math.round(start * this.fps);
    const kept = first - this.#first;
    if (kept < 0 || kept > this.#frames.length) [this.#frames, this.#first] = [[], first];
    else this.#frames.length = kept;
    rotations.forEach((turns, frame) => {
      const face = [...visemes[frame], ...blendshapes[frame]];
      this.#frames.push({ rotations: turns, root: root[frame], face });
    });
  }

  /** The frames on each side of a time, and how far it is between them. The ends are held. */
  around(time) {
    const last = this.#frames.length - 1;
    if (last < 0) return undefined;
    const place = Math.min(Math.max(time * this.fps - this.#first, 0), last);
    return [this.#frames[Math.floor(place)], this.#frames[Math.ceil(place)], place % 1];
  }

  /** Drop the frames from a time on, but keep one to hold. */
  cut(time) {
    this.#frames.splice(Math.max(Math.ceil(time * this.fps) - this.#first, 1));
  }

  forgetBefore(time) {
    const stale = Math.min(Math.floor(time * this.fps) - this.#first, this.#frames.length - 1);
    if (stale > 0) this.#first += this.#frames.splice(0, stale).length;
  }
}
