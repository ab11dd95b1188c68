// The compiler in the browser gives what the installed one gives.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, describe, test } from "node:test";
import { inflateSync } from "node:zlib";
import { examples } from "../examples.js";
import { BROWSERS, forThisSuite, fragment, root, visit } from "./browser.js";

const limpide = resolve(root, process.env.LIMPIDE ?? "target/debug/limpide");
const folder = mkdtempSync(join(tmpdir(), "limpide-native-"));
after(() => rmSync(folder, { recursive: true }));

function run(words, input = "") {
  const outcome = spawnSync(limpide, words, { cwd: folder, encoding: "utf8", input, maxBuffer: 1 << 26 });
  assert.equal(outcome.status, 0, outcome.stderr);
  return outcome.stdout;
}

/** The JSON of each part of a page. */
function partsIn(html) {
  const parts = {};
  for (const [, name, same, packed] of html.matchAll(/id="part:([^"]*)"(?: data-same="([^"]*)")?>([^<]*)</g)) {
    parts[name] = same ? parts[same] : JSON.parse(inflateSync(Buffer.from(packed, "base64")));
  }
  return parts;
}

const isProgram = ({ name }) => /\.(c|mini|tac)$/.test(name);
const flagsOf = (work) => ["--target=x86_64-linux-gnu", "-O2", ...(work.flags?.split(" ") ?? [])];

function nativeParts(work) {
  const { name, text, input, registers } = work;
  writeFileSync(join(folder, name), text);
  let words = [name, "--parse", input];
  if (name.endsWith(".regex")) words = ["--regex", text, "--match", input];
  if (isProgram(work)) words = [name, "--trace", ...flagsOf(work), ...(registers ? ["--registers", registers] : [])];
  return partsIn(run(["explain", "-o", "-", ...words], input));
}

/** Asks the site's own worker for each part, one at a time, as the views do. This runs in the browser. */
async function partsInBrowser(names) {
  const { worker, module, job } = window.latest;
  const ask = (wanted) =>
    new Promise((resolve) => {
      worker.onmessage = ({ data }) => resolve(JSON.parse(data).parts);
      worker.postMessage({ module, job: { ...job, wanted } });
    });
  const parts = await ask("outline");
  const { postponed, absent } = parts.about;
  const offered = [...Object.keys(parts), ...postponed.filter((it) => !(it in absent))];
  for (const part of names) if (!(part in parts)) Object.assign(parts, await ask({ part }));
  return JSON.stringify({ parts, offered });
}

function noteLatestJob() {
  const post = Worker.prototype.postMessage;
  Worker.prototype.postMessage = function (message) {
    window.latest = { worker: this, ...message };
    post.call(this, message);
  };
}

/** Some examples differ only in their view. */
const works = new Map(examples.map(({ work }) => [work.name, work]));
// This one uses much of the library, whose headers the native compiler is given too.
works.set("words.c", {
  name: "words.c",
  text: readFileSync(new URL("words.c", import.meta.url), "utf8"),
  input: "to be or not to be",
  flags: `-isystem ${join(root, "crates/playground/include")}`,
});
// The rules of a whole language make automata that are drawn in pieces.
works.set("mini.tokens", {
  name: "mini.tokens",
  text: readFileSync(join(root, "examples/grammars/mini.tokens"), "utf8"),
  input: "if (x <= 10) réel",
});
const expected = new Map([...works].map(([name, work]) => [name, nativeParts(work)]));

test("a page's parts are what `limpide show` prints", () => {
  const parts = expected.get("gcd.c");
  for (const stage of ["tokens", "ast", "symbols", "tac", "ir", "isel", "asm"]) {
    const shown = run(["show", stage, "--format", "json", "gcd.c", ...flagsOf({})]);
    assert.deepEqual(parts[stage], JSON.parse(shown), stage);
  }
});

for (const name of BROWSERS) {
  describe(name, () => {
    const { server, browser } = forThisSuite(name);

    for (const work of works.values()) {
      test(`each stage of ${work.name}`, () =>
        visit(browser, server.home, async ({ page, follow }) => {
          await page.evaluate(noteLatestJob);
          assert.equal(await follow(fragment(work)), "current");
          const { about, ...stages } = expected.get(work.name);
          const names = Object.keys(stages);
          assert(names.length > 6);
          const { parts, offered } = JSON.parse(await page.evaluate(partsInBrowser, names));
          for (const part of names) {
            assert(offered.includes(part) || part.endsWith(".svg"), `${part} is not offered`);
            assert.deepEqual(parts[part], stages[part], part);
          }
        }));
    }
  });
}
