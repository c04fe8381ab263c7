// One stretch of speech, and where the server has put it in stream time.

export class Utterance {
  /** Gestures that wait to learn their stream time. */
  cues = [];
  /** Whether more audio may be added. */
  open = true;
  /** The server lays speech down in one piece, or in several if it stalls on the way. */
  #pieces = [];

  /** Samples are counted from the start of the connection. */
  constructor(first, rate) {
    Object.assign(this, { first, next: first, rate });
    this.played = new Promise((resolve) => (this.settle = resolve));
  }

  begin({ start, sample }) {
    this.#pieces.push({ start, sample, end: Infinity, limit: Infinity });
  }

  /** The server ended the last piece, so samples that are not `sent` yet cannot be in it. */
  end(time, sent) {
    Object.assign(this.#pieces.at(-1) ?? {}, { end: time, limit: sent });
  }

  isOver(time) {
    return !this.open && time >= this.#pieces.at(-1)?.end;
  }

  /** The stream time of a sample, once the server has said. */
  timeOf(sample) {
    const piece = this.#pieces.findLast((piece) => piece.sample <= sample);
    if (sample < piece?.limit) return piece.start + (sample - piece.sample) / this.rate;
  }

  /** How many seconds into its audio a stream time is, if it has begun by then. */
  secondsAt(time) {
    const piece = this.#pieces.findLast(({ start }) => start <= time);
    if (piece) return (piece.sample - this.first) / this.rate + time - piece.start;
  }
}
