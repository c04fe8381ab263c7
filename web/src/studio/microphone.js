// The microphone: its track, how loud it is, and a recording of it.

const REFUSALS = {
  NotAllowedError: "The microphone was refused: allow it in this site's settings.",
  NotFoundError: "No microphone was found.",
  NotReadableError: "The microphone is in use by another program.",
};

export class Microphone {
  #source;
  #meter;
  #tape;
  #taped;

  static async open(context) {
    if (!navigator.mediaDevices) throw new Error("A microphone needs HTTPS, or localhost.");
    const stream = await navigator.mediaDevices.getUserMedia({ audio: true }).catch((error) => {
      throw new Error(REFUSALS[error.name] ?? `The microphone failed: ${error.message}`);
    });
    return new Microphone(context, stream);
  }

  constructor(context, stream) {
    [this.track] = stream.getAudioTracks();
    this.#source = context.createMediaStreamSource(stream);
    this.#meter = this.#source.connect(context.createAnalyser());
    const tape = (this.#tape = new MediaRecorder(stream));
    this.#taped = new Promise((resolve) => (tape.ondataavailable = ({ data }) => resolve(data)));
    tape.start();
  }

  /** Its last few hundredths of a second. */
  get latest() {
    const samples = new Float32Array(this.#meter.fftSize);
    this.#meter.getFloatTimeDomainData(samples);
    return samples;
  }

  /** Let it go. Resolves to the recording, unless that is empty. */
  async close() {
    this.#tape.stop();
    this.track.stop();
    this.#source.disconnect();
    const sound = await this.#taped;
    const suffix = /\/(\w+)/.exec(sound.type)?.[1] ?? "webm";
    if (sound.size) return new File([sound], `microphone.${suffix}`);
  }
}
