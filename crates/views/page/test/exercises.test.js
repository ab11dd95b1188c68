// The versions of the stages that a textbook's exercises ask for.

import assert from "node:assert/strict";
import { test } from "node:test";
import { explore, write } from "./browser.js";

const PROGRAM = `a = 1
b = a
unused:
if b < n goto done
c = b + n
b = c
done:
d = b + a
`;
const program = () => write("exercise.tac", PROGRAM);

test("a switch shows the stages as written, and holds from one to the next", () =>
  explore(
    [program(), "--live-out", "d", "--registers", "3"],
    async ({ page, view, press, key, text, texts, count }) => {
      await view("stage=cfg");
      const compiled = await count(".node");
      await press(page.getByRole("button", { name: "As written" }));
      assert.equal(await count(".node"), compiled - 1);
      await press('[data-stage="ssa"]');
      assert.match(await text(".pane .code"), /a\.1 = 1.*b\.1 = a\.1.*b\.3 = phi\(.*b\.1.*b\.2/s);
      await press('[data-stage="interference"]');
      assert.deepEqual(await texts(".node"), ["a", "b", "c", "d", "n"]);
      assert.match(await text(".pane h3"), /^5 variables/);
      assert.equal(await count('.edge.move[data-from="c"][data-to="b"]'), 1);
      await press('[data-stage="regalloc"]');
      assert((await texts(".node text:last-of-type")).every((it) => /^R[123]$/.test(it)));
      await key("Home");
      await key("ArrowRight");
      assert.match(await text(".caption"), /^(coalesce|keep copy) /);
      assert.equal(await count(".node.partner"), 2);
    },
  ));

test("--as-written opens them so, unless the address says otherwise", () =>
  explore([program(), "--as-written"], async ({ view, text }) => {
    await view("stage=liveness");
    assert.equal(await text('.pane header [aria-pressed="true"]'), "As written");
    await view("stage=liveness&code=written");
    assert.equal(await text('.pane header [aria-pressed="true"]'), "Before the passes");
  }));

test("dominators and post-dominators are found step by step", () => {
  const diamond = "top: if n goto right\nleft: x = 1\ngoto join\nright: x = 2\njoin: y = x\n";
  return explore([write("diamond.tac", diamond), "--as-written"], async ({ page, view, key }) => {
    const row = (label) => page.locator(`.pane tr:has(td:first-child:text-is("${label}")) td`).allTextContents();
    await view("stage=dominators");
    assert.deepEqual(await row("join"), ["join", "top", "–"]);
    await key("ArrowLeft");
    assert.deepEqual(await row("join"), ["join", "{top, join}"]);
    await view("stage=postdominators");
    assert.deepEqual(await row("left"), ["left", "join", "top"]);
    await key("ArrowLeft");
    assert.deepEqual(await row("left"), ["left", "{left, join}"]);
  });
});
