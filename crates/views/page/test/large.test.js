// Finding one's way in a large file.

import assert from "node:assert/strict";
import { test } from "node:test";
import { explore, sourceLine, write } from "./browser.js";

const tests = Array.from({ length: 400 }, (_, index) => (index < 280 ? "" : `if (g(${index})) g(0);`)).join("\n");
/** Past the empty ones, line N holds `g(N - 3)`. */
const PROGRAM = `int g(int); int main(void) { return 0; }\nvoid f(void) {\n${tests}\n}`;

test("a large file", (context) =>
  explore([write("large.c", PROGRAM), "-O0"], async ({ page, view, press, key, text, count, isInView }) => {
    await context.test("can be searched, also where its rows are not made yet", async () => {
      await view("stage=tac");
      await key("/");
      await page.keyboard.type("G(39");
      assert.equal(await text(".matches"), "1 of 10");
      for (const name of ["Enter", "Enter", "Enter"]) await key(name);
      assert.match(await text(".source tr.on-line"), /g\(392\)/);
      assert(await isInView(".source tr.on-line"));
      assert.match(await text(".pane tr.on-line"), /g\(392\)/);
    });

    await context.test("opens its outline at the pinned line", async () => {
      await view("stage=ast&function=f&mode=outline&line=380");
      assert(await isInView(".label.on-line"));
      assert.match(await text(".outline-tree"), /\b377\b/);
      await press(sourceLine(370));
      assert.match(await text(".outline-tree"), /\b367\b/);
    });

    await context.test("draws the part of its graph around the pinned line", async () => {
      await view("stage=cfg&function=f&line=380");
      assert.match(await text(".figure .note"), /Too large to read whole: these are 40 of \d+ nodes/);
      assert(await isInView('.sheet .on-line:has-text("g(377)")'));
      await press(sourceLine(300));
      assert(await isInView('.sheet .on-line:has-text("g(297)")'));
      assert.equal(await count('.node:has-text("g(377)")'), 0);
      const stub = await page.locator(".stub").last().getAttribute("data-id");
      await press(`.node[data-id="${stub}"]`);
      assert(await isInView(`.node:not(.stub)[data-id="${stub}"]`));
    });

    await context.test("has drawings that can be moved", async () => {
      await view("stage=cfg&function=f");
      const before = await page.locator(".sheet").boundingBox();
      await page.locator(".canvas").dragTo(page.locator(".legend"), { steps: 10 });
      assert.notEqual((await page.locator(".sheet").boundingBox()).y, before.y);
      await page.getByTitle("Zoom in").click();
      assert((await page.locator(".sheet").boundingBox()).width > before.width);
    });
  }));
