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

export async function download(server, take, avatar, manner) {
  const [button, format, form] = [$("download"), $("format").value, new FormData()];
  if (button.ariaBusy) return;
  const files = { speech: take.file };
  if (avatar && server.info.avatar_formats.includes(format)) files.avatar = avatar;
  server.checkSize(...Object.values(files));
  const choices = { format, in_place: $("in-place").checked, rest_ends: $("rest-ends").checked };
  for (const field of Object.entries({ ...files, ...manner, ...choices })) form.append(...field);
  for (const { name, at } of take.cues) form.append("cue", `${name}@${at.toFixed(3)}`);

  Object.assign(button, { ariaBusy: true, textContent: "Making…" });
  try {
    save(await server.generate(form), `${take.file.name.replace(/\.\w+$/, "")}.${format}`);
  } finally {
    Object.assign(button, { ariaBusy: null, textContent: "Download" });
  }
}
