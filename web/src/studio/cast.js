// The avatar that is on the stage, and its stream.

import { connect } from "./client.js";
import { manner } from "./manner.js";
import { $, sentence, tell } from "./page.js";

const { Avatar, Stage } = viewer; // from player.min.js, which holds three.js

export async function isAvatar(file) {
  return /\.(glb|gltf|vrm|fbx)$/i.test(file.name) || (await isGlb(file));
}

async function isGlb(file) {
  return (await file.slice(0, 4).text()) === "glTF";
}

export class Cast {
  stage = new Stage($("stage"));
  /** The user's own avatar, if that is the one. */
  file;
  avatar;
  live;
  #server;
  #onCued;
  #shown; // `avatar`, once it has a pose

  constructor(server, onCued) {
    [this.#server, this.#onCued] = [server, onCued];
  }

  get connected() {
    return this.live?.closed === false;
  }

  /** Change to the avatar in a file, or with none to the mannequin. A bad file changes nothing. */
  async change(file) {
    const source = file ?? (await this.#server.file("mannequin.glb", "Mannequin"));
    if (!(await isGlb(source))) throw new Error(`Export ${source.name} as a VRM or a GLB.`);
    this.#server.checkSize(source);
    const unusable = ({ message }) => new Error(`${source.name} cannot be used: ${message}`);
    const avatar = await Avatar.load(await source.arrayBuffer()).catch((error) => {
      throw unusable(error);
    });
    try {
      await this.#connect(avatar);
    } catch (error) {
      if (this.avatar) await this.reconnect();
      throw file ? unusable(error) : new Error(sentence(error.message));
    }
    avatar.stand(this.live.stance);
    // The server goes by the suffix, and VRM is GLB inside.
    this.file = file && new File([file], "avatar.glb");
    this.avatar = avatar;
    $("avatar-name").textContent = source.name;
    $("mannequin").ariaLabel = `Remove ${source.name}`;
    $("mannequin").hidden = !file;
  }

  async reconnect() {
    if (!this.avatar) return this.change();
    await this.#connect(this.avatar).catch(({ message }) => {
      throw new Error(sentence(message));
    });
  }

  /** Draw, if anything has moved in the `seconds` since the last call. */
  draw(seconds) {
    const { avatar, stage } = this;
    if (this.live?.update()) {
      avatar.vrm?.expressionManager?.update();
      avatar.update(this.#shown === avatar ? seconds : 0);
      if (this.#shown !== avatar) {
        this.#shown?.dispose();
        stage.show((this.#shown = avatar));
      }
      stage.follow(seconds);
      stage.invalidate();
    }
    stage.render();
  }

  async #connect(avatar) {
    this.live?.close(); // first, as the server may have room for only this one
    this.#showConnection();
    const character = avatar.vrm ?? avatar.scene;
    this.live = await connect(character, { ...manner(), token: this.#server.token });
    this.live.addEventListener("cued", this.#onCued);
    this.live.addEventListener("error", ({ reason }) => tell(sentence(reason)));
    this.live.addEventListener("close", ({ reason }) => {
      this.#showConnection();
      $("reconnect").hidden = false;
      tell(sentence(reason));
    });
    this.#showConnection();
  }

  #showConnection() {
    for (const part of document.querySelectorAll("fieldset.live")) part.disabled = !this.connected;
    $("state").classList.toggle("live", this.connected);
  }
}
