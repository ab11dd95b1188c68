// Writes pages with the limpide that LIMPIDE names, and opens them in the Chromium that is on PATH.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** In milliseconds. Only a test that fails waits so long. */
const PATIENCE = 60_000;

const root = fileURLToPath(new URL("../../../..", import.meta.url));
export const limpide = resolve(root, process.env.LIMPIDE ?? "target/debug/limpide");
export const folder = mkdtempSync(join(tmpdir(), "limpide-page-"));
export const example = (name) => join(root, "examples", name);

const executablePath = process.env.PATH.split(delimiter)
  .map((it) => join(it, "chromium"))
  .find(existsSync);
assert(executablePath, "chromium is not on PATH");
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });

after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

export function write(name, text) {
  writeFileSync(join(folder, name), text);
  return name;
}

/** The selector of a line's number in the source. */
export const sourceLine = (line) => `.source tr[data-line="${line}"] td`;

let pages = 0;

/** Runs `limpide explain`, and `look` on its page. */
export function explore(words, look, status = 0) {
  const path = join(folder, `${++pages}.html`);
  const outcome = spawnSync(limpide, ["explain", "-o", path, ...words], { cwd: folder, encoding: "utf8", input: "" });
  assert.equal(outcome.status, status, outcome.stderr);
  return visit(path, look);
}

/** The share of an element that shows within all that clips it. This runs in the browser. */
function shownShare(element) {
  const own = element.getBoundingClientRect();
  let { left, top, right, bottom } = own;
  for (let outer = element.parentElement; outer; outer = outer.parentElement) {
    if (!outer.matches(".scroller, .canvas, .elsewhere, body")) continue;
    const frame = outer.getBoundingClientRect();
    left = Math.max(left, frame.left);
    top = Math.max(top, frame.top);
    right = Math.min(right, frame.right);
    bottom = Math.min(bottom, frame.bottom);
  }
  return (Math.max(right - left, 0) * Math.max(bottom - top, 0)) / (own.width * own.height);
}

/** Opens a page at the size of a projector, and runs `look` on it. The page must log nothing and ask for nothing. */
export async function visit(path, look) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
  page.setDefaultTimeout(PATIENCE);
  const address = pathToFileURL(path).href;
  const complaints = [];
  page.on("console", (message) => complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.stack));
  page.on("request", (it) => it.url().startsWith("data:") || it.url() === address || complaints.push(it.url()));
  const settle = () => page.waitForFunction(() => document.body.ariaBusy === "false", null, { polling: 5 });
  const first = (selector) => (typeof selector === "string" ? page.locator(selector) : selector).first();
  const tools = {
    page,
    settle,
    async press(selector) {
      await first(selector).dispatchEvent("click");
      await settle();
    },
    async key(name) {
      await page.keyboard.press(name);
      await settle();
    },
    /** Goes to an address as a link would, which is quicker than loading the page again. */
    async view(fragment) {
      await page.evaluate((hash) => {
        history.pushState(null, "", hash);
        dispatchEvent(new HashChangeEvent("hashchange"));
      }, `#${fragment}`);
      await settle();
    },
    /** Chooses from a drop-down list, which has the focus meanwhile, as with a mouse. */
    async choose(label, value) {
      await page.getByLabel(label).focus();
      await page.getByLabel(label).selectOption(value);
      await settle();
    },
    text: (selector) => first(selector).innerText(),
    texts: (selector) => page.locator(selector).allTextContents(),
    count: (selector) => page.locator(selector).count(),
    /** Waits for a frame, so that drawings have been fitted. */
    async isInView(selector) {
      await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
      return (await first(selector).evaluate(shownShare)) > 0.95;
    },
    /** The size in pixels that the text of the first drawing has on the screen. */
    labelSize: () =>
      first(".node text").evaluate((it) => Number.parseFloat(getComputedStyle(it).fontSize) * it.getScreenCTM().a),
  };
  try {
    await page.goto(address);
    await settle();
    await look(tools);
  } finally {
    await page.close();
    assert.deepEqual(complaints, []);
  }
}
