// Writes the site:  node build.js MODULE.wasm FOLDER
//
// All but the page and its service worker go into a folder that is named after their contents. So a browser can keep
// them for ever, and never mixes two versions.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { examples } from "./examples.js";

const [module, folder] = process.argv.slice(2);

/** @param {string} name */
const source = (name) => fileURLToPath(new URL(`src/${name}`, import.meta.url));

/** @param {string} name @param {Record<string, unknown>} constants */
function bundle(name, constants = {}) {
  const { outputFiles } = buildSync({
    entryPoints: [source(name)],
    define: Object.fromEntries(Object.entries(constants).map(([key, value]) => [key, JSON.stringify(value)])),
    bundle: true,
    minify: true,
    alias: { "stream/web": source("streams.js") },
    format: "esm",
    write: false,
  });
  return outputFiles[0].text;
}

/** The bundle holds these packages' code, whose licences ask for their notices. One has its own in the code instead. */
function notices() {
  /** @type {Record<string, { dev?: boolean }>} */
  const packages = JSON.parse(readFileSync(source("../package-lock.json"), "utf8")).packages;
  const licence = (/** @type {string} */ path) => source(`../${path}/LICENSE`);
  const bundled = Object.keys(packages).filter((it) => !packages[it].dev && existsSync(licence(it)));
  return bundled.map((it) => `${it.replace("node_modules/", "")}\n\n${readFileSync(licence(it))}`).join("\n\n");
}

const assets = {
  "main.js": bundle("main.js", { GALLERY: examples, WORKER_CODE: bundle("worker.js") }),
  "style.css": bundle("style.css"),
  "compiler.packed": execFileSync("xz", ["--check=crc32", "--stdout", module], { maxBuffer: 1 << 26 }),
};
const page = readFileSync(source("index.html"), "utf8");
const hash = createHash("sha256").update(page);
for (const contents of Object.values(assets)) hash.update(contents);
const version = hash.digest("hex").slice(0, 12);
const files = Object.keys(assets).map((name) => `${version}/${name}`);

rmSync(folder, { recursive: true, force: true });
mkdirSync(join(folder, version), { recursive: true });
for (const [name, contents] of Object.entries(assets)) writeFileSync(join(folder, version, name), contents);
writeFileSync(join(folder, "index.html"), page.replaceAll("{version}", version));
writeFileSync(join(folder, "offline.js"), bundle("offline.js", { SITE: { version, files } }));
writeFileSync(join(folder, "licences.txt"), notices());
