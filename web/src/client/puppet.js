// A three.js character as the server sees it, and the way back from a pose to its nodes.

import { Shapes } from "./shapes.js";

/** Each root's skeleton as first seen: by a second connection it has left its rest pose. */
const skeletons = new WeakMap();

export class Puppet {
  /** How much of our pose each part takes. The rest is the pose that the page has given it. */
  weights = { head: 1, arms: 1, fingers: 1, trunk: 1, legs: 1 };
  #parts = [];
  #nodes;
  #shapes;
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
    const { rig, nodes } = skeletons.get(root);
    [this.#nodes, this.#shapes] = [nodes, new Shapes(scene, vrm)];
    this.rig = { ...rig, ...this.#shapes.rig };
  }

  /** Take the server's lists of joints and shapes, and leave the `exclude`d parts alone. */
  bind(ready, exclude) {
    const { joints, root, parts } = ready;
    const unknown = exclude.find((part) => !Object.hasOwn(parts, part));
    if (unknown) throw new Error(`cannot exclude ${unknown}: use ${Object.keys(parts).join(", ")}`);
    const still = new Set(exclude.flatMap((part) => parts[part]));
    const node = (name) => (still.has(name) ? undefined : this.#nodes.get(name));
    [this.#driven, this.#hips] = [joints.map(node), node(root)];
    const among = (name) => (part) => parts[part]?.includes(name);
    this.#parts = joints.map((name) => Object.keys(this.weights).find(among(name)));
    this.#shapes.bind(ready, exclude);
  }

  /** Take the pose that is `share` of the way from one frame to the next. */
  pose(from, to, share) {
    const between = (a, b) => a + (b - a) * share;
    this.#driven.forEach((node, joint) => {
      if (!node) return;
      const [ours, next] = (this.#scratch ??= [node.quaternion.clone(), node.quaternion.clone()]);
      ours.fromArray(from.rotations[joint]).slerp(next.fromArray(to.rotations[joint]), share);
      node.quaternion.slerp(ours, this.weights[this.#parts[joint]] ?? 1).normalize();
    });
    const [x, y, z] = from.root.map((at, axis) => between(at, to.root[axis]));
    this.#hips?.position.lerp({ x, y, z }, this.weights.legs);
    this.#shapes.pose((channel) => between(from.face[channel], to.face[channel]));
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
