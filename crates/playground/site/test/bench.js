// How long a change to a program of 100 lines takes to show: from the key to the frame after the new view is drawn.

import { readFileSync } from "node:fs";
import { BROWSERS, fragment, launch, serve, visit } from "./browser.js";

const CHANGES = 15;
const text = readFileSync(new URL("words.c", import.meta.url), "utf8");

/** This runs in the browser. */
function startTiming() {
  window.timed = new Promise((resolve) => {
    let start;
    addEventListener("keydown", (event) => (start = event.timeStamp), { once: true, capture: true });
    new MutationObserver((_, observer) => {
      if (document.body.dataset.state !== "current") return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
    }).observe(document.body, { attributeFilter: ["data-state"] });
  });
}

const server = await serve();
for (const name of BROWSERS) {
  const browser = await launch(name);
  await visit(browser, server.home + fragment({ text, input: "to be or not to be" }), async (tools) => {
    const { page } = tools;
    console.log(`${name}: the median and the longest of ${CHANGES} changes, in milliseconds`);
    for (const stage of await page.$$eval(".pipeline a", (all) => all.map((it) => it.dataset.stage))) {
      await page.click(`[data-stage=${stage}]`);
      await tools.settle();
      await tools.type("");
      const times = [];
      for (let count = 0; count < CHANGES; count++) {
        await page.evaluate(startTiming);
        await page.keyboard.press(count % 2 ? "Backspace" : "Enter");
        times.push(await page.evaluate(() => window.timed));
      }
      times.sort((one, other) => one - other);
      const figures = [times[CHANGES >> 1], times.at(-1)].map((it) => it.toFixed(0).padStart(6));
      console.log(`  ${stage.padEnd(16)}${figures.join("")}`);
    }
  });
  await browser.close();
}
server.stop();
