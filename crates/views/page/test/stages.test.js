// Every stage of a program, and those of the back end in particular.

import assert from "node:assert/strict";
import { test } from "node:test";
import { example, explore, write } from "./browser.js";
import { tour } from "./tour.js";

const FROM_TAC =
  "tac quads triples dag deps cfg dominators* postdominators* loops liveness* reaching* available* lcm* " +
  "ssa* passes* remarks ir isel interference regalloc* frames memory stack asm targets run*";

for (const [name, stages] of [
  ["sieve.c", `tokens ast symbols ${FROM_TAC}`],
  ["static-links.mini", `tokens cst ast symbols ${FROM_TAC}`],
  ["gcd.tac", FROM_TAC],
]) {
  test(`every stage and stepper of ${name}`, () =>
    explore([example(name), "--trace"], async (it) => assert.equal(await tour(it), stages)));
}

test("a colouring names only what it draws, legibly, and gives a web one cost", () =>
  explore(
    [example("pressure.c"), "--registers", "3"],
    async ({ page, view, key, text, texts, isInView, labelSize }) => {
      await view("stage=regalloc&function=mix&step=0");
      assert(await isInView(".ring"));
      assert((await labelSize()) >= 12);
      const drawn = await texts(".node text:first-of-type");
      const last = Number(await page.getByLabel("Step").getAttribute("max"));
      let costs = 0;
      for (let step = 1; step < last; step++) {
        await key("ArrowRight");
        const caption = await text(".caption");
        const [, web] = caption.match(/(\S+):/);
        assert(drawn.includes(web), caption);
        const cost = caption.match(/cost ([\d.]*\d)/)?.[1];
        if (!cost) continue;
        assert.equal((await texts("tr.current td"))[3], cost, caption);
        costs++;
      }
      assert(costs > 0);
    },
  ));

test("a web that has no room in the ring is drawn for its step", () => {
  const names = Array.from({ length: 50 }, (_, index) => `v${index}`);
  const loads = names.map((it) => `int ${it} = *p;`).join("\n");
  const program = `void f(volatile int *p) {\n${loads}\n${names.map((it) => `*p = ${it};`).join("\n")}\n}`;
  return explore([write("crowd.c", program)], async ({ page, view, isInView, labelSize }) => {
    await view("stage=regalloc&step=1");
    assert(await isInView(".ring"));
    assert((await labelSize()) >= 11);
    const undrawn = await page.evaluate(() => {
      const [, , next] = document.querySelectorAll(".stepper button");
      const captions = [];
      for (; next.ariaDisabled !== "true"; next.click()) {
        const caption = document.querySelector(".caption").textContent;
        if (!caption.includes(` ${document.querySelector(".node.current")?.dataset.id}:`)) captions.push(caption);
      }
      return captions;
    });
    assert.deepEqual(undrawn, []);
  });
});

test("--registers holds for both native targets", () =>
  explore([example("pressure.c"), "--registers", "3"], async ({ view, texts }) => {
    await view("stage=targets&function=mix");
    const [x86, arm] = await texts(".targets .column");
    assert.match(x86, /\(%rsp\)/);
    assert.match(arm, /ldr w\d+, \[sp/);
  }));

test("deeply nested WebAssembly stays in its column", () => {
  const cases = Array.from({ length: 30 }, (_, index) => `case ${index}: g(x * ${index}); g(x); break;`).join("\n");
  const program = write("switch.c", `void g(int); void f(int x) { switch (x) {\n${cases}\n} }`);
  return explore([program], async ({ page, view, texts }) => {
    await view("stage=targets");
    const lines = await texts(".targets .column:last-child td");
    assert(lines.filter((it) => /^ *block/.test(it)).length >= 30);
    assert(lines.every((it) => it.search(/\S/) < 10));
    const scroller = page.locator(".targets .column:last-child .scroller").last();
    assert(await scroller.evaluate((it) => it.scrollWidth <= it.clientWidth));
  });
});

test("frames name only what the source declares", async () => {
  const made = /\b[ts]\d+\b|\w\.\d|wide|static_link/;
  await explore([example("records.c"), "-O0"], async ({ view, text }) => {
    await view("stage=frames&function=minus");
    assert.match(await text(".pane .scroller"), /part of a in xmm0.*a temporary/s);
    assert.doesNotMatch(await text(".pane .scroller"), made);
  });
  await explore([example("sort.mini")], async ({ view, text }) => {
    for (const name of ["sort", "main"]) {
      await view(`stage=frames&function=${name}`);
      assert.match(await text(".pane .scroller"), /\bi in r/);
      assert.doesNotMatch(await text(".pane .scroller"), made);
    }
  });
});
