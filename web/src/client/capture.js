// A MediaStreamTrack's samples, as they come.

const BLOCK_SECONDS = 0.02;

// It runs on the audio thread. As text, it keeps the client to one file.
const PROCESSOR = `registerProcessor("gesticulate-capture", class extends AudioWorkletProcessor {
  block = new Float32Array(128 * Math.round((${BLOCK_SECONDS} * sampleRate) / 128));
  filled = 0;
  open = true;
  constructor() {
    super();
    this.port.onmessage = () => (this.open = false);
  }
  process([[samples = new Float32Array(128)]]) {
    this.block.set(samples, this.filled);
    this.filled = (this.filled + 128) % this.block.length;
    const time = currentTime - (this.block.length - 128) / sampleRate;
    if (!this.filled) this.port.postMessage({ samples: this.block, time });
    return this.open;
  }
});`;

const prepared = new WeakMap();

function prepare(context) {
  if (!context.audioWorklet) throw new Error("listening needs a page on HTTPS or localhost");
  if (!prepared.has(context)) {
    const url = URL.createObjectURL(new Blob([PROCESSOR], { type: "text/javascript" }));
    const loading = context.audioWorklet.addModule(url).finally(() => URL.revokeObjectURL(url));
    prepared.set(context, loading);
  }
  return prepared.get(context);
}

/**
 * Call `take(samples, time)` with each block and the context's time of its start, until `signal`
 * aborts. The track is also fed to `output`, if there is one.
 */
export async function capture(context, track, take, signal, output) {
  await prepare(context);
  if (signal.aborted) return;
  const stream = new MediaStream([track]);
  // Chromium gives Web Audio only silence from a WebRTC track that no element is playing.
  const element = Object.assign(new Audio(), { srcObject: stream, muted: true, autoplay: true });
  const source = context.createMediaStreamSource(stream);
  const mono = { channelCount: 1, channelCountMode: "explicit", numberOfOutputs: 0 };
  const tap = new AudioWorkletNode(context, "gesticulate-capture", mono);
  tap.port.onmessage = ({ data }) => take(data.samples, data.time);
  source.connect(tap);
  if (output) source.connect(output);
  signal.addEventListener("abort", () => {
    source.disconnect();
    tap.port.onmessage = element.srcObject = null;
    tap.port.postMessage("close");
  });
}
