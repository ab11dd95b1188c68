// A visit from start to end, for each kind of text and in each browser.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { examples } from "../examples.js";
import { BROWSERS, forThisSuite, visit } from "./browser.js";

/**
 * `added` is typed at the end, and `stage` then shows `shown`. `fault` breaks the text. After `input` has been given,
 * Run shows `result`.
 */
const KINDS = [
  {
    example: "A first look",
    added: "__attribute__((constructor)) void echo(void) { putchar(getchar()); }",
    stage: "Symbols",
    shown: /echo/,
    fault: " int",
    input: "!",
    result: /!12\n/,
  },
  {
    example: "18. Running",
    added: "int twice = 2 * steps; print(twice);",
    stage: "Symbols",
    shown: /twice/,
    fault: " )",
    input: "4",
    result: /2 steps\n4\n/,
  },
  {
    example: "11. Basic blocks",
    added: "unused = 4711",
    stage: "Three-address",
    shown: /4711/,
    fault: " +",
    input: "",
    result: /285/,
  },
  {
    example: "6. Bottom-up",
    added: "F -> number",
    stage: "FIRST and FOLLOW",
    shown: /number/,
    fault: " ->",
    input: "number * id",
    result: /accept/i,
  },
  {
    example: "2. Scanning",
    added: "ARROW ~>",
    stage: "Minimal DFA",
    shown: /ARROW/,
    fault: "(",
    input: "a ~> b",
    result: /ARROW/,
  },
  {
    example: "1. Regular",
    added: "z",
    stage: "NFA",
    shown: /\nz\n/,
    fault: "(",
    input: "babbz",
    result: /matches/,
  },
];

for (const name of BROWSERS) {
  describe(name, () => {
    const { server, browser } = forThisSuite(name);

    test("a first visit opens on a working example, and the gallery goes on from it", () =>
      visit(browser, server.home, async ({ press, settle, text, texts }) => {
        assert.match(await text(".pane svg"), /rest = a % b/);
        for (const { title, work } of examples.slice(1)) {
          assert.equal(await press("Next example"), "current", title);
          assert.equal(await text(".task p"), work.note);
          assert.deepEqual(await texts(".pane > pre.note:not(:empty), .editor .annotation"), [], title);
        }
        assert.equal(await settle(), "current");
      }));

    for (const kind of KINDS) {
      test(`${kind.example}: type, break, mend, step, run, share and reload`, () =>
        visit(browser, server.home, async (tools) => {
          const { page, press, text, type } = tools;
          await press("Examples");
          await press(kind.example);
          await press(kind.stage);
          assert.doesNotMatch(await text(".panes"), kind.shown);
          assert.equal(await type(kind.added), "current");
          assert.match(await text(".panes"), kind.shown);
          assert.equal(await text(".pane h2"), kind.stage);

          assert.equal(await type(kind.fault), "broken");
          assert.match(await text(".editor .annotation"), /^error: /);
          assert.match(await text(".trouble"), /This view is old/);
          assert.match(await text(".panes.old"), kind.shown);
          assert.equal(await tools.erase(kind.fault.length), "current");
          assert.equal(await text(".annotation.error, .old, .trouble p"), "");

          await tools.fill("[name=input]", kind.input);
          await press("Step");
          const [step] = (await text(".count")).match(/^\d+/);
          await tools.key("ArrowRight");
          const place = new RegExp(`^${Number(step) + 1} of`);
          assert.match(await text(".count"), place);
          // Another text keeps the stage and the step.
          await type(kind.added === "z" ? "?" : "\n");
          assert.match(await text(".count"), place);
          await press("Run");
          assert.match(await text(".panes"), kind.result);

          async function assertWhole(tab) {
            assert.match(await tab.text(".panes"), kind.result);
            // The editor makes only the lines that are in view.
            await tab.type("");
            await tab.until((added) => document.querySelector(".cm-content").textContent.includes(added), kind.added);
          }
          const { link } = await tools.share();
          await tools.reload();
          await assertWhole(tools);

          // Someone else has only the link.
          await page.evaluate(() => localStorage.clear());
          await visit(browser, link, assertWhole);
        }));
    }
  });
}
