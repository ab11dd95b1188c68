// The pages of a regular expression and of token rules.

import assert from "node:assert/strict";
import { test } from "node:test";
import { explore, write } from "./browser.js";
import { tour } from "./tour.js";

test("a pattern's three automata, step by step, and a word's way through them", () =>
  explore(["--regex", "(a|b)*abb", "--match", "abb"], async (it) => {
    const { view, text, texts, isInView } = it;
    const active = async () => (await texts(".node.active")).map(Number).sort((one, other) => one - other);
    assert.equal(await tour(it), "nfa* dfa* min* match*");
    await view("stage=nfa&step=3");
    assert.match(await text(".caption"), /union .*a\|b.* from state 1 to state 6/);
    assert.deepEqual(await active(), [1, 2, 3, 4, 5, 6]);
    assert(await isInView(".sheet"));
    await view("stage=dfa&step=1");
    assert.match(await text(".caption"), /on a, the NFA moves to \{3, 8\}.* new state 1/);
    assert.deepEqual(await active(), [1, 2, 3, 4, 6, 7, 8]);
    await view("stage=min&step=0");
    assert.match(await text("tr.current"), /\{0, 1, 2, 3\} \{4\}/);
    await view("stage=match&mode=nfa&step=3");
    assert.deepEqual(await active(), [1, 2, 4, 5, 6, 7, 10]);
    assert.match(await text(".caption"), /The word matches/);
  }));

test("a pattern's error is shown in place", () => {
  const look = async ({ text }) => assert(await text('.source tr[data-line="1"] .annotation.error'));
  return explore(["--regex", "(a|b"], look, 1);
});

test("a scanner reads ahead, and backs up", () => {
  const rules = write("numbers.tokens", "REAL [0-9]+\\.[0-9]+\nINT [0-9]+\nDOTS \\.\\.\n");
  return explore([rules, "--parse", "1..2"], async (it) => {
    assert.equal(await tour(it), "nfa* dfa* min* scan*");
    await it.view("stage=scan&step=2");
    assert.match(await it.text(".caption"), /gives back 1 character.*longest match is 1, .*INT/);
    await it.key("End");
    assert.deepEqual(await it.texts(".pane td:nth-child(2)"), ["INT", "DOTS", "INT"]);
  });
});
