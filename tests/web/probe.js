// Watches any three.js page from outside: how loud its audio is, and what pose it draws.

const probe = (window.probe = { frames: [], sent: [] });

// The audio is what goes to the speakers, or comes from a track.
const { connect } = AudioNode.prototype;
let meter;
AudioNode.prototype.connect = function (target) {
  if (target instanceof AudioDestinationNode || this instanceof MediaStreamAudioSourceNode) {
    if (meter?.context !== this.context) meter = this.context.createAnalyser();
    connect.call(this, meter);
  }
  return connect.apply(this, arguments);
};

function level() {
  const samples = new Float32Array(2048);
  meter?.getFloatTimeDomainData(samples);
  return Math.hypot(...samples) / Math.sqrt(samples.length);
}

// With `probe.holding` set, the audio is paused once an utterance is sent, until all its poses have
// come. So a slow server does no harm, and the audio's clock parts from the wall's.
window.WebSocket = class extends WebSocket {
  #made = 0;
  #end = Infinity;
  #frameBytes;

  constructor(url) {
    super(url);
    this.addEventListener("message", ({ data }) => {
      if (typeof data !== "string") {
        const frames = (data.byteLength - 16) / this.#frameBytes;
        this.#made = new DataView(data).getFloat64(0, true) + frames / 30;
        return;
      }
      const { type, start, joints } = JSON.parse(data);
      if (type === "ready") this.#frameBytes = 12 + 6 * joints.length + 68;
      if (type === "utterance") this.#end = Infinity;
      if (type === "listening") this.#end = start;
    });
  }

  send(message) {
    super.send(message);
    if (typeof message !== "string") return;
    probe.sent.push(JSON.parse(message));
    if (probe.holding && probe.sent.at(-1).type === "flush") this.#hold(meter.context);
  }

  async #hold(context) {
    await context.suspend();
    do await new Promise((resolve) => setTimeout(resolve, 300));
    while (this.#made < this.#end - 0.1);
    await context.resume();
    [probe.holding, probe.frames] = [false, []];
  }
};

probe.note = (scene) => {
  const where = (name) => scene.getObjectByName(name)?.getWorldPosition(scene.position.clone());
  if (!where("head")) return;
  const shapes = scene.getObjectByName("face")?.morphTargetInfluences;
  probe.frames.push({
    time: performance.now() / 1000,
    level: level(),
    mouth: shapes?.length === 1 ? shapes[0] : scene.getObjectByName("jaw")?.rotation.x,
    hands: ["left_wrist", "right_wrist"].map((name) => where(name).sub(where("neck")).toArray()),
  });
};

// Without a GPU, drawing would take all the processor: it is done only for `probe.picture`.
window.__THREE_DEVTOOLS__ = new EventTarget();
__THREE_DEVTOOLS__.addEventListener("observe", ({ detail: renderer }) => {
  if (!renderer.isWebGLRenderer) return;
  const draw = renderer.render.bind(renderer);
  renderer.render = (scene, camera) => {
    probe.note(scene);
    probe.picture = () => (draw(scene, camera), renderer.domElement.toDataURL());
  };
});
window.requestAnimationFrame = (frame) => setTimeout(() => frame(performance.now()), 40);
