// The server's HTTP calls, and the token that they may need.

import { $, sentence } from "./page.js";

export class Server {
  /** Kept for as long as the tab is, and never put in an address. */
  token = sessionStorage.getItem("token") ?? undefined;
  /** What it offers: gestures, styles, formats and limits. */
  info;

  async open() {
    let response;
    while ((response = await this.#fetch("v1/info")).status === 401) {
      this.token = await ask(this.token ? "That token is wrong." : "This server needs its token.");
      sessionStorage.setItem("token", this.token);
    }
    this.info = await (await checked(response)).json();
  }

  /** One of the files that come with the studio. */
  async file(path, name) {
    return new File([await (await checked(await this.#fetch(path))).blob()], name);
  }

  async generate(form) {
    return (await checked(await this.#fetch("v1/generate", { method: "POST", body: form }))).blob();
  }

  checkSize(...files) {
    const [limit, size] = [this.info.limits.upload_bytes, files.reduce((n, f) => n + f.size, 0)];
    if (size <= limit) return;
    const names = files.map(({ name }) => name).join(" with ");
    throw new Error(`${names} is over the server's limit of ${limit >> 20} MB.`);
  }

  #fetch(path, options) {
    const headers = this.token ? { Authorization: `Bearer ${this.token}` } : {};
    return fetch(path, { ...options, headers }).catch(() => {
      throw new Error("The server cannot be reached.");
    });
  }
}

async function checked(response) {
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(sentence(detail ?? `the server answered ${response.status}`));
}

function ask(reason) {
  $("gate-reason").textContent = reason;
  $("token").value = "";
  $("gate").showModal();
  return new Promise((resolve) => {
    $("gate").onclose = () => {
      const token = $("token").value.trim();
      // Nothing else can go in a header.
      resolve(/^[ -~]+$/.test(token) ? token : ask(reason));
    };
  });
}
