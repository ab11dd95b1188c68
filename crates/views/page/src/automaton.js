// The automaton of LR items: drawn whole, a state at a time, or as a list.

import { Canvas, nodeOf } from "#canvas";
import { has, load } from "#data";
import { choice, counted, link, make, rowAt, scroller, table } from "#dom";
import { set } from "#flow";
import { finder, flagged } from "#grammar";
import { chosenCell, showsCells, stateFinder, toCell } from "#grid";
import { reveal } from "#link";
import * as state from "#state";

/** An automaton is for its shape first, so it opens whole even if its text is then small. */
const SMALLEST_WHOLE = 0.55;

/** @typedef {ItemAutomaton["states"]} States */

/** @param {Pane} pane @param {number} row */
const stateLink = (pane, row, label = `${row}`) => link(label, toCell(pane, "automaton", { row }));

/** Links to a state's row of the table, and to its conflicts. @param {Pane} pane @param {States} states @param {number} row */
function linksFrom(pane, states, row) {
  const conflicts = states[row].conflicts.map((symbol) =>
    link(flagged(`conflict on ${symbol}`), toCell(pane, "conflicts", { row, symbol })),
  );
  return make("span", "links", link(`row ${row} of the table`, toCell(pane, "table", { row })), ...conflicts);
}

/** @param {States[number]} it @param {(text: string) => Place} find @returns {Row[]} */
const itemRows = ({ items }, find) =>
  items.map(({ text, is_kernel, lookahead }) => ({
    at: find(text),
    class: is_kernel ? "" : "faint",
    cells: () => [make("span", "", `${text}  `, lookahead && set(lookahead))],
  }));

/** @param {Pane} pane @param {number | undefined} current @param {(text: string) => Place} find */
async function drawn(pane, current, find) {
  /** @type {Drawing[]} */
  const [drawing] = await load(`${pane.part}.svg`);
  const canvas = new Canvas(drawing, "A filled state has a conflict. Click a state's number for its links.");
  canvas.smallestWhole = SMALLEST_WHOLE;
  canvas.locateRows((_id, _row, text) => find(text.replace(/ {2}\{.*/, "")));
  canvas.element.onclick = (event) => {
    const isHeading = event.target instanceof Element && event.target.matches(".heading");
    if (isHeading) state.go({ state: nodeOf(event) ?? null, on: null });
  };
  showsCells(canvas.element, ([cell]) => canvas.focus(cell?.row.toString()));
  if (current !== undefined) pane.whenShown(() => canvas.focus(String(current)));
  return canvas.element;
}

/** A state between those that lead to it and those that it leads to. @param {Pane} pane @param {States} states @param {number} current @param {(text: string) => Place} find */
function oneState(pane, states, current, find) {
  /** @param {string} heading @param {[string, number][]} edges */
  const neighbours = (heading, edges) => {
    const rows = edges.map(([on, row]) => ({ cells: () => [stateLink(pane, row), on] }));
    return scroller(table("", [heading, "on"], rows));
  };
  /** @type {[string, number][]} */
  const incoming = [];
  for (const [from, { transitions }] of states.entries()) {
    for (const [on, to] of transitions) if (to === current) incoming.push([on, from]);
  }
  const items = scroller(table("", [`state ${current}`], itemRows(states[current], find)));
  const outgoing = states[current].transitions;
  return make("div", "split one-state", neighbours("from", incoming), items, neighbours("to", outgoing));
}

/** @param {Pane} pane @param {States} states @param {number | undefined} current @param {(text: string) => Place} find */
function listOf(pane, states, current, find) {
  /** @type {Row[]} */
  const rows = [];
  for (const [number, it] of states.entries()) {
    const index = rows.length;
    if (number === current) pane.whenShown(() => reveal(rowAt(list, index)));
    const heading = () => [make("span", "", `state ${number} `, linksFrom(pane, states, number))];
    const edges = () => it.transitions.map(([on, to]) => stateLink(pane, to, `${on} → ${to}`));
    rows.push({ class: number === current ? "heading current" : "heading", cells: heading }, ...itemRows(it, find));
    rows.push({ cells: () => [make("span", "links", ...edges())] });
  }
  const list = table("", [], rows);
  return scroller(list);
}

/** @param {Pane} pane */
export async function automaton(pane) {
  /** @type {ItemAutomaton} */
  const { states } = await load(pane.part);
  const find = await finder();
  const modes = [
    ...(has(`${pane.part}.svg`) ? [["drawing", "Drawing"]] : []),
    ["state", "One state"],
    ["list", `All ${counted(states.length, "state")}`],
  ];
  const [mode] = modes.find(([key]) => key === pane.get("mode")) ?? modes[0];
  const wanted = chosenCell()?.row ?? -1;
  const fallback = mode === "state" ? 0 : undefined;
  const current = states[wanted] ? wanted : fallback;
  if (current !== undefined) pane.whenShown(() => pane.visit(find(states[current].items[0].text)));
  const bar = make(
    "div",
    "bar",
    choice(modes, mode, (it) => pane.choose("mode", it)),
    stateFinder(states.length),
    current !== undefined && linksFrom(pane, states, current),
  );
  if (mode === "drawing") return [bar, await drawn(pane, current, find)];
  return [bar, mode === "state" ? oneState(pane, states, current ?? 0, find) : listOf(pane, states, current, find)];
}
