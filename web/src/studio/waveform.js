// The take as bars of loudness, with a dot over each gesture.

export const LEVELS_PER_SECOND = 20;
// In CSS pixels:
const PITCH = 3;
const DOT = 2.5;

export function levelOf(samples) {
  let energy = 0;
  for (const sample of samples) energy += sample * sample;
  return Math.sqrt(energy / samples.length);
}

export function levelsOf(samples, rate) {
  const size = Math.round(rate / LEVELS_PER_SECOND);
  const length = Math.ceil(samples.length / size);
  return Array.from({ length }, (_, i) => levelOf(samples.subarray(i * size, (i + 1) * size)));
}

export class Waveform {
  #canvas;
  #drawn;

  constructor(canvas) {
    this.#canvas = canvas;
  }

  /** The canvas's width stands for `span` seconds, of which `played` are lit. */
  draw({ levels, cues }, span, played) {
    const canvas = this.#canvas;
    const { clientWidth: width, clientHeight: height } = canvas;
    const bars = Math.floor(width / PITCH);
    const lit = Math.round((bars * played) / span);
    const picture = [levels, levels.length, cues.length, span, width, lit];
    if (picture.every((part, index) => part === this.#drawn?.[index])) return;
    this.#drawn = picture;

    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    const [pen, style] = [canvas.getContext("2d"), getComputedStyle(canvas)];
    const dip = (colour) => (pen.fillStyle = style.getPropertyValue(colour));
    pen.scale(devicePixelRatio, devicePixelRatio);
    const loudest = Math.max(0.02, ...levels); // so that a quiet room is not drawn as speech
    const [perBar, room] = [(span * LEVELS_PER_SECOND) / bars, height - 3 * DOT];
    for (let bar = 0; bar < bars; bar++) {
      const under = levels.slice(Math.floor(bar * perBar), Math.ceil((bar + 1) * perBar));
      const size = Math.max(2, (room * Math.max(0, ...under)) / loudest);
      dip(bar < lit ? "--accent" : "--faint");
      pen.fillRect(bar * PITCH, height - (room + size) / 2, PITCH - 1, size);
    }
    dip("--warm");
    for (const { at } of cues) {
      pen.beginPath();
      pen.arc((width * at) / span, DOT, DOT, 0, 2 * Math.PI);
      pen.fill();
    }
  }
}
