// Rebuilds the scripts in the package's assets: `npm ci && npm run build`.

import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const read = (path) => readFileSync(here(`node_modules/${path}`), "utf8").trim();

function notice(name) {
  const { version } = JSON.parse(read(`${name}/package.json`));
  return `${name} ${version}\n\n${read(`${name}/LICENSE`)}`;
}

// three.js carries two decoders without their licence files. Meshopt's notice is its first two
// lines; Draco's terms are Apache 2.0, as the validator's are.
const meshopt = read("three/examples/jsm/libs/meshopt_decoder.module.js").split("\n", 2);
const draco = `Draco, copyright The Draco Authors\n\n${read("gltf-validator/LICENSE")}`;
const notices = [notice("three"), notice("@pixiv/three-vrm"), meshopt.join("\n"), draco];

function bundle(source, asset, options) {
  return build({
    entryPoints: [here(`src/${source}`)],
    outfile: here(`../src/gesticulate/assets/${asset}`),
    bundle: true,
    minify: true,
    target: "es2022",
    legalComments: "none",
    banner: { js: `/*! gesticulate, MIT licence. Built from web/src/${source}. */` },
    logLevel: "info",
    ...options,
  });
}

await bundle("viewer.js", "viewer/player.min.js", {
  globalName: "viewer",
  loader: { ".wasm": "dataurl" },
  define: { "import.meta.url": "location.href" }, // a classic script has no import.meta
  banner: { js: `/*! Built from web/src. It includes:\n\n${notices.join("\n\n")}\n*/` },
});
await bundle("client/index.js", "studio/client.js", { format: "esm" });
await bundle("studio/index.js", "studio/studio.js", { format: "esm", external: ["./client.js"] });
