// The binary form of a `poses` message. docs/server.md gives its layout.

const HEADER = 16;

/** The message as its JSON form would be parsed, for a rig of so many `joints`. */
export function unpack(buffer, joints) {
  const view = new DataView(buffer);
  let at = HEADER;
  const list = (length, next) => Array.from({ length }, next);
  const float = () => view.getFloat32((at += 4) - 4, true);
  const share = () => view.getInt16((at += 2) - 2, true) / 32767;
  const weight = () => view.getUint8(at++) / 255;

  const [start, now] = [view.getFloat64(0, true), view.getFloat64(8, true)];
  const poses = { rotations: [], root: [], mouth: [], visemes: [], blendshapes: [] };
  while (at < buffer.byteLength) {
    poses.root.push(list(3, float));
    poses.rotations.push(list(joints, () => quaternion(...list(3, share))));
    poses.mouth.push(weight());
    poses.visemes.push(list(15, weight));
    poses.blendshapes.push(list(52, weight));
  }
  return { type: "poses", start, now, ...poses };
}

/** From modified Rodrigues parameters. */
function quaternion(x, y, z) {
  const square = x * x + y * y + z * z;
  return [2 * x, 2 * y, 2 * z, 1 - square].map((part) => part / (1 + square));
}
