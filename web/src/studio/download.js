// Has the server make a file of the take, from the whole of its speech at once.

import { $, save } from "./page.js";

const FORMATS = {
  glb: "GLB: the avatar, animated",
  vrma: "VRMA: for any VRM",
  fbx: "FBX: Unity, Unreal",
  bvh: "BVH: motion capture",
  mp4: "MP4: video of the mannequin",
  html: "HTML: a page that plays it",
  npz: "NPZ: SMPL-X",
};

export function offerFormats({ formats }) {
  const offered = Object.entries(FORMATS).filter(([format]) => formats.includes(format));
  $("format").replaceChildren(...offered.map(([format, text]) => new Option(text, format)));
}

export function download(server, take, avatar, manner) {
  return busy($("download"), () => saveAs(server, take, avatar, recipe(take, manner)));
}

/** Make the chosen seconds anew, and download the result. Later downloads of the take keep it. */
export function retake(server, take, avatar, manner) {
  return busy($("retake"), async () => {
    const [from, to] = [$("retake-from").valueAsNumber, $("retake-to").valueAsNumber];
    const clip = await make(server, take, { ...recipe(take, manner), format: "npz" });
    const next = {
      ...manner,
      retake: new File([clip], "clip.npz"),
      between: `${from}:${to}`,
      seed: crypto.getRandomValues(new Uint32Array(1))[0],
      cues: take.cues.filter(({ at }) => from <= at && at <= to),
    };
    await saveAs(server, take, avatar, next);
    take.retaken = { of: JSON.stringify(choices(take, manner)), recipe: next };
  });
}

function choices({ cues }, manner) {
  return { ...manner, in_place: $("in-place").checked, rest_ends: $("rest-ends").checked, cues };
}

/** The fields that make the take's clip: its last retake's, unless a choice has changed since. */
function recipe(take, manner) {
  const chosen = choices(take, manner);
  return take.retaken?.of === JSON.stringify(chosen) ? take.retaken.recipe : chosen;
}

async function saveAs(server, take, avatar, fields) {
  const format = $("format").value;
  const worn = avatar && server.info.avatar_formats.includes(format) ? { avatar } : {};
  const file = await make(server, take, { ...fields, ...worn, format });
  save(file, `${take.file.name.replace(/\.\w+$/, "")}.${format}`);
}

function make(server, take, { cues, ...fields }) {
  const [form, all] = [new FormData(), Object.entries({ speech: take.file, ...fields })];
  server.checkSize(...all.map(([, value]) => value).filter((value) => value instanceof File));
  for (const field of all) form.append(...field);
  for (const { name, at } of cues) form.append("cue", `${name}@${at.toFixed(3)}`);
  return server.generate(form);
}

async function busy(button, work) {
  if (button.ariaBusy) return;
  const { textContent } = button;
  Object.assign(button, { ariaBusy: true, textContent: "Making…" });
  try {
    await work();
  } finally {
    Object.assign(button, { ariaBusy: null, textContent });
  }
}
