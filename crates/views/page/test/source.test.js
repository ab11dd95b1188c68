// The source pane: lighting, choosing functions, and diagnostics.

import assert from "node:assert/strict";
import { test } from "node:test";
import { example, explore, sourceLine, write } from "./browser.js";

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

test("a click in an inlined helper chooses it, unless the code in view holds it", () =>
  explore([example("sieve.c")], async ({ page, view, press, text }) => {
    for (const [stage, line, name] of [
      ["tac", 10, "strike_multiples"],
      ["cfg", 10, "strike_multiples"],
      ["cfg&code=optimized", 10, "main"],
      ["asm", 10, "main"],
    ]) {
      await view(`stage=${stage}`);
      await press(sourceLine(line));
      assert.equal(await page.getByLabel("Function").inputValue(), name, stage);
      assert(await page.locator(".pane .on-line").count(), stage);
    }
    await view("stage=tac&function=strike_multiples");
    await press(sourceLine(19));
    assert.match(await text(".pane tr.label"), /main/);
  }));

test("after a function is chosen, the arrow keys step", () =>
  explore([example("sieve.c")], async ({ page, view, choose, key, text }) => {
    await view("stage=liveness");
    await choose("Function", "strike_multiples");
    for (const name of ["Home", "ArrowRight", "ArrowDown", "ArrowUp", "ArrowRight", "ArrowLeft"]) await key(name);
    assert.equal(await page.getByLabel("Function").inputValue(), "strike_multiples");
    assert.match(await text(".count"), /^1 of/);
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

test("#line moves neither an error nor the code from its line", async () => {
  const marked = (body) => write("marked.c", `#line 100 "other.y"\nint f(int x) {\n  return ${body};\n}\n`);
  const error = async ({ text }) => assert.match(await text('.source tr[data-line="3"] .annotation.error'), /'y'/);
  await explore([marked("y")], error, 1);
  await explore([marked("x + 1")], async ({ view, text }) => {
    await view("stage=tac&line=3");
    assert.match(await text(".pane tr.on-line"), /x \+ 1/);
  });
});

for (const [kind, header] of [
  ["an error", "int a = b;\n"],
  ["an error of the preprocessor", "#error 'b' is missing\n"],
]) {
  test(`an error is in view beside ${kind} in a header`, () => {
    write("faulty.h", header);
    const look = async ({ press, text, isInView }) => {
      assert.match(await text('.source tr[data-line="faulty.h:1"] .annotation.error'), /'b'/);
      assert.match(await text(".elsewhere .error"), /both\.c:2: .*'d'/);
      assert(await isInView(".elsewhere .error"));
      await press(".elsewhere .error");
      assert.match(await text('.source tr[data-line="2"] .annotation.error'), /'d'/);
      assert.match(await text(".elsewhere .error"), /faulty\.h:1: /);
    };
    return explore([write("both.c", '#include "faulty.h"\nint c = d;\n')], look, 1);
  });
}
