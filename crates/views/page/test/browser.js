// Writes pages with the limpide that LIMPIDE names, and opens them in the Chromium that is on PATH.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const root = fileURLToPath(new URL("../../../..", import.meta.url));
export const limpide = resolve(root, process.env.LIMPIDE ?? "target/debug/limpide");
export const folder = mkdtempSync(join(tmpdir(), "limpide-page-"));
export const example = (name) => join(root, "examples", name);

const executablePath = process.env.PATH.split(delimiter)
  .map((it) => join(it, "chromium"))
  .find(existsSync);
assert(executablePath, "chromium is not on PATH");
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });

export async function finish() {
  await browser.close();
  rmSync(folder, { recursive: true });
}

export function write(name, text) {
  writeFileSync(join(folder, name), text);
  return name;
}

let pages = 0;

/** Runs `limpide explain`, and `look` on its page, which must log nothing and ask for nothing. */
export async function explore(words, look, status = 0) {
  const path = join(folder, `${++pages}.html`);
  const outcome = spawnSync(limpide, ["explain", "-o", path, ...words], { cwd: folder, encoding: "utf8", input: "" });
  assert.equal(outcome.status, status, outcome.stderr);
  const [page, address, complaints] = [await browser.newPage(), pathToFileURL(path).href, []];
  page.on("console", (message) => complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.stack));
  page.on("request", (it) => it.url().startsWith("data:") || it.url() === address || complaints.push(it.url()));
  const settle = () => page.waitForFunction(() => document.body.ariaBusy === "false", null, { polling: 5 });
  const press = async (locator) => {
    await locator.dispatchEvent("click");
    await settle();
  };
  const view = async (fragment) => {
    await page.goto("about:blank");
    await page.goto(`${address}#${fragment}`);
    await settle();
  };
  try {
    await view("");
    await look({ page, view, press, settle, text: (selector) => page.locator(selector).first().innerText() });
  } finally {
    await page.close();
    assert.deepEqual(complaints, []);
  }
}
