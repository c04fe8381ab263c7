// A lit floor and an orbiting camera, for a figure of any size that stands on Y = 0 facing +Z.

import {
  DataTexture,
  DirectionalLight,
  EquirectangularReflectionMapping,
  Group,
  HemisphereLight,
  NeutralToneMapping,
  PerspectiveCamera,
  Scene,
  Vector3,
  WebGLRenderer,
} from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { floor } from "./floor.js";

// Lengths are in heights of the figure.
const VIEW = { width: 1.15, height: 1.36, centre: 0.47, rise: 0.3 };
const CLOSE_UP = 3; // heads that the picture is high
const LEEWAY = 0.12; // how far it may stray before the camera follows
const FOLLOW_SECONDS = 0.35;
const FIELD_OF_VIEW = 28;

/** Surroundings that are bright above and dim below. Metal is black with nothing to reflect. */
function surroundings(width = 64, height = 32) {
  const level = (index) => 70 + (185 * Math.floor(index / 4 / width)) / height;
  const pixels = Uint8Array.from({ length: 4 * width * height }, (_, index) => level(index));
  const sky = new DataTexture(pixels, width, height);
  return Object.assign(sky, { mapping: EquirectangularReflectionMapping, needsUpdate: true });
}

export class Stage {
  scene = new Scene();
  camera = new PerspectiveCamera(FIELD_OF_VIEW);
  #set = new Group(); // the lights and floor, which travel with the camera
  #sun = new DirectionalLight(0xfff6ea, 2.2);
  #surroundings = surroundings();
  #height = 1;
  #avatar;
  #isClose = false;
  #stale = true;

  constructor(canvas) {
    this.renderer = new WebGLRenderer({ canvas, antialias: true, alpha: true });
    this.renderer.toneMapping = NeutralToneMapping;
    this.renderer.shadowMap.enabled = true;
    this.controls = new OrbitControls(this.camera, canvas);
    this.controls.maxPolarAngle = Math.PI * 0.53;
    this.controls.addEventListener("change", () => this.invalidate());
    canvas.addEventListener("webglcontextrestored", () => this.invalidate());
    new ResizeObserver(() => this.#resize()).observe(canvas);

    const rim = new DirectionalLight(0xdfeaff, 1.2);
    rim.position.set(2, 1, -1.5);
    this.#sun.position.set(-1, 2.2, 1.7);
    this.#sun.castShadow = true;
    this.#sun.shadow.mapSize.setScalar(1024);
    this.#sun.shadow.radius = 4;
    this.#set.add(this.#sun, this.#sun.target, rim, rim.target, floor());
    this.scene.add(this.#set, new HemisphereLight(0xffffff, 0xb8a898, 1.1));
  }

  /** Add an avatar, and size everything else to suit it. */
  show(avatar) {
    const height = (this.#height = avatar.height);
    this.#avatar = avatar;
    this.scene.add(avatar.object);
    avatar.object.traverse(({ material }) => {
      // Only where it is needed: without a GPU, preparing it takes seconds.
      if (material?.metalness > 0.5) material.envMap = this.#surroundings;
    });
    this.#set.scale.setScalar(height);
    const reach = 1.2 * height + avatar.across / 2;
    const lit = { left: -reach, right: reach, top: reach, bottom: -reach };
    Object.assign(this.#sun.shadow.camera, lit, { near: 0.5 * height, far: 6 * height });
    this.#sun.shadow.camera.updateProjectionMatrix();
    Object.assign(this.camera, { near: 0.05 * height, far: 40 * height });
    Object.assign(this.controls, { minDistance: 0.2 * height, maxDistance: 10 * height });
    this.#resize();
    this.#moveBy(avatar.centre().setY(0).sub(this.#set.position));
    this.resetView();
  }

  /** Whether the camera frames the face, and not the whole figure. */
  get closeUp() {
    return this.#isClose;
  }

  set closeUp(isClose) {
    this.#isClose = isClose;
    if (this.#avatar) this.resetView();
  }

  resetView() {
    const { target } = this.controls;
    const tall = this.#isClose ? CLOSE_UP * this.#avatar.headSize : VIEW.height * this.#height;
    const distance = tall / 2 / Math.tan((FIELD_OF_VIEW * Math.PI) / 360);
    if (this.#isClose) target.copy(this.#avatar.face());
    else target.copy(this.#set.position).setY(VIEW.centre * this.#height);
    this.camera.position.set(0, this.#isClose ? 0 : VIEW.rise * this.#height, distance).add(target);
    this.controls.update();
  }

  /** Drift after the avatar if it has strayed, over the `seconds` since the last call. */
  follow(seconds) {
    const share = 1 - Math.exp(-seconds / FOLLOW_SECONDS);
    const [point, { target }] = [this.#avatar.centre(), this.controls];
    if (this.#isClose) {
      const step = this.#avatar.face().sub(target);
      if (step.length() < 0.05 * this.#avatar.headSize) return;
      this.camera.position.add(step.multiplyScalar(share));
      this.#set.position.add(step.clone().setY(0));
      target.add(step);
      return this.invalidate();
    }
    const gap = new Vector3().subVectors(point, this.#set.position).setY(0);
    const excess = gap.length() - LEEWAY * this.#height;
    if (excess > 0.002 * this.#height) {
      this.#moveBy(gap.setLength(excess * share));
    }
  }

  /** Say that the picture has changed. A still one is not drawn again. */
  invalidate() {
    this.#stale = true;
  }

  render() {
    if (!this.#stale) return;
    this.#stale = false;
    this.renderer.render(this.scene, this.camera);
  }

  #moveBy(step) {
    for (const point of [this.#set.position, this.camera.position, this.controls.target]) {
      point.add(step);
    }
    this.invalidate();
  }

  #resize() {
    const { clientWidth: width, clientHeight: height } = this.renderer.domElement;
    if (!width || !height) return;
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.renderer.setSize(width, height, false);
    this.camera.aspect = width / height;
    const wide = VIEW.width + (this.#avatar?.across ?? 0) / this.#height / 1.5;
    this.camera.zoom = Math.min(1, (this.camera.aspect * VIEW.height) / wide);
    this.camera.updateProjectionMatrix();
    this.invalidate();
  }
}
