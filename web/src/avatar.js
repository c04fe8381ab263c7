// A character from a GLB or a VRM of either version, posed through its own nodes.

import { VRMLoaderPlugin, VRMUtils } from "@pixiv/three-vrm";
import { Box3, Color, Group, Matrix3, Matrix4, SkeletonHelper, Vector3 } from "three";
import wasm from "three/addons/libs/draco/gltf/draco_decoder.wasm";
import js from "three/addons/libs/draco/gltf/draco_wasm_wrapper.js" with { type: "text" };
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { DRACOLoader } from "three/addons/loaders/DRACOLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const LONGEST_SPRING_STEP = 1 / 20; // seconds; hair and clothes fly apart on longer ones
const STICK = new Color(0x1c6772);

export class Avatar {
  /** After `stand`, it stands on Y = 0 and faces +Z. */
  object = new Group();
  #bones = new Set();
  #head;

  /** @param {ArrayBuffer} glb */
  static async load(glb) {
    const draco = new DRACOLoader().setDecoderPath({ wasm, js: `data:,${encodeURIComponent(js)}` });
    const loader = new GLTFLoader()
      .setDRACOLoader(draco)
      .setMeshoptDecoder(MeshoptDecoder)
      .register((parser) => new VRMLoaderPlugin(parser, { autoUpdateHumanBones: false }));
    return new Avatar(await loader.parseAsync(glb, "").finally(() => draco.dispose()));
  }

  constructor(gltf) {
    this.clips = gltf.animations;
    this.vrm = gltf.userData.vrm;
    this.scene = gltf.scene;
    this.object.add(gltf.scene);
    this.object.traverse((node) => {
      if (node.isBone) this.#bones.add(node);
      node.castShadow = true;
      node.frustumCulled = false; // a skinned mesh's bounds are those of its rest pose
    });
  }

  /**
   * Set it upright and measure it. Call once, before posing it.
   * @param {{axes: number[][], floor: number, head: string}} stance The left, up and front of the
   *   file's world, the height of its floor, and the name of its head's bone. For a group,
   *   `across` is its width.
   */
  stand({ axes, floor, head, across = 0 }) {
    this.across = across;
    this.object.setRotationFromMatrix(new Matrix4().setFromMatrix3(new Matrix3(...axes.flat())));
    this.object.position.y = -floor;
    this.object.updateMatrixWorld(true);
    const bounds = new Box3().setFromObject(this.object, true);
    if (bounds.isEmpty()) {
      // A bare rig has nothing to show but its bones.
      const sticks = new SkeletonHelper(this.scene).setColors(STICK, STICK);
      sticks.frustumCulled = false;
      this.scene.add(Object.assign(sticks, { matrix: new Matrix4() }));
      for (const bone of this.#bones) bounds.expandByPoint(bone.getWorldPosition(new Vector3()));
    }
    this.height = bounds.max.y - bounds.min.y;
    this.object.traverse((node) => {
      if ((node.userData.name ?? node.name) === head && !node.isMesh) this.#head ??= node;
    });
    const above = bounds.max.y - (this.#head?.getWorldPosition(new Vector3()).y ?? 0);
    /** From the top of the neck to the crown, less any tall hat. */
    this.headSize = Math.min(Math.max(above, 0.1 * this.height), 0.35 * this.height);
  }

  /** The middle of its face, as last updated. */
  face() {
    const neck = this.#head?.getWorldPosition(new Vector3()) ?? this.centre().setY(0.9 * this.height);
    return neck.setY(neck.y + 0.25 * this.headSize);
  }

  /** Take it off the stage and out of the GPU's memory. */
  dispose() {
    this.object.removeFromParent();
    VRMUtils.deepDispose(this.object);
  }

  /** The mean of its bones' positions, as last updated. */
  centre() {
    const [sum, position] = [new Vector3(), new Vector3()];
    for (const bone of this.#bones) sum.add(position.setFromMatrixPosition(bone.matrixWorld));
    return sum.divideScalar(this.#bones.size || 1);
  }

  /**
   * Call after posing it, with the time since the last pose; 0 after a jump.
   * `VRM.update` is not used, as its expressions would overwrite the face's morph targets.
   */
  update(seconds) {
    this.vrm?.nodeConstraintManager?.update();
    this.object.updateMatrixWorld(true);
    const springs = this.vrm?.springBoneManager;
    if (seconds > 0) springs?.update(Math.min(seconds, LONGEST_SPRING_STEP));
    else springs?.reset();
    for (const material of this.vrm?.materials ?? []) material.update?.(seconds);
  }
}
