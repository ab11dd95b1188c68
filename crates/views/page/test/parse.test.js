// A parse, its derivations and its trees.

import assert from "node:assert/strict";
import { test } from "node:test";
import { example, explore, write } from "./browser.js";

const EXPRESSIONS = example("grammars/expr.bnf");

test("the table lights the cell of each step, in the parse and beside it", () =>
  explore([EXPRESSIONS, "--parse", "id + id"], async ({ view, key, text, count }) => {
    for (const beside of ["", "&beside=table"]) {
      await view(`stage=parse${beside}`);
      assert.equal(await count(".grid"), 1);
      assert.equal(await text(".grid .consulted"), "s5");
      await key("ArrowRight");
      assert.equal(await text(".grid tr.current td"), "5");
      assert.equal(await text(".grid .consulted"), "r6");
      assert.equal(await text(".grid .next"), "3");
    }
    await view("stage=parse&step=1&beside=automaton");
    assert.equal(await count('.shows-cells .node.current[data-id="5"]'), 1);
  }));

test("an LL table lights its cell too", () =>
  explore([write("ll2.bnf", "S -> a b | a c\n"), "--parse", "a c", "--method", "ll2"], async ({ view, text }) => {
    await view("stage=parse");
    assert.equal(await text(".grid .consulted"), "S -> a c");
  }));

test("the end of a long parse is in view", () =>
  explore([EXPRESSIONS, "--parse", Array(15).fill("id").join(" + ")], async ({ view, key, text, isInView }) => {
    await view("stage=parse");
    await key("End");
    assert.match(await text(".trace tr:last-child td:last-child"), /accept/);
    assert(await isInView(".trace tbody:last-child tr:last-child"));
  }));

test("another method keeps the step, and leaves the arrow keys to it", () =>
  explore([EXPRESSIONS, "--parse", "id + id"], async ({ page, view, choose, key, text }) => {
    await view("stage=parse&step=4");
    await choose("Method", "slr");
    assert.match(await text(".count"), /^4 of/);
    await key("ArrowRight");
    assert.match(await text(".count"), /^5 of/);
    assert.equal(await page.getByLabel("Method").inputValue(), "slr");
  }));

/** Whether a caret stands under the first occurrence of a word in the line above it. */
function hasCaretUnder(text, word) {
  const lines = text.split("\n");
  const index = lines.findIndex((it) => /^[ |]*\^/.test(it));
  return index > 0 && lines[index].indexOf("^") === lines[index - 1].indexOf(word);
}

test("a syntax error has a caret", () => {
  const look = async ({ view, key, text, isInView }) => {
    await view("stage=parse");
    await key("End");
    assert(hasCaretUnder(await text(".complaint"), "*"));
    assert(await isInView(".complaint"));
  };
  return explore([EXPRESSIONS, "--parse", "id + * id"], look, 1);
});

test("a lexical error is told as one", () => {
  const look = async ({ view, text }) => {
    await view("stage=parse");
    assert.doesNotMatch(await text(".pane .note"), /No input/);
    assert(hasCaretUnder(await text(".pane .note"), "?"));
  };
  return explore([EXPRESSIONS, "--parse", "id ? id"], look, 1);
});

test("a sentence that only a conflict rejects is called a sentence", () => {
  const grammar = write("two.bnf", "S -> A x y | B x z\nA -> a\nB -> a\n");
  const look = async ({ view, text }) => {
    await view("stage=parse&step=99");
    assert.match(await text(".caption"), /is a sentence of the grammar: LALR\(1\) rejects it only .* conflict/);
    await view("stage=parse&step=99&method=earley");
    assert.match(await text(".caption"), /accepted/);
  };
  return explore([grammar, "--parse", "a x z"], look, 1);
});

test("Earley's chart, the trees of an ambiguous input, and their derivations", () => {
  const words = [write("sum.bnf", "E -> E + E | n\n"), "--parse", "n + n + n", "--method", "earley"];
  return explore(words, async ({ view, key, text, texts, count }) => {
    await view("stage=parse&step=3");
    assert.match(await text(".caption"), /^Scan.* E -> n • to set 1\./);
    await key("End");
    assert.equal(await count(".chart table"), 6);
    assert.match(await text(".caption"), /accepted.*2 trees/);
    await view("stage=trees");
    const [one, other] = await texts(".sheet");
    assert.notEqual(one, other);
    const forms = async (settings) => {
      await view(`stage=derivation&${settings}`);
      return (await texts(".trace td:nth-child(2)")).map((it) => it.trim()).join(" ⇒ ");
    };
    assert.deepEqual([await forms("tree=0"), await forms("tree=1")].sort(), [
      "E ⇒ E + E ⇒ E + E + E ⇒ n + E + E ⇒ n + n + E ⇒ n + n + n",
      "E ⇒ E + E ⇒ n + E ⇒ n + E + E ⇒ n + n + E ⇒ n + n + n",
    ]);
    assert.match(await forms("order=rightmost"), /E \+ n \+ n ⇒ n \+ n \+ n$/);
  });
});
