// A grammar's automaton, table and conflicts.

import assert from "node:assert/strict";
import { test } from "node:test";
import { example, explore, write } from "./browser.js";
import { tour } from "./tour.js";

test("every stage, method and stepper of a grammar", () =>
  explore([example("grammars/dangling-else.bnf"), "--parse", "if c then if c then other else other"], async (it) => {
    assert.equal(await tour(it), "verdict sets* automaton table conflicts parse* derivation* trees");
    await it.view("stage=table");
    assert.match(await it.text(".grid .conflict"), /s\d+ \/ r1/);
    await it.view("stage=parse&step=99");
    assert.match(await it.text(".caption"), /accepted/);
    await it.choose("Method", "earley");
    assert.equal(await tour(it), "verdict sets* automaton table conflicts parse* derivation* trees");
    await it.choose("Method", "ll1");
    assert.equal(await tour(it), "verdict sets* automaton table conflicts parse* derivation trees");
  }));

test("a grammar's error is shown in place", () => {
  const look = async ({ text }) => assert(await text('.source tr[data-line="2"] .annotation.error'));
  return explore([write("wrong.bnf", "S -> a T\nT -> b -> c\n")], look, 1);
});

test("the automaton of expressions opens whole, and legibly", () =>
  explore([example("grammars/expr.bnf")], async ({ page, view, count, isInView, labelSize }) => {
    await view("stage=automaton");
    assert.equal(await count(".node"), 12);
    assert(await isInView(".sheet"));
    assert((await labelSize()) >= 10);
    assert((await page.locator(".source").boundingBox()).width < 250);
  }));

/** Each of 25 statements has a dangling else of its own. The first has a conflict that is no ambiguity. */
function manyConflicts() {
  const numbers = Array.from({ length: 25 }, (_, index) => index + 1);
  const start = `S -> A x y | B x z | ${numbers.map((it) => `S${it}`).join(" | ")}\nA -> a\nB -> a\n`;
  const statements = numbers.map((it) => `S${it} -> if${it} S${it} | if${it} S${it} else${it} S${it} | do${it}\n`);
  return write("many.bnf", start + statements.join(""));
}

test("a grammar with many conflicts", (context) =>
  explore([manyConflicts()], async ({ page, view, press, key, text, texts, count, isInView }) => {
    await context.test("lists all their rows", async () => {
      await view("stage=table");
      assert.match(await text(".rows"), /26 conflicts, in 26 rows/);
      assert.equal(await count(".rows a"), 26);
    });

    await context.test("links a row, its conflict and its state", async () => {
      await view("stage=table");
      const state = (await texts(".rows a")).at(-1);
      await press(".rows a:last-child");
      assert.equal(await text(".grid tr.current td"), state);
      assert(await isInView(".consulted"));
      await press(".consulted a");
      assert.match(await text(".conflict-detail h3"), new RegExp(`in state ${state} on else25`));
      await press(page.getByRole("link", { name: `state ${state}`, exact: true }));
      assert.match(await text(".one-state"), /S25 -> if25 S25 • else25 S25/);
      await press(page.getByRole("link", { name: `row ${state} of the table` }));
      assert(await isInView(".grid tr.current td"));
    });

    await context.test("finds a state by its number", async () => {
      await view("stage=automaton");
      await page.getByLabel("Go to state").fill("130");
      await key("Enter");
      assert.equal(await text(".one-state > :nth-child(2) th"), "state 130");
      await press(page.getByRole("button", { name: /^All/ }));
      assert.match(await text("tr.current"), /^state 130 /);
      assert(await isInView("tr.current"));
    });

    await context.test("shows each with its own trees, or none", async () => {
      await view("stage=conflicts");
      assert.match(await text(".conflict-detail"), /reduce\/reduce.*A -> a •/s);
      assert.equal(await count(".canvas"), 0);
      await press(page.getByRole("link", { name: /on else22$/ }));
      assert.match(await text(".facts"), /else22/);
      for (const tree of await texts(".canvas")) assert.match(tree, /else22/);
      await view("stage=conflicts&block=2");
      assert.match(await text(".facts"), /else3/);
      assert.equal(await count('.canvas:has-text("else3")'), 2);
    });
  }));

test("the advice to explain more conflicts can be followed", async () => {
  const grammar = write("sums.bnf", "E -> E + E | E * E | n\n");
  const last = async ({ view, press, text }) => {
    await view("stage=conflicts");
    await press(".with-timeline tr:last-child a");
    return text(".conflict-detail");
  };
  await explore([grammar, "--explain", "1"], async (it) => assert.match(await last(it), /with --explain 4\./));
  await explore([grammar, "--explain", "4"], async (it) => assert.match(await last(it), /ambiguous/));
});
