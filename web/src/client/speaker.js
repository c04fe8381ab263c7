// Plays samples at their stream times, and ties the clock to them.

const NOTICE = 0.03; // seconds that the audio thread needs to start a sound on time

export class Speaker {
  #context;
  #clock;
  #sources = new Set();
  #offset = 0; // the context's time less stream time
  #end = -Infinity; // the context's time at which all that is scheduled has played

  constructor(context, clock, output) {
    [this.#context, this.#clock, this.output] = [context, clock, output];
  }

  get busy() {
    return this.#end > this.#context.currentTime;
  }

  play(samples, time) {
    const [context, rate] = [this.#context, this.#context.sampleRate];
    if (!this.busy) {
      // Speech that comes too late for its time is put off, and the clock waits for it.
      const onTime = this.#clock.heard - this.#clock.read();
      this.#offset = Math.max(onTime, context.currentTime + NOTICE - time);
      this.#offset = Math.round((time + this.#offset) * rate) / rate - time; // or joins would click
    }
    const buffer = context.createBuffer(1, samples.length, rate);
    buffer.copyToChannel(samples, 0);
    const source = new AudioBufferSourceNode(context, { buffer });
    source.onended = () => this.#sources.delete(source);
    source.connect(this.output);
    source.start(time + this.#offset);
    this.#sources.add(source);
    this.#end = time + this.#offset + buffer.duration;
    this.#clock.tie(this.#offset, this.#end);
  }

  stop() {
    for (const source of this.#sources) source.stop();
    this.#end = -Infinity;
    this.#clock.release();
  }
}
