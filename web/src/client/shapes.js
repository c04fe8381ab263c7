// A three.js character's morph targets and VRM expressions. The server says which make the face.

const EXPRESSIONS = -1; // in place of a mesh's index
const GAZE_LIMITS = ["HorizontalInner", "HorizontalOuter", "VerticalUp", "VerticalDown"];

export class Shapes {
  #meshes = [];
  #expressions;
  #driven = [];

  constructor(scene, vrm) {
    scene.traverse((node) => node.morphTargetDictionary && this.#meshes.push(node));
    this.#expressions = vrm?.expressionManager;
    const moving = this.#expressions?.expressions.filter(({ binds }) => binds.length) ?? [];
    /** The fields of the server's `rig` that describe the face. */
    this.rig = {
      morphs: this.#meshes.map((mesh) => Object.keys(mesh.morphTargetDictionary)),
      expressions: moving.map(({ expressionName }) => expressionName),
      look_at: gazeLimits(vrm?.lookAt?.applier),
    };
  }

  /** Take the server's list of shapes, and leave those of the `exclude`d parts alone. */
  bind({ shapes, channels }, exclude) {
    const wanted = shapes.filter(({ parts }) => !parts.some((part) => exclude.includes(part)));
    this.#driven = wanted.map(({ mesh, name, gains }) => ({
      set: this.#setter(mesh, name),
      terms: Object.entries(gains).map(([channel, gain]) => [channels.indexOf(channel), gain]),
    }));
  }

  /** Show the face whose channel of each index has the weight `weightOf(index)`. */
  pose(weightOf) {
    for (const { set, terms } of this.#driven) {
      const sum = terms.reduce((total, [index, gain]) => total + gain * weightOf(index), 0);
      set(Math.min(Math.max(sum, 0), 1));
    }
  }

  #setter(mesh, name) {
    if (mesh === EXPRESSIONS) return (weight) => this.#expressions.setValue(name, weight);
    const { morphTargetDictionary: indices, morphTargetInfluences: weights } = this.#meshes[mesh];
    return (weight) => (weights[indices[name]] = weight);
  }
}

/** How far a VRM's author lets its eyes follow a gaze, for each radian of it. */
function gazeLimits(applier) {
  if (!applier) return undefined;
  const byBones = applier.constructor.type === "bone";
  const slopes = GAZE_LIMITS.map((way) => {
    const { inputMaxValue, outputScale } = applier[`rangeMap${way}`];
    return (outputScale / Math.max(inputMaxValue, 1)) * (byBones ? 1 : 180 / Math.PI);
  });
  return [byBones, ...slopes];
}
