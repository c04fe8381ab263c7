// Live gestures for any three.js character, from a gesticulate server. See docs/studio.md.

import { Live } from "./live.js";
import { Puppet } from "./puppet.js";

const FASTEST_RATE = 48_000; // that the server takes
const PATIENCE = 90_000; // milliseconds: longer than the server may spend on a new skeleton

/**
 * Open a stream for a character, which must still be in its rest pose the first time.
 * @param character A loaded glTF, a VRM, or the Object3D that holds a skeleton.
 * @returns {Promise<Live>}
 */
export async function connect(character, options = {}) {
  const { url = import.meta.url, exclude = [], lookahead = 0.1, ...rest } = options;
  const { sampleRate, inPlace, lookAt, map, ...manner } = rest;
  const puppet = new Puppet(character);
  const context = audioContext(sampleRate);
  const socket = Object.assign(new WebSocket(streamAddress(url)), { binaryType: "arraybuffer" });
  const renamed = { in_place: inPlace, look_at: lookAt, sample_rate: context.sampleRate };
  const start = { ...manner, ...renamed, lookahead };
  try {
    const rig = { ...puppet.rig, map };
    const ready = await greet(socket, { ...start, type: "start", encoding: "binary", rig });
    puppet.bind(ready, exclude);
    return new Live({ socket, context, puppet, ready, lookahead });
  } catch (error) {
    socket.close();
    context.close();
    throw error;
  }
}

/** From the address of the server, which may have a path, or of any file that it serves there. */
function streamAddress(url) {
  const base = new URL(url, location.href);
  base.pathname = `${base.pathname.replace(/\/(v1\/stream|[^/]*\.(js|html))?$/, "")}/`;
  const address = new URL("v1/stream", base);
  address.protocol = address.protocol.replace("http", "ws");
  return address;
}

/** At the device's own rate if it can be: Firefox takes tracks at no other. */
function audioContext(sampleRate) {
  const context = new AudioContext({ sampleRate });
  if (sampleRate || context.sampleRate <= FASTEST_RATE) return context;
  context.close();
  return new AudioContext({ sampleRate: FASTEST_RATE });
}

function greet(socket, start) {
  return new Promise((resolve, reject) => {
    let refusal;
    setTimeout(() => reject(new Error("the server does not answer")), PATIENCE);
    socket.onopen = () => socket.send(JSON.stringify(start));
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (message.type === "ready") resolve(message);
      else refusal = message.reason;
    };
    socket.onclose = ({ code, reason }) => {
      const error = new Error(refusal || reason || `cannot connect to ${socket.url}`);
      reject(Object.assign(error, { code }));
    };
  });
}
