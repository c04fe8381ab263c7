// A three.js character as the server sees it, and the way back from a pose to its nodes.

const MOUTH_SHAPES = [/jaw[ _]?open/i, /mouth[ _]?open/i];

/** Each root's skeleton as first seen: by a second connection it has left its rest pose. */
const skeletons = new WeakMap();

export class Puppet {
  #nodes;
  #openMouth;
  #driven = [];
  #hips;
  #scratch;

  /** @param character A loaded glTF, a VRM, or the Object3D that holds a skeleton. */
  constructor(character) {
    const vrm = character.userData?.vrm ?? (character.humanoid && character);
    const scene = character.scene ?? character;
    // `vrm.update` overwrites a VRM's own bones from its normalised ones, unless told not to.
    const { humanoid } = vrm ?? {};
    const normalised = humanoid?.autoUpdateHumanBones;
    const root = normalised ? humanoid.normalizedHumanBonesRoot : scene;
    const declared = (normalised ? humanoid.normalizedHumanBones : humanoid?.rawHumanBones) ?? {};
    if (!skeletons.has(root)) skeletons.set(root, describe(root, declared));
    ({ rig: this.rig, nodes: this.#nodes } = skeletons.get(root));
    this.#openMouth = mouthOf(scene, vrm);
  }

  /** Take the server's list of joints, and leave the `exclude`d parts alone. */
  bind({ joints, root, parts }, exclude) {
    const unknown = exclude.find((part) => !Object.hasOwn(parts, part));
    if (unknown) throw new Error(`cannot exclude ${unknown}: use ${Object.keys(parts).join(", ")}`);
    // A shape that opens the mouth has the jaw's swing in it already.
    const unkeyed = this.#openMouth ? [...exclude, "jaw"] : exclude;
    const still = new Set(unkeyed.flatMap((part) => parts[part]));
    const node = (name) => (still.has(name) ? undefined : this.#nodes.get(name));
    [this.#driven, this.#hips] = [joints.map(node), node(root)];
    if (exclude.includes("jaw")) this.#openMouth = undefined;
  }

  /** Take the pose that is `share` of the way from one frame to the next. */
  pose(from, to, share) {
    const between = (a, b) => a + (b - a) * share;
    this.#driven.forEach((node, joint) => {
      if (!node) return;
      const target = (this.#scratch ??= node.quaternion.clone()).fromArray(to.rotations[joint]);
      node.quaternion.fromArray(from.rotations[joint]).slerp(target, share).normalize();
    });
    this.#hips?.position.fromArray(from.root.map((at, axis) => between(at, to.root[axis])));
    this.#openMouth?.(between(from.mouth, to.mouth));
  }
}

/** The bones under `root`, in its own space, so that the page may place it anywhere. */
function describe(root, declared) {
  const human = new Set(Object.values(declared).map(({ node }) => node));
  const kept = new Set([root]);
  root.traverse((node) => {
    const isTip = node.parent?.isBone && !node.isMesh;
    if (!node.isBone && !isTip && !human.has(node)) return;
    for (let above = node; !kept.has(above); above = above.parent) kept.add(above);
  });
  if (kept.size === 1) throw new Error("it has no bones: an avatar must be rigged to a skeleton");

  const [nodes, names] = [new Map(), new Map()];
  root.traverse((node) => {
    if (!kept.has(node)) return;
    // three.js strips dots and colons, which tell the side in "hand.L", but keeps the original.
    let name = String(node.userData.name || node.name || "node");
    while (nodes.has(name)) name += `.${nodes.size}`;
    nodes.set(name, node);
    names.set(node, name);
  });
  const [, ...below] = names.keys();
  const index = new Map([...names.keys()].map((node, joint) => [node, joint]));
  const rig = {
    names: [...nodes.keys()],
    parents: [-1, ...below.map((node) => index.get(node.parent))],
    translations: [[0, 0, 0], ...below.map((node) => node.position.toArray())],
    rotations: [[0, 0, 0, 1], ...below.map((node) => node.quaternion.toArray())],
    scales: [[1, 1, 1], ...below.map((node) => node.scale.toArray())],
    humanoid: Object.fromEntries(
      Object.entries(declared).map(([bone, { node }]) => [bone, names.get(node)]),
    ),
  };
  return { rig, nodes };
}

/** A function that opens the mouth from 0 to 1, if that is done with morph targets. */
function mouthOf(scene, vrm) {
  const expression = vrm?.expressionManager?.getExpression("aa");
  if (expression?.binds.length) return (weight) => (expression.weight = weight);
  for (const shape of MOUTH_SHAPES) {
    const targets = [];
    scene.traverse(({ morphTargetDictionary: indices = {}, morphTargetInfluences: weights }) => {
      // Longer names are the shape's variants and corrections.
      const names = Object.keys(indices).filter((name) => shape.test(name));
      const [name] = names.sort((a, b) => a.length - b.length);
      if (name) targets.push((weight) => (weights[indices[name]] = weight));
    });
    if (targets.length) return (weight) => targets.forEach((set) => set(weight));
  }
}
