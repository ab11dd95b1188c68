// Serves the built site from a folder of a server on this machine, and opens it in the browsers that are on PATH.

import assert from "node:assert/strict";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { delimiter, extname, join } from "node:path";
import { after, before } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { deflateSync } from "node:zlib";
import puppeteer from "puppeteer-core";

/** In milliseconds. Only a test that fails waits so long. */
const PATIENCE = Number(process.env.PATIENCE ?? 60_000);
const FOLDER = "/courses/compilers/";
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };

export const root = fileURLToPath(new URL("../../../..", import.meta.url));
export const site = join(root, "target/playground-site");
export const BROWSERS = (process.env.BROWSERS ?? "chromium firefox-esr").split(" ");

/** `changes` gives other contents for some files. */
export async function serve(changes = {}) {
  const sent = [];
  const server = createServer((request, response) => {
    const name = request.url.replace(FOLDER, "").replace(/^$/, "index.html");
    const path = join(site, name);
    const changed = changes[name.split("/").at(-1)];
    if (!request.url.startsWith(FOLDER) || !(changed || existsSync(path))) return response.writeHead(404).end();
    const headers = { "Content-Type": TYPES[extname(name)] ?? "application/octet-stream", ETag: '"1"' };
    if (request.headers["if-none-match"]) return response.writeHead(304, headers).end();
    const body = changed ?? readFileSync(path);
    sent.push(body);
    response.writeHead(200, headers).end(body);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  function stop() {
    server.close();
    server.closeAllConnections();
  }
  return { home: `http://127.0.0.1:${server.address().port}${FOLDER}`, changes, sent, stop };
}

export async function launch(name) {
  const executablePath = process.env.PATH.split(delimiter)
    .map((it) => join(it, name))
    .find(existsSync);
  assert(executablePath, `${name} is not on PATH`);
  const downloads = mkdtempSync(join(tmpdir(), "limpide-playground-"));
  const forFirefox = {
    browser: "firefox",
    extraPrefsFirefox: { "browser.download.folderList": 2, "browser.download.dir": downloads },
  };
  // Chromium does not start as root with its sandbox.
  const unconfined = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
  const forChromium = {
    args: ["--disable-gpu", "--disable-quic", "--disable-component-update", ...unconfined],
    downloadBehavior: { policy: "allow", downloadPath: downloads },
  };
  const browser = await puppeteer.launch({ executablePath, ...(name === "chromium" ? forChromium : forFirefox) });
  async function close() {
    await browser.close();
    rmSync(downloads, { recursive: true });
  }
  return { browser, downloads, close };
}

/** A server and a browser, which are filled in before the suite's first test and stopped after its last. */
export function forThisSuite(name) {
  const server = {};
  const browser = {};
  before(async () => {
    Object.assign(server, await serve());
    Object.assign(browser, await launch(name));
  });
  after(async () => {
    await browser.close();
    server.stop();
  });
  return { server, browser };
}

/** A link's fragment, made by the format that the manual gives and not by the site's code. */
export function fragment({ text, ...settings }) {
  return `#${new URLSearchParams({ v: "1", ...settings, text: deflateSync(text).toString("base64url") })}`;
}

/** Opens a tab at the size of a projector, and runs `look` on it. It must log nothing, and ask no other host. */
export async function visit({ browser, downloads }, address, look) {
  const page = await browser.newPage();
  await page.setViewport({ width: 1280, height: 720 });
  page.setDefaultTimeout(PATIENCE);
  const complaints = [];
  const home = new URL(".", address).href;
  page.on("console", (message) => complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.stack));
  page.on("request", (it) => {
    const isOwn = [home, "data:", "blob:"].some((start) => it.url().startsWith(start));
    if (!isOwn) complaints.push(it.url());
  });
  const until = (test, ...values) => page.waitForFunction(test, { polling: 10 }, ...values);
  const texts = (selector) => page.$$eval(selector, (all) => all.map((it) => it.textContent));
  const tools = {
    page,
    until,
    texts,
    text: async (selector) => (await texts(selector)).join("\n"),
    /** Waits for the compiler and the views, and tells whether the text is "current" or "broken". */
    async settle() {
      await until(() => document.body.ariaBusy === "false" && document.body.dataset.state !== "compiling");
      return page.evaluate(() => document.body.dataset.state);
    },
    /** Clicks the button or link whose text starts so. */
    async press(label) {
      const find = (label) => {
        const within = document.querySelector("dialog[open]") ?? document;
        return [...within.querySelectorAll("button"), ...within.querySelectorAll("a")].find((it) =>
          it.textContent.startsWith(label),
        );
      };
      await (await until(find, label)).click();
      return tools.settle();
    },
    async key(...names) {
      for (const name of names.slice(0, -1)) await page.keyboard.down(name);
      await page.keyboard.press(names.at(-1));
      for (const name of names.slice(0, -1)) await page.keyboard.up(name);
    },
    /** Types at the end of the editor's text. */
    async type(text) {
      await page.focus(".cm-content");
      await tools.key("Control", "End");
      await page.keyboard.type(text);
      await until((end) => document.querySelector(".cm-content").textContent.endsWith(end), text.split("\n").at(-1));
      return tools.settle();
    },
    async erase(count) {
      for (let left = count; left > 0; left--) await page.keyboard.press("Backspace");
      return tools.settle();
    },
    /** Replaces the editor's text. */
    async paste(text) {
      await page.focus(".cm-content");
      await tools.key("Control", "a");
      await page.evaluate((text) => {
        const clipboardData = { getData: () => text };
        const event = Object.assign(new Event("paste", { bubbles: true, cancelable: true }), { clipboardData });
        document.querySelector(".cm-content").dispatchEvent(event);
      }, text);
      return tools.settle();
    },
    source: async () => (await page.$$eval(".cm-line", (all) => all.map((it) => it.textContent))).join("\n"),
    async choose(label, value) {
      await (await page.$(`::-p-xpath(//label[starts-with(., "${label}")]/select)`)).select(value);
      return tools.settle();
    },
    /** Replaces the text of a field. */
    async fill(selector, text) {
      await page.focus(selector);
      await tools.key("Control", "a");
      await page.keyboard.press("Backspace");
      await page.keyboard.type(text);
      return tools.settle();
    },
    /** Follows a link in this tab. */
    async follow(link) {
      await page.evaluate((link) => {
        document.body.dataset.state = "compiling";
        location.assign(link);
      }, link);
      return tools.settle();
    },
    async reload() {
      await page.reload();
      return tools.settle();
    },
    async share() {
      await tools.press("Share");
      await page.waitForSelector("dialog[open] input");
      const [link, frame] = await page.$$eval("dialog input", (all) => all.map((it) => it.value));
      await tools.press("Close");
      return { link, frame };
    },
    /** The text of a file that the browser is saving. */
    async downloaded(name) {
      const isDone = () => readdirSync(downloads).join() === name && readFileSync(join(downloads, name)).length > 0;
      for (let waited = 0; !isDone(); waited += 50) {
        assert(waited < PATIENCE, `${name} did not come, but ${readdirSync(downloads)}`);
        await sleep(50);
      }
      const text = readFileSync(join(downloads, name), "utf8");
      rmSync(join(downloads, name));
      return text;
    },
  };
  try {
    await page.goto(address);
    await tools.settle();
    await look(tools);
  } finally {
    await page.close();
    assert.deepEqual(complaints, []);
  }
}
