import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { example, explore, finish, folder, limpide, write } from "./browser.js";

after(finish);

/** Goes to the end of a stepper and back, and checks that each step looks the same both ways. */
async function replay({ page, text }) {
  await page.keyboard.press("Home");
  assert.match(await text(".count"), /^0 of/);
  const [forwards, backwards] = await page.evaluate(() => {
    const [, back, next] = document.querySelectorAll(".stepper button");
    const walk = (button) => {
      const seen = [document.querySelector(".pane").textContent];
      while (button.ariaDisabled !== "true") {
        button.click();
        seen.push(document.querySelector(".pane").textContent);
      }
      return seen;
    };
    return [walk(next), walk(back)];
  });
  assert.deepEqual(backwards.reverse(), forwards);
  await page.keyboard.press("ArrowRight");
  assert.match(await text(".count"), /^1 of/);
}

/** Visits every stage, in every version that it offers. Returns the stages, with a star after those that step. */
async function tour(it) {
  const { page, press } = it;
  const visited = [];
  for (const link of await page.locator(".pipeline a").all()) {
    await press(link);
    const id = await link.getAttribute("data-stage");
    const steps = (await page.locator(".stepper").count()) > 0;
    visited.push(steps ? `${id}*` : id);
    const look = async () => {
      assert(await page.locator(".pane :is(td, .node, summary, .note, h3)").count(), `${id} is empty`);
      if (steps) await replay(it);
    };
    await look();
    const choices = page.locator('.pane .choice button[aria-pressed="false"]');
    for (let index = 0; index < (await choices.count()); index++) {
      await press(choices.nth(index));
      await look();
      await press(choices.nth(index));
    }
  }
  return visited.join(" ");
}

const FROM_TAC =
  "tac quads triples dag deps cfg dominators loops liveness* reaching* available* ssa* passes* remarks ir " +
  "isel interference regalloc* frames memory stack asm targets run*";

for (const [name, stages] of [
  ["sieve.c", `tokens ast symbols ${FROM_TAC}`],
  ["static-links.mini", `tokens cst ast symbols ${FROM_TAC}`],
  ["gcd.tac", FROM_TAC],
]) {
  test(`every stage and stepper of ${name}`, () =>
    explore([example(name), "--trace"], async (it) => assert.equal(await tour(it), stages)));
}

test("every stage, method and stepper of a grammar", () =>
  explore([example("grammars/dangling-else.bnf"), "--parse", "if c then if c then other else other"], async (it) => {
    assert.equal(await tour(it), "verdict sets* automaton table conflicts parse*");
    await it.view("stage=table");
    assert.match(await it.text(".grid .conflict"), /s\d+ \/ r1/);
    await it.view("stage=parse&step=99");
    assert.match(await it.text(".caption"), /accepted/);
    await it.page.getByLabel("Method").selectOption("ll1");
    await it.settle();
    assert.equal(await tour(it), "verdict sets* automaton table conflicts parse*");
  }));

test("a grammar's error is shown in place", () => {
  const look = async ({ text }) => assert(await text('.source tr[data-line="2"] .annotation.error'));
  return explore([write("wrong.bnf", "S -> a T\nT -> b -> c\n")], look, 1);
});

test("the user's text stays text", () => {
  const line = `const char *f(int é) { return é ? "</script><img src=x> \\"çà\\" &amp; '" : "<!--"; }`;
  return explore([write(`<b>"é.c`, `\ufeff${line}\r\n`)], async ({ page, text, view }) => {
    assert.equal(await page.title(), `<b>"é.c · limpide`);
    assert.equal(await text(".source td:last-child"), line);
    await page.locator(".source .word", { hasText: "?" }).hover();
    assert.match(await text(".pane .token.exact"), /^\?/);
    await view("stage=ast");
    assert.match(await page.locator(".sheet").textContent(), /<\/script><img src=x>/);
    assert.equal(await page.locator("img").count(), 0);
  });
});

test("a line lights its code, through inlining, and the address keeps the view", () =>
  explore([example("sieve.c")], async ({ page, view, text, settle }) => {
    await view("stage=ir&beside=asm");
    await page.locator('.source tr[data-line="10"] td').first().hover();
    assert.match((await page.locator(".pane tr.on-line").allInnerTexts()).join(), /store.*is_composite\[multiple\]/s);
    assert.match(await text(".source .through"), /strike_multiples\(n\)/);
    await page.locator('.source tr[data-line="18"] td').first().click();
    assert(await page.locator('.pane tr.through[data-line="10"]').count());
    await page.waitForURL(/line=18/);
    await page.reload();
    await settle();
    assert.match(await text(".source tr.on-line"), /strike_multiples\(n\)/);
    assert.equal(await page.locator(".pane").count(), 2);
    await view("stage=asm&function=strike_multiples");
    assert.match(await text(".pane .note"), /inlined into its callers/);
  }));

test("a run shows static links, and callers as they are now", () =>
  explore([example("static-links.mini"), "--trace"], async ({ page, view, text }) => {
    await view("stage=run&step=5");
    assert.match(await text(".caption"), /add\(k = 3\) is called/);
    assert.match(await text(".record:has-text('← static link')"), /sum_to.*total = 3/s);
    await page.keyboard.press("End");
    assert.equal(await text(".output"), "6\n");
  }));

test("an endless run is cut short", () =>
  explore(["--trace", "-e", "void f() {} while (true) f();"], async ({ view, text }) => {
    await view("stage=run&step=9999");
    assert.match(await text(".caption"), /limit of 2000 calls and returns/);
  }));

test("an error is shown in place, with the stages before it", () => {
  const look = async ({ page, view, text }) => {
    assert.match(await text('.source tr[data-line="2"] .annotation.error'), /expected/);
    assert.equal(await page.locator(".pane .token").count(), 10);
    await view("stage=asm");
    assert.match(await text(".pane .note"), /stopped before this stage/);
  };
  return explore([write("wrong.c", "int f(void) {\n  return 1 +;\n")], look, 1);
});

test("a large graph is summarized, and can be moved", () => {
  const tests = Array.from({ length: 150 }, (_, index) => `if (g(${index})) g(0);`).join("\n");
  return explore([write("large.c", `int g(int); void f(void) {\n${tests}\n}`), "-O0"], async ({ page, view, text }) => {
    await view("stage=cfg");
    assert.match(await text(".figure .note"), /Too large to read.*only the 120/);
    assert.equal(await page.locator(".node").count(), 120);
    const before = await page.locator(".sheet").boundingBox();
    await page.locator(".canvas").dragTo(page.locator(".legend"), { steps: 10 });
    assert.notEqual((await page.locator(".sheet").boundingBox()).y, before.y);
    await page.getByTitle("Zoom in").click();
    assert((await page.locator(".sheet").boundingBox()).width > before.width);
  });
});

test("--watch writes the page again when a header changes", async () => {
  write("watched.h", "int one;\n");
  const child = spawn(limpide, ["explain", "--watch", write("watched.c", '#include "watched.h"\n')], { cwd: folder });
  const written = async () => {
    await once(child.stderr, "data");
    return readFileSync(join(folder, "watched.html"), "utf8");
  };
  try {
    const first = await written();
    write("watched.h", "int two;\n");
    assert.notEqual(await written(), first);
  } finally {
    child.kill();
  }
});

test("--open hands the page to the browser", () => {
  const BROWSER = join(folder, write("browser", '#!/bin/sh\necho "opened $1" >&2\n'));
  chmodSync(BROWSER, 0o755);
  const settings = { cwd: folder, encoding: "utf8", env: { ...process.env, BROWSER } };
  const { stderr } = spawnSync(limpide, ["explain", "--open", "-e", "x = 1"], settings);
  assert.match(stderr, /opened \/.*\/a\.html/);
});
